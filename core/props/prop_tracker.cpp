#include "core/props/prop_tracker.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/math/rotation.hpp"

namespace sinew {
namespace {

// How far a marker may be from where it was expected; farther, the prop is searched for.
constexpr double kPropReachM = 0.03;
// For this long after a prop was last seen, its motion then tells where it is.
constexpr double kPropFreshS = 0.1;
constexpr double kPropProofS = 0.05;
constexpr double kPropLostS = 1;
// Comparisons of a distance for each missing prop in a frame: some tens of microseconds.
constexpr std::ptrdiff_t kPropSearchWork = 20'000;

// How far the prop's markers are from where `expected` has them, on average.
double prop_distance(const Prop& prop, const Rigid3& place, const Rigid3& expected) {
  double sum = 0;
  for (const Vec3& offset : prop.offsets) sum += (place * offset - expected * offset).norm();
  return sum / static_cast<double>(prop.offsets.size());
}

}  // namespace

PropTracker::PropTracker(std::span<const Prop> props, double rate) : rate_(rate) {
  for (const Prop& prop : props) {
    followed_.push_back({prop});
    frames_.push_back({.markers = std::vector<Sample>(prop.offsets.size())});
  }
}

void PropTracker::claim_sure(const FrameStamp& stamp, std::vector<Vec3>& points) {
  now_ = stamp.index;
  notices_.clear();
  for (std::size_t i = 0; i < followed_.size(); ++i) {
    if (stamp.cut) followed_[i].place.reset();
    frames_[i].tracked = false;
    std::ranges::fill(frames_[i].markers, std::nullopt);
    followed_[i].done = follow(i, points, 4);
  }
}

void PropTracker::claim_rest(std::vector<Vec3>& points) {
  for (std::size_t i = 0; i < followed_.size(); ++i) {
    followed_[i].done = followed_[i].done || follow(i, points, 3);
  }
  for (std::size_t i = 0; i < followed_.size(); ++i) {
    if (!followed_[i].done) search(i, points);
    tell_of_loss(i);
  }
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

void PropTracker::search(std::size_t index, std::vector<Vec3>& points) {
  Followed& one = followed_[index];
  matches_.clear();
  std::ptrdiff_t work = kPropSearchWork;
  for (std::size_t tried = 0; tried < points.size() && work > 0; ++tried) {
    // Any point of the prop finds all of it, so the anchor goes round from frame to frame.
    match_around(one.prop, points, one.next_anchor++ % points.size(), matches_, work);
  }
  const std::size_t worn = one.prop.offsets.size();
  const auto distance = [&](const PropMatch& match) {
    return one.place ? prop_distance(one.prop, match.world_from_prop, expected_place(one)) : 0;
  };
  std::erase_if(matches_, [&](const PropMatch& match) {
    const bool is_near = is_fresh(one) && distance(match) < diameter(one.prop);
    return !is_near && match.count < std::max(std::min<std::size_t>(worn, 4), (2 * worn + 2) / 3);
  });
  if (matches_.empty()) return;
  // Of ways that fit alike, as on a symmetric prop, the one nearest to the last place wins.
  const PropMatch best = std::ranges::min(matches_, {}, [&](const PropMatch& match) {
    return match.mean_error_m + std::min(0.02 * distance(match), kPropToleranceM / 2) -
           static_cast<double>(match.count);
  });
  if (!is_fresh(one) && best.count == 3) one.shown_from = now_ + std::lround(kPropProofS * rate_);
  accept(index, best, points);
}

void PropTracker::accept(std::size_t index, const PropMatch& match, std::vector<Vec3>& points) {
  Followed& one = followed_[index];
  const Rigid3& place = match.world_from_prop;
  one.velocity = one.spin = Vec3::Zero();
  if (is_fresh(one) && now_ > one.seen_at) {
    const auto frames = static_cast<double>(now_ - one.seen_at);
    one.velocity = (place.translation - one.place->translation) / frames;
    one.spin = log_rotation(place.rotation * one.place->rotation.conjugate()) / frames;
  }
  one.place = place;
  one.seen_at = now_;
  if (now_ < one.shown_from && match.count == 3) return;
  PropFrame& frame = frames_[index];
  frame.world_from_prop = place;
  frame.tracked = true;
  for (std::size_t m = 0; m < frame.markers.size(); ++m) {
    if (match.points[m]) frame.markers[m] = points[*match.points[m]];
  }
  std::erase_if(points, [&](const Vec3& point) {
    return std::ranges::find(frame.markers, point) != frame.markers.end();
  });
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

}  // namespace sinew
