#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "formats/file.hpp"
#include "formats/marker_rules.hpp"
#include "formats/tables/row_clock.hpp"
#include "formats/tables/trc.hpp"
#include "formats/text/cells.hpp"
#include "formats/text/line_reader.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {
namespace {

// The frame's number and its time come before the coordinates.
constexpr std::size_t kLeadingCells = 2;

class TrcReader {
 public:
  explicit TrcReader(const std::filesystem::path& path)
      : path_(path), lines_(path), clock_(lines_) {}

  MarkerFile read(double given_rate) {
    read_settings();
    read_names();
    MarkerTake& take = file_.take;
    // A missing sample takes three bytes, so a wrong count cannot reserve much more than the file.
    take.samples.reserve(
        std::min({stated_frames_ * take.names.size(), lines_.file().size() / 3, kMostSamples}));
    while (next_row()) {
      if (clock_.rows() > 0 || !is_axes_row()) read_frame();
    }
    if (clock_.rows() == 0 && stated_frames_ > 0) {
      lines_.fail(fmt::format("the file is cut short: it has 0 of {} frames", stated_frames_));
    }
    clock_.place_rows(file_, {.given_rate = given_rate});
    if (stated_frames_ != take.frame_count && stated_frames_ != clock_.rows()) {
      spdlog::warn("{}: the header says {} frames, but there are {}", path_.string(),
                   stated_frames_, clock_.rows());
    }
    drop_unused_names();
    return std::move(file_);
  }

 private:
  // Skips comments, and rows that have nothing in any cell.
  bool next_row() {
    while (const auto line = lines_.next()) {
      if (line->starts_with('#')) continue;
      split_cells(*line, separator_, cells_);
      if (!std::ranges::all_of(cells_, &std::string_view::empty)) return true;
    }
    return false;
  }

  void require_row(std::string_view content) {
    if (!next_row()) lines_.fail(fmt::format("the file ends before {}", content));
  }

  std::vector<std::string> find_setting_titles() {
    constexpr int kMostLinesAbove = 100;
    for (int i = 0; i < kMostLinesAbove; ++i) {
      const std::string line = lower_case(lines_.next().value_or(""));
      if (line.find("datarate") == std::string::npos) continue;
      separator_ = separator_of(line);
      split_cells(line, separator_, cells_);
      if (std::ranges::count(cells_, "datarate") > 0) return {cells_.begin(), cells_.end()};
    }
    throw FileError(path_, "not a TRC file: it has no header row with DataRate");
  }

  void read_settings() {
    std::vector<std::string> titles = find_setting_titles();
    require_row("the header's values");
    // Some writers line the values up with more tabs, so only a missing value leaves a cell empty.
    if (std::ssize(cells_) - std::ranges::count(cells_, "") >=
        std::ssize(titles) - std::ranges::count(titles, "")) {
      std::erase(titles, "");
      std::erase(cells_, "");
    }
    std::map<std::string, std::string_view> values;
    for (std::size_t i = 0; i < std::min(titles.size(), cells_.size()); ++i) {
      values[titles[i]] = cells_[i];
    }
    file_.format = "trc";
    file_.take.rate = number(values["datarate"], "DataRate");
    check_frame_rate(path_, file_.take.rate);
    stated_frames_ = count(values["numframes"], "NumFrames");
    stated_markers_ = count(values["nummarkers"], "NumMarkers");
    check_take_size(path_, 0, stated_markers_);
    set_unit(path_, values["units"], file_);
    metres_ = metres_per_unit(path_, file_.unit);
  }

  void read_names() {
    require_row("the row of marker names");
    if (!lower_case(cells_[0]).starts_with("frame")) {
      lines_.fail("expected Frame#, Time and the marker names, not " + excerpt(cells_[0]));
    }
    const std::size_t columns = std::max(cells_.size(), kLeadingCells) - kLeadingCells;
    // A name stands above its X column, unless the writer left out the empty cells between names.
    std::size_t step = 3;
    for (std::size_t i = 0; i < columns; ++i) {
      if (i % 3 != 0 && !cells_[kLeadingCells + i].empty()) step = 1;
    }
    std::vector<std::string>& names = file_.take.names;
    for (std::size_t i = 0; i < columns; i += step) {
      const std::string_view cell = cells_[kLeadingCells + i];
      if (step == 3 || !cell.empty()) names.push_back(cell_text(cell));
    }
    while (names.size() > stated_markers_ && names.back().empty()) names.pop_back();
    if (step == 1 && names.size() != stated_markers_) {
      lines_.fail(
          fmt::format("{} names for the header's {} markers", names.size(), stated_markers_));
    }
    if (names.size() < stated_markers_) names.resize(stated_markers_);
    named_markers_ = names.size();
  }

  // Cortex names its virtual markers after those that it counts, even when it leaves them empty.
  void drop_unused_names() {
    MarkerTake& take = file_.take;
    std::size_t kept = take.names.size();
    if (kept == stated_markers_) return;
    const std::vector<double> shares = seen_shares(take);
    while (kept > stated_markers_ && shares[kept - 1] == 0) --kept;
    for (std::size_t i = 0; i < take.frame_count * kept; ++i) {
      take.samples[i] = take.at(i / kept, i % kept);
    }
    take.samples.resize(take.frame_count * kept);
    take.names.resize(kept);
  }

  bool is_axes_row() const {
    const auto first = std::ranges::find_if_not(cells_, &std::string_view::empty);
    return first->starts_with('X') || first->starts_with('x');
  }

  void read_frame() {
    MarkerTake& take = file_.take;
    if (is_cut_short()) return;
    const std::size_t points = points_in_row();
    check_take_size(path_, clock_.rows() + 1, points);
    if (points > take.names.size()) take.names.resize(points);
    cells_.resize(kLeadingCells + 3 * points);
    const double frame = number(cells_[0], "the frame number");
    if (std::abs(frame) > 5e9 || frame != std::floor(frame))
      lines_.fail(fmt::format("the frame number is {}, not a count", excerpt(cells_[0])));
    clock_.add_row(std::llround(frame), number(cells_[1], "the time"), points);
    for (std::size_t m = 0; m < points; ++m) {
      take.samples.push_back(
          stored_sample({coordinate(m, 0), coordinate(m, 1), coordinate(m, 2)}, metres_));
    }
  }

  // Its last number may have lost digits, so the row is left out.
  bool is_cut_short() const {
    const std::size_t frames = clock_.frames_so_far();
    const std::size_t whole = kLeadingCells + 3 * named_markers_;
    if (lines_.line_ended() || (cells_.size() >= whole && frames + 1 >= stated_frames_))
      return false;
    spdlog::warn("{}: the file is cut short in the middle of a row, which is left out",
                 path_.string());
    return true;
  }

  // Cortex writes the points that have no name after the markers, as many as each frame has.
  std::size_t points_in_row() const {
    const std::size_t whole = kLeadingCells + 3 * named_markers_;
    std::size_t filled = cells_.size();
    while (cells_[filled - 1].empty()) --filled;
    const bool in_threes = filled % 3 == kLeadingCells;
    // A row may leave off its last empty cells, but blanks cannot tell which cells are empty.
    if ((filled > whole && !in_threes) ||
        (cells_.size() < whole && (separator_ == ' ' || !in_threes))) {
      lines_.fail(fmt::format("the row has {} values, where {} markers need {}", filled,
                              named_markers_, whole));
    }
    return std::max(named_markers_, filled / 3);
  }

  double coordinate(std::size_t marker, std::size_t axis) const {
    const std::string_view cell = cells_[kLeadingCells + 3 * marker + axis];
    if (const auto value = parse_coordinate(cell)) return *value;
    lines_.fail(fmt::format("{} of {} is {}, not a number", "XYZ"[axis],
                            name_to_write(file_.take, marker), excerpt(cell)));
  }

  double number(std::string_view cell, std::string_view what) const {
    const auto value = parse_number(cell);
    if (!value || !std::isfinite(*value)) {
      lines_.fail(fmt::format("{} is {}, not a number", what, excerpt(cell)));
    }
    return *value;
  }

  std::size_t count(std::string_view cell, std::string_view what) const {
    const double value = number(cell, what);
    if (value < 0 || value > 4e9 || value != std::floor(value)) {
      lines_.fail(fmt::format("{} is {}, not a count", what, excerpt(cell)));
    }
    return static_cast<std::size_t>(value);
  }

  std::filesystem::path path_;
  LineReader lines_;
  RowClock clock_;
  char separator_ = '\t';
  std::vector<std::string_view> cells_;
  MarkerFile file_;
  double metres_ = 1;
  std::size_t stated_frames_ = 0;
  std::size_t stated_markers_ = 0;
  std::size_t named_markers_ = 0;
};

}  // namespace

MarkerFile read_trc(const std::filesystem::path& path, double given_rate) {
  return TrcReader(path).read(given_rate);
}

}  // namespace sinew::formats
