#include "core/animate/cycle.hpp"

#include <algorithm>

#include "core/animate/poses.hpp"
#include "core/math/rotation.hpp"
#include "core/retarget/key_reduction.hpp"
#include "core/retarget/rig_pose.hpp"
#include "core/retarget/rotations.hpp"
#include "core/retarget/travel.hpp"

namespace sinew::inline core::animate {
namespace {

constexpr double kClosedSeamM = 0.001;

double skin_distance(const Rigid3& a, const Rigid3& b) {
  return (a.translation - b.translation).norm() +
         kSkinDistance * a.rotation.angularDistance(b.rotation);
}

// The first pose where the last should be. A joint that stays behind, as a root does that carries
// no travel, is not moved.
Pose first_pose_again(const Motion& motion, JointIndex hips, const Rigid3& lap) {
  const Skeleton& skeleton = motion.skeleton;
  Pose pose = motion.frames[0].pose;
  std::vector<Rigid3> first;
  std::vector<Rigid3> last;
  place_joints(skeleton, pose, first);
  place_joints(skeleton, motion.frames.back().pose, last);
  for (JointIndex j = 0; j < skeleton.size(); ++j) {
    if (skeleton.is_below(j, hips) ||
        skin_distance(lap * first[j], last[j]) < skin_distance(first[j], last[j]))
      first[j] = lap * first[j];
  }
  std::vector drives(skeleton.size(), Drive::kRotates);
  drives[0] = drives[hips] = Drive::kMoves;
  for (const Shift& shift : pose.shifts) drives[shift.joint] = Drive::kMoves;
  drive_joints(skeleton, drives, first, pose);
  return pose;
}

Vec3 shift_of(const Pose& pose, JointIndex joint) {
  const auto found = std::ranges::find(pose.shifts, joint, &Shift::joint);
  return found == pose.shifts.end() ? Vec3::Zero() : found->by;
}

Quat share_of_turn(const Quat& from, const Quat& to, double share) {
  return exp_rotation(share * log_rotation(to * from.conjugate()));
}

// Adds a share of the difference between two frames.
void add_difference(const PoseFrame& from, const PoseFrame& to, double share, PoseFrame& frame) {
  Pose& pose = frame.pose;
  pose.root_position += share * (to.pose.root_position - from.pose.root_position);
  for (JointIndex j = 0; j < pose.rotations.size(); ++j) {
    pose.rotations[j] =
        share_of_turn(from.pose.rotations[j], to.pose.rotations[j], share) * pose.rotations[j];
  }
  for (Shift& shift : pose.shifts)
    shift.by += share * (shift_of(to.pose, shift.joint) - shift_of(from.pose, shift.joint));
  for (std::size_t p = 0; p < frame.props.size(); ++p) {
    if (!frame.props[p] || !from.props[p] || !to.props[p]) continue;
    Rigid3& prop = *frame.props[p];
    prop.translation += share * (to.props[p]->translation - from.props[p]->translation);
    prop.rotation =
        share_of_turn(from.props[p]->rotation, to.props[p]->rotation, share) * prop.rotation;
  }
}

}  // namespace

double seam_gap(const Motion& motion, JointIndex hips, const Rigid3& lap) {
  std::vector<Rigid3> first;
  std::vector<Rigid3> last;
  place_joints(motion.skeleton, motion.frames.front().pose, first);
  place_joints(motion.skeleton, motion.frames.back().pose, last);
  double gap = 0;
  for (JointIndex j = 0; j < first.size(); ++j) {
    if (motion.skeleton.is_below(j, hips))
      gap = std::max(gap, skin_distance(lap * first[j], last[j]));
  }
  return gap;
}

bool closes(const Motion& motion, JointIndex hips) {
  const std::size_t count = motion.frames.size();
  if (count < 4 || seam_gap(motion, hips, lap_of(motion, hips)) > kClosedSeamM) return false;
  // One that only rests at both ends has no seam to keep.
  const Motion opening{
      motion.skeleton,
      motion.rate,
      {motion.frames[0],
       motion.frames[std::min<std::size_t>(std::ceil(motion.rate / 4), count / 2)]}};
  return seam_gap(opening, hips, {}) > kClosedSeamM;
}

Motion with_laps(const Motion& cycle, const Rigid3& lap, std::size_t margin) {
  const std::size_t count = cycle.frames.size();
  Motion longer = cycle;
  longer.is_cycle = false;
  std::vector<PoseFrame>& frames = longer.frames;
  frames.insert(frames.begin(), margin, {});
  frames.resize(count + 2 * margin);
  for (std::size_t k = 0; k < margin; ++k) {
    move(frames[margin + count + k] = frames[margin + k + 1], lap);
    move(frames[margin - 1 - k] = frames[margin + count - 2 - k], lap.inverse());
  }
  for (PoseFrame& frame : frames) frame.stamp.cut = false;
  return longer;
}

void drop_laps(Motion& motion, std::size_t margin) {
  keep_frames(motion.frames, {margin, motion.frames.size() - margin});
  for (std::size_t f = 0; f < motion.frames.size(); ++f)
    motion.frames[f].stamp.index = static_cast<std::int64_t>(f);
  motion.is_cycle = true;
}

void close_cycle(Motion& motion, JointIndex hips, const Rigid3& lap, double seconds) {
  const PoseFrame was = motion.frames.back();
  PoseFrame closing = motion.frames[0];
  move(closing, lap);
  closing.pose = first_pose_again(motion, hips, lap);
  closing.stamp = was.stamp;
  const auto last = static_cast<double>(motion.frames.size() - 1);
  const double span = std::min(std::max(seconds * motion.rate, 1.0), last);
  for (std::size_t f = std::ceil(last - span); f + 1 < motion.frames.size(); ++f)
    add_difference(was, closing, ease(1 - (last - static_cast<double>(f)) / span),
                   motion.frames[f]);
  motion.frames.back() = std::move(closing);
}

}  // namespace sinew::inline core::animate
