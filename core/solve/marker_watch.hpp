#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/ik/marker_ik.hpp"

namespace sinew::inline core {

// A marker that is not where the actor wears it.
struct MarkerFault {
  enum class Kind : std::uint8_t { kShifted, kFallen, kMissing };

  std::size_t marker = 0;
  Kind kind = Kind::kShifted;
  // The indices of its first frame, and of the one after its last; absent while it lasts.
  std::int64_t begin = 0;
  std::optional<std::int64_t> end;
  // From its place on the actor, when it was noticed; 0 for a missing marker.
  double distance_m = 0;
};

struct MarkerWatchOptions {
  // Skin moves a marker nearly this far for a moment, but not for long while its neighbours stay.
  double shifted_m = 0.025;
  // In a pose that is this far from its usual one, skin moves it by up to the second for as long as
  // the pose lasts.
  double usual_pose_range = radians(30);
  double shifted_in_any_pose_m = 0.07;
  double fallen_m = 0.12;
  double in_place_m = 0.015;
  double averaging_s = 0.1;
  // How long each must last to be believed.
  double proof_of_shift_s = 1;
  double proof_of_fall_s = 0.25;
  double proof_of_return_s = 0.3;
  double proof_of_loss_s = 5;
};

// Notices markers that shift on the body, fall off or stay unseen, and keeps those that are seen in
// a wrong place out of the solve until they are back. Only a fault allocates.
class MarkerWatch {
 public:
  MarkerWatch(const Actor& actor, double rate, const MarkerWatchOptions& options = {});

  // `markers` without those that are out of place. The result is valid until the next call.
  const MarkerFrame& sound(const MarkerFrame& frame);

  // Judges all of a frame's markers against the pose that was solved for it.
  void judge(const MarkerFrame& frame, const MarkerIk& solved, const Pose& pose);

  // Those that began or ended in the frame last given to sound().
  std::span<const MarkerFault> changes() const { return changes_; }

 private:
  struct State {
    // From its place to the marker, in its bone's frame, averaged over a moment.
    Vec3 residual = Vec3::Zero();
    // The last frame in which it was near its place, and in which it was seen at all.
    std::optional<std::int64_t> sound_at, seen_at;
    // The mean bend of the joints at both ends of its bone, while it has been in place.
    Eigen::Matrix<double, 3, 2> usual_bends = Eigen::Matrix<double, 3, 2>::Zero();
    double sound_frames = 0;
    // For how many frames it has looked other than `fault` says.
    double contrary = 0;
    std::optional<MarkerFault> fault;
  };

  void judge_seen(std::size_t marker, const Vec3& residual, const MarkerIk& solved,
                  const Pose& pose, std::int64_t now);
  bool residuals_alone(std::size_t marker, const MarkerIk& solved) const;
  void begin(const MarkerFault& fault);
  void end(State& state, std::int64_t frame);

  MarkerWatchOptions options_;
  double rate_;
  std::vector<State> states_;
  std::vector<double> unseen_frames_;
  // By marker: the joint at the far end of its bone, or its own if there is none.
  std::vector<JointIndex> next_joints_;
  std::size_t faults_ = 0;
  MarkerFrame sound_;
  std::vector<MarkerFault> changes_;
};

}  // namespace sinew::inline core
