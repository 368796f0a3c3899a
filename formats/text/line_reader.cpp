#include "formats/text/line_reader.hpp"

#include <fmt/core.h>

#include <utility>

#include "formats/file.hpp"
#include "formats/text/words.hpp"

namespace sinew {
namespace {

constexpr std::size_t kTextPiece = 1U << 18U;
constexpr std::size_t kLongestLine = 1U << 24U;

}  // namespace

LineReader::LineReader(const std::filesystem::path& path) : file_(path) {
  const std::string start = file_.read(0, 3);
  if (start == "\xEF\xBB\xBF") file_offset_ = 3;
  if (start.starts_with("\xFF\xFE")) encoding_ = Encoding::kUtf16Little;
  if (start.starts_with("\xFE\xFF")) encoding_ = Encoding::kUtf16Big;
  if (encoding_ != Encoding::kBytes) file_offset_ = 2;
}

std::optional<std::string_view> LineReader::next() {
  std::size_t end = text_.find('\n', start_);
  while (end == std::string::npos) {
    text_.erase(0, std::exchange(start_, 0));
    const std::size_t searched = text_.size();
    if (searched > kLongestLine) {
      ++line_number_;
      fail(fmt::format("longer than the limit of {} MiB", kLongestLine >> 20U));
    }
    if (!read_more()) break;
    end = text_.find('\n', searched);
  }
  if (text_.empty()) return std::nullopt;
  line_ended_ = end != std::string::npos;
  const std::string_view line = std::string_view(text_).substr(start_, end - start_);
  start_ = line_ended_ ? end + 1 : text_.size();
  ++line_number_;
  return line;
}

void LineReader::fail(const std::string& cause) const {
  throw FileError(file_.path(), fmt::format("line {}: {}", line_number_, cause));
}

bool LineReader::read_more() {
  const std::string bytes = file_.read(file_offset_, kTextPiece);
  file_offset_ += bytes.size();
  const std::size_t first = text_.size();
  if (encoding_ == Encoding::kBytes) {
    text_ += bytes;
  } else {
    append_utf16(bytes);
  }
  if (after_return_ || text_.find('\r', first) != std::string::npos) {
    std::size_t kept = first;
    for (const char letter : std::string_view(text_).substr(first)) {
      if (letter != '\n' || !after_return_) text_[kept++] = letter == '\r' ? '\n' : letter;
      after_return_ = letter == '\r';
    }
    text_.resize(kept);
  }
  return !bytes.empty();
}

void LineReader::append_utf16(std::string_view bytes) {
  const std::size_t high = encoding_ == Encoding::kUtf16Little ? 1 : 0;
  for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) {
    const char32_t unit = static_cast<unsigned char>(bytes[i + high]) * 256U +
                          static_cast<unsigned char>(bytes[i + 1 - high]);
    if (unit < 0xD800 || unit > 0xDFFF) {
      append_utf8(text_, unit);
    } else if (unit < 0xDC00) {
      high_surrogate_ = unit - 0xD800;
    } else {
      append_utf8(text_, 0x10000 + high_surrogate_ * 0x400 + (unit - 0xDC00));
    }
  }
}

}  // namespace sinew
