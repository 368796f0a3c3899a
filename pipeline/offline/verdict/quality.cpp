#include "pipeline/offline/verdict/quality.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/body/skeleton_template.hpp"
#include "core/math/rotation.hpp"
#include "core/math/statistics.hpp"

namespace sinew::pipeline {
namespace {

// Skin takes some markers further than others, so one strays only by this many times its median
// too.
constexpr double kStrayMarker = 0.05;
constexpr double kStrayPerUsual = 5;
// No joint departs this far in a frame from the pace that it had, nor accelerates so in rad/s^2.
constexpr double kPopAngle = radians(20);
constexpr double kPopAcceleration = 2500;
constexpr double kPoorFit = 0.015;
// Ranges of one kind that are closer than this are one; a limb may be unseen this long.
constexpr double kMomentSeconds = 0.15;

template <class Predicate>
void add_suspect_ranges(const Motion& motion, FindingKind kind, const std::string& reason,
                        double shortest_s, Predicate holds, std::vector<SuspectRange>& doubts) {
  const std::size_t first = doubts.size();
  for (const FrameRange& range : ranges_where(motion.frames.size(), holds)) {
    if (static_cast<double>(range.size()) < shortest_s * motion.rate) continue;
    if (doubts.size() > first && static_cast<double>(range.begin - doubts.back().frames.end) <
                                     kMomentSeconds * motion.rate) {
      doubts.back().frames.end = range.end;
    } else {
      doubts.push_back({kind, range, reason});
    }
  }
}

bool pops(const Motion& motion, std::size_t f) {
  if (f < 2 || !motion.frames[f - 2].tracked || !motion.frames[f - 1].tracked ||
      !motion.frames[f].tracked)
    return false;
  const double most = std::max(kPopAngle, kPopAcceleration / square(motion.rate));
  for (JointIndex j = 0; j < motion.skeleton.size(); ++j) {
    const auto step = [&](std::size_t to) {
      return small_rotation_vector(motion.frames[to].pose.rotations[j] *
                                   motion.frames[to - 1].pose.rotations[j].conjugate());
    };
    if (role_of(motion.skeleton, j) != SegmentRole::kFinger &&
        (step(f) - step(f - 1)).squaredNorm() > square(most))
      return true;
  }
  return false;
}

}  // namespace

Quality assess(const Actor& actor, const MarkerTake& markers, const Motion& motion) {
  const std::size_t count = markers.frame_count;
  Quality quality{std::vector<std::vector<float>>(actor.markers.size()),
                  std::vector<float>(count),
                  std::vector<float>(count),
                  {}};
  for (std::size_t f = 0; f < count; ++f) {
    const std::vector<Vec3> modelled = marker_positions(actor, motion.frames[f].pose);
    const auto seen = static_cast<float>(count_seen(markers.frame(f)));
    for (std::size_t m = 0; m < modelled.size(); ++m) {
      const Sample& sample = markers.at(f, m);
      if (!sample) continue;
      const auto residual = static_cast<float>((*sample - modelled[m]).norm());
      quality.residuals[m].push_back(residual);
      quality.frame_mean[f] += residual / seen;
      quality.frame_worst[f] = std::max(quality.frame_worst[f], residual);
    }
  }

  const auto samples = static_cast<double>(count_seen(markers.samples));
  for (const auto& own : quality.residuals) {
    quality.mean_residual += mean(own) * static_cast<double>(own.size()) / std::max(1.0, samples);
  }

  const auto tracked = [&](std::size_t f) { return motion.frames[f].tracked; };
  const auto poor = [&](std::size_t f) { return tracked(f) && quality.frame_mean[f] > kPoorFit; };
  add_suspect_ranges(motion, FindingKind::kActorLost,
                     "the actor is not found in the markers, so the pose is held", 0,
                     std::not_fn(tracked), quality.doubts);
  add_suspect_ranges(
      motion, FindingKind::kPoorFit,
      fmt::format("the markers are missed by over {:g} mm on average", 1000 * kPoorFit), 0, poor,
      quality.doubts);
  for (std::size_t m = 0; m < actor.markers.size(); ++m) {
    const double limit = std::max(kStrayMarker, kStrayPerUsual * median(quality.residuals[m]));
    std::vector<bool> strays(count);
    for (std::size_t f = 0, next = 0; f < count; ++f)
      strays[f] = markers.at(f, m) && quality.residuals[m][next++] > limit;
    add_suspect_ranges(
        motion, FindingKind::kStrayMarker,
        fmt::format("{} is over {:.0f} mm from its place", actor.markers[m].name, 1000 * limit), 0,
        [&](std::size_t f) { return strays[f] && tracked(f) && !poor(f); }, quality.doubts);
  }
  add_suspect_ranges(
      motion, FindingKind::kPop, "the pose jumps", 0,
      [&](std::size_t f) { return pops(motion, f); }, quality.doubts);
  const Skeleton& skeleton = actor.skeleton;
  for (JointIndex j = 1; j < skeleton.size(); ++j) {
    const auto blind = [&](std::size_t f) {
      const std::vector<float>& confidence = motion.frames[f].confidence;
      return !confidence.empty() && confidence[j] == 0 && confidence[skeleton[j].parent] > 0;
    };
    add_suspect_ranges(motion, FindingKind::kSegmentUnseen,
                       "no marker is seen on " + skeleton[j].name + " or below, so it is held",
                       kMomentSeconds, blind, quality.doubts);
  }
  std::ranges::sort(quality.doubts, {}, [](const SuspectRange& doubt) {
    return std::tie(doubt.frames.begin, doubt.reason);
  });
  return quality;
}

}  // namespace sinew::pipeline
