#include "pipeline/cameras/footage_spool.hpp"

#include <cerrno>
#include <cstring>

#include "formats/file.hpp"
#include "platform/files.hpp"

namespace sinew::pipeline {
namespace {

[[noreturn]] void fail_to_spool() {
  const std::string cause = std::strerror(errno);
  throw formats::FileError(
      std::filesystem::temp_directory_path(),
      "the centroids cannot be kept there (" + cause + "); set TMPDIR to another folder");
}

}  // namespace

FootageSpool::FootageSpool(std::size_t cameras)
    : file_(platform::open_nameless_file(std::filesystem::temp_directory_path()), std::fclose),
      stamps_(cameras),
      places_(cameras) {
  if (!file_) fail_to_spool();
}

void FootageSpool::add(std::size_t camera, const Exposure& exposure) {
  stamps_.at(camera).push_back({exposure.time_s, exposure.number});
  places_[camera].push_back({written_, exposure.centroids.size()});
  written_ += exposure.centroids.size();
  for (const Centroid& blob : exposure.centroids) {
    const Record record{static_cast<float>(blob.pixel.x()), static_cast<float>(blob.pixel.y()),
                        static_cast<float>(blob.area_px), static_cast<float>(blob.elongation)};
    if (std::fwrite(&record, sizeof record, 1, file_.get()) != 1) fail_to_spool();
  }
}

std::span<const Centroid> FootageSpool::read(const Place& place) {
  records_.resize(place.count);
  if (std::fseek(file_.get(), place.first * sizeof(Record), SEEK_SET) != 0 ||
      std::fread(records_.data(), sizeof(Record), place.count, file_.get()) != place.count)
    fail_to_spool();
  centroids_.clear();
  for (const auto& [x, y, area, elongation] : records_) {
    centroids_.push_back({Vec2(x, y), area, elongation});
  }
  return centroids_;
}

StoredFootage FootageSpool::finish() {
  if (std::fflush(file_.get()) != 0) fail_to_spool();
  return {std::move(stamps_),
          [this](std::size_t camera, std::size_t image) { return read(places_[camera][image]); }};
}

}  // namespace sinew::pipeline
