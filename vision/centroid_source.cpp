#include "vision/centroid_source.hpp"

#include <spdlog/spdlog.h>

#include "core/camera/masks.hpp"
#include "formats/calibration/rig_file.hpp"
#include "formats/centroid_file.hpp"
#include "formats/take/take_contents.hpp"
#include "vision/blob_stream.hpp"
#include "vision/take_source.hpp"

namespace sinew::vision {
namespace {

class CentroidFileSource final : public CentroidSource {
 public:
  CentroidFileSource(const Camera& camera, std::size_t place)
      : reader_(camera.source, camera.name, place), mask_(camera.masks) {
    const auto rate = formats::rate_of_times(reader_.times(), camera.capture.rate);
    if (!rate || *rate > formats::kHighestCameraRate) {
      throw formats::FileError(camera.source,
                               "its times show no usable rate; give `rate` in the rig");
    }
    format_ = {camera.lens.width, camera.lens.height, *rate, false,
               reader_.times().back().number - reader_.times().front().number + 1};
  }

  VideoFormat format() const override { return format_; }
  bool grab() override { return (grabbed_ = reader_.next()).has_value(); }
  ImageStamp stamp() const override { return {grabbed_->time_s, grabbed_->number}; }
  SpottedImage look() override {
    mask_.remove_covered(grabbed_->centroids);
    return {*grabbed_};
  }
  void restart() override { reader_.restart(); }
  std::vector<std::string> mismatches() const override { return {}; }

 private:
  formats::CentroidReader reader_;
  Mask mask_;
  VideoFormat format_;
  std::optional<Exposure> grabbed_;
};

[[noreturn]] void refuse_camera(const Camera& camera, std::string_view cause) {
  throw std::runtime_error(fmt::format("camera {}: {}", camera.name, cause));
}

}  // namespace

std::unique_ptr<CentroidSource> open_centroids(const Camera& camera, std::size_t place) {
  if (formats::kind_of_source(camera.source) == formats::SourceKind::kFile &&
      formats::is_centroid_file(camera.source)) {
    if (formats::is_take_file(camera.source)) return open_take_centroids(camera, place);
    return std::make_unique<CentroidFileSource>(camera, place);
  }
  return std::make_unique<BlobStream>(camera, open_checked_video(camera));
}

bool is_live(const Rig& rig) {
  const auto has_live_source = [](const Camera& camera) {
    return formats::kind_of_source(camera.source) != formats::SourceKind::kFile;
  };
  const bool live = has_live_source(rig.cameras.at(0));
  for (const Camera& camera : rig.cameras) {
    if (camera.source.empty()) refuse_camera(camera, "the rig gives it no source");
    if (has_live_source(camera) != live) {
      refuse_camera(camera, "live cameras and recordings cannot be mixed in one rig");
    }
  }
  return live;
}

double rate_of(const CentroidSources& sources) {
  std::vector<double> rates;
  for (const auto& source : sources) rates.push_back(source->format().rate);
  return rate_of_rig(rates);
}

CentroidSources open_recordings(const Rig& rig) {
  CentroidSources sources;
  for (const Camera& camera : rig.cameras) {
    try {
      sources.push_back(open_centroids(camera, sources.size()));
    } catch (const std::runtime_error& error) {
      refuse_camera(camera, error.what());
    }
    const double rate = sources.back()->format().rate;
    if (!formats::is_same_rate(rate, camera.capture.rate.value_or(rate))) {
      spdlog::warn("camera {}: {} runs at {:g} Hz, not at the rig's {:g} Hz", camera.name,
                   camera.source, rate, *camera.capture.rate);
    }
    for (const std::string& mismatch : sources.back()->mismatches()) {
      spdlog::warn("camera {}: {}", camera.name, mismatch);
    }
  }
  return sources;
}

}  // namespace sinew::vision
