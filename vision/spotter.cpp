#include "vision/spotter.hpp"

#include <spdlog/spdlog.h>

namespace sinew {

std::vector<Centroid> Spotter::centroids() {
  const std::optional<ImageView> image = source_->retrieve();
  if (!image) {
    if (damaged_++ == 0) spdlog::warn("camera {}: an image is damaged, and is left out", name_);
    return {};
  }
  const std::vector<Centroid>& found = detector_.detect(*image);
  if (detector_.overexposed() && overexposed_++ == 0) {
    spdlog::warn(
        "camera {}: an image has too many bright spots, and is left out; lower the exposure",
        name_);
  }
  return found;
}

std::vector<Spotter> make_spotters(const Rig& rig, FrameSources sources) {
  std::vector<Spotter> spotters;
  spotters.reserve(sources.size());
  for (std::size_t i = 0; i < sources.size(); ++i) {
    spotters.emplace_back(rig.cameras.at(i).name, std::move(sources[i]));
  }
  return spotters;
}

}  // namespace sinew
