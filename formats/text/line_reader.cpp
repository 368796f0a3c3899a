#include "formats/text/line_reader.hpp"

#include <fmt/core.h>

#include <utility>

#include "formats/file.hpp"
#include "formats/text/words.hpp"
#include "platform/text.hpp"

namespace sinew::formats {
namespace {

constexpr std::size_t kTextPiece = 1U << 18U;
constexpr std::size_t kLongestLine = 1U << 24U;

}  // namespace

LineReader::LineReader(const std::filesystem::path& path) : file_(path) {
  const platform::ByteOrderMark mark = platform::byte_order_mark(file_.read(0, 4));
  file_offset_ = mark.size;
  if (mark.encoding != "UTF-8") wide_encoding_ = mark.encoding;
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
  // A piece could end inside a wide letter, so such a file is read whole.
  const std::string bytes =
      file_.read(file_offset_, wide_encoding_.empty() ? kTextPiece : file_.size());
  file_offset_ += bytes.size();
  const std::size_t first = text_.size();
  text_ += wide_encoding_.empty() ? bytes : platform::as_utf8(bytes, wide_encoding_);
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

}  // namespace sinew::formats
