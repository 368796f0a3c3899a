#pragma once

#include <algorithm>
#include <string>

#include "core/body/skeleton_template.hpp"
#include "core/math/random.hpp"
#include "core/math/statistics.hpp"
#include "formats/marker_sets.hpp"
#include "pipeline/offline/solve_take.hpp"
#include "pipeline/offline/take.hpp"
#include "sim/performer.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew::test {

// A synthetic take, with the truth behind it.
struct Staged {
  explicit Staged(const std::string& set = "CMU", const ActorOptions& options = {},
                  double noise_m = 0.0005, double rate = 120)
      : actor(make_actor(built_in_marker_set(set), options)),
        motion(perform(actor.skeleton, rate, options.seed)),
        markers(record_markers(actor, motion, noise_m, options.seed)) {}

  Actor actor;
  Motion motion;
  MarkerTake markers;
};

inline Take load(const MarkerTake& markers, const TakeOptions& options = {}) {
  return load_take(MarkerFile{.take = markers}, "take.c3d", options);
}

// The markers in a new order, with names that say nothing.
inline MarkerTake renamed(const MarkerTake& take) {
  Random random(5);
  std::vector<std::size_t> order(take.names.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    order[i] = i;
    std::swap(order[i], order[random.below(i + 1)]);
  }
  MarkerTake result = select_markers(take, order);
  for (std::size_t i = 0; i < order.size(); ++i) result.names[i] = "Точка" + std::to_string(i);
  return result;
}

inline Vec3 joint_at(const Motion& motion, std::size_t frame, const std::string& name) {
  return world_from_joint(motion.skeleton, motion.frames[frame].pose,
                          motion.skeleton.index_of(name))
      .translation;
}

struct MotionError {
  double mean_m = 0;
  double worst_m = 0;
  double mean_degrees = 0;
};

// Between the joints of two motions of like figures, over frames from `first` on.
inline MotionError error_between(const Motion& a, const Motion& b, std::size_t first = 0) {
  std::vector<double> distances;
  std::vector<double> angles;
  for (std::size_t f = first; f < a.frames.size(); ++f) {
    const auto one = forward_kinematics(a.skeleton, a.frames[f].pose);
    const auto other = forward_kinematics(b.skeleton, b.frames[f].pose);
    for (JointIndex j = 0; j < one.size(); ++j) {
      distances.push_back((one[j].position - other[j].position).norm());
      if (a.skeleton[j].kind == JointKind::kFixed) continue;
      angles.push_back(degrees(Quat(one[j].rotation).angularDistance(Quat(other[j].rotation))));
    }
  }
  return {mean(distances), std::ranges::max(distances), mean(angles)};
}

// The mean speed of ankles and toes, in the frames where `truth` has that foot flat and still.
inline double slide_of(const Motion& motion, const Motion& truth) {
  std::vector<double> speeds;
  for (std::size_t side = 0; side < 2; ++side) {
    const std::string ankle = sided(side, "Foot");
    for (std::size_t f = 5; f + 5 < truth.frames.size(); ++f) {
      if ((joint_at(truth, f + 5, ankle) - joint_at(truth, f - 5, ankle)).norm() > 1e-5) continue;
      for (const std::string& name : {ankle, sided(side, "ToeBase")}) {
        speeds.push_back((joint_at(motion, f, name) - joint_at(motion, f - 1, name)).norm() *
                         motion.rate);
      }
    }
  }
  return speeds.empty() ? 1e9 : mean(speeds);
}

// The largest change of a joint's velocity from one frame to the next, beyond the truth's, in
// metres per frame. A pop shows here.
inline double worst_jolt(const Motion& motion, const Motion& truth) {
  double worst = 0;
  for (const Joint& joint : motion.skeleton.joints) {
    const auto residual = [&](std::size_t f) {
      return Vec3(joint_at(motion, f, joint.name) - joint_at(truth, f, joint.name));
    };
    for (std::size_t f = 2; f < motion.frames.size(); ++f)
      worst = std::max(worst, (residual(f) - 2 * residual(f - 1) + residual(f - 2)).norm());
  }
  return worst;
}

inline void hide(Staged& staged, const std::string& bone, FrameRange frames) {
  const Skeleton& skeleton = staged.actor.skeleton;
  for (std::size_t m = 0; m < staged.actor.markers.size(); ++m) {
    if (!skeleton.is_below(staged.actor.markers[m].bone, skeleton.index_of(bone))) continue;
    for (std::size_t f = frames.begin; f < frames.end; ++f) staged.markers.at(f, m).reset();
  }
}

}  // namespace sinew::test
