#include "core/label/identity_check.hpp"

#include "core/label/search/body_search.hpp"

namespace sinew::inline core {
namespace {

constexpr double kLooseFit = 0.005;
constexpr double kRoundSeconds = 1;
// A rival must miss by less than this share, in this many frames that are this far apart.
constexpr double kRivalShare = 0.7;
constexpr int kStrikes = 3;
constexpr double kStrikeSeconds = 0.06;

// The labels for `rival`, if the body that `member` follows is more like them.
std::optional<Labels> rival_labels(CastMember& member, CastMember& rival,
                                   std::span<const Vec3> points) {
  if (&member == &rival) return std::nullopt;
  const auto residual_as_saved = [&](CastMember& followed) {
    BodyMatch match = followed.tracker->match();
    followed.matcher.reach(points, match);
    return match.mean_residual_m(points);
  };
  const std::optional<BodyMatch> match = rival.try_on(member, member.tracker->match(), points);
  if (!match) return std::nullopt;
  const double to_beat = match->mean_residual_m(points) / kRivalShare;
  if (residual_as_saved(member) < to_beat ||
      (rival.tracker && residual_as_saved(rival) < to_beat)) {
    return std::nullopt;
  }
  return match->labels;
}

}  // namespace

void IdentityCheck::run(CastList& cast, SharedFrame& frame) {
  checks_.resize(cast.size());
  for (Check& check_state : checks_) check_state.wait_s -= frame.seconds;
  if (cast.size() < 2) return;
  const auto next = std::ranges::min_element(checks_, {}, &Check::wait_s);
  if (next->wait_s > 0) return;
  Check& check_state = *next;
  CastMember& member = *cast[next - checks_.begin()];
  if (!member.tracker || member.tracker->misfit_m() < kLooseFit ||
      named_share(member.tracker->match().labels) < kFoundShare) {
    check_state = {.wait_s = kStrikeSeconds};
    return;
  }
  CastMember& rival = *cast[check_state.rival];
  const std::optional<Labels> labels = rival_labels(member, rival, frame.points());
  member.matcher.take_work();
  rival.matcher.take_work();
  if (!labels) {
    const std::size_t following = (check_state.rival + 1) % cast.size();
    check_state = {.wait_s = following == 0 ? kRoundSeconds : 0, .rival = following};
  } else if (++check_state.strikes < kStrikes) {
    check_state.wait_s = kStrikeSeconds;
  } else {
    check_state = {};
    member.stop(frame);
    member.last_place.reset();
    rival.start(*labels, 0, Verdict::kSure, frame);
  }
}

}  // namespace sinew::inline core
