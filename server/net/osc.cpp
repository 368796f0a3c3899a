#include "server/net/osc.hpp"

#include <lo/lo.h>

#include <algorithm>
#include <memory>

namespace sinew::server {
namespace {

constexpr std::size_t kLargestOscBundle = 1472;

struct OscAppender {
  void operator()(int value) const { lo_message_add_int32(message, value); }
  void operator()(double value) const { lo_message_add_float(message, static_cast<float>(value)); }
  void operator()(const std::string& text) const { lo_message_add_string(message, text.c_str()); }
  void operator()(const Vec3& vector) const { std::ranges::for_each(vector, *this); }
  void operator()(const Quat& rotation) const { std::ranges::for_each(rotation.coeffs(), *this); }

  lo_message message;
};

}  // namespace

std::string osc_message(const std::string& path, std::initializer_list<OscArgument> arguments) {
  const std::unique_ptr<std::remove_pointer_t<lo_message>, void (*)(lo_message)> message(
      lo_message_new(), lo_message_free);
  for (const OscArgument& argument : arguments) std::visit(OscAppender{message.get()}, argument);
  std::string bytes(lo_message_length(message.get(), path.c_str()), '\0');
  lo_message_serialise(message.get(), path.c_str(), bytes.data(), nullptr);
  return bytes;
}

std::vector<std::string> osc_bundles(const std::vector<std::string>& messages) {
  // The time tag 1 means at once.
  constexpr std::string_view kBundleStart("#bundle\0\0\0\0\0\0\0\0\1", 16);
  std::vector<std::string> bundles;
  for (const std::string& message : messages) {
    if (bundles.empty() || bundles.back().size() + 4 + message.size() > kLargestOscBundle)
      bundles.emplace_back(kBundleStart);
    for (const unsigned shift : {24, 16, 8, 0})
      bundles.back() += static_cast<char>(message.size() >> shift);
    bundles.back() += message;
  }
  return bundles;
}

}  // namespace sinew::server
