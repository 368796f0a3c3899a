#include "formats/centroid_file.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "formats/take/take_contents.hpp"
#include "formats/text/cells.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {
namespace {

constexpr int kCentroidsVersion = 1;
constexpr std::string_view kCentroidsMark = "# sinew centroids version ";
constexpr std::size_t kMostCamerasInFile = 128;
constexpr double kFarthestPixel = 1e5;
// After the blobs of a row without titles: time, image and camera.
constexpr std::size_t kTrailingCells = 3;

}  // namespace

bool is_centroid_file(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  return extension == ".csv" || extension == ".tsv" || extension == ".txt" || is_take_file(path);
}

CentroidReader::CentroidReader(std::filesystem::path path, const std::string& name,
                               std::size_t place)
    : path_(std::move(path)) {
  choose_camera(name, place);
  restart();
  if (!has_row_) throw FileError(path_, "it holds no image");
  while (const auto exposure = next()) times_.push_back({exposure->number, exposure->time_s});
  restart();
}

void CentroidReader::open() {
  rows_.emplace(path_, "time_s");
  rows_->check_version(kCentroidsMark, "a file of centroids", kCentroidsVersion);
  if (!rows_->has_titles()) return;
  const auto needed = [&](std::string_view title, std::string_view other) {
    const auto column = rows_->column({title, other});
    if (!column) rows_->fail(fmt::format("centroids need a column with the title {}", title));
    return *column;
  };
  columns_ = {
      needed("frame", "frame"), needed("time_s", "time_s"),         needed("x_px", "x"),
      needed("y_px", "y"),      rows_->column({"area_px", "area"}), rows_->column({"elongation"}),
      rows_->column({"camera"})};
}

void CentroidReader::restart() {
  open();
  has_row_ = next_row();
}

std::string CentroidReader::camera_of_row() const {
  if (rows_->has_titles()) return columns_.camera ? cell_text(rows_->cell(*columns_.camera)) : "";
  if (rows_->width() < kTrailingCells || rows_->width() % 2 == 0) {
    rows_->fail("a row without titles is x and y of each blob, then microseconds, image, camera");
  }
  return std::to_string(rows_->count(rows_->width() - 1));
}

void CentroidReader::choose_camera(const std::string& name, std::size_t place) {
  open();
  if (rows_->has_titles() && !columns_.camera) return;
  std::set<std::string> cameras;
  while (rows_->next()) {
    camera_ = camera_of_row();
    cameras.insert(camera_);
    if (cameras.size() > kMostCamerasInFile) {
      rows_->fail(fmt::format("it has over {} cameras", kMostCamerasInFile));
    }
  }
  if (cameras.size() <= 1) return;
  camera_ = cameras.contains(name) ? name : std::to_string(place);
  if (cameras.contains(camera_)) return;
  throw FileError(path_, on_one_line(fmt::format("it has the cameras {}, but neither {} nor {}",
                                                 fmt::join(cameras, ", "), name, place)));
}

bool CentroidReader::next_row() {
  while (rows_->next()) {
    if (camera_of_row() == camera_) return true;
  }
  return false;
}

ImageTime CentroidReader::time_of_row() const {
  if (rows_->has_titles()) return {rows_->count(columns_.frame), rows_->number(columns_.time)};
  const std::size_t time = rows_->width() - kTrailingCells;
  return {rows_->count(time + 1), 1e-6 * rows_->number(time)};
}

void CentroidReader::add_blobs_of_row(std::vector<Centroid>& centroids) const {
  const auto is_unseen = [&](std::size_t column) {
    const std::string_view text = rows_->cell(column);
    return text.empty() || (text.size() == 3 && lower_case(text) == "nan");
  };
  const auto at_least = [&](std::optional<std::size_t> column, double least) {
    return column && !is_unseen(*column) ? std::max(least, rows_->number(*column)) : least;
  };
  const auto add = [&](std::size_t x, std::size_t y) {
    if (is_unseen(x) && is_unseen(y)) return;
    const Vec2 pixel(rows_->number(x), rows_->number(y));
    if (pixel.cwiseAbs().maxCoeff() > kFarthestPixel) rows_->fail("a blob is outside any image");
    centroids.push_back({pixel, at_least(columns_.area, 0), at_least(columns_.elongation, 1)});
  };
  if (rows_->has_titles()) {
    add(columns_.x, columns_.y);
  } else {
    for (std::size_t x = 0; x + kTrailingCells < rows_->width(); x += 2) add(x, x + 1);
  }
  if (centroids.size() > kMostBlobs) {
    rows_->fail(fmt::format("an image has over {} blobs", kMostBlobs));
  }
}

std::optional<Exposure> CentroidReader::next() {
  if (!has_row_) return std::nullopt;
  ImageTime row = time_of_row();
  Exposure exposure{row.time_s, row.number};
  while (has_row_ && row.number == exposure.number) {
    if (row.time_s != exposure.time_s) rows_->fail("the rows of one frame must have one time");
    add_blobs_of_row(exposure.centroids);
    has_row_ = next_row();
    if (has_row_) row = time_of_row();
  }
  if (row.number < exposure.number || row.time_s < exposure.time_s) {
    rows_->fail("a camera's frames and times must rise from row to row");
  }
  return exposure;
}

CentroidWriter::CentroidWriter(const std::filesystem::path& path) : file_(path) {
  file_.write(fmt::format("{}{}\nframe,time_s,x_px,y_px,area_px,elongation\n", kCentroidsMark,
                          kCentroidsVersion));
}

void CentroidWriter::write(const Exposure& exposure) {
  const std::string image = fmt::format("{},{:.7f}", exposure.number, exposure.time_s);
  std::string rows = exposure.centroids.empty() ? image + ",,,,\n" : "";
  for (const Centroid& blob : exposure.centroids) {
    rows += fmt::format("{},{:.4f},{:.4f},{:g},{:.3f}\n", image, blob.pixel.x(), blob.pixel.y(),
                        blob.area_px, blob.elongation);
  }
  file_.write(rows);
}

}  // namespace sinew::formats
