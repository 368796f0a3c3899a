#include "core/solve/contacts.hpp"

#include <algorithm>
#include <cmath>

namespace sinew {
namespace {

// Metres a second at which a rest begins, and at which it ends. Higher takes real movement out of
// the feet; lower lets them creep.
constexpr double kWholeEnter = 0.08;
constexpr double kWholeLeave = 0.095;
constexpr double kPointEnter = 0.08;
constexpr double kPointLeave = 0.12;
// Live, a speed is a moment old, and a landing foot has slowed since.
constexpr float kLiveSpeedShare = 0.8F;
// Offline, a shorter rest is a foot that turns round in mid-air.
constexpr double kShortestRestSeconds = 0.03;
// A movement this brief between two rests is a marker that flickered.
constexpr double kLongestBlipSeconds = 0.035;
constexpr double kSettlingSeconds = 0.017;
// A part of the sole that is this close to the lowest one touches too.
constexpr double kSoleClearance = 0.02;
// A foot that rests this far above the other one is in the air, unless it is level, as on a stair.
constexpr double kHighestStep = 0.5;
constexpr double kLowestAir = 0.1;
constexpr double kLevelSole = 0.08;
// A foot lands some time before it rests: once it is this near the ground, no longer comes down
// faster than these, and has slowed to this. It leaves when its toes have risen this far.
constexpr double kLandingHeight = 0.025;
constexpr double kLandingDescent = 0.17;
constexpr double kSkiddingDescent = 0.28;
constexpr double kTouchingSpeed = 1.6;
constexpr double kLeavingHeight = 0.005;
constexpr double kLongestTouchSeconds = 0.18;

double lowest(const FootReading& foot) { return std::min(foot.heel_height, foot.toe_height); }

FootHold next_hold(FootHold before, const FootReading& foot) {
  using enum FootHold;
  if (!foot.known) return kNone;
  if (foot.speed < (before == kWhole ? kWholeLeave : kWholeEnter)) return kWhole;
  const double limit = before == kNone ? kPointEnter : kPointLeave;
  const bool heel = foot.heel_speed < limit && foot.heel_height < lowest(foot) + kSoleClearance;
  const bool toe = foot.ball_speed < limit && foot.toe_height < lowest(foot) + kSoleClearance;
  if (heel && toe) return foot.heel_speed < foot.ball_speed ? kHeel : kToe;
  if (heel) return kHeel;
  return toe ? kToe : kNone;
}

bool in_the_air(const FootReading& foot, const FootReading& other) {
  const double above = lowest(foot) - lowest(other);
  return above > kHighestStep ||
         (above > kLowestAir && std::abs(foot.heel_height - foot.toe_height) > kLevelSole &&
          other.speed < kWholeLeave);
}

void touch(const FootReading& foot, FootContact& contact) {
  contact.heel = foot.heel_height < lowest(foot) + kSoleClearance;
  contact.toe = foot.toe_height < lowest(foot) + kSoleClearance;
}

FootContact contact_of(FootHold hold, const FeetReading& feet, std::size_t side) {
  FootContact contact{.hold = hold};
  if (hold != FootHold::kNone && !in_the_air(feet[side], feet[1 - side]))
    touch(feet[side], contact);
  return contact;
}

// Each frame's heights with the speeds that belong to it.
std::vector<FeetReading> centred(std::span<const FeetReading> readings, double rate) {
  std::vector<FeetReading> result(readings.begin(), readings.end());
  const std::size_t delay = FootSensor::delay_frames(rate);
  for (std::size_t f = 0; f < result.size(); ++f) {
    for (std::size_t side = 0; side < 2; ++side) {
      result[f][side] = readings[std::min(f + delay, readings.size() - 1)][side];
      result[f][side].heel_height = readings[f][side].heel_height;
      result[f][side].toe_height = readings[f][side].toe_height;
    }
  }
  return result;
}

std::vector<FootHold> find_holds(std::span<const FeetReading> feet, std::size_t side, double rate) {
  // Hysteresis run both ways, so that a rest begins as readily as it ends.
  std::vector<FootHold> holds(feet.size());
  FootHold hold = FootHold::kNone;
  for (std::size_t f = 0; f < feet.size(); ++f) holds[f] = hold = next_hold(hold, feet[f][side]);
  for (std::size_t f = feet.size(); f-- > 0;) {
    holds[f] = hold = std::max(holds[f], next_hold(hold, feet[f][side]));
  }
  const auto rests =
      ranges_where(holds.size(), [&](std::size_t f) { return holds[f] == FootHold::kWhole; });
  const auto blip = static_cast<std::size_t>(std::lround(kLongestBlipSeconds * rate));
  const auto edge = static_cast<std::size_t>(kSettlingSeconds * rate);
  for (std::size_t i = 0; i < rests.size(); ++i) {
    FrameRange rest = rests[i];
    for (; i + 1 < rests.size() && rests[i + 1].begin - rest.end <= blip; ++i) {
      if (std::min(rest.size(), rests[i + 1].size()) <= rests[i + 1].begin - rest.end) break;
      rest.end = rests[i + 1].end;
    }
    std::fill(holds.begin() + rest.begin, holds.begin() + rest.end, FootHold::kWhole);
    // At either end the foot is still settling or already leaving, and goes on as it was.
    for (std::size_t n = 0; n < std::min(edge, rest.size() / 2); ++n) {
      if (rest.begin > 0) holds[rest.begin + n] = holds[rest.begin - 1];
      if (rest.end < holds.size()) holds[rest.end - 1 - n] = holds[rest.end];
    }
  }
  const auto held = [&](std::size_t f) { return holds[f] != FootHold::kNone; };
  for (const FrameRange& rest : ranges_where(holds.size(), held)) {
    if (static_cast<double>(rest.size()) >= kShortestRestSeconds * rate) continue;
    std::fill(holds.begin() + rest.begin, holds.begin() + rest.end, FootHold::kNone);
  }
  return holds;
}

// Lengthens each contact to where the foot really lands and leaves, which it does at some speed.
void extend_touches(std::span<const FeetReading> feet, std::size_t side, Motion& motion) {
  const auto touches = [&](std::size_t f) { return motion.frames[f].feet[side].any(); };
  const auto longest = static_cast<std::size_t>(kLongestTouchSeconds * motion.rate);
  const auto height = [&](std::size_t f) { return lowest(feet[f][side]); };
  const auto slow = [&](std::size_t f) {
    return feet[f][side].known &&
           std::min(feet[f][side].heel_speed, feet[f][side].ball_speed) < kTouchingSpeed;
  };
  const std::size_t span = FootSensor::delay_frames(motion.rate);
  const auto coming_down = [&](std::size_t f) {
    const double drop = height(f - std::min(f, span)) - height(f);
    // A heel that skids in sinks into its shoe after it lands; one that is set down drops straight.
    const double descent = drop * motion.rate / static_cast<double>(span);
    return descent >
               std::clamp(0.75 * feet[f][side].heel_speed, kLandingDescent, kSkiddingDescent) &&
           height(f) > height(f + 1) + 0.5 * kLandingDescent / motion.rate;
  };
  for (const FrameRange& rest : ranges_where(feet.size(), touches)) {
    for (std::size_t f = rest.begin; f-- > rest.begin - std::min(longest, rest.begin);) {
      if (!slow(f) || coming_down(f) || height(f) > height(rest.begin) + kLandingHeight) break;
      touch(feet[f][side], motion.frames[f].feet[side]);
    }
    double ground = height(rest.end - 1);
    for (std::size_t f = rest.end; f < std::min(rest.end + longest, feet.size()); ++f) {
      ground = std::min(ground, height(f));
      if (!slow(f) || height(f) > ground + kLeavingHeight) break;
      touch(feet[f][side], motion.frames[f].feet[side]);
    }
  }
}

}  // namespace

std::array<FootContact, 2> next_contacts(const std::array<FootContact, 2>& before,
                                         const FeetReading& feet) {
  std::array<FootContact, 2> contacts;
  for (std::size_t side = 0; side < 2; ++side) {
    FootReading foot = feet[side];
    foot.speed *= kLiveSpeedShare;
    contacts[side] = contact_of(next_hold(before[side].hold, foot), feet, side);
  }
  return contacts;
}

void settle_contacts(std::span<const FeetReading> readings, Motion& motion) {
  const std::vector<FeetReading> feet = centred(readings, motion.rate);
  for (std::size_t side = 0; side < 2; ++side) {
    const std::vector<FootHold> holds = find_holds(feet, side, motion.rate);
    for (std::size_t f = 0; f < feet.size(); ++f) {
      motion.frames[f].feet[side] = contact_of(holds[f], feet[f], side);
    }
    extend_touches(feet, side, motion);
  }
}

}  // namespace sinew
