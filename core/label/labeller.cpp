#include "core/label/labeller.hpp"

#include <algorithm>
#include <iterator>

namespace sinew {
namespace {

// After a longer hole in the frames, the last pose is only a guess at the next.
constexpr double kLongestHoleSeconds = 0.1;
// Between searches for the whole body, while it is not found and while it is only in doubt.
constexpr double kLostSearchSeconds = 0.05;
constexpr double kDoubtSearchSeconds = 0.2;
// A search costs as much as a hundred frames, and on a busy machine it makes a hole that calls for
// the next. So searches are earned by frames that came, not by time, and only a few are saved up.
constexpr double kSecondsToEarnSearch = 0.2;
constexpr double kMostSavedSearches = 3;
// The body is lost with less than this share of its markers named.
constexpr double kLostShare = 0.25;
// It is in doubt when this share have no point although as many points have no name.
constexpr double kDoubtShare = 0.15;

}  // namespace

Labeller::Labeller(const Actor& actor, double rate)
    : rate_(rate),
      matcher_(actor),
      search_(actor),
      tracker_(actor, rate),
      saved_searches_(kMostSavedSearches) {
  out_.markers.resize(actor.markers.size());
}

const MarkerFrame& Labeller::process(const PointFrame& frame) {
  finite_points_.clear();
  std::ranges::copy_if(frame.points, std::back_inserter(finite_points_),
                       [](const Vec3& point) { return point.allFinite(); });
  const auto frames =
      static_cast<double>(frame.stamp.index - last_index_.value_or(frame.stamp.index));
  last_index_ = frame.stamp.index;
  frames_until_search_ -= frames;
  saved_searches_ =
      std::min(kMostSavedSearches, saved_searches_ + 1 / (kSecondsToEarnSearch * rate_));
  if (frame.stamp.cut || frames <= 0) {
    found_ = false;
    frames_until_search_ = 0;
    saved_searches_ = std::max(saved_searches_, 1.0);
  }
  if (found_) follow(finite_points_, frames);
  if (wants_search(finite_points_.size())) search(finite_points_);
  out_.stamp = frame.stamp;
  publish(finite_points_);
  return out_;
}

double Labeller::misfit() const {
  return found_ ? tracker_.last().cost() : kNoPointCost * static_cast<double>(out_.markers.size());
}

double Labeller::mean_miss_m() const {
  double sum = 0;
  for (std::size_t m = 0; m < out_.markers.size(); ++m) {
    if (out_.markers[m]) sum += (*out_.markers[m] - tracker_.last().modelled[m]).norm();
  }
  return sum / std::max(1.0, static_cast<double>(count_seen(out_.markers)));
}

void Labeller::place(std::span<const Sample> markers) {
  const std::vector<Vec3> points = seen_points(markers);
  BodyMatch match{.labels = Labels(markers.size())};
  for (std::size_t m = 0, next = 0; m < markers.size(); ++m) {
    if (markers[m]) match.labels[m] = next++;
  }
  matcher_.find_pose(points, match);
  tracker_.start(points, match);
  found_ = true;
}

void Labeller::follow(std::span<const Vec3> points, double frames) {
  const bool long_hole = frames > std::max(1.0, kLongestHoleSeconds * rate_);
  BodyMatch match = tracker_.follow(points, frames);
  if (long_hole) {
    found_ = search_.regain_body(points, match);
    if (found_) tracker_.accept(points, match, frames);
    return;
  }
  found_ =
      static_cast<double>(match.named()) >= kLostShare * static_cast<double>(match.labels.size());
  if (!found_) {
    frames_until_search_ = std::min(frames_until_search_, kLostSearchSeconds * rate_);
    return;
  }
  search_.mend_parts(points, tracker_.last().labels, match);
  tracker_.accept(points, match, frames);
}

bool Labeller::wants_search(std::size_t point_count) const {
  return frames_until_search_ <= 0 && saved_searches_ >= 1 &&
         point_count >= search_.fewest_points() && (!found_ || in_doubt(point_count));
}

void Labeller::search(std::span<const Vec3> points) {
  saved_searches_ -= 1;
  const std::optional<BodyMatch> match = search_.find_body(points);
  if (match && match->cost() < misfit() - kNoPointCost) {
    tracker_.start(points, *match);
    found_ = true;
  }
  frames_until_search_ = (found_ ? kDoubtSearchSeconds : kLostSearchSeconds) * rate_;
}

bool Labeller::in_doubt(std::size_t point_count) const {
  const std::size_t markers = out_.markers.size();
  const std::size_t unmatched = std::min(markers, point_count) - tracker_.last().named();
  return static_cast<double>(unmatched) >= kDoubtShare * static_cast<double>(markers);
}

void Labeller::publish(std::span<const Vec3> points) {
  std::vector<char> named(points.size());
  for (std::size_t m = 0; m < out_.markers.size(); ++m) {
    out_.markers[m].reset();
    if (!found_ || !tracker_.last().labels[m]) continue;
    const std::size_t point = *tracker_.last().labels[m];
    out_.markers[m] = points[point];
    named[point] = 1;
  }
  strays_.clear();
  for (std::size_t p = 0; p < points.size(); ++p) {
    if (named[p] == 0) strays_.push_back(points[p]);
  }
}

}  // namespace sinew
