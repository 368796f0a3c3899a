#include "formats/tables/marker_tables.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "formats/file.hpp"
#include "formats/marker_rules.hpp"
#include "formats/tables/table_header.hpp"
#include "formats/text/cells.hpp"
#include "formats/text/words.hpp"
#include "formats/trc.hpp"

namespace sinew {
namespace {

class TableReader {
 public:
  explicit TableReader(const std::filesystem::path& path)
      : path_(path),
        lines_(path),
        header_(read_table_header(lines_)),
        take_(header_.file.take),
        metres_(metres_per_unit(path, header_.file.unit)) {}

  MarkerFile read() {
    if (header_.columns.empty()) throw FileError(path_, "it has no measured markers");
    if (header_.first_row) read_row(*header_.first_row);
    while (const auto line = lines_.next()) {
      if (!read_row(*line)) break;
    }
    if (take_.rate == 0) find_rate();
    if (skipped_ > 0)
      spdlog::warn("{}: {} frames have no row, and are read as gaps", path_.string(), skipped_);
    if (header_.stated_frames.value_or(take_.frame_count) != take_.frame_count) {
      spdlog::warn("{}: the header says {} frames, but there are {}", path_.string(),
                   *header_.stated_frames, take_.frame_count);
    }
    return std::move(header_.file);
  }

 private:
  double number(std::size_t column, const char* what) const {
    const std::optional<double> value = parse_number(cells_[column]);
    if (!(value >= -4e9 && value < 4e9))
      lines_.fail(fmt::format("{} is {}, not a number", what, excerpt(cells_[column])));
    return *value;
  }

  // False once the markers' section is over.
  bool read_row(std::string_view line) {
    split_cells(line, header_.separator, cells_);
    const auto filled = std::ranges::count_if(cells_, std::not_fn(&std::string_view::empty));
    if (filled == 0 || (line.starts_with('#') && filled < 4)) return true;
    if (header_.file.format == "nexus" && filled == 1 && !parse_number(cells_[0])) return false;
    const std::size_t whole = header_.columns.back() + 3;
    if (!lines_.line_ended() &&
        (cells_.size() < whole || take_.frame_count + 1 < header_.stated_frames)) {
      spdlog::warn("{}: the file is cut short in the middle of a row, which is left out",
                   path_.string());
      return false;
    }
    if (header_.file.format == "csv" && cells_.size() > std::max(whole, widest_) &&
        take_.frame_count > 0) {
      lines_.fail(fmt::format("the row has {} cells, and those before it {}", cells_.size(),
                              std::max(whole, widest_)));
    }
    widest_ = std::max(widest_, cells_.size());
    cells_.resize(std::max(
        {whole, header_.frame_column.value_or(0) + 1, header_.time_column.value_or(0) + 1}));
    place_row();
    for (std::size_t m = 0; m < header_.columns.size(); ++m) {
      Vec3 stored;
      for (int axis = 0; axis < 3; ++axis) {
        const std::string_view cell = cells_[header_.columns[m] + axis];
        const std::optional<double> value = parse_coordinate(cell);
        if (!value)
          lines_.fail(fmt::format("{} of {} is {}, not a number", "XYZ"[axis],
                                  name_to_write(take_, m), excerpt(cell)));
        stored[axis] = *value;
      }
      take_.samples.push_back(stored_sample(stored, metres_));
    }
    ++take_.frame_count;
    return true;
  }

  void place_row() {
    if (header_.time_column) last_s_ = number(*header_.time_column, "the time");
    if (take_.frame_count == 0) first_s_ = last_s_;
    if (header_.frame_column) {
      const std::int64_t frame = std::llround(number(*header_.frame_column, "the frame number"));
      if (take_.frame_count == 0) take_.first_frame = frame;
      const std::int64_t skipped =
          frame - take_.first_frame - static_cast<std::int64_t>(take_.frame_count);
      if (skipped < 0)
        lines_.fail(fmt::format("frame {} comes after frame {}", frame, frame - skipped - 1));
      skipped_ += skipped;
      if (skipped_ > kMostSkippedFrames)
        lines_.fail(
            fmt::format("by frame {}, more than {} frames have no row", frame, kMostSkippedFrames));
      take_.frame_count += skipped;
    }
    check_take_size(path_, take_.frame_count + 1, take_.names.size());
    take_.samples.resize(take_.frame_count * take_.names.size());
  }

  void find_rate() {
    if (last_s_ <= first_s_)
      throw FileError(path_, "it states no rate, and has no column of rising times in seconds");
    const double rate = (take_.frame_count - 1) / (last_s_ - first_s_);
    // Times are often rounded to milliseconds.
    const bool is_whole = std::abs(rate / std::round(rate) - 1) * (last_s_ - first_s_) < 0.001;
    check_frame_rate(path_, take_.rate = is_whole ? std::round(rate) : rate);
    spdlog::info("{}: it states no rate; its times give {:g} Hz", path_.string(), take_.rate);
  }

  std::filesystem::path path_;
  LineReader lines_;
  TableHeader header_;
  MarkerTake& take_;
  double metres_;
  std::vector<std::string_view> cells_;
  std::size_t widest_ = 0;
  std::size_t skipped_ = 0;
  double first_s_ = 0, last_s_ = 0;
};

}  // namespace

MarkerFile read_marker_table(const std::filesystem::path& path) { return TableReader(path).read(); }

void write_marker_csv(const std::filesystem::path& path, const MarkerFile& file) {
  std::string titles =
      fmt::format("{}{},rate,{}\nframe,time_s", kMarkerCsvMark, kMarkerCsvVersion, file.take.rate);
  for (std::size_t m = 0; m < file.take.names.size(); ++m) {
    for (const char axis : {'X', 'Y', 'Z'}) {
      titles +=
          ',' + csv_cell(fmt::format("{} {} ({})", name_to_write(file.take, m), axis, file.unit));
    }
  }
  write_marker_rows(path, titles + '\n', file, ',');
}

}  // namespace sinew
