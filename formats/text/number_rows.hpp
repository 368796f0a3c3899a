#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "formats/text/line_reader.hpp"

namespace sinew::formats {

// The rows of a CSV file of numbers, one by one. Blank rows and those that start with # are
// skipped. Every complaint is a FileError that names the line.
class NumberRows {
 public:
  // Passes any rows of text up to the one that has `title` in a cell. If a row of numbers comes
  // first, the file has no titles.
  NumberRows(const std::filesystem::path& path, std::string_view title);

  bool has_titles() const { return !titles_.empty(); }
  // If a row before the titles has the mark, the version that follows it must be the known one.
  void check_version(std::string_view mark, std::string_view kind, int known) const;
  // The column with any of these titles, which are in lower case with _ for a space.
  std::optional<std::size_t> column(std::initializer_list<std::string_view> titles) const;

  // False at the end of the file.
  bool next();
  std::size_t width() const { return cells_.size(); }
  // Empty past the end of the row.
  std::string_view cell(std::size_t column) const;
  // Finite.
  double number(std::size_t column) const;
  std::int64_t count(std::size_t column) const;
  [[noreturn]] void fail(const std::string& cause) const { lines_.fail(cause); }

 private:
  bool split(std::string_view line);
  [[noreturn]] void fail_at(std::size_t column, const char* wanted) const;

  LineReader lines_;
  char separator_ = ',';
  // The rows of text before the titles, in lower case.
  std::string preamble_;
  std::vector<std::string> titles_;
  std::vector<std::string_view> cells_;
  // The first row was read in the search for titles.
  bool row_waits_ = false;
};

}  // namespace sinew::formats
