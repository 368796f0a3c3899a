#pragma once

#include <span>
#include <vector>

#include "core/body/actor.hpp"
#include "core/body/markers.hpp"
#include "core/body/skeleton_template.hpp"
#include "core/math/random.hpp"

namespace sinew::inline core {

struct HandSolveOptions {
  int max_steps = 4;
  // No further step follows one that changed every angle by less than this, in radians.
  double small_step = 0.05;
  // How far a marker is from its place on a finger, mostly because of the hand's own error.
  double sigma_m = 0.003;
  // In sigmas, of the Cauchy loss.
  double loss_scale = 4;
  // The precision with which a finger whose markers are hidden keeps its angles, in 1 / rad^2.
  double hold = 0;
};

// The fingers of one hand, in that hand's frame. Their angles are coupled by one normal
// distribution, so a marker on a tip poses its finger, and a finger without markers follows its
// neighbours. The tree solver has no place for such a prior, so this solves its few angles
// directly.
class HandModel {
 public:
  static constexpr int kMostAngles = 28;
  using Angles = Eigen::Matrix<double, Eigen::Dynamic, 1, 0, kMostAngles, 1>;
  using AngleMatrix =
      Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, 0, kMostAngles, kMostAngles>;

  struct Bone {
    JointIndex joint = 0;
    // Among the bones; kNoJoint for the hand.
    std::size_t parent = kNoJoint;
    std::size_t finger = 0;
    Vec3 offset;
    // Its angles are those from the first up to the end.
    Eigen::Index first_angle = 0, end_angle = 0;
  };
  struct Marker {
    // Among the actor's, and among the bones.
    std::size_t index = 0;
    std::size_t bone = 0;
    Vec3 offset;
  };

  HandModel(const Actor& actor, JointIndex wrist);

  JointIndex hand = 0;
  std::vector<Bone> bones;
  std::vector<Marker> markers;
  std::size_t finger_count = 0;

  const Angles& usual_angles() const { return mean_; }
  Angles within_range(Angles angles) const;
  // Drawn from the prior, `spread` times as widely.
  Angles random_angles(Random& random, double spread) const;
  // As a negative log likelihood: of all fingers together, and of one as if there were no others.
  double surprise(const Angles& angles) const;
  double surprise(const Angles& angles, std::size_t finger) const;

  // Brings placed() and modelled() to these angles.
  void pose(const Angles& angles);
  const std::vector<Placement>& placed() const { return placed_; }
  const std::vector<Vec3>& modelled() const { return modelled_; }
  // How a modelled marker moves with each angle.
  Eigen::Matrix<double, 3, Eigen::Dynamic, 0, 3, kMostAngles> jacobian(std::size_t marker) const;
  // At the angles last posed. The gradient is that of the likelihood, so it points the way to go.
  void normal_equations(std::span<const Sample> seen, const Angles& angles,
                        const HandSolveOptions& options, AngleMatrix& matrix,
                        Angles& gradient) const;

  // Improves the angles, within their ranges, and leaves the hand posed. `seen` has one for each
  // marker. Returns the negative log likelihood. Does not allocate.
  double solve(std::span<const Sample> seen, Angles& angles, const HandSolveOptions& options = {});

  // Writes the fingers' rotations.
  void apply(const Angles& angles, Pose& whole) const;

 private:
  Quat rotation_of(const Bone& bone, const Angles& angles) const;

  std::vector<Segment::Angle> angles_;
  std::vector<std::size_t> finger_of_angle_;
  Angles mean_;
  AngleMatrix precision_, own_precision_;
  std::vector<Placement> placed_;
  // By angle, as posed.
  std::vector<Vec3> axes_;
  std::vector<Vec3> modelled_;
};

// One for each hand that has fingers.
std::vector<HandModel> hands_of(const Actor& actor);

}  // namespace sinew::inline core
