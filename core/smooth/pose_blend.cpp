#include "core/smooth/pose_blend.hpp"

#include <algorithm>

#include "core/contact/contacts.hpp"

namespace sinew::inline core {
namespace {

constexpr double kFadeSeconds = 0.3;

}  // namespace

Pose blend(const Pose& from, Pose to, double t) {
  to.root_position += (1 - t) * (from.root_position - to.root_position);
  for (JointIndex j = 0; j < to.rotations.size(); ++j) {
    to.rotations[j] = from.rotations[j].slerp(t, to.rotations[j]);
  }
  for (Shift& shift : to.shifts) {
    const auto was = std::ranges::find(from.shifts, shift.joint, &Shift::joint);
    shift.by *= t;
    if (was != from.shifts.end()) shift.by += (1 - t) * was->by;
  }
  return to;
}

void PoseFade::start_from(const Pose& shown) {
  from_ = shown;
  done_ = 0;
}

void PoseFade::apply(PoseFrame& frame) {
  if (done_ >= 1) return;
  done_ += 1 / (kFadeSeconds * rate_);
  frame.pose = blend(from_, std::move(frame.pose), ease(done_));
  frame.feet = {};
}

void fade_through_holds(Motion& motion) {
  std::vector<PoseFrame>& frames = motion.frames;
  const auto held = [&](std::size_t f) { return !frames[f].tracked; };
  for (const FrameRange& hold : ranges_where(frames.size(), held)) {
    if (hold.end == frames.size()) continue;
    PoseFrame& back = frames[hold.end];
    if (hold.begin > 0 && !back.stamp.cut) continue;
    back.stamp.cut = hold.begin == 0;
    const double length = std::min<double>(hold.size() + 1, 2 * kFadeSeconds * motion.rate);
    for (std::size_t f = hold.begin; f < hold.end; ++f) {
      // Before the actor is first seen, the first pose stands in.
      const double t = hold.begin == 0 ? 1 : ease(1 - static_cast<double>(hold.end - f) / length);
      frames[f].pose = blend(frames[f].pose, back.pose, t);
    }
  }
}

}  // namespace sinew::inline core
