#include "core/retarget/motion_contacts.hpp"

#include <algorithm>

#include "core/contact/contacts.hpp"
#include "core/math/statistics.hpp"

namespace sinew::inline core {
namespace {

constexpr double kSpeedBlurSeconds = 0.015;
// A solved joint creeps more than the markers that the contacts' limits are meant for.
constexpr double kJointSpeedShare = 0.9;
// For an adult, in metres: rests this near the lowest are on the same level, and a body that never
// rests is on the floor if it comes this near to it.
constexpr double kSameLevel = 0.04;
constexpr double kNearFloor = 0.15;
// In metres a second. On slower ground the feet count as resting anyway.
constexpr double kSlowestGround = 0.1;

// The speed at each frame, of the path blurred over `blur` frames.
std::vector<double> blurred_speeds(const std::vector<Vec3>& path, double blur, double rate) {
  const auto reach = static_cast<std::ptrdiff_t>(std::ceil(3 * blur));
  const auto last = static_cast<std::ptrdiff_t>(path.size()) - 1;
  std::vector<double> weights;
  for (std::ptrdiff_t k = -reach; k <= reach; ++k)
    weights.push_back(std::exp(-square(static_cast<double>(k) / blur) / 2));
  std::vector<double> speeds(path.size());
  for (std::ptrdiff_t f = 0; f <= last; ++f) {
    Vec3 travel = Vec3::Zero();
    double frames = 1e-12;
    for (std::ptrdiff_t k = -reach; k <= reach; ++k) {
      const double weight = weights[k + reach];
      const std::ptrdiff_t from = std::clamp<std::ptrdiff_t>(f + k - 1, 0, last);
      const std::ptrdiff_t to = std::clamp<std::ptrdiff_t>(f + k + 1, 0, last);
      travel += weight * (path[to] - path[from]);
      frames += weight * static_cast<double>(to - from);
    }
    speeds[f] = travel.norm() * rate / frames;
  }
  return speeds;
}

std::vector<FootReading> read_foot(const Physique& body, const Motion& motion, std::size_t side) {
  const Sole& sole = body.soles[side];
  // People of any height move their feet much alike; giants and dolls do not.
  const double size = body.size() > 0.7 ? std::max(1.0, body.size()) : body.size();
  const std::size_t count = motion.frames.size();
  std::vector<Vec3> ankles(count);
  std::vector<Vec3> heels(count);
  std::vector<Vec3> balls(count);
  Stance stance;
  for (std::size_t f = 0; f < count; ++f) {
    body.read(motion.frames[f].pose, stance);
    const Rigid3& foot = stance[body.sides[side].leg.end];
    ankles[f] = foot.translation / size;
    heels[f] = foot * sole.heel / size;
    balls[f] = foot * sole.ball / size;
  }
  const auto speeds = [&](const std::vector<Vec3>& path) {
    return blurred_speeds(path, kSpeedBlurSeconds * motion.rate, kJointSpeedShare * motion.rate);
  };
  const std::vector<double> ankle = speeds(ankles);
  const std::vector<double> heel = speeds(heels);
  const std::vector<double> ball = speeds(balls);
  const double ball_height = (sole.ball.y() + sole.ankle_height) / size;
  std::vector<FootReading> readings(count);
  for (std::size_t f = 0; f < count; ++f) {
    // A sensor's speeds are a moment old.
    const std::size_t then = f - std::min(f, FootSensor::delay_frames(motion.rate));
    readings[f] = {static_cast<float>(std::max(ankle[then], ball[then])),
                   static_cast<float>(heel[then]),
                   static_cast<float>(ball[then]),
                   static_cast<float>(heels[f].y()),
                   static_cast<float>(balls[f].y() - ball_height),
                   true};
  }
  return readings;
}

double floor_under_rests(const Physique& body, const Motion& motion) {
  std::vector<double> resting;
  std::vector<double> lowest;
  Stance stance;
  for (const PoseFrame& frame : motion.frames) {
    body.read(frame.pose, stance);
    double& low = lowest.emplace_back(stance[body.hips()].translation.y());
    for (std::size_t side = 0; side < 2; ++side) {
      const Rigid3& foot = stance[body.sides[side].leg.end];
      const double sole = foot.translation.y() - body.ankle_over_sole(stance, side, foot.rotation);
      if (frame.feet[side].hold != FootHold::kNone) resting.push_back(sole);
      low = std::min({low, sole, stance[body.sides[side].arm.end].translation.y()});
    }
  }
  const double bottom = quantile(lowest, 0.03);
  const double first_level = quantile(resting, 0.03);
  // Feet may rest in the air, as in a handstand.
  if (resting.empty() || first_level > bottom + kNearFloor * body.size())
    return bottom < kNearFloor * body.size() ? bottom : 0;
  std::erase_if(resting,
                [&](double sole) { return sole > first_level + kSameLevel * body.size(); });
  return median(resting);
}

// A frame's travel of the ground under the feet: none, but on a treadmill or in a clip that runs in
// place. The lowest of the ankles' samples are those that stand on it.
Vec3 ground_step(const Physique& body, const Motion& motion) {
  constexpr double kStandingShare = 0.3;
  std::vector<double> heights;
  std::vector<Vec3> steps;
  Stance before;
  Stance now;
  for (std::size_t f = 0; f < motion.frames.size(); ++f) {
    std::swap(before, now);
    body.read(motion.frames[f].pose, now);
    if (f == 0) continue;
    for (const Anatomy::Side& side : body.sides) {
      heights.push_back(now[side.leg.end].translation.y());
      steps.emplace_back(now[side.leg.end].translation - before[side.leg.end].translation);
    }
  }
  const double highest = quantile(heights, kStandingShare);
  const auto usual = [&](int axis) {
    std::vector<double> values;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      if (heights[i] <= highest) values.push_back(steps[i][axis]);
    }
    return median(values);
  };
  return {usual(0), 0, usual(2)};
}

std::ptrdiff_t frames_at_rest(const Motion& motion) {
  return std::ranges::count_if(motion.frames, [](const PoseFrame& frame) {
    return std::ranges::any_of(
        frame.feet, [](const FootContact& foot) { return foot.hold != FootHold::kNone; });
  });
}

}  // namespace

void detect_contacts(const Physique& body, Motion& motion) {
  settle_contacts({read_foot(body, motion, 0), read_foot(body, motion, 1)}, motion, {});
}

std::optional<TiltedFloor> tilted_floor(const Physique& body, const Motion& motion) {
  std::vector<Vec3> rests;
  Stance stance;
  for (std::size_t leg = 0; leg < body.sides.size(); ++leg) {
    const auto is_flat = [&](std::size_t f) {
      return motion.frames[f].feet[leg].hold == FootHold::kWhole &&
             motion.frames[f].feet[leg].any();
    };
    for (const FrameRange& rest : ranges_where(motion.frames.size(), is_flat)) {
      body.read(motion.frames[rest.begin + rest.size() / 2].pose, stance);
      rests.emplace_back(stance[body.sides[leg].leg.end] * body.soles[leg].ball / body.size());
    }
  }
  std::optional<TiltedFloor> floor = find_tilted_floor(rests);
  if (floor) floor->centre *= body.size();
  return floor;
}

double floor_height(const Physique& body, const Motion& motion) {
  const Vec3 step = ground_step(body, motion);
  if (step.norm() * motion.rate < kSlowestGround * body.size())
    return floor_under_rests(body, motion);
  // The feet rest only against the ground that moves.
  Motion travelling = motion;
  for (std::size_t f = 0; f < travelling.frames.size(); ++f)
    travelling.frames[f].pose.root_position -= static_cast<double>(f) * step;
  detect_contacts(body, travelling);
  return floor_under_rests(
      body, frames_at_rest(travelling) > frames_at_rest(motion) ? travelling : motion);
}

}  // namespace sinew::inline core
