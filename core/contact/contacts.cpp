#include "core/contact/contacts.hpp"

#include <algorithm>
#include <cmath>

namespace sinew::inline core {
namespace {

// Live, a speed is a moment old, and a landing foot has slowed since.
constexpr float kLiveSpeedShare = 0.8F;
// A movement this brief between two rests is a marker that flickered.
constexpr double kLongestBlipSeconds = 0.035;
constexpr double kSettlingSeconds = 0.017;
// A foot that has landed comes down no faster than these.
constexpr double kLandingDescent = 0.17;
constexpr double kSkiddingDescent = 0.28;
constexpr double kLongestTouchSeconds = 0.18;
// The faster a foot leaves, the further its shoe has bent by then: by its travel in this time.
constexpr double kLeavingSeconds = 0.007;
// A sprinter's foot never quite rests. It is down while it keeps under this share of the top speed
// that it has within that time, if that is a runner's.
constexpr double kStanceSpeedShare = 0.09;
constexpr double kStrideSeconds = 0.25;
constexpr double kRunningFootSpeed = 6;
constexpr double kShortestStanceSeconds = 0.04;

double lowest(const FootReading& foot) { return std::min(foot.heel_height, foot.toe_height); }

FootHold next_hold(FootHold before, const FootReading& foot, const ContactOptions& options) {
  using enum FootHold;
  if (!foot.known) return kNone;
  if (foot.speed < (before == kWhole ? options.whole_leave : options.whole_enter)) return kWhole;
  const double limit = before == kNone ? options.point_enter : options.point_leave;
  const bool heel = foot.heel_speed < limit &&
                    foot.heel_height < lowest(foot) + options.size * options.sole_clearance;
  const bool toe = foot.ball_speed < limit &&
                   foot.toe_height < lowest(foot) + options.size * options.sole_clearance;
  if (heel && toe) return foot.heel_speed < foot.ball_speed ? kHeel : kToe;
  if (heel) return kHeel;
  return toe ? kToe : kNone;
}

bool in_the_air(const FootReading& foot, const FootReading& other, const ContactOptions& options) {
  const double above = lowest(foot) - lowest(other);
  return above > options.size * options.highest_step ||
         (above > options.size * options.lowest_air &&
          std::abs(foot.heel_height - foot.toe_height) > options.size * options.level_sole &&
          other.speed < options.whole_leave);
}

void touch(const FootReading& foot, FootContact& contact, const ContactOptions& options) {
  contact.heel = foot.heel_height < lowest(foot) + options.size * options.sole_clearance;
  contact.toe = foot.toe_height < lowest(foot) + options.size * options.sole_clearance;
}

FootContact contact_of(FootHold hold, std::span<const FootReading> feet, const FootReading& foot,
                       const ContactOptions& options) {
  FootContact contact{.hold = hold};
  if (hold != FootHold::kNone && !in_the_air(foot, std::ranges::min(feet, {}, lowest), options))
    touch(foot, contact, options);
  return contact;
}

// Gives each frame's heights the speeds that belong to it.
void centre_speeds(std::vector<FootReading>& foot, double rate) {
  const std::size_t delay = FootSensor::delay_frames(rate);
  for (std::size_t f = 0; f < foot.size(); ++f) {
    FootReading later = foot[std::min(f + delay, foot.size() - 1)];
    later.heel_height = foot[f].heel_height;
    later.toe_height = foot[f].toe_height;
    foot[f] = later;
  }
}

std::vector<FootHold> find_holds(std::span<const FootReading> foot, double rate,
                                 const ContactOptions& options) {
  // Hysteresis run both ways, so that a rest begins as readily as it ends.
  std::vector<FootHold> holds(foot.size());
  FootHold hold = FootHold::kNone;
  for (std::size_t f = 0; f < foot.size(); ++f) holds[f] = hold = next_hold(hold, foot[f], options);
  for (std::size_t f = foot.size(); f-- > 0;) {
    holds[f] = hold = std::max(holds[f], next_hold(hold, foot[f], options));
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
    if (static_cast<double>(rest.size()) >= options.shortest_rest_s * rate) continue;
    std::fill(holds.begin() + rest.begin, holds.begin() + rest.end, FootHold::kNone);
  }
  return holds;
}

void add_running_touches(const FootHistory& feet, std::size_t leg, double rate,
                         std::span<FootContacts> contacts, const ContactOptions& options) {
  const std::span<const FootReading> foot = feet[leg];
  const auto stride = static_cast<std::size_t>(kStrideSeconds * rate);
  const auto is_lowest_and_slow = [&](std::size_t f) {
    const double speed = std::min(foot[f].heel_speed, foot[f].ball_speed);
    if (!foot[f].known || contacts[f][leg].any() || speed > options.touching_speed ||
        std::ranges::any_of(feet,
                            [&](const auto& other) { return lowest(other[f]) < lowest(foot[f]); }))
      return false;
    const std::size_t first = f - std::min(f, stride);
    const double top =
        std::ranges::max(foot.subspan(first, std::min(f + stride + 1, foot.size()) - first), {},
                         &FootReading::speed)
            .speed;
    return top > kRunningFootSpeed && speed < kStanceSpeedShare * top;
  };
  for (const FrameRange& stance : ranges_where(foot.size(), is_lowest_and_slow)) {
    if (static_cast<double>(stance.size()) <= kShortestStanceSeconds * rate) continue;
    for (std::size_t f = stance.begin; f < stance.end; ++f)
      touch(foot[f], contacts[f][leg], options);
  }
}

// Lengthens each contact to where the foot really lands and leaves, which it does at some speed.
void extend_touches(std::span<const FootReading> foot, std::size_t leg, double rate,
                    std::span<FootContacts> contacts, const ContactOptions& options) {
  const auto touches = [&](std::size_t f) { return contacts[f][leg].any(); };
  const auto longest = static_cast<std::size_t>(kLongestTouchSeconds * rate);
  const auto height = [&](std::size_t f) { return lowest(foot[f]); };
  const auto slow = [&](std::size_t f) {
    return foot[f].known &&
           std::min(foot[f].heel_speed, foot[f].ball_speed) < options.touching_speed;
  };
  const std::size_t span = FootSensor::delay_frames(rate);
  const auto coming_down = [&](std::size_t f) {
    const double drop = height(f - std::min(f, span)) - height(f);
    // A heel that skids in sinks into its shoe after it lands; one that is set down drops straight.
    const double descent = drop * rate / static_cast<double>(span);
    return descent > std::clamp(0.75 * foot[f].heel_speed, kLandingDescent, kSkiddingDescent) &&
           // Toes that tilt down about a heel or ball that is still are no descent.
           std::min(foot[f].heel_speed, foot[f].ball_speed) > descent / 2 &&
           height(f) > height(f + 1) + 0.5 * kLandingDescent / rate;
  };
  for (const FrameRange& rest : ranges_where(foot.size(), touches)) {
    for (std::size_t f = rest.begin; f-- > rest.begin - std::min(longest, rest.begin);) {
      if (!slow(f) || coming_down(f) ||
          height(f) > height(rest.begin) + options.size * options.landing_height)
        break;
      touch(foot[f], contacts[f][leg], options);
    }
    double ground = height(rest.end - 1);
    for (std::size_t f = rest.end; f < std::min(rest.end + longest, foot.size()); ++f) {
      ground = std::min(ground, height(f));
      const double rise =
          options.size * options.leaving_height + kLeavingSeconds * foot[f].ball_speed;
      if (!slow(f) || height(f) > ground + rise) break;
      touch(foot[f], contacts[f][leg], options);
    }
  }
}

}  // namespace

FootContacts next_contacts(const FootContacts& before, std::span<const FootReading> feet,
                           const ContactOptions& options) {
  FootContacts contacts{};
  for (std::size_t i = 0; i < feet.size(); ++i) {
    FootReading present = feet[i];
    present.speed *= kLiveSpeedShare;
    contacts[i] = contact_of(next_hold(before[i].hold, present, options), feet, feet[i], options);
  }
  return contacts;
}

std::vector<FootContacts> settle_contacts(FootHistory feet, std::size_t frames, double rate,
                                          const ContactOptions& options) {
  std::vector<FootContacts> contacts(frames);
  for (std::vector<FootReading>& foot : feet) centre_speeds(foot, rate);
  std::vector<FootReading> now(feet.size());
  for (std::size_t i = 0; i < feet.size(); ++i) {
    const std::vector<FootHold> holds = find_holds(feet[i], rate, options);
    for (std::size_t f = 0; f < holds.size(); ++f) {
      std::ranges::transform(feet, now.begin(), [&](const auto& foot) { return foot[f]; });
      contacts[f][i] = contact_of(holds[f], now, now[i], options);
    }
    add_running_touches(feet, i, rate, contacts, options);
    extend_touches(feet[i], i, rate, contacts, options);
  }
  return contacts;
}

}  // namespace sinew::inline core
