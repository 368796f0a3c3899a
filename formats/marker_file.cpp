#include "formats/marker_file.hpp"

#include "formats/c3d/c3d.hpp"
#include "formats/file.hpp"
#include "formats/marker_rules.hpp"
#include "formats/trc.hpp"

namespace sinew {
namespace {

void require_marker_file(const std::filesystem::path& path) {
  if (!is_marker_file(path)) {
    throw FileError(path, "not a marker file: the name must end in .c3d or .trc");
  }
}

}  // namespace

bool is_marker_file(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  return extension == ".c3d" || extension == ".trc";
}

MarkerFile read_marker_file(const std::filesystem::path& path) {
  require_marker_file(path);
  MarkerFile file = extension_of(path) == ".c3d" ? read_c3d(path) : read_trc(path);
  std::vector<std::string>& names = file.take.names;
  for (std::size_t m = 0; m < names.size(); ++m) {
    if (names[m].empty()) names[m] = unnamed_point(m);
  }
  return file;
}

void write_marker_file(const std::filesystem::path& path, const MarkerFile& file) {
  require_marker_file(path);
  if (extension_of(path) == ".c3d") {
    write_c3d(path, file);
  } else {
    write_trc(path, file);
  }
}

}  // namespace sinew
