#pragma once

#include <span>

#include "core/label/body_match.hpp"

namespace sinew {

// Carries labels from one frame to the next.
class BodyTracker {
 public:
  BodyTracker(const Actor& actor, double rate);

  // Begins again from a body that was found in these points.
  void start(std::span<const Vec3> points, const BodyMatch& match);

  // The body in the frame that is `frames` after the one last accepted.
  BodyMatch follow(std::span<const Vec3> points, double frames);

  // Takes this as the truth about that frame. It need not be what follow() returned.
  void accept(std::span<const Vec3> points, const BodyMatch& match, double frames);

  const BodyMatch& last() const { return last_; }

 private:
  struct Track {
    // Where the marker was, or else where the pose put it.
    Vec3 position = Vec3::Zero();
    // In metres a frame.
    Vec3 velocity = Vec3::Zero();
    // How far it has lately been from where its velocity pointed.
    double surprise_m = 0;
    // From its place on the pose to the marker, as skin has lately held it.
    Vec3 skin_shift = Vec3::Zero();
  };

  Labels label_by_motion(std::span<const Vec3> points, double frames);
  Labels label_by_pose(std::span<const Vec3> points, const BodyMatch& match) const;

  BodyMatcher matcher_;
  double rate_;
  BodyMatch last_;
  bool has_velocity_ = false;
  std::vector<Track> tracks_;
  // For each marker and point of this frame: how well the point continues the marker's path.
  Eigen::MatrixXd motion_costs_;
};

}  // namespace sinew
