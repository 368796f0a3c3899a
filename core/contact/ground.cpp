#include "core/contact/ground.hpp"

#include <algorithm>
#include <cmath>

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
// A belt is not quite even, and a foot on it is solved less well than one at rest. This share of
// its speed is forgiven.
constexpr double kBeltSlack = 0.12;
// The sine of its pitch.
constexpr double kSteepestSole = 0.6;
// Enough frames to find a level by.
constexpr std::size_t kGroundFrames = 4000;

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

std::vector<FootReading> read_foot(const ContactBody& body, const ContactBody::Foot& foot,
                                   const Motion& motion, const Vec3& belt) {
  // People of any height move their feet much alike; giants and dolls do not.
  const double size = body.size > 0.7 ? std::max(1.0, body.size) : body.size;
  const std::size_t count = motion.frames.size();
  std::vector<Vec3> ankles(count);
  std::vector<Vec3> heels(count);
  std::vector<Vec3> balls(count);
  for (std::size_t f = 0; f < count; ++f) {
    Rigid3 place = world_from_joint(body.skeleton, motion.frames[f].pose, foot.ankle);
    place.translation -= belt * (static_cast<double>(f) / motion.rate);
    ankles[f] = place.translation / size;
    heels[f] = place * foot.heel / size;
    balls[f] = place * foot.ball / size;
  }
  const auto speeds = [&](const std::vector<Vec3>& path) {
    std::vector<double> all =
        blurred_speeds(path, kSpeedBlurSeconds * motion.rate, kJointSpeedShare * motion.rate);
    for (double& speed : all) speed = std::max(0.0, speed - kBeltSlack * belt.norm() / size);
    return all;
  };
  const std::vector<double> ankle = speeds(ankles);
  const std::vector<double> heel = speeds(heels);
  const std::vector<double> ball = speeds(balls);
  std::vector<FootReading> readings(count);
  for (std::size_t f = 0; f < count; ++f) {
    // A sensor's speeds are a moment old.
    const std::size_t then = f - std::min(f, FootSensor::delay_frames(motion.rate));
    readings[f] = {static_cast<float>(std::max(ankle[then], ball[then])),
                   static_cast<float>(heel[then]),
                   static_cast<float>(ball[then]),
                   static_cast<float>(heels[f].y()),
                   static_cast<float>(balls[f].y() - foot.ball_height / size),
                   true};
  }
  return readings;
}

double floor_under(const ContactBody& body, const Motion& motion,
                   std::span<const FootContacts> contacts) {
  std::vector<double> resting;
  std::vector<double> lowest;
  std::vector<Rigid3> world;
  for (const std::size_t f : spaced_indices(motion.frames.size(), kGroundFrames)) {
    place_joints(body.skeleton, motion.frames[f].pose, world);
    double& low = lowest.emplace_back(HUGE_VAL);
    for (const ContactBody::Piece& piece : body.pieces)
      low = std::min(low, body.underside(piece, world));
    for (std::size_t i = 0; i < body.feet.size(); ++i) {
      if (contacts[f][i].hold != FootHold::kNone)
        resting.push_back(ContactBody::underside(body.feet[i], world));
    }
  }
  const double bottom = quantile(lowest, 0.1);
  const double first_level = quantile(resting, 0.03);
  // Feet may rest in the air, as in a handstand.
  if (resting.empty() || first_level > bottom + kNearFloor * body.size)
    return bottom < kNearFloor * body.size ? bottom : 0;
  std::erase_if(resting, [&](double sole) { return sole > first_level + kSameLevel * body.size; });
  return median(resting);
}

// The lowest of the balls' samples are those that stand on the ground.
Vec3 velocity_under_feet(const ContactBody& body, const Motion& motion) {
  constexpr double kStandingShare = 0.25;
  std::vector<double> heights;
  std::vector<Vec3> steps;
  for (const std::size_t f : spaced_indices(motion.frames.size() - 1, kGroundFrames)) {
    for (const ContactBody::Foot& foot : body.feet) {
      const auto ball = [&](std::size_t at) {
        return world_from_joint(body.skeleton, motion.frames[at].pose, foot.ankle) * foot.ball;
      };
      heights.push_back(ball(f).y());
      steps.emplace_back(ball(f + 1) - ball(f));
    }
  }
  const double highest = quantile(heights, kStandingShare);
  const auto usual = [&](int axis) {
    std::vector<double> values;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      if (heights[i] <= highest) values.push_back(steps[i][axis]);
    }
    return median(values) * motion.rate;
  };
  return {usual(0), 0, usual(2)};
}

std::ptrdiff_t frames_at_rest(std::span<const FootContacts> frames) {
  return std::ranges::count_if(frames, [](const FootContacts& feet) {
    return std::ranges::any_of(
        feet, [](const FootContact& foot) { return foot.hold != FootHold::kNone; });
  });
}

}  // namespace

std::vector<FootContacts> find_foot_contacts(const ContactBody& body, const Motion& motion,
                                             const Vec3& belt) {
  FootHistory feet;
  for (const ContactBody::Foot& foot : body.feet)
    feet.push_back(read_foot(body, foot, motion, belt));
  return settle_contacts(std::move(feet), motion.frames.size(), motion.rate, {});
}

void set_foot_contacts(const ContactBody& body, Motion& motion, const Vec3& belt) {
  const std::vector<FootContacts> found = find_foot_contacts(body, motion, belt);
  for (std::size_t f = 0; f < found.size(); ++f) motion.frames[f].feet = found[f];
}

std::optional<TiltedFloor> tilted_floor(const ContactBody& body, const Motion& motion) {
  std::vector<Vec3> rests;
  for (std::size_t i = 0; i < body.feet.size(); ++i) {
    const auto stands = [&](std::size_t f) {
      return motion.frames[f].feet[i].hold == FootHold::kWhole && motion.frames[f].feet[i].any();
    };
    for (const FrameRange& rest : ranges_where(motion.frames.size(), stands)) {
      const Pose& pose = motion.frames[rest.begin + rest.size() / 2].pose;
      const ContactBody::Foot& foot = body.feet[i];
      const Rigid3 ankle = world_from_joint(body.skeleton, pose, foot.ankle);
      // On its toes' tips or its heel, a foot's ball says little of the floor's height.
      if (std::abs((ankle.rotation * (foot.ball - foot.heel)).normalized().y()) < kSteepestSole)
        rests.emplace_back(ankle * foot.ball / body.size);
    }
  }
  std::optional<TiltedFloor> floor = find_tilted_floor(rests);
  if (floor) floor->centre *= body.size;
  return floor;
}

Ground find_ground(const ContactBody& body, const Motion& motion) {
  std::vector<FootContacts> contacts(motion.frames.size());
  std::ranges::transform(motion.frames, contacts.begin(), &PoseFrame::feet);
  Ground ground;
  if (contacts.empty()) return ground;
  // A skater's feet glide too, but the skater goes with them.
  const Vec3 velocity = velocity_under_feet(body, motion);
  const auto pelvis_in = [&](const PoseFrame& frame) {
    const JointIndex pelvis = body.pieces.empty() ? 0 : body.pieces[0].joint;
    return world_from_joint(body.skeleton, frame.pose, pelvis).translation;
  };
  const Vec3 travel = pelvis_in(motion.frames.back()) - pelvis_in(motion.frames[0]);
  const double seconds = static_cast<double>(contacts.size()) / motion.rate;
  if (velocity.norm() > kSlowestGround * body.size &&
      travel.dot(velocity) < velocity.squaredNorm() * seconds / 2) {
    std::vector<FootContacts> on_belt = find_foot_contacts(body, motion, velocity);
    if (frames_at_rest(on_belt) > frames_at_rest(contacts)) {
      ground.belt = velocity;
      contacts = std::move(on_belt);
    }
  }
  ground.height = floor_under(body, motion, contacts);
  return ground;
}

}  // namespace sinew::inline core
