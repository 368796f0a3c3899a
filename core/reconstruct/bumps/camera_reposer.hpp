#pragma once

#include <span>
#include <vector>

#include "core/math/random.hpp"
#include "core/reconstruct/point_finder.hpp"

namespace sinew::inline core {

// How the ideal image of a moving point changes with a rotation and a shift in its camera's frame,
// and with the time.
inline Eigen::Matrix<double, 2, 7> image_jacobian(const Vec3& local, const Vec3& velocity) {
  Eigen::Matrix<double, 2, 7> rows;
  for (int axis = 0; axis < 2; ++axis) {
    const Vec3 slope = (Vec3::Unit(axis) - local[axis] / local.z() * Vec3::UnitZ()) / local.z();
    rows.row(axis) << local.cross(slope).transpose(), slope.transpose(), slope.dot(velocity);
  }
  return rows;
}

// Finds where a camera is from the points that the others see, a bounded step in each frame. It
// guesses until a pose puts the points on the camera's observations, and refines that on pairs of
// point and observation from the last seconds.
class CameraReposer {
 public:
  struct Fix {
    Rigid3 camera_from_world;
    // How much later it exposes than is believed, in frames. A camera that was never in its place
    // has had no chance to show that.
    double lateness = 0;
  };
  // Sums over frames, which fade.
  struct Evidence {
    double frames = 0;
    // Points that may be seen, and those on an observation under the fix.
    double possible = 0;
    double agreeing = 0;
    // Near 1 for each point that is right on an observation: under the fix, and under the view's
    // pose.
    double closeness = 0;
    double old_closeness = 0;
    // Summed over the agreeing points: how far the fix moves their images.
    double moved_px = 0;
  };

  explicit CameraReposer(const View& view);

  void step(const View& view, std::span<FoundPoint* const> points, double noise_px,
            double tolerance_px);
  // From now on it only refines the pose. The camera's clock takes this much of the lateness.
  void commit(double lateness);

  const Fix& fix() const { return fix_; }
  const Evidence& evidence() const { return evidence_; }

 private:
  struct Pair {
    Vec3 position;
    Vec3 velocity;
    Pixel pixel = Pixel::Zero();
    float slack_px = 0;
    double residual_px = 0;
  };

  void pair_up(const View& view, const Fix& fix, double gate_px, std::vector<Pair>& pairs) const;
  void refine(Fix& fix, std::span<const Pair> pairs, double scale_px) const;
  void try_a_guess(const View& view);
  void remember(bool is_good);

  double focal_px_;
  Vec3 old_position_;
  Fix fix_;
  Evidence evidence_;
  bool committed_ = false;
  // The median residual of late.
  double scale_px_;
  Random random_{1};
  std::vector<Pair> points_;
  std::vector<Pair> pairs_;
  std::vector<Pair> trial_;
  std::vector<Pair> remembered_;
};

}  // namespace sinew::inline core
