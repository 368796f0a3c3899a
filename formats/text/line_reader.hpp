#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/input_file.hpp"

namespace sinew::formats {

// The lines of a text file as people save it: any line ends, UTF-8 or UTF-16, with a BOM or not.
class LineReader {
 public:
  explicit LineReader(const std::filesystem::path& path);

  // Valid until the next call; nothing at the end of the file.
  std::optional<std::string_view> next();
  // False for a last line without a line end, which may have been cut short.
  bool line_ended() const { return line_ended_; }
  std::size_t line_number() const { return line_number_; }
  const InputFile& file() const { return file_; }
  // Throws a FileError that names the line last read.
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  bool read_more();

  InputFile file_;
  // Empty for bytes that are handed out as they are.
  std::string wide_encoding_;
  std::size_t file_offset_ = 0;
  bool after_return_ = false;
  // Decoded, with every line end as '\n'. What is before `start_` has been handed out.
  std::string text_;
  std::size_t start_ = 0;
  std::size_t line_number_ = 0;
  bool line_ended_ = true;
};

}  // namespace sinew::formats
