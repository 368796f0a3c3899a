#pragma once

#include <string>
#include <vector>

#include "core/body/actor.hpp"

namespace sinew::inline core {

// One marker of a set, as people really wear it.
struct Site {
  // Its offset is its place on the set's template.
  WornMarker marker;
  // How far from there it is put, as a standard deviation along each of the bone's axes.
  Vec3 slack = Vec3::Constant(0.02);
  // The share of the set's users who wear it.
  double worn = 0.98;
};

// What it takes to recognise a marker set without its names.
struct SetLayout {
  std::string name;
  std::vector<Site> sites;
  // The template, at its usual size.
  Skeleton skeleton;
};

}  // namespace sinew::inline core
