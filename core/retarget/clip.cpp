#include "core/retarget/clip.hpp"

#include <algorithm>

#include "core/curves/cubic.hpp"

namespace sinew::inline core {
namespace {

const Eigen::Vector4d& components(const Quat& value) { return value.coeffs(); }
const Vec3& components(const Vec3& value) { return value; }
double components(double value) { return value; }

Quat straight_between(const Quat& a, const Quat& b, double t) { return a.slerp(t, b); }
Vec3 straight_between(const Vec3& a, const Vec3& b, double t) { return a + t * (b - a); }
double straight_between(double a, double b, double t) { return a + t * (b - a); }

template <class Value>
Value value_at(const Keys<Value>& keys, double time_s) {
  const std::size_t next = std::ranges::upper_bound(keys.times, time_s) - keys.times.begin();
  if (next == 0) return keys.values.front();
  if (next == keys.times.size()) return keys.values.back();
  const std::size_t last = next - 1;
  const double span = keys.times[next] - keys.times[last];
  const double t = (time_s - keys.times[last]) / span;
  if (keys.slopes_in.empty()) return straight_between(keys.values[last], keys.values[next], t);
  using Numbers = std::decay_t<decltype(components(keys.values[0]))>;
  return Value(
      hermite<Numbers>(components(keys.values[last]), span * components(keys.slopes_out[last]),
                       span * components(keys.slopes_in[next]), components(keys.values[next]), t));
}

template <class Value>
void keep_if_moving(Keys<Value>& keys, const Value& rest, double rate) {
  const auto at_rest = [&](const Value& value) { return components(value) == components(rest); };
  if (std::ranges::all_of(keys.values, at_rest)) keys.values = {};
  for (std::size_t f = 0; f < keys.values.size(); ++f) {
    keys.times.push_back(static_cast<double>(f) / rate);
  }
}

}  // namespace

Clip to_clip(const Motion& motion) {
  const Skeleton& skeleton = motion.skeleton;
  Clip clip{.rate = motion.rate, .frame_count = motion.frames.size(), .start = motion.start};
  clip.tracks.resize(skeleton.size());
  for (JointIndex j = 0; j < skeleton.size(); ++j) {
    Clip::Track& track = clip.tracks[j];
    Quat before = Quat::Identity();
    for (const PoseFrame& frame : motion.frames) {
      const Pose& pose = frame.pose;
      before.coeffs() = (before.dot(pose.rotations[j]) < 0 ? -1 : 1) * pose.rotations[j].coeffs();
      track.rotation.values.push_back(before);
      Vec3 position = j == 0 ? pose.root_position : skeleton[j].offset;
      const auto shift = std::ranges::find(pose.shifts, j, &Shift::joint);
      if (shift != pose.shifts.end()) position += shift->by;
      track.position.values.push_back(position);
    }
    keep_if_moving(track.rotation, Quat::Identity(), motion.rate);
    keep_if_moving(track.position, skeleton[j].offset, motion.rate);
  }
  clip.morphs = morph_curves(motion);
  return clip;
}

MorphCurves morph_curves(const Motion& motion) {
  MorphCurves curves;
  for (std::size_t m = 0; m < motion.morphs.size(); ++m) {
    std::vector<float> weights;
    for (const PoseFrame& frame : motion.frames)
      weights.push_back(m < frame.morphs.size() ? frame.morphs[m] : 0);
    curves[motion.morphs[m]] = std::move(weights);
  }
  return curves;
}

bool is_used(std::span<const float> weights) {
  return std::ranges::any_of(weights, [](float weight) { return weight != 0; });
}

bool needs_key(std::span<const float> weights, std::size_t frame) {
  return frame == 0 || frame + 1 == weights.size() || weights[frame] != weights[frame - 1] ||
         weights[frame] != weights[frame + 1];
}

double sample(const Keys<double>& keys, double time_s) { return value_at(keys, time_s); }

Quat sample(const Keys<Quat>& keys, double time_s) { return value_at(keys, time_s).normalized(); }

Vec3 sample(const Keys<Vec3>& keys, double time_s) { return value_at(keys, time_s); }

Pose sample(const Clip& clip, const Skeleton& skeleton, double time_s) {
  Pose pose = rest_pose(skeleton);
  for (JointIndex j = 0; j < skeleton.size(); ++j) {
    const Clip::Track& track = clip.tracks[j];
    if (!track.rotation.times.empty()) pose.rotations[j] = sample(track.rotation, time_s);
    if (track.position.times.empty()) continue;
    const Vec3 position = sample(track.position, time_s);
    if (j == 0) {
      pose.root_position = position;
    } else {
      pose.shifts.push_back({j, position - skeleton[j].offset});
    }
  }
  return pose;
}

}  // namespace sinew::inline core
