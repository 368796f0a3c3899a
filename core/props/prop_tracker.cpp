#include "core/props/prop_tracker.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/math/rotation.hpp"

namespace sinew::inline core {
namespace {

// How far a marker may be from where it was expected; farther, the prop is searched for.
constexpr double kPropReachM = 0.03;
// For this long after a prop was last seen, its motion then tells where it is.
constexpr double kPropFreshS = 0.1;
constexpr double kPropProofS = 0.05;
constexpr double kPropLostS = 1;
// A prop that was never seen is taken to be expected this far from anywhere.
constexpr double kUnseenPropDistanceM = 0.5;
// Comparisons of a distance for each missing prop in a frame: some tens of microseconds.
constexpr std::ptrdiff_t kPropSearchWork = 20'000;

// How far the prop's markers are from where `expected` has them, on average.
double prop_distance(const Prop& prop, const Rigid3& place, const Rigid3& expected) {
  double sum = 0;
  for (const Vec3& offset : prop.offsets) sum += (place * offset - expected * offset).norm();
  return sum / static_cast<double>(prop.offsets.size());
}

void remove_markers(const PropFrame& frame, std::vector<Vec3>& points) {
  std::erase_if(points, [&](const Vec3& point) {
    return std::ranges::find(frame.markers, point) != frame.markers.end();
  });
}

}  // namespace

PropTracker::PropTracker(std::span<const Prop> props, double rate) : rate_(rate) {
  for (const Prop& prop : props) {
    followed_.push_back({prop});
    frames_.push_back({.markers = std::vector<Sample>(prop.offsets.size())});
  }
}

void PropTracker::claim_sure(const FrameStamp& stamp, std::vector<Vec3>& points) {
  claim_known(stamp, {}, points);
}

void PropTracker::claim_known(const FrameStamp& stamp, std::span<const PropFrame* const> known,
                              std::vector<Vec3>& points) {
  now_ = stamp.index;
  notices_.clear();
  for (std::size_t i = 0; i < followed_.size(); ++i) {
    if (stamp.cut) followed_[i].place.reset();
    followed_[i].done = i < known.size() && known[i]->tracked;
    if (followed_[i].done) {
      move_to(followed_[i], *known[i]->world_from_prop);
      frames_[i] = *known[i];
      remove_markers(frames_[i], points);
    } else {
      frames_[i].tracked = false;
      std::ranges::fill(frames_[i].markers, std::nullopt);
    }
  }
  for (std::size_t i = 0; i < followed_.size(); ++i)
    followed_[i].done = followed_[i].done || follow(i, points, 4);
}

void PropTracker::claim_rest(std::vector<Vec3>& points) {
  for (std::size_t i = 0; i < followed_.size(); ++i) {
    followed_[i].done = followed_[i].done || follow(i, points, 3);
  }
  for (std::size_t i = 0; i < followed_.size(); ++i) {
    if (!followed_[i].done) search(i, points);
  }
  for (std::size_t i = 0; i < followed_.size(); ++i) tell_of_loss(i);
}

bool PropTracker::is_fresh(const Followed& one) const {
  return one.place && static_cast<double>(now_ - one.seen_at - 1) < kPropFreshS * rate_;
}

Rigid3 PropTracker::expected_place(const Followed& one) const {
  const double ahead = is_fresh(one) ? static_cast<double>(now_ - one.seen_at) : 0;
  return {exp_rotation(ahead * one.spin) * one.place->rotation,
          one.place->translation + ahead * one.velocity};
}

bool PropTracker::follow(std::size_t index, std::vector<Vec3>& points, std::size_t least) {
  const Followed& one = followed_[index];
  if (!one.place) return false;
  const PropMatch match = match_near(one.prop, expected_place(one), points, kPropReachM);
  if (match.count < least) return false;
  accept(index, match, points);
  return true;
}

double PropTracker::distance_from_expected(const Followed& one, const PropMatch& match) const {
  return one.place ? prop_distance(one.prop, match.world_from_prop, expected_place(one))
                   : kUnseenPropDistanceM;
}

std::optional<PropMatch> PropTracker::best_of_matches(const Followed& one) {
  const std::size_t worn = one.prop.offsets.size();
  std::erase_if(matches_, [&](const PropMatch& match) {
    const bool is_near = is_fresh(one) && distance_from_expected(one, match) < diameter(one.prop);
    return !is_near && match.count < std::max(std::min<std::size_t>(worn, 4), (2 * worn + 2) / 3);
  });
  if (matches_.empty()) return std::nullopt;
  // Of ways that fit alike, as on a symmetric prop, the one nearest to the last place wins.
  return std::ranges::min(matches_, {}, [&](const PropMatch& match) {
    return match.mean_error_m +
           std::min(0.02 * distance_from_expected(one, match), kPropToleranceM / 2) -
           static_cast<double>(match.count);
  });
}

void PropTracker::search(std::size_t index, std::vector<Vec3>& points) {
  matches_.clear();
  std::ptrdiff_t work = kPropSearchWork;
  for (std::size_t tried = 0; tried < points.size() && work > 0; ++tried) {
    // Any point of the prop finds all of it, so the anchor goes round from frame to frame.
    match_around(followed_[index].prop, points, followed_[index].next_anchor++ % points.size(),
                 matches_, work);
  }
  std::optional<PropMatch> best = best_of_matches(followed_[index]);
  if (!best) return;
  // Another missing prop may have the same shape. The points go to the one that expects them most.
  const auto anchor =
      **std::ranges::find_if(best->points, [](const auto& point) { return point.has_value(); });
  std::size_t owner = index;
  for (std::size_t other = 0; other < followed_.size(); ++other) {
    if (other == index || followed_[other].done) continue;
    matches_.clear();
    work = kPropSearchWork;
    match_around(followed_[other].prop, points, anchor, matches_, work);
    const std::optional<PropMatch> rival = best_of_matches(followed_[other]);
    const auto claim = [&](std::size_t prop, const PropMatch& match) {
      return std::pair(match.count, -distance_from_expected(followed_[prop], match));
    };
    if (!rival || claim(other, *rival) <= claim(owner, *best)) continue;
    owner = other;
    best = rival;
  }
  Followed& one = followed_[owner];
  if (!is_fresh(one) && best->count == 3) one.shown_from = now_ + std::lround(kPropProofS * rate_);
  accept(owner, *best, points);
  one.done = true;
}

void PropTracker::move_to(Followed& one, const Rigid3& place) const {
  one.velocity = one.spin = Vec3::Zero();
  if (is_fresh(one) && now_ > one.seen_at) {
    const auto frames = static_cast<double>(now_ - one.seen_at);
    one.velocity = (place.translation - one.place->translation) / frames;
    one.spin = log_rotation(place.rotation * one.place->rotation.conjugate()) / frames;
  }
  one.place = place;
  one.seen_at = now_;
}

void PropTracker::accept(std::size_t index, const PropMatch& match, std::vector<Vec3>& points) {
  move_to(followed_[index], match.world_from_prop);
  if (now_ < followed_[index].shown_from && match.count == 3) return;
  PropFrame& frame = frames_[index];
  frame.world_from_prop = match.world_from_prop;
  frame.tracked = true;
  for (std::size_t m = 0; m < frame.markers.size(); ++m) {
    if (match.points[m]) frame.markers[m] = points[*match.points[m]];
  }
  remove_markers(frame, points);
}

void PropTracker::tell_of_loss(std::size_t index) {
  Followed& one = followed_[index];
  const bool lost = frames_[index].world_from_prop &&
                    static_cast<double>(now_ - one.seen_at) > kPropLostS * rate_;
  if (std::exchange(one.said_lost, lost) == lost) return;
  const std::string& name = one.prop.name;
  notices_.push_back({"prop_lost", name,
                      name + (lost ? " is not seen, and stays where it was" : " is seen again"),
                      !lost});
}

}  // namespace sinew::inline core
