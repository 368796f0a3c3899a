#pragma once

#include "core/reconstruct/take_pass.hpp"
#include "core/time/frame_range.hpp"

namespace sinew::inline core {

// A camera in one pose, behind an ideal lens.
struct Pinhole {
  std::size_t camera = 0;
  Mat3 rotation;
  Vec3 position;
  double focal_px = 0;

  Vec3 local(const Vec3& world) const { return rotation * (world - position); }
  Vec2 pixel_of(const Vec3& local) const { return focal_px * local.hnormalized(); }
  // Of that pixel, by the point in the camera's frame.
  Eigen::Matrix<double, 2, 3> slopes(const Vec3& local) const {
    Eigen::Matrix<double, 2, 3> rows;
    rows << Eigen::Matrix2d::Identity(), -local.hnormalized();
    return focal_px / local.z() * rows;
  }
};

// A blob as it was exposed, and not moved to any common instant.
struct TimedBlob {
  Pixel pixel;
  float extent_px = 0;
  float smear_px = 0;
  // As Lens::from_middle.
  Vec2 from_middle;
  // That of its own row, in frames.
  double time = 0;
};

struct BlobImage {
  Pinhole pinhole;
  double time = 0;
  // What an ideal pixel across and down adds to that time, roughly.
  Vec2 late_per_px;
  std::vector<TimedBlob> blobs;
  PixelIndex index;
};

// All cameras' images of some frames, in the order of time.
std::vector<BlobImage> images_in(const FrameRange& frames, const Rig& rig,
                                 const StoredFootage& footage, const TakePlan& plan, double rate);

}  // namespace sinew::inline core
