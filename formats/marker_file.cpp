#include "formats/marker_file.hpp"

#include "formats/c3d/c3d.hpp"
#include "formats/file.hpp"
#include "formats/marker_rules.hpp"
#include "formats/tables/marker_tables.hpp"
#include "formats/tables/trc.hpp"
#include "formats/take/take_contents.hpp"

namespace sinew::formats {
namespace {

MarkerFile read_by_extension(const std::filesystem::path& path, double given_rate) {
  if (!is_marker_file(path)) {
    throw FileError(path, std::string("not a marker file: the name must end in ") + kMarkerInputs);
  }
  if (is_take_file(path)) return read_take_markers(path);
  if (extension_of(path) == ".trc") return read_trc(path, given_rate);
  return extension_of(path) == ".c3d" ? read_c3d(path, given_rate)
                                      : read_marker_table(path, given_rate);
}

}  // namespace

bool is_marker_output(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  return extension == ".c3d" || extension == ".trc" || extension == ".csv";
}

bool is_marker_file(const std::filesystem::path& path) {
  return is_marker_output(path) || is_take_file(path) || extension_of(path) == ".tsv";
}

MarkerFile read_marker_file(const std::filesystem::path& path) {
  return read_marker_file_given_rate(path, 0);
}

MarkerFile read_marker_file_given_rate(const std::filesystem::path& path, double given_rate) {
  MarkerFile file = read_by_extension(path, given_rate);
  std::vector<std::string>& names = file.take.names;
  for (std::size_t m = 0; m < names.size(); ++m) {
    if (names[m].empty()) names[m] = unnamed_point(m);
  }
  return file;
}

void write_marker_file(const std::filesystem::path& path, const MarkerFile& file) {
  if (!is_marker_output(path)) {
    throw FileError(path, std::string("markers are written as ") + kMarkerOutputs);
  }
  if (extension_of(path) == ".c3d") {
    write_c3d(path, file);
  } else if (extension_of(path) == ".csv") {
    write_marker_csv(path, file);
  } else {
    write_trc(path, file);
  }
}

}  // namespace sinew::formats
