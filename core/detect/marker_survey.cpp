#include "core/detect/marker_survey.hpp"

#include <algorithm>

#include "core/body/skeleton_template.hpp"
#include "core/fit/actor_fit.hpp"

namespace sinew::inline core {
namespace {

// A marker shows in at least this share of the frames.
constexpr double kRarestMarker = 0.25;
// It stays this near to one place on its bone, which is no higher than this above the skin.
constexpr double kRidingRadius = 0.022;
constexpr double kHighestRider = 0.12;
// Two markers are one if they are this close, and together in no more than this share of frames.
constexpr double kOneMarkerDistance = 0.06;
constexpr double kOneMarkerOverlap = 0.04;

// An unnamed point, as one bone sees it.
struct AttachedPoint {
  std::size_t sample = 0;
  std::size_t column = 0;
  Vec3 offset;
};

// The most riders that share a place, one for each frame.
std::vector<AttachedPoint> densest(const std::vector<AttachedPoint>& riders) {
  std::vector<AttachedPoint> best;
  for (const AttachedPoint& centre : riders) {
    std::vector<AttachedPoint> near;
    for (const AttachedPoint& rider : riders) {
      if ((rider.offset - centre.offset).squaredNorm() < square(kRidingRadius) &&
          (near.empty() || near.back().sample != rider.sample))
        near.push_back(rider);
    }
    if (near.size() > best.size()) best = std::move(near);
  }
  return best;
}

class AttachedPointSearch {
 public:
  AttachedPointSearch(const Actor& actor, const MarkerTake& own, MarkerTake all)
      : all_(std::move(all)), riders_(actor.skeleton.size()) {
    ActorFit fit{.actor = actor};
    find_poses(fit, own);
    for (const Pose& pose : fit.poses) world_.push_back(forward_kinematics(actor.skeleton, pose));
    const std::vector<SegmentCapsule> capsules = capsules_of(actor.skeleton);
    for (std::size_t f = 0; f < all_.frame_count; ++f) {
      for (std::size_t c = own.names.size(); c < all_.names.size(); ++c) {
        for (std::size_t i = 0; all_.at(f, c) && i < capsules.size(); ++i) {
          const Vec3 offset = world_[f][capsules[i].bone].to_local(*all_.at(f, c));
          if (capsules[i].capsule.distance(offset) < kHighestRider)
            riders_[capsules[i].bone].push_back({f, c, offset});
        }
      }
    }
  }

  // The next marker, if there is one, with its points in each frame.
  std::optional<std::pair<WornMarker, std::vector<Sample>>> next() {
    WornMarker marker;
    std::vector<AttachedPoint> best;
    for (JointIndex bone = 0; bone < riders_.size(); ++bone) {
      std::erase_if(riders_[bone],
                    [&](const AttachedPoint& r) { return !all_.at(r.sample, r.column); });
      std::vector<AttachedPoint> found = densest(riders_[bone]);
      if (found.size() <= best.size()) continue;
      best = std::move(found);
      marker.bone = bone;
    }
    if (static_cast<double>(best.size()) < kRarestMarker * static_cast<double>(all_.frame_count))
      return std::nullopt;
    for (const AttachedPoint& rider : best)
      marker.offset += rider.offset / static_cast<double>(best.size());
    // Skin takes it farther in some frames, and those points must not make a second marker.
    std::vector<Sample> points(all_.frame_count);
    for (const double radius : {kRidingRadius, 2 * kRidingRadius}) {
      for (const AttachedPoint& rider : riders_[marker.bone]) {
        if (!points[rider.sample] && (rider.offset - marker.offset).norm() < radius)
          points[rider.sample] = std::exchange(all_.at(rider.sample, rider.column), std::nullopt);
      }
    }
    return std::pair(marker, points);
  }

 private:
  MarkerTake all_;
  std::vector<std::vector<Placement>> world_;
  std::vector<std::vector<AttachedPoint>> riders_;
};

void add_riders(SurveyedMarkers& census, const MarkerTake& followed,
                std::span<const std::size_t> frames) {
  AttachedPointSearch search(census.actor, select_frames(census.take, frames),
                             select_frames(followed, frames));
  std::vector<std::vector<Sample>> added;
  while (auto rider = search.next()) {
    census.actor.markers.push_back(rider->first);
    added.push_back(std::move(rider->second));
  }
  const std::size_t first = census.take.names.size();
  std::vector<std::optional<std::size_t>> columns(first + added.size());
  for (std::size_t c = 0; c < first; ++c) columns[c] = c;
  census.take = select_markers(census.take, columns);
  for (std::size_t a = 0; a < added.size(); ++a) {
    for (std::size_t i = 0; i < frames.size(); ++i)
      census.take.at(frames[i], first + a) = added[a][i];
  }
}

void join_doubles(SurveyedMarkers& census, std::span<const std::size_t> frames) {
  MarkerTake& take = census.take;
  const std::vector<Vec3> at_rest =
      marker_positions(census.actor, rest_pose(census.actor.skeleton));
  for (std::size_t a = 0; a < at_rest.size(); ++a) {
    for (std::size_t b = a + 1; b < at_rest.size(); ++b) {
      if ((at_rest[a] - at_rest[b]).norm() > kOneMarkerDistance) continue;
      const auto together = std::ranges::count_if(
          frames, [&](std::size_t f) { return take.at(f, a) && take.at(f, b); });
      if (static_cast<double>(together) > kOneMarkerOverlap * static_cast<double>(frames.size()))
        continue;
      for (std::size_t f = 0; f < take.frame_count; ++f) {
        const Sample second = std::exchange(take.at(f, b), std::nullopt);
        if (!take.at(f, a)) take.at(f, a) = second;
      }
    }
  }
}

void drop_rare(SurveyedMarkers& census, std::span<const std::size_t> frames) {
  const std::vector<double> shares = seen_shares(select_frames(census.take, frames));
  std::vector<std::size_t> kept;
  std::vector<WornMarker> markers;
  for (std::size_t m = 0; m < shares.size(); ++m) {
    if (shares[m] < kRarestMarker) continue;
    kept.push_back(m);
    markers.push_back(census.actor.markers[m]);
  }
  census.actor.markers = markers;
  census.take = select_markers(census.take, kept);
}

}  // namespace

void revise_markers(SurveyedMarkers& census, const MarkerTake& followed,
                    std::span<const std::size_t> frames) {
  add_riders(census, followed, frames);
  join_doubles(census, frames);
  drop_rare(census, frames);
}

}  // namespace sinew::inline core
