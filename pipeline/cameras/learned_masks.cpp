#include "pipeline/cameras/learned_masks.hpp"

#include <fmt/core.h>

#include "formats/calibration/rig_file.hpp"

namespace sinew::pipeline {

void add_learned_masks(const MaskLearner& learner, Camera& camera) {
  const auto refuse = [&](const char* cause) {
    throw std::runtime_error(fmt::format("camera {}: {}", camera.name, cause));
  };
  if (learner.images() == 0) refuse("it gave no image to learn from");
  if (learner.saw_movement()) refuse("something bright moved in its view; empty the volume first");
  std::ranges::copy(learner.boxes(camera.lens), std::back_inserter(camera.masks));
  if (camera.masks.size() > formats::kMostMasks)
    refuse("it sees too many bright spots; lower its exposure");
}

double masked_share(const Camera& camera) {
  double pixels = 0;
  for (const PixelBox& box : camera.masks) pixels += 1.0 * box.width * box.height;
  return std::min(1.0, pixels / camera.lens.width / camera.lens.height);
}

}  // namespace sinew::pipeline
