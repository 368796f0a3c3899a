#include "vision/take_source.hpp"

#include <fmt/core.h>

#include <deque>

#include "core/camera/masks.hpp"
#include "formats/take/take_contents.hpp"
#include "formats/take/take_file.hpp"

namespace sinew::vision {
namespace {

class TakeCentroids final : public CentroidSource {
 public:
  TakeCentroids(const Camera& camera, std::size_t place)
      : take_(camera.source),
        place_(place),
        frames_(take_.checked_frame_count()),
        mask_(camera.masks) {
    const std::vector<Camera> cameras = formats::read_take_rig(camera.source).cameras;
    if (std::ranges::count(cameras, camera.name, &Camera::name) == 1) {
      place_ = std::ranges::find(cameras, camera.name, &Camera::name) - cameras.begin();
    }
    if (place_ >= cameras.size()) {
      throw formats::FileError(camera.source,
                               fmt::format("it has only {} cameras", cameras.size()));
    }
    const Lens& lens = cameras[place_].lens;
    if (lens.width != camera.lens.width || lens.height != camera.lens.height) {
      throw formats::FileError(
          camera.source,
          fmt::format("its images were {}x{}, but the rig is calibrated for {}x{}", lens.width,
                      lens.height, camera.lens.width, camera.lens.height));
    }
    format_ = {lens.width, lens.height, take_.header().rate, false, frames_};
  }

  VideoFormat format() const override { return format_; }
  bool grab() override {
    constexpr std::int64_t kFramesAtOnce = 256;
    if (!ahead_.empty()) ahead_.pop_front();
    for (; ahead_.empty() && next_ < frames_; next_ += kFramesAtOnce) {
      take_.read_inputs(next_, next_ + kFramesAtOnce, std::bind_front(&TakeCentroids::keep, this));
    }
    return !ahead_.empty();
  }
  ImageStamp stamp() const override { return {ahead_.front().time_s, ahead_.front().number}; }
  SpottedImage look() override {
    mask_.remove_covered(ahead_.front().centroids);
    return {ahead_.front()};
  }
  void restart() override {
    ahead_.clear();
    next_ = 0;
    first_s_.reset();
    last_s_ = -HUGE_VAL;
  }
  std::vector<std::string> mismatches() const override { return {}; }

 private:
  void keep(std::int64_t frame, const v1::Input& input) {
    // All cameras count from the first image of any.
    for (const v1::InputImage& image : input.images()) {
      if (!first_s_ && image.has_time_s()) first_s_ = image.time_s() - frame / format_.rate;
    }
    if (std::cmp_less_equal(input.images_size(), place_)) return;
    const v1::InputImage& image = input.images(place_);
    if (!image.has_time_s()) return;
    const double time_s = image.time_s() - *first_s_;
    if (!(time_s > last_s_ && std::abs(time_s) < 1e7)) return;
    last_s_ = time_s;
    Exposure& exposure = ahead_.emplace_back(time_s, frame);
    const auto& blobs = image.blobs();
    for (int i = 0; i + 3 < blobs.size() && exposure.centroids.size() < kMostBlobs; i += 4) {
      if (!std::isfinite(blobs[i] + blobs[i + 1] + blobs[i + 2] + blobs[i + 3])) continue;
      exposure.centroids.push_back({{blobs[i], blobs[i + 1]}, blobs[i + 2], blobs[i + 3]});
    }
  }

  formats::TakeFile take_;
  std::size_t place_;
  std::int64_t frames_;
  Mask mask_;
  VideoFormat format_;
  // The first is the one that was grabbed.
  std::deque<Exposure> ahead_;
  std::int64_t next_ = 0;
  std::optional<double> first_s_;
  double last_s_ = -HUGE_VAL;
};

}  // namespace

std::unique_ptr<CentroidSource> open_take_centroids(const Camera& camera, std::size_t place) {
  return std::make_unique<TakeCentroids>(camera, place);
}

}  // namespace sinew::vision
