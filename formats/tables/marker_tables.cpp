#include "formats/tables/marker_tables.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "formats/file.hpp"
#include "formats/marker_rules.hpp"
#include "formats/tables/row_clock.hpp"
#include "formats/tables/table_header.hpp"
#include "formats/tables/trc.hpp"
#include "formats/text/cells.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {
namespace {

class TableReader {
 public:
  explicit TableReader(const std::filesystem::path& path)
      : path_(path),
        lines_(path),
        header_(read_table_header(lines_)),
        take_(header_.file.take),
        clock_(lines_) {
    for (const MarkerColumns& marker : header_.markers)
      whole_ = std::max(whole_, std::ranges::max(marker.columns) + 1);
    whole_ = std::max(
        {whole_, header_.frame_column.value_or(0) + 1, header_.time_column.value_or(0) + 1});
  }

  MarkerFile read(double given_rate) {
    if (header_.markers.empty()) {
      throw FileError(path_, header_.bones.empty()
                                 ? "it has no measured markers"
                                 : "it has bones and no markers, so it is a finished motion, which "
                                   "`retarget`, `edit` and the viewers read");
    }
    if (header_.first_row) read_row(*header_.first_row);
    while (const auto line = lines_.next()) {
      if (!read_row(*line)) break;
    }
    clock_.place_rows(header_.file, {given_rate, header_.seconds_per_unit.has_value()});
    const std::size_t stated = header_.stated_frames.value_or(take_.frame_count);
    if (stated != take_.frame_count && stated != clock_.rows()) {
      spdlog::warn("{}: the header says {} frames, but there are {}", path_.string(), stated,
                   clock_.rows());
    }
    return std::move(header_.file);
  }

 private:
  double number(std::size_t column, const char* what, double largest) const {
    const std::optional<double> value = parse_number(cells_[column]);
    if (!(value >= -largest && value < largest))
      lines_.fail(fmt::format("{} is {}, not a number", what, excerpt(cells_[column])));
    return *value;
  }

  // False once the markers' section is over.
  bool read_row(std::string_view line) {
    split_cells(line, header_.separator, cells_);
    const auto filled = std::ranges::count_if(cells_, std::not_fn(&std::string_view::empty));
    if (filled == 0 || (line.starts_with('#') && filled < 4)) return true;
    if (header_.file.format == "nexus" && filled == 1 && !parse_number(cells_[0])) return false;
    if (!lines_.line_ended() &&
        (cells_.size() < whole_ || clock_.frames_so_far() + 1 < header_.stated_frames)) {
      spdlog::warn("{}: the file is cut short in the middle of a row, which is left out",
                   path_.string());
      return false;
    }
    check_row_length();
    cells_.resize(whole_);
    std::optional<std::int64_t> frame;
    std::optional<double> time_s;
    if (header_.frame_column)
      frame = std::llround(number(*header_.frame_column, "the frame number", 5e9));
    if (header_.time_column)
      time_s =
          number(*header_.time_column, "the time", 1e19) * header_.seconds_per_unit.value_or(1);
    clock_.add_row(frame, time_s, header_.markers.size());
    check_take_size(path_, clock_.rows(), header_.markers.size());
    for (std::size_t m = 0; m < header_.markers.size(); ++m) take_.samples.push_back(sample(m));
    return true;
  }

  // A cell too many or too few would move the values under other titles.
  void check_row_length() const {
    std::size_t filled = cells_.size();
    while (cells_[filled - 1].empty()) --filled;
    if (filled > header_.title_count.value_or(filled))
      lines_.fail(
          fmt::format("the row has {} cells under {} titles", filled, *header_.title_count));
    if (cells_.size() >= whole_) return;
    for (std::size_t m = 0; m < header_.markers.size(); ++m) {
      const auto [first, last] = std::ranges::minmax(header_.markers[m].columns);
      if (first < filled && last >= cells_.size()) {
        lines_.fail(fmt::format("the row ends after {} cells, in the middle of {}", cells_.size(),
                                name_to_write(take_, m)));
      }
    }
  }

  Sample sample(std::size_t marker) const {
    Vec3 stored;
    for (int axis = 0; axis < 3; ++axis) {
      const std::string_view cell = cells_[header_.markers[marker].columns.at(axis)];
      const std::optional<double> value = parse_coordinate(cell);
      if (!value)
        lines_.fail(fmt::format("{} of {} is {}, not a number", "XYZ"[axis],
                                name_to_write(take_, marker), excerpt(cell)));
      stored[axis] = *value;
    }
    return stored_sample(stored, header_.markers[marker].metres);
  }

  std::filesystem::path path_;
  LineReader lines_;
  TableHeader header_;
  MarkerTake& take_;
  RowClock clock_;
  // The cells that a row needs for all that is read from it.
  std::size_t whole_ = 0;
  std::vector<std::string_view> cells_;
};

}  // namespace

MarkerFile read_marker_table(const std::filesystem::path& path, double given_rate) {
  return TableReader(path).read(given_rate);
}

void write_marker_csv(const std::filesystem::path& path, const MarkerFile& file) {
  std::string titles = fmt::format("{}{},rate,{}\nframe,time_s", kMarkerCsvMark, kMarkerCsvVersion,
                                   file.take.rate.hz());
  for (std::size_t m = 0; m < file.take.names.size(); ++m) {
    for (const char axis : {'X', 'Y', 'Z'}) {
      titles +=
          ',' + csv_cell(fmt::format("{} {} ({})", name_to_write(file.take, m), axis, file.unit));
    }
  }
  write_marker_rows(path, titles + '\n', file, ',', "\n");
}

}  // namespace sinew::formats
