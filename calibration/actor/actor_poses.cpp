#include "calibration/actor/actor_poses.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "calibration/actor/stroke_matching.hpp"
#include "calibration/poses/pairing.hpp"
#include "calibration/wand_finder.hpp"
#include "core/math/statistics.hpp"
#include "core/reconstruct/reconstruct_take.hpp"

namespace sinew::calibration {
namespace {

constexpr std::size_t kSearchedInstants = 40;
constexpr std::size_t kFittedInstants = 150;
// From a foot's lowest marker to a head's highest, upright, as a share of the person's height.
constexpr double kMarkedShareOfHeight = 0.945;

struct CameraPair {
  std::size_t first = 0;
  std::size_t second = 0;
  Mat3 essential;
};

// Tells which strokes are the same marker, and strings them into the track of one waved point.
class StrokeTracks {
 public:
  StrokeTracks(const Rig& rig, const Footage& footage) : offsets_s(footage.size()) {
    for (std::size_t camera = 0; camera < footage.size(); ++camera) {
      cameras_.emplace_back(footage[camera], rig.cameras[camera].lens);
      offsets_s[camera] =
          rig.cameras[0].offset_s.value_or(0) - rig.cameras[camera].offset_s.value_or(0);
    }
  }

  // Links each camera to one that is linked already. Gives those that are left.
  std::vector<std::size_t> link(double most_offset_s, std::size_t tries) {
    pairs.clear();
    std::vector<std::size_t> left(cameras_.size() - 1);
    std::iota(left.begin(), left.end(), 1);
    std::map<std::size_t, std::pair<std::size_t, StrokeLink>> best;
    for (std::size_t latest = 0; !left.empty();) {
      for (const std::size_t camera : left) {
        if (is_sure(best[camera].second)) continue;
        const StrokeLink found =
            link_by_strokes(cameras_[latest], cameras_[camera], instants(latest, kSearchedInstants),
                            offsets_s[camera] - offsets_s[latest], most_offset_s, tries);
        if (found.share > best[camera].second.share) best[camera] = {latest, found};
      }
      latest =
          std::ranges::max(left, {}, [&](std::size_t camera) { return best[camera].second.share; });
      const auto& [from, found] = best[latest];
      if (!is_sure(found)) break;
      offsets_s[latest] = offsets_s[from] + found.offset_s;
      pairs.push_back({from, latest, found.essential});
      std::erase(left, latest);
    }
    return left;
  }

  std::vector<TargetTrack> tracks() const {
    std::vector<TargetTrack> tracks;
    for (const Tracklets& camera : cameras_) tracks.push_back({.period_s = camera.period_s()});
    const double slot_s =
        kStrokeS + 5 * std::ranges::max(tracks, {}, &TargetTrack::period_s).period_s;
    double to_s = 0;
    for (const double time_s : instants(0, kFittedInstants)) {
      for (const Marker& marker : markers_at(time_s)) {
        for (const auto& [camera, tracklet] : marker)
          cameras_[camera].add_views(tracklet, time_s + offsets_s[camera], to_s, tracks[camera]);
        to_s += slot_s;
      }
    }
    for (TargetTrack& track : tracks)
      track.images = track.images_with_blobs = track.images_with_motion = track.views.size();
    return tracks;
  }

  // How far each camera's clock is ahead of the first's.
  std::vector<double> offsets_s;
  std::vector<CameraPair> pairs;

 private:
  // Cameras, and the tracklet in each.
  using Marker = std::vector<std::pair<std::size_t, std::size_t>>;

  std::vector<double> instants(std::size_t camera, std::size_t most) const {
    const Tracklets& own = cameras_[camera];
    std::vector<double> times_s;
    const auto all = static_cast<std::size_t>((own.last_s() - own.first_s()) / (kStrokeS / 2));
    for (const std::size_t i : spaced_indices(all, most))
      times_s.push_back(own.first_s() + i * kStrokeS / 2);
    return times_s;
  }

  std::vector<Marker> markers_at(double time_s) const {
    std::vector<std::vector<Stroke>> strokes;
    std::vector<std::vector<std::size_t>> marker_of;
    std::vector<Marker> markers;
    for (std::size_t camera = 0; camera < cameras_.size(); ++camera) {
      marker_of.emplace_back();
      strokes.push_back(cameras_[camera].strokes_at(time_s + offsets_s[camera]));
      for (std::size_t stroke = 0; stroke < strokes.back().size(); ++stroke) {
        marker_of.back().push_back(markers.size());
        markers.push_back({{camera, stroke}});
      }
    }
    for (const auto& [a, b, essential] : pairs) {
      for (const StrokeMatch& match :
           match_strokes(strokes[a], strokes[b], essential, kStrokeTolerance)) {
        const std::size_t kept = marker_of[a][match.first];
        Marker& joined = markers[marker_of[b][match.second]];
        const auto clashes = [&](const auto& view) {
          return std::ranges::count(markers[kept], view.first, &Marker::value_type::first) > 0;
        };
        if (std::ranges::any_of(joined, clashes)) continue;
        for (const auto& view : std::exchange(joined, {})) {
          markers[kept].push_back(view);
          marker_of[view.first][view.second] = kept;
        }
      }
    }
    std::erase_if(markers, [](const Marker& marker) { return marker.size() < 2; });
    for (Marker& marker : markers) {
      for (auto& [camera, stroke] : marker) stroke = strokes[camera][stroke].tracklet;
    }
    return markers;
  }

  std::vector<Tracklets> cameras_;
};

// Those that stand nearest first: their matches are the surest.
std::vector<CameraPair> all_pairs(const Rig& rig) {
  std::vector<CameraPair> pairs;
  for (std::size_t b = 0; b < rig.cameras.size(); ++b) {
    for (std::size_t a = 0; a < b; ++a)
      pairs.push_back({a, b,
                       essential_of(rig.cameras[b].camera_from_world *
                                    rig.cameras[a].camera_from_world.inverse())});
  }
  std::ranges::sort(pairs, {}, [&](const CameraPair& pair) {
    return (rig.cameras[pair.first].position() - rig.cameras[pair.second].position()).norm();
  });
  return pairs;
}

double extent_along(const Vec3& up, std::span<const Vec3> points, double margin) {
  std::vector<double> heights;
  for (const Vec3& point : points) heights.push_back(point.dot(up));
  return quantile(heights, 1 - margin) - quantile(heights, margin);
}

// The factor on the rig's lengths that gives the actor this height.
double scale_by_height(PoseResult posed, const Footage& footage, std::span<const double> offsets_s,
                       double height_m) {
  const Vec3 up = direction(up_axis_of(posed.rig));
  // Reconstruction needs lengths that are about right.
  const double rough = 0.9 * height_m / extent_along(up, posed.sweep, 0.01);
  std::vector<double> rates;
  for (std::size_t i = 0; i < footage.size(); ++i) {
    posed.rig.cameras[i].camera_from_world.translation *= rough;
    posed.rig.cameras[i].offset_s = footage[i].front().time_s - offsets_s[i];
    rates.push_back(1 / period_of(footage[i]));
  }
  const MarkerTake take =
      reconstruct_take(posed.rig, stored(footage), {.rate = rate_of_rig(rates)}).take;
  std::vector<double> extents;
  for (std::size_t frame = 0; frame < take.frame_count; ++frame) {
    const std::vector<Vec3> points = seen_points(take.frame(frame));
    if (points.size() >= 10) extents.push_back(extent_along(up, points, 0));
  }
  return extents.empty()
             ? NAN
             : rough * kMarkedShareOfHeight * height_m / quantile(std::move(extents), 0.6);
}

PoseResult unlinked(const Rig& rig, std::span<const std::size_t> left) {
  PoseResult result{.rig = rig, .cameras = std::vector<CameraFigures>(rig.cameras.size())};
  for (const std::size_t camera : left) {
    result.verdict.refusals.push_back(
        {"no_pose_fits", rig.cameras[camera].name,
         "its markers move unlike the other cameras'; check that its image is upright and starts "
         "within --max-offset, "
         "and have the actor walk about and swing their arms for half a minute"});
  }
  return result;
}

}  // namespace

PoseResult calibrate_from_actor(const Rig& lenses, const Footage& footage,
                                std::optional<double> height_m, const PoseOptions& options) {
  StrokeTracks strokes(lenses, footage);
  // Cameras that face each other seldom link, and trying every offset on them would take long.
  std::vector<std::size_t> left = strokes.link(options.most_offset_s, 1);
  if (!left.empty()) left = strokes.link(options.most_offset_s, 5);
  if (!left.empty()) return unlinked(lenses, left);
  PoseOptions rest = options;
  rest.most_offset_s = std::min(options.most_offset_s, 0.05);
  rest.progress = [&](double share) { options.progress(0.3 + 0.3 * share); };
  const auto pose = [&] {
    PoseResult result = calibrate_poses(lenses, strokes.tracks(), {}, rest);
    for (std::size_t i = 0; i < footage.size(); ++i)
      strokes.offsets_s[i] = result.cameras[i].clock.offset_s += strokes.offsets_s[i];
    return result;
  };
  PoseResult rough = pose();
  if (!rough.measures) return rough;
  if (height_m)
    rest.distance.length_m *= scale_by_height(rough, footage, strokes.offsets_s, *height_m);
  if (!std::isfinite(rest.distance.length_m)) {
    rough.verdict.refusals.push_back(
        {"no_markers", "",
         "too few markers were found to tell the actor's height; give --distance"});
    return rough;
  }
  strokes.pairs = all_pairs(rough.rig);
  rest.progress = [&](double share) { options.progress(0.6 + 0.4 * share); };
  PoseResult result = pose();
  if (height_m) {
    result.verdict.warnings.push_back(
        {"scale_from_height", "",
         "the scale is from the actor's height, and may be 2% off; --distance sets it exactly"});
  }
  return result;
}

}  // namespace sinew::calibration
