#include "core/props/prop_take.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "core/contact/contacts.hpp"
#include "core/math/rotation.hpp"
#include "core/math/statistics.hpp"
#include "core/props/prop_tracker.hpp"
#include "core/smooth/pose_blend.hpp"

namespace sinew::inline core {
namespace {

constexpr std::size_t kFramesForAPropShape = 500;

// The prop whose markers are these points.
Prop prop_shaped_like(const std::string& name, std::vector<std::string> marker_names,
                      std::vector<Vec3> points) {
  if (points.size() < 3 || points.size() > Prop::kMostMarkers) {
    throw std::runtime_error("a prop has 3 to " + std::to_string(Prop::kMostMarkers) +
                             " markers, and here are " + std::to_string(points.size()));
  }
  if (!spans_a_plane(points)) {
    throw std::runtime_error(
        "the prop's markers are in a line, so a turn about it cannot be seen; move one aside");
  }
  const Vec3 centre = std::accumulate(points.begin(), points.end(), Vec3(Vec3::Zero())) /
                      static_cast<double>(points.size());
  for (Vec3& point : points) point -= centre;
  return {name, std::move(marker_names), std::move(points)};
}

bool is_symmetric(const Prop& prop) {
  std::vector<PropMatch> matches;
  std::ptrdiff_t work = 10'000'000;
  match_around(prop, prop.offsets, 0, matches, work);
  return std::ranges::count(matches, prop.offsets.size(), &PropMatch::count) > 1;
}

// Each marker's places in the prop's frame.
std::vector<std::vector<Vec3>> places_on_prop(const Prop& prop, const MarkerTake& markers) {
  std::vector<std::vector<Vec3>> places(prop.offsets.size());
  for (const std::size_t f : spaced_indices(markers.frame_count, kFramesForAPropShape)) {
    std::vector<Vec3> from;
    for (std::size_t m = 0; m < places.size(); ++m) {
      if (markers.at(f, m)) from.push_back(prop.offsets[m]);
    }
    if (!spans_a_plane(from)) continue;
    const Rigid3 prop_from_world = fit_rigid(from, seen_points(markers.frame(f))).inverse();
    for (std::size_t m = 0; m < places.size(); ++m) {
      if (markers.at(f, m)) places[m].push_back(prop_from_world * *markers.at(f, m));
    }
  }
  return places;
}

Vec3 median_place(const std::vector<Vec3>& places) {
  Vec3 middle;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double> values(places.size());
    std::ranges::transform(places, values.begin(), [&](const Vec3& p) { return p[axis]; });
    middle[axis] = median(std::move(values));
  }
  return middle;
}

using PropPaths = std::vector<std::vector<PropFrame>>;

// Fills those frames of `paths` that are not yet tracked, from the points that are left.
void sweep_for_props(std::span<const Prop> props, MarkerTake& points, bool backwards,
                     PropPaths& paths) {
  PropTracker tracker(props, points.rate);
  std::vector<const PropFrame*> known(props.size());
  for (std::size_t step = 0; step < points.frame_count; ++step) {
    const std::size_t f = backwards ? points.frame_count - 1 - step : step;
    std::vector<Vec3> free = seen_points(points.frame(f));
    for (std::size_t p = 0; p < props.size(); ++p) known[p] = &paths[p][f];
    tracker.claim_known({static_cast<std::int64_t>(step)}, known, free);
    tracker.claim_rest(free);
    for (std::size_t p = 0; p < props.size(); ++p) {
      const PropFrame& found = tracker.frames()[p];
      if (!backwards || (found.tracked && !paths[p][f].tracked)) paths[p][f] = found;
    }
  }
}

}  // namespace

DefinedProp define_prop(const std::string& name, const MarkerTake& markers) {
  std::size_t first = 0;
  while (first < markers.frame_count && count_seen(markers.frame(first)) < markers.names.size()) {
    ++first;
  }
  if (first == markers.frame_count) {
    throw std::runtime_error("no frame shows all of the prop's markers");
  }
  const Prop rough = prop_shaped_like(name, markers.names, seen_points(markers.frame(first)));
  const auto places = places_on_prop(rough, markers);
  std::vector<Vec3> shape = rough.offsets;
  std::vector<double> errors(shape.size());
  std::vector<double> tails(shape.size());
  for (std::size_t m = 0; m < shape.size(); ++m) {
    if (!places[m].empty()) shape[m] = median_place(places[m]);
    std::vector<double> residuals;
    for (const Vec3& place : places[m]) residuals.push_back((place - shape[m]).norm());
    errors[m] = mean(residuals);
    tails[m] = quantile(residuals, 0.8);
  }
  const auto loosest = std::ranges::max_element(tails);
  if (*loosest > kPropToleranceM) {
    throw std::runtime_error(
        "the markers are not on one rigid thing: " + markers.names[loosest - tails.begin()] +
        " moves by " + std::to_string(std::lround(1000 * *loosest)) + " mm against the rest");
  }
  DefinedProp defined{prop_shaped_like(name, markers.names, shape), mean(errors)};
  defined.symmetric = is_symmetric(defined.prop);
  return defined;
}

DefinedProp discover_prop(const std::string& name, const MarkerTake& points) {
  const MarkerTake some =
      select_frames(points, spaced_indices(points.frame_count, kFramesForAPropShape));
  std::vector<std::size_t> frames(some.frame_count);
  std::iota(frames.begin(), frames.end(), 0);
  std::ranges::stable_sort(frames, {}, [&](std::size_t f) { return count_seen(some.frame(f)); });
  if (frames.empty()) throw std::runtime_error("there are no frames");
  // A frame with many points is likely to hide no marker; its ghosts are found out below.
  const std::vector<Vec3> shape = seen_points(some.frame(frames[3 * frames.size() / 4]));
  const Prop rough = prop_shaped_like(name, {}, shape);
  MarkerTake named{some.rate, {}, std::vector<std::string>(shape.size()), some.frame_count};
  for (std::size_t f = 0; f < some.frame_count; ++f) {
    const std::vector<Vec3> seen = seen_points(some.frame(f));
    std::vector<PropMatch> matches(1);
    std::ptrdiff_t work = 1'000'000;
    for (std::size_t p = 0; p < seen.size(); ++p) match_around(rough, seen, p, matches, work);
    const PropMatch& best = *std::ranges::max_element(matches, {}, &PropMatch::count);
    for (std::size_t m = 0; m < shape.size(); ++m) {
      named.samples.push_back(best.points[m] ? Sample(seen[*best.points[m]]) : std::nullopt);
    }
  }
  const std::vector<double> shares = seen_shares(named);
  std::vector<std::size_t> kept;
  for (std::size_t m = 0; m < shares.size(); ++m) {
    if (shares[m] < 0.5) continue;
    kept.push_back(m);
    named.names[m] = "M" + std::to_string(kept.size());
  }
  if (kept.size() < 3) throw std::runtime_error("no three of the points keep their shape");
  return define_prop(name, select_markers(named, kept));
}

PropPaths track_props(std::span<const Prop> props, MarkerTake& points, bool live) {
  PropPaths paths(props.size(), std::vector<PropFrame>(points.frame_count));
  sweep_for_props(props, points, false, paths);
  if (!live) sweep_for_props(props, points, true, paths);
  for (const std::vector<PropFrame>& path : paths) {
    for (std::size_t f = 0; f < path.size(); ++f) {
      for (std::size_t column = 0; column < points.names.size(); ++column) {
        Sample& point = points.at(f, column);
        if (std::ranges::find(path[f].markers, point) != path[f].markers.end()) point.reset();
      }
    }
  }
  return paths;
}

Motion prop_motion(const PropPerformance& performance, const Motion& beside, bool live) {
  const Prop& prop = performance.prop;
  const std::vector<PropFrame>& frames = performance.frames;
  Motion motion{.rate = beside.rate, .start = beside.start};
  motion.skeleton.joints.push_back({.name = prop.name, .tip = prop.offsets[0]});
  for (const PropFrame& frame : frames) {
    const Rigid3 place = frame.world_from_prop.value_or(Rigid3{});
    motion.frames.push_back({.tracked = frame.tracked});
    motion.frames.back().pose = {place.translation, {place.rotation}};
  }
  const auto hidden = [&](std::size_t f) { return !live && !frames[f].tracked; };
  for (const FrameRange& gap : ranges_where(frames.size(), hidden)) {
    if (gap.size() == frames.size()) break;
    const Pose before = motion.frames[gap.begin > 0 ? gap.begin - 1 : gap.end].pose;
    const Pose later = gap.end < frames.size() ? motion.frames[gap.end].pose : before;
    for (std::size_t f = gap.begin; f < gap.end; ++f) {
      const double t = static_cast<double>(f + 1 - gap.begin) / static_cast<double>(gap.size() + 1);
      motion.frames[f].pose = blend(before, later, t);
    }
  }
  return motion;
}

}  // namespace sinew::inline core
