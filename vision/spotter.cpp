#include "vision/spotter.hpp"

#include <fmt/core.h>

#include "formats/file.hpp"
#include "formats/rig_file.hpp"

namespace sinew {

Spotter::Spotter(const Camera& camera, std::unique_ptr<FrameSource> source)
    : name_(camera.name),
      path_(camera.source),
      source_(std::move(source)),
      format_(source_->format()),
      threshold_(camera.threshold),
      detector_({.masks = camera.masks}) {
  if (format_.live || path_.empty()) return;
  const std::filesystem::path times_file = times_file_of(path_);
  if (!std::filesystem::exists(times_file)) return;
  times_ = read_image_times(times_file);
  format_.rate = *rate_between(times_.front(), times_.back(), format_.rate);
  if (format_.rate < 0.1 || format_.rate > kHighestCameraRate) {
    throw FileError(times_file, fmt::format("its times show {:g} images a second; they must be in "
                                            "seconds",
                                            format_.rate));
  }
}

bool Spotter::grab() {
  if (!source_->grab()) {
    if (!format_.live) check_length();
    return false;
  }
  if (format_.live) {
    stamp_ = source_->stamp();
  } else {
    stamp_recorded_image();
  }
  grabbed_ += 1;
  return true;
}

void Spotter::stamp_recorded_image() {
  if (times_.empty()) {
    const ImageStamp own = source_->stamp();
    const std::int64_t number = own.number.value_or(grabbed_);
    stamp_ = {own.time_s.value_or(number / format_.rate), number};
  } else if (grabbed_ < times_.size()) {
    stamp_ = {times_[grabbed_].time_s, times_[grabbed_].number};
  } else {
    throw FileError(times_file_of(path_), fmt::format("it has {} rows, but {} has more images",
                                                      times_.size(), path_.filename().string()));
  }
}

void Spotter::check_length() const {
  const auto length = std::max<std::int64_t>(grabbed_, source_->stamp().number.value_or(-1) + 1);
  // Some containers only estimate their length.
  if (format_.stated_frames > length + 2 + length / 100) {
    throw FileError(path_, fmt::format("it is cut short: it ends after {} of its {} frames", length,
                                       format_.stated_frames));
  }
  // An image that is missing in the middle would give all later ones the wrong time.
  if (grabbed_ < times_.size()) {
    throw FileError(times_file_of(path_),
                    fmt::format("it has {} rows, but {} has only {} images", times_.size(),
                                path_.filename().string(), grabbed_));
  }
}

SpottedImage Spotter::look() {
  SpottedImage spotted{{stamp_.time_s.value_or(0), stamp_.number.value_or(0)}};
  const std::optional<ImageView> image = source_->retrieve();
  if (!image) {
    spotted.fault = ImageFault::kDamaged;
    return spotted;
  }
  spotted.exposure.centroids =
      detector_.detect(*image, threshold_ ? *threshold_ : threshold_for(*image));
  if (detector_.overexposed()) spotted.fault = ImageFault::kOverexposed;
  return spotted;
}

void Spotter::restart() {
  source_->restart();
  grabbed_ = 0;
}

std::vector<Centroid> Spotter::centroids() {
  SpottedImage spotted = look();
  if (spotted.fault != ImageFault::kNone) ++bad_;
  return spotted.exposure.centroids;
}

std::vector<Spotter> make_spotters(const Rig& rig, FrameSources sources) {
  std::vector<Spotter> spotters;
  spotters.reserve(sources.size());
  for (std::size_t i = 0; i < sources.size(); ++i) {
    spotters.emplace_back(rig.cameras.at(i), std::move(sources[i]));
  }
  return spotters;
}

}  // namespace sinew
