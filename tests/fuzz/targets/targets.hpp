#pragma once

#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "tests/support/namespaces.hpp"

namespace sinew::test {

// A parser, with what is done next with its result.
struct FuzzTarget {
  // Inputs that it accepts.
  std::vector<std::string> seeds;
  // False if the bytes are refused as they should be. Anything that it throws is a fault.
  std::function<bool(const std::string& bytes)> accepts;
};

// Each is made only when it is wanted, as some start a server.
using FuzzTargets = std::map<std::string, std::function<FuzzTarget()>>;

FuzzTargets file_targets();
FuzzTargets packet_targets();
FuzzTargets client_targets();

inline FuzzTargets fuzz_targets() {
  FuzzTargets all = file_targets();
  all.merge(packet_targets());
  all.merge(client_targets());
  return all;
}

inline void insist(bool holds, const std::string& fault) {
  if (!holds) throw std::logic_error(fault);
}

// Several messages as one input, and back.
inline constexpr std::string_view kBetweenMessages = "\n~~\n";

inline std::string joined(const std::vector<std::string>& messages) {
  std::string bytes;
  for (const std::string& message : messages) bytes.append(message).append(kBetweenMessages);
  return bytes;
}

inline std::vector<std::string> messages_in(const std::string& bytes) {
  std::vector<std::string> messages;
  for (std::size_t start = 0; start < bytes.size();) {
    const std::size_t end = std::min(bytes.find(kBetweenMessages, start), bytes.size());
    messages.push_back(bytes.substr(start, end - start));
    start = end + kBetweenMessages.size();
  }
  return messages;
}

}  // namespace sinew::test
