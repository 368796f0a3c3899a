#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "core/camera/spotted_image.hpp"
#include "formats/file.hpp"
#include "formats/image_times.hpp"
#include "formats/text/number_rows.hpp"

namespace sinew::formats {

// A table of them, or a recorded take.
bool is_centroid_file(const std::filesystem::path& path);

// One camera's images from a CSV file, one by one. With titles, a row is a blob. Without, it is an
// image: x and y of each blob, then microseconds, the image's number and the camera's. All methods
// throw FileError.
class CentroidReader {
 public:
  // Checks the whole file. If it has several cameras, the one with this name is read, or else the
  // one whose number is `place`.
  CentroidReader(std::filesystem::path path, const std::string& name, std::size_t place);

  // Of all its images, of which there is at least one.
  const std::vector<ImageTime>& times() const { return times_; }

  std::optional<Exposure> next();
  void restart();

 private:
  struct Columns {
    std::size_t frame = 0, time = 0, x = 0, y = 0;
    std::optional<std::size_t> area, elongation, camera;
  };

  void open();
  std::string camera_of_row() const;
  void choose_camera(const std::string& name, std::size_t place);
  bool next_row();
  ImageTime time_of_row() const;
  void add_blobs_of_row(std::vector<Centroid>& centroids) const;

  std::filesystem::path path_;
  std::optional<NumberRows> rows_;
  Columns columns_;
  std::string camera_;
  bool has_row_ = false;
  std::vector<ImageTime> times_;
};

// Writes one camera's images in the layout with titles.
class CentroidWriter {
 public:
  explicit CentroidWriter(const std::filesystem::path& path);

  void write(const Exposure& exposure);
  void commit() { file_.commit(); }

 private:
  OutputFile file_;
};

}  // namespace sinew::formats
