#include "core/contact/foot_lock.hpp"

#include <algorithm>
#include <cmath>

#include "core/contact/contacts.hpp"
#include "core/curves/smoothing_spline.hpp"
#include "core/math/rotation.hpp"

namespace sinew::inline core {
namespace {

constexpr double kCorrectionCutoffHz = 10;

// Shortens the vector to the given length if it is longer, and says whether it was.
bool limit_length(Vec3& vector, double longest) {
  if (vector.squaredNorm() <= square(longest)) return false;
  vector *= longest / vector.norm();
  return true;
}

FootHold held_in_both(FootHold a, FootHold b) {
  if (a == b || std::max(a, b) == FootHold::kWhole) return std::min(a, b);
  return FootHold::kNone;
}

Rigid3 mean_of(std::span<const Rigid3> places) {
  Rigid3 sum{Quat(0, 0, 0, 0), Vec3::Zero()};
  for (const Rigid3& place : places) {
    sum.rotation.coeffs() +=
        std::copysign(1.0, place.rotation.dot(places[0].rotation)) * place.rotation.coeffs();
    sum.translation += place.translation;
  }
  return {sum.rotation.normalized(), sum.translation / static_cast<double>(places.size())};
}

// Shows a resting foot at its mean place. If the foot creeps too far from that, it takes a new
// place at its fastest moment, where a step shows least.
void anchor(std::span<const Rigid3> posed, FrameRange rest, std::size_t step_frames,
            std::vector<FootHold>& holds, std::vector<Rigid3>& shown,
            const FootLockOptions& options) {
  std::vector<FrameRange> open{rest};
  while (!open.empty()) {
    const FrameRange range = open.back();
    open.pop_back();
    const auto places = posed.subspan(range.begin, range.size());
    const Rigid3 mean = mean_of(places);
    const bool strays = std::ranges::any_of(places, [&](const Rigid3& place) {
      return (place.translation - mean.translation).norm() > options.most_offset_m ||
             small_rotation_vector(place.rotation * mean.rotation.conjugate()).norm() >
                 options.most_angle * 1.3;
    });
    if (!strays || range.size() < 4 * step_frames) {
      // A heel that rises slowly passes for still. Held down, it would pull the whole body down.
      std::size_t end = range.end;
      while (end > range.begin + 1 &&
             posed[end - 1].translation.y() > mean.translation.y() + options.heel_rise_m)
        holds[--end] = FootHold::kToe;
      std::fill(shown.begin() + range.begin, shown.begin() + end,
                mean_of(places.first(end - range.begin)));
      continue;
    }
    // The middle half only, so that splitting takes n log n time at worst.
    std::size_t fastest = range.begin + range.size() / 4;
    const auto travel = [&](std::size_t f) {
      return (posed[f + step_frames].translation - posed[f].translation).norm();
    };
    for (std::size_t f = fastest; f + step_frames < range.end - range.size() / 4; ++f) {
      if (travel(f) > travel(fastest)) fastest = f;
    }
    std::fill_n(holds.begin() + fastest, step_frames, FootHold::kNone);
    open.push_back({range.begin, fastest});
    open.push_back({fastest + step_frames, range.end});
  }
}

// Rounds the corners that the corrections have where holds begin and end, outside the holds.
void round_corners(std::span<const Rigid3> posed, std::span<const FootHold> holds, double rate,
                   std::vector<Rigid3>& shown) {
  std::vector<double> weights(posed.size());
  std::vector<SmoothingSpline::Value> shifts(posed.size());
  std::vector<SmoothingSpline::Value> rotations(posed.size());
  for (std::size_t f = 0; f < posed.size(); ++f) {
    weights[f] = holds[f] == FootHold::kWhole ? 1e5 : 1;
    shifts[f] << shown[f].translation - posed[f].translation, 0;
    rotations[f] << small_rotation_vector(shown[f].rotation * posed[f].rotation.conjugate()), 0;
  }
  SmoothingSpline spline;
  spline.prepare(weights,
                 SmoothingSpline::stiffness_for_cutoff(std::min(0.2, kCorrectionCutoffHz / rate)));
  spline.fit(shifts);
  for (std::size_t f = 0; f < posed.size(); ++f) {
    if (holds[f] != FootHold::kWhole)
      shown[f].translation = posed[f].translation + spline.at(static_cast<double>(f)).head<3>();
  }
  spline.fit(rotations);
  for (std::size_t f = 0; f < posed.size(); ++f) {
    if (holds[f] != FootHold::kWhole)
      shown[f].rotation =
          small_rotation(spline.at(static_cast<double>(f)).head<3>()) * posed[f].rotation;
  }
}

}  // namespace

FootLock::FootLock(const Leg& leg, double rate, const FootLockOptions& options)
    : options_(options),
      heel_(leg.heel),
      ball_(leg.ball),
      kept_per_frame_(std::exp(-1 / (options.release_s * rate))) {}

void FootLock::restart(const Rigid3& posed, const Rigid3& shown) {
  shown_ = shown;
  hold_ = FootHold::kWhole;
  shift_ = shown.translation - posed.translation;
  rotation_ = small_rotation_vector(shown.rotation * posed.rotation.conjugate());
}

const Rigid3& FootLock::next(const Rigid3& posed, FootHold hold_now) {
  // What must not move since the last frame is what is held in both.
  const FootHold hold = held_in_both(hold_, hold_now);
  if (hold == FootHold::kWhole) {
    restart(posed, shown_);
    if (limit_length(rotation_, options_.most_angle))
      shown_.rotation = small_rotation(rotation_) * posed.rotation;
  } else {
    rotation_ *= kept_per_frame_;
    shift_ *= kept_per_frame_;
    const Quat rotation = small_rotation(rotation_) * posed.rotation;
    if (hold != FootHold::kNone) {
      const Vec3& pivot = hold == FootHold::kHeel ? heel_ : ball_;
      const double longest = std::max(options_.most_roll_offset_m, shift_.norm());
      shift_ = shown_ * pivot - rotation * pivot - posed.translation;
      limit_length(shift_, longest);
    }
    shown_.rotation = rotation;
  }
  hold_ = hold_now;
  limit_length(shift_, options_.most_offset_m);
  shown_.translation = posed.translation + shift_;
  return shown_;
}

std::vector<Rigid3> plan_foot(const Motion& motion, std::size_t foot) {
  const Leg leg = legs_of(motion.skeleton)[foot];
  const std::size_t count = motion.frames.size();
  std::vector<Rigid3> posed(count);
  std::vector<FootHold> holds(count);
  for (std::size_t f = 0; f < count; ++f) {
    posed[f] = world_from_joint(motion.skeleton, motion.frames[f].pose, leg.ankle);
    holds[f] = motion.frames[f].feet[foot].hold;
  }
  return plan_foot(posed, holds, leg, motion.rate);
}

std::vector<Rigid3> plan_foot(const std::vector<Rigid3>& posed, std::vector<FootHold>& holds,
                              const Leg& leg, double rate, const FootLockOptions& options) {
  const std::size_t count = posed.size();
  std::vector<Rigid3> shown = posed;
  const auto whole = [&](std::size_t f) { return holds[f] == FootHold::kWhole; };
  const auto step_frames = static_cast<std::size_t>(std::ceil(3 * options.release_s * rate));
  for (const FrameRange& rest : ranges_where(count, whole))
    anchor(posed, rest, step_frames, holds, shown, options);

  // Between two rests, the lock runs forward from one and backward from the other. The blend of
  // the two moves on only while the foot is free, so what both keep still stays still.
  FootLock lock(leg, rate, options);
  for (const FrameRange& gap : ranges_where(count, [&](std::size_t f) { return !whole(f); })) {
    const std::size_t before = gap.begin > 0 ? gap.begin - 1 : 0;
    const std::size_t after = std::min(gap.end, count - 1);
    const Rigid3 shown_after = shown[after];
    const auto pace = [&](std::size_t f) { return holds[f] == FootHold::kNone ? 1 : 0.05; };
    double length = 0;
    lock.restart(posed[before], shown[before]);
    for (std::size_t f = gap.begin; f < gap.end; ++f) {
      shown[f] = lock.next(posed[f], holds[f]);
      length += pace(f);
    }
    double left = length;
    lock.restart(posed[after], shown_after);
    for (std::size_t f = gap.end; f-- > gap.begin;) {
      const Rigid3& backward = lock.next(posed[f], holds[f]);
      const double share = ease((left - pace(f) / 2) / length);
      left -= pace(f);
      shown[f].translation += share * (backward.translation - shown[f].translation);
      shown[f].rotation =
          small_rotation(share *
                         small_rotation_vector(backward.rotation * shown[f].rotation.conjugate())) *
          shown[f].rotation;
    }
  }
  round_corners(posed, holds, rate, shown);
  return shown;
}

}  // namespace sinew::inline core
