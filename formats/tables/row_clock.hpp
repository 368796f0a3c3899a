#pragma once

#include <optional>
#include <vector>

#include "formats/marker_file.hpp"
#include "formats/text/line_reader.hpp"

namespace sinew::formats {

// Finds the frame of each row of a TRC or a table, from the rows' numbers and times and the rate
// that the header states. Any of the three may be missing, rounded or wrong.
class RowClock {
 public:
  struct Options {
    // The user's, or 0. With one, a file is not refused over its rate or its times.
    double given_rate = 0;
    // False if the times are only assumed to be seconds.
    bool time_unit_stated = false;
  };

  explicit RowClock(const LineReader& lines) : lines_(lines) {}

  // For the line last read, which added `points` samples to the take. All rows have a number or
  // none does, and likewise a time.
  void add_row(std::optional<std::int64_t> number, std::optional<double> time_s,
               std::size_t points);

  std::size_t rows() const { return rows_.size(); }
  // With those that the numbers skip.
  std::size_t frames_so_far() const;

  // Moves each row's samples to its frame, with gaps where rows or points are missing, and sets
  // the rate, the first frame and its time. The take comes with the header's rate, or with 0.
  // Throws FileError where the file leaves the rate in doubt.
  void place_rows(MarkerFile& file, const Options& options);

 private:
  struct Row {
    std::size_t line = 0;
    std::size_t points = 0;
  };

  void spread_samples(const std::vector<double>& frames, MarkerTake& take) const;

  const LineReader& lines_;
  std::vector<Row> rows_;
  std::vector<double> numbers_;
  std::vector<double> times_s_;
};

}  // namespace sinew::formats
