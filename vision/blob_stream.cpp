#include "vision/blob_stream.hpp"

#include <fmt/core.h>

#include <utility>

#include "formats/calibration/rig_file.hpp"
#include "formats/file.hpp"
#include "formats/paths.hpp"
#include "vision/preview.hpp"
#include "vision/viewfinder.hpp"

namespace sinew::vision {

BlobStream::BlobStream(const Camera& camera, std::unique_ptr<FrameSource> source)
    : path_(camera.source),
      source_(std::move(source)),
      format_(source_->format()),
      finder_(camera, format_),
      repeats_(format_) {
  if (format_.live || path_.empty()) return;
  const std::filesystem::path times_file = formats::times_file_of(path_);
  if (!formats::is_there(times_file)) return;
  times_ = formats::read_image_times(times_file);
  format_.rate = *formats::rate_of_times(times_, format_.rate);
  if (format_.rate < 0.1 || format_.rate > formats::kHighestCameraRate) {
    throw formats::FileError(times_file,
                             fmt::format("its times show {:g} images a second; they must be in "
                                         "seconds",
                                         format_.rate));
  }
}

bool BlobStream::grab() {
  if (!source_->grab()) {
    if (!format_.live) check_length();
    return false;
  }
  take_own_stamp();
  if (times_.empty()) {
    stamp_ = own_;
  } else if (grabbed_ < times_.size()) {
    stamp_ = {times_[grabbed_].time_s, times_[grabbed_].number};
  } else {
    throw formats::FileError(formats::times_file_of(path_),
                             fmt::format("it has {} rows, but {} has more images", times_.size(),
                                         path_.filename().string()));
  }
  grabbed_ += 1;
  return true;
}

void BlobStream::take_own_stamp() {
  const ImageStamp before = std::exchange(own_, source_->stamp());
  if (!own_.number) {
    // Times alone show a lost image as a longer step.
    const double periods =
        own_.time_s && before.time_s ? (*own_.time_s - *before.time_s) * format_.rate : 1;
    own_.number = before.number.value_or(-1) + std::llround(std::clamp(periods, 1.0, 1e9));
  }
  if (!own_.time_s && !format_.live) own_.time_s = *own_.number / format_.rate;
}

void BlobStream::check_length() const {
  const std::int64_t length = own_.number.value_or(-1) + 1;
  // Some containers only estimate their length.
  if (format_.stated_frames > length + 2 + length / 100) {
    throw formats::FileError(
        path_, fmt::format("it is cut short: it ends after {} of its {} frames", length,
                           format_.stated_frames));
  }
  // An image that is missing in the middle would give all later ones the wrong time.
  if (grabbed_ < times_.size()) {
    throw formats::FileError(formats::times_file_of(path_),
                             fmt::format("it has {} rows, but {} has only {} images", times_.size(),
                                         path_.filename().string(), grabbed_));
  }
}

void BlobStream::attach(const std::shared_ptr<Viewfinder>& viewfinder) {
  viewfinder_ = viewfinder;
  viewfinder_->start_anew();
}

void BlobStream::offer_image(double captured_s) {
  if (const auto tap = viewfinder_ ? viewfinder_->video_tap() : nullptr)
    (*tap)(*source_, captured_s);
}

void BlobStream::obey(const CameraOrder& order) {
  const CameraTuning& tuning = order.tuning;
  // A USB camera takes milliseconds to answer, so it is asked only when something changes.
  if (!dials_ || tuning.exposure_s || tuning.gain) dials_ = source_->tune(tuning);
  finder_.tune(tuning);
}

void BlobStream::answer(const CameraOrder& order, const std::vector<Centroid>& blobs) {
  CameraReport report{order.number, *dials_, finder_.threshold(), finder_.threshold_is_automatic()};
  if (const auto image = order.preview_width > 0 ? source_->retrieve() : std::nullopt) {
    report.jpeg = preview_jpeg(*image, order.preview_width);
    report.blobs = blobs;
  }
  viewfinder_->report(std::move(report));
}

// So that a recording's first images are searched as well as the later ones.
void BlobStream::learn_ahead() {
  constexpr double kMostLearnedS = 15;
  if (finder_.find(*source_) == nullptr || !finder_.is_learning()) return;
  for (int image = 0;
       image < kMostLearnedS * format_.rate && finder_.is_learning() && source_->grab(); ++image)
    finder_.find(*source_);
  source_->restart();
  for (std::size_t image = 0; image < grabbed_; ++image) source_->grab();
}

SpottedImage BlobStream::look() {
  SpottedImage spotted{{stamp_.time_s.value_or(0), stamp_.number.value_or(0)}};
  if (!std::exchange(has_looked_, true) && !format_.live && !path_.empty()) learn_ahead();
  const std::optional<CameraOrder> order = viewfinder_ ? viewfinder_->take_order() : std::nullopt;
  if (order) obey(*order);
  const std::vector<Centroid>* blobs = finder_.find(*source_);
  if (order) answer(*order, blobs != nullptr ? *blobs : std::vector<Centroid>());
  if (const auto tap = viewfinder_ ? viewfinder_->tap() : nullptr) {
    if (const std::optional<ImageView> image = source_->retrieve()) (*tap)(*image);
  }
  if (blobs == nullptr) {
    spotted.fault = ImageFault::kDamaged;
  } else if (finder_.overexposed()) {
    spotted.fault = ImageFault::kOverexposed;
  } else if (repeats_.is_repeat(*blobs)) {
    spotted.fault = ImageFault::kRepeated;
  } else {
    spotted.exposure.centroids = *blobs;
  }
  return spotted;
}

void BlobStream::restart() {
  source_->restart();
  grabbed_ = 0;
  own_ = {};
  repeats_ = RepeatFinder(format_);
}

// All that a recording can lack is a rate, which its times supply.
std::vector<std::string> BlobStream::mismatches() const {
  return times_.empty() ? source_->mismatches() : std::vector<std::string>();
}

}  // namespace sinew::vision
