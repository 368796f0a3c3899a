#include "platform/text.hpp"

#include <absl/strings/escaping.h>
#include <unicode/ucnv.h>
#include <uniconv.h>

#include <cerrno>
#include <cstdlib>
#include <memory>
#include <system_error>

namespace sinew::platform {

std::string as_utf8(std::string_view bytes) {
  // Without an end mark, a last Latin-1 letter would be dropped as UTF-8 that is cut short.
  std::string text = as_utf8(std::string(bytes) + '\0', "autodetect_utf8");
  text.pop_back();
  return text;
}

std::string as_utf8(std::string_view bytes, const std::string& encoding) {
  if (bytes.empty()) return {};
  std::size_t size = 0;
  const std::unique_ptr<std::uint8_t, void (*)(void*)> text(
      u8_conv_from_encoding(encoding.c_str(), iconveh_question_mark, bytes.data(), bytes.size(),
                            nullptr, nullptr, &size),
      std::free);
  if (!text) throw std::system_error(errno, std::generic_category(), "text in " + encoding);
  return {text.get(), text.get() + size};
}

ByteOrderMark byte_order_mark(std::string_view start) {
  std::int32_t size = 0;
  UErrorCode status = U_ZERO_ERROR;
  const char* encoding = ucnv_detectUnicodeSignature(start.data(), start.size(), &size, &status);
  return {encoding == nullptr ? "" : encoding, static_cast<std::size_t>(size)};
}

std::optional<std::string> from_base64(std::string_view text) {
  std::string bytes;
  if (!absl::Base64Unescape({text.data(), text.size()}, &bytes)) return std::nullopt;
  return bytes;
}

}  // namespace sinew::platform
