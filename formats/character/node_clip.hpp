#pragma once

#include <functional>
#include <string>

#include "formats/character/model.hpp"

namespace sinew::formats {

// Keys this near each other are the parts of one step.
inline constexpr double kOneKeyS = 2e-4;

// One of a file's own animations.
struct NodeClip {
  // parent_from_node at a time, for the nodes that it moves.
  std::map<NodeIndex, std::function<Affine(double time_s)>> nodes;
  // The frames to play it at. Their number is not yet checked against any limit.
  double start_s = 0;
  double rate = 0;
  double frames = 0;
  // The weight at a time, by a morph target's name.
  std::map<std::string, std::function<double(double time_s)>> morphs;
};

// Baked keys are a frame apart, and set ones lie on the frames of the stated rate or a usual one.
double rate_of_keys(const std::vector<double>& keys, std::optional<double> stated = std::nullopt);

}  // namespace sinew::formats
