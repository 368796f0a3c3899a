#include <fmt/core.h>

#include <cmath>

#include "formats/file.hpp"
#include "formats/marker_rules.hpp"
#include "formats/tables/trc.hpp"
#include "formats/text/cells.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {
namespace {

std::string trc_header(const std::filesystem::path& path, const MarkerFile& file) {
  const MarkerTake& take = file.take;
  std::string text = fmt::format(
      "PathFileType\t4\t(X/Y/Z)\t{0}\n"
      "DataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits\t"
      "OrigDataRate\tOrigDataStartFrame\tOrigNumFrames\n"
      "{1}\t{1}\t{2}\t{3}\t{4}\t{1}\t{5}\t{2}\n"
      "Frame#\tTime",
      text_cell(path.filename().string()), take.rate.hz(), take.frame_count, take.names.size(),
      file.unit, take.start.frame);
  std::string axes = "\t";
  for (std::size_t m = 0; m < take.names.size(); ++m) {
    text += fmt::format("\t{}\t\t", text_cell(name_to_write(take, m)));
    axes += fmt::format("\tX{0}\tY{0}\tZ{0}", m + 1);
  }
  return text + '\n' + axes + "\n\n";
}

}  // namespace

void write_trc(const std::filesystem::path& path, const MarkerFile& file) {
  // OpenSim takes a row's last tab for its end, and would miss a cell if the last marker is a gap.
  write_marker_rows(path, trc_header(path, file), file, '\t', "\t\n");
}

void write_marker_rows(const std::filesystem::path& path, const std::string& header,
                       const MarkerFile& file, char separator, std::string_view row_end) {
  const MarkerTake& take = file.take;
  const double metres = metres_per_unit(path, file.unit);
  // To a hundredth of a micrometre, which keeps all that a C3D's floats say of a studio.
  const int decimals = 8 + static_cast<int>(std::lround(std::log10(metres)));
  OutputFile output(path);
  output.write(header);
  std::string row;
  for (std::size_t f = 0; f < take.frame_count; ++f) {
    const std::int64_t number = take.start.frame + static_cast<std::int64_t>(f);
    row = std::to_string(number) + separator;
    append_number(row, file.start_time_s() + static_cast<double>(f) / take.rate, 8);
    for (const Sample& sample : take.frame(f)) {
      for (int axis = 0; axis < 3; ++axis) {
        row += separator;
        if (sample) append_number(row, (*sample)[axis] / metres, decimals);
      }
    }
    row += row_end;
    output.write(row);
  }
  output.commit();
}

}  // namespace sinew::formats
