#pragma once

#include <cstdint>
#include <vector>

#include "core/body/markers.hpp"
#include "core/body/motion.hpp"
#include "core/camera/camera.hpp"
#include "core/math/capsule.hpp"

namespace sinew::sim {

// What stands before the cameras at one instant.
struct VolumeScene {
  std::vector<Vec3> markers;
  // It hides markers, and is itself too dark to see.
  std::vector<Capsule> body;
  // Which of the take's markers each is, in rising order. If empty, its place in `markers`.
  std::vector<std::size_t> columns;
};

// One scene per frame. The motion, if it is given, has the take's frames and supplies the body.
std::vector<VolumeScene> volume_scenes(const MarkerTake& take, const Motion* motion = nullptr);

struct VolumeOptions {
  std::size_t cameras = 8;
  int width = 1280;
  int height = 800;
  std::uint64_t seed = 1;
};

// A ring of cameras, high and low by turns, each with a lens of its own that just takes in the
// markers' paths. +Y is up. Throws std::invalid_argument if the scenes hold no marker.
Rig build_volume(const std::vector<VolumeScene>& scenes, const VolumeOptions& options = {});

// A marker's image, before blur and noise.
struct Spot {
  Vec2 pixel = Vec2::Zero();
  double radius_px = 0;
  // In the scene's order.
  std::size_t marker = 0;
  // How far it moves while the shutter is open; `pixel` is halfway.
  Vec2 sweep_px = Vec2::Zero();
};

// The markers that are in the camera's image and that the body does not hide.
std::vector<Spot> visible_spots(const Camera& camera, const VolumeScene& scene);

// The markers that two cameras or more see: all that can be reconstructed.
std::vector<Vec3> seen_by_two(const Rig& rig, const VolumeScene& scene);

}  // namespace sinew::sim
