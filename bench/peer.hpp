#pragma once

#include <array>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "tests/support/namespaces.hpp"

namespace sinew {

// Runs a command on a take. It must print JSON with "us_per_frame".
inline double peer_us_per_frame(const std::string& command, const std::string& take) {
  // The take goes by the environment, so that its name is never parsed by the shell.
  setenv("SINEW_TAKE", take.c_str(), 1);
  // NOLINTNEXTLINE(cert-env33-c,bugprone-command-processor): the command is the caller's own.
  std::FILE* pipe = popen((command + " \"$SINEW_TAKE\"").c_str(), "r");
  std::string output;
  std::array<char, 4096> buffer{};
  while (pipe != nullptr && std::fgets(buffer.data(), buffer.size(), pipe) != nullptr)
    output += buffer.data();
  const std::string key = "\"us_per_frame\":";
  if (pipe == nullptr || pclose(pipe) != 0 || output.find(key) == std::string::npos) {
    throw std::runtime_error("the peer printed no us_per_frame");
  }
  return std::stod(output.substr(output.find(key) + key.size()));
}

}  // namespace sinew
