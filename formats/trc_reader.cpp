#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "formats/file.hpp"
#include "formats/marker_rules.hpp"
#include "formats/text/cells.hpp"
#include "formats/text/line_reader.hpp"
#include "formats/text/words.hpp"
#include "formats/trc.hpp"

namespace sinew {
namespace {

// The frame's number and its time come before the coordinates.
constexpr std::size_t kLeadingCells = 2;

class TrcReader {
 public:
  explicit TrcReader(const std::filesystem::path& path) : path_(path), lines_(path) {}

  MarkerFile read() {
    read_settings();
    read_names();
    MarkerTake& take = file_.take;
    // A missing sample takes three bytes, so a wrong count cannot reserve much more than the file.
    take.samples.reserve(
        std::min({stated_frames_ * take.names.size(), lines_.file().size() / 3, kMostSamples}));
    while (next_row()) {
      if (take.frame_count > 0 || !is_axes_row()) read_frame();
    }
    if (take.frame_count == 0 && stated_frames_ > 0) {
      lines_.fail(fmt::format("the file is cut short: it has 0 of {} frames", stated_frames_));
    }
    if (skipped_frames_ > 0) {
      spdlog::warn("{}: {} frames have no row, and are read as gaps", path_.string(),
                   skipped_frames_);
    } else if (take.frame_count != stated_frames_) {
      spdlog::warn("{}: the header says {} frames, but there are {}", path_.string(),
                   stated_frames_, take.frame_count);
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
    const std::vector<std::string> titles = find_setting_titles();
    require_row("the header's values");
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
    check_row_length();
    cells_.resize(kLeadingCells + 3 * take.names.size());
    place_frame();
    for (std::size_t m = 0; m < take.names.size(); ++m) {
      take.samples.push_back(
          stored_sample({coordinate(m, 0), coordinate(m, 1), coordinate(m, 2)}, metres_));
    }
    ++take.frame_count;
  }

  // Its last number may have lost digits, so the row is left out.
  bool is_cut_short() const {
    const std::size_t frames = file_.take.frame_count;
    const std::size_t whole = kLeadingCells + 3 * file_.take.names.size();
    if (lines_.line_ended() || (cells_.size() >= whole && frames + 1 >= stated_frames_))
      return false;
    spdlog::warn("{}: the file is cut short in the middle of a row, which is left out",
                 path_.string());
    return true;
  }

  void check_row_length() const {
    const std::size_t markers = file_.take.names.size();
    const std::size_t whole = kLeadingCells + 3 * markers;
    std::size_t filled = cells_.size();
    while (cells_[filled - 1].empty()) --filled;
    // A row may leave off its last empty cells, but blanks cannot tell which cells are empty.
    const bool short_row = separator_ == ' ' || filled % 3 != kLeadingCells;
    if (filled > whole || (cells_.size() < whole && short_row)) {
      lines_.fail(
          fmt::format("the row has {} values, where {} markers need {}", filled, markers, whole));
    }
  }

  // Leaves a gap where both the frame number and the time say that rows were skipped.
  void place_frame() {
    MarkerTake& take = file_.take;
    const auto frame = static_cast<std::int64_t>(count(cells_[0], "the frame number"));
    const double time = number(cells_[1], "the time");
    const std::int64_t step = frame - std::exchange(last_frame_, frame);
    const double steps_in_time = (time - std::exchange(last_time_, time)) * take.rate;
    if (take.frame_count == 0) {
      take.first_frame = frame;
      return;
    }
    if (step <= 0 && steps_in_time <= 0) {
      lines_.fail(fmt::format("frame {} comes after frame {}", frame, frame - step));
    }
    const bool skips = step > 1 && std::abs(steps_in_time - static_cast<double>(step)) < 0.5;
    const std::size_t skipped = skips ? static_cast<std::size_t>(step - 1) : 0;
    skipped_frames_ += skipped;
    if (skipped_frames_ > kMostSkippedFrames) {
      lines_.fail(
          fmt::format("by frame {}, more than {} frames have no row", frame, kMostSkippedFrames));
    }
    take.frame_count += skipped;
    check_take_size(path_, take.frame_count + 1, take.names.size());
    take.samples.resize(take.frame_count * take.names.size());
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
  char separator_ = '\t';
  std::vector<std::string_view> cells_;
  MarkerFile file_;
  double metres_ = 1;
  std::size_t stated_frames_ = 0;
  std::size_t stated_markers_ = 0;
  std::size_t skipped_frames_ = 0;
  std::int64_t last_frame_ = 0;
  double last_time_ = 0;
};

}  // namespace

MarkerFile read_trc(const std::filesystem::path& path) { return TrcReader(path).read(); }

}  // namespace sinew
