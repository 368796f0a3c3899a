#include "formats/text/number_rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "formats/file.hpp"
#include "formats/text/cells.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {
namespace {

constexpr int kMostPreambleRows = 100;

std::string plain_title(std::string_view cell) {
  std::string title = lower_case(cell);
  std::ranges::replace(title, ' ', '_');
  std::ranges::replace(title, '-', '_');
  return title;
}

}  // namespace

NumberRows::NumberRows(const std::filesystem::path& path, std::string_view title) : lines_(path) {
  for (int row = 0; row < kMostPreambleRows; ++row) {
    const auto line = lines_.next();
    if (!line) break;
    separator_ = separator_of(*line);
    if (split(*line)) {
      row_waits_ = cells_.size() > 1 && std::ranges::all_of(cells_, [](std::string_view text) {
                     return text.empty() || parse_number(text);
                   });
      if (row_waits_) return;
      if (std::ranges::count(cells_, title, plain_title) > 0) {
        std::ranges::transform(cells_, std::back_inserter(titles_), plain_title);
        return;
      }
    }
    preamble_ += lower_case(*line) + '\n';
  }
  throw FileError(path, fmt::format("it has no row of titles with {} in it", title));
}

void NumberRows::check_version(std::string_view mark, std::string_view kind, int known) const {
  const std::size_t place = preamble_.find(mark);
  if (place == std::string::npos) return;
  const long stated = std::strtol(&preamble_[place + mark.size()], nullptr, 10);
  if (stated != known) fail(unknown_version(kind, stated, known));
}

std::optional<std::size_t> NumberRows::column(
    std::initializer_list<std::string_view> titles) const {
  const auto found = std::ranges::find_first_of(titles_, titles);
  return found == titles_.end() ? std::nullopt : std::optional(found - titles_.begin());
}

bool NumberRows::split(std::string_view line) {
  split_cells(line, separator_, cells_);
  while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
  return !cells_.empty() && !cells_.front().starts_with('#');
}

bool NumberRows::next() {
  if (std::exchange(row_waits_, false)) return true;
  while (const auto line = lines_.next()) {
    if (!split(*line)) continue;
    if (has_titles() && cells_.size() > titles_.size()) {
      fail(fmt::format("it has {} cells under {} titles", cells_.size(), titles_.size()));
    }
    return true;
  }
  return false;
}

std::string_view NumberRows::cell(std::size_t column) const {
  return column < cells_.size() ? cells_[column] : std::string_view();
}

void NumberRows::fail_at(std::size_t column, const char* wanted) const {
  const std::string name =
      column < titles_.size() ? on_one_line(titles_[column]) : fmt::format("cell {}", column + 1);
  fail(fmt::format("{} must be {}, not {}", name, wanted, excerpt(cell(column))));
}

double NumberRows::number(std::size_t column) const {
  const double value = parse_number(cell(column)).value_or(NAN);
  if (std::abs(value) < 1e18) return value;
  fail_at(column, "a number");
}

std::int64_t NumberRows::count(std::size_t column) const {
  const double value = parse_number(cell(column)).value_or(NAN);
  if (value >= 0 && value < 1e15 && value == std::floor(value)) return std::llround(value);
  fail_at(column, "a whole number from 0");
}

}  // namespace sinew::formats
