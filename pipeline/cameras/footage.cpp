#include "pipeline/cameras/footage.hpp"

#include <fmt/core.h>

#include "formats/calibration/rig_file.hpp"
#include "formats/centroid_file.hpp"
#include "pipeline/cameras/footage_source.hpp"
#include "vision/centroid_source.hpp"

namespace sinew::pipeline {

FootageStream::FootageStream(const Rig& rig, FootageOptions options) {
  const bool live = vision::is_live(rig);
  if (live && options.seconds <= 0 && !options.stop) {
    throw std::runtime_error("the rig's sources are live; give a recording for each camera");
  }
  if (!options.progress) options.progress = [](double) {};
  if (!options.stop) options.stop = [] { return false; };
  source_ =
      live ? live_footage(rig, std::move(options)) : recorded_footage(rig, std::move(options));
}

FootageStream::~FootageStream() = default;

double FootageStream::rate() const { return source_->rate(); }

std::optional<CameraExposure> FootageStream::next() { return source_->next(); }

std::size_t FootageStream::bad_images(std::size_t camera) const {
  return source_->bad_images(camera);
}

Footage record_footage(const Rig& rig, const FootageOptions& options) {
  Footage footage(rig.cameras.size());
  FootageStream stream(rig, options);
  while (auto image = stream.next()) footage[image->camera].push_back(std::move(image->exposure));
  return footage;
}

Rig with_sources(Rig rig, const std::vector<std::string>& sources) {
  if (sources.empty()) return rig;
  const std::size_t cameras = rig.cameras.size();
  const bool one_for_all = sources.size() == 1 && formats::is_centroid_file(sources[0]);
  if (!one_for_all && sources.size() != cameras) {
    throw std::invalid_argument(fmt::format("the rig has {} cameras, so it needs {} videos, not {}",
                                            cameras, cameras, sources.size()));
  }
  for (std::size_t i = 0; i < cameras; ++i) {
    Camera& camera = rig.cameras[i];
    camera.capture.rate_is_of_device =
        !camera.source.empty() &&
        formats::kind_of_source(camera.source) != formats::SourceKind::kFile;
    camera.source = sources[one_for_all ? 0 : i];
  }
  return rig;
}

}  // namespace sinew::pipeline
