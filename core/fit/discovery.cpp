#include "core/fit/discovery.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>

#include "core/fit/body_extent.hpp"
#include "core/fit/carriers.hpp"
#include "core/fit/cloud_fit.hpp"
#include "core/fit/pair_distances.hpp"
#include "core/fit/triage.hpp"
#include "core/fit/up_odds.hpp"
#include "core/math/rotation.hpp"

namespace sinew::inline core {
namespace {

constexpr std::size_t kDiscoveryRounds = 3;
constexpr std::size_t kKeyFrames = 5;
// Costs are negative log likelihoods. Bodies mostly cost less than the first, and never more than
// the second. Both are for a whole one: less of a body fits more things by chance.
constexpr double kConvincing = 34;
constexpr double kNoBody = 60;
// The same as the first, once it is tried on more frames.
constexpr double kConvincingInMotion = 70;
// With a whole body that costs less, no part of one is looked for.
constexpr double kPlainlyWhole = 22;
// Another way to see the markers that costs less than this more is a rival.
constexpr double kClearLead = 3;
constexpr double kCostPerLimb = 1.5;
constexpr double kCostOfWrongNames = 60;
constexpr int kHeadings = 6;
constexpr std::size_t kPolished = 30;
constexpr std::size_t kVerified = 5;
constexpr std::size_t kVerifyFrames = 12;
constexpr double kCoarseTolerance = 0.05;
constexpr double kFineTolerance = 0.02;

// One way to lay the body into one frame.
struct Layout {
  std::size_t frame = 0;
  double size = 1;
  BodyExtent extent;
  Pose pose;
  double cost = 0;
  // Per column; kNoJoint for one that the frame does not show.
  std::vector<JointIndex> bones;
};

double residual_surprise(double residual_m, double scale_m) {
  return CauchyLoss{scale_m}.surprise(square(residual_m));
}

// Most subjects are about the template's size, and the others are its young.
double size_surprise(double size) {
  const double adult = square((size - 0.97) / 0.08) / 2;
  return size > 0.97 ? adult : std::min(adult, 3 + square((size - 0.8) / 0.14) / 2);
}

// The direction in which the points spread most, and their variance along it and across.
std::pair<Vec3, Vec3> spread_of(const std::vector<Vec3>& points) {
  Vec3 centre = Vec3::Zero();
  for (const Vec3& point : points) centre += point / static_cast<double>(points.size());
  Mat3 scatter = Mat3::Zero();
  for (const Vec3& point : points)
    scatter += (point - centre) * (point - centre).transpose() / static_cast<double>(points.size());
  const Eigen::SelfAdjointEigenSolver<Mat3> axes(scatter);
  return {axes.eigenvectors().col(2), axes.eigenvalues()};
}

// Frames that show most markers and a body stretched out, where its long axis is easy to see, and
// in which few markers are close only by chance.
std::vector<std::size_t> key_frames(const MarkerTake& samples, const PairDistances& distances) {
  const std::size_t count = samples.names.size();
  std::vector<std::pair<double, std::size_t>> ranked;
  for (std::size_t f = 0; f < samples.frame_count; ++f) {
    double chance = 0;
    for (std::size_t a = 0; a < count; ++a) {
      for (std::size_t b = 0; b < a && samples.at(f, a); ++b) {
        if (!samples.at(f, b) || distances(a, b).deviation() < 0.05) continue;
        chance += ease(2 - (*samples.at(f, a) - *samples.at(f, b)).norm() / 0.15);
      }
    }
    const std::vector<Vec3> points = seen_points(samples.frame(f));
    const double seen = static_cast<double>(points.size()) / static_cast<double>(count);
    ranked.emplace_back(-std::sqrt(spread_of(points).second[2]) * square(seen) /
                            (1 + 20 * chance / square(static_cast<double>(count))),
                        f);
  }
  std::ranges::sort(ranked);
  // The better frames, and of those some from every part of the take.
  ranked.resize((2 * ranked.size() + 2) / 3);
  std::ranges::sort(ranked, {}, [](const auto& entry) { return entry.second; });
  std::vector<std::size_t> frames = spaced_indices(ranked.size(), kDiscoveryRounds * kKeyFrames);
  for (std::size_t& frame : frames) frame = ranked[frame].second;
  return frames;
}

// The middle of the points that lie between two heights along `up`, brought to height 0.
Vec3 middle_of_slab(const std::vector<Vec3>& points, const Vec3& up, double low, double high) {
  Vec3 sum = Vec3::Zero();
  double weights = 0;
  for (const Vec3& point : points) {
    const double weight = point.dot(up) > low && point.dot(up) < high ? 1 : 1e-3;
    sum += weight * (point - up * point.dot(up));
    weights += weight;
  }
  return sum / weights;
}

class Discovery {
 public:
  Discovery(const Skeleton& usual, const MarkerTake& samples, std::vector<MarkerClue> clues,
            ForEach each)
      : for_each(each),
        usual_(usual),
        samples_(samples),
        clues_(std::move(clues)),
        distances_(samples),
        up_odds_(samples) {}

  const PairDistances& distances() const { return distances_; }

  std::vector<Layout> lay_out(std::span<const std::size_t> frames, const BodyExtent& extent) const {
    std::vector<std::vector<Layout>> by_frame(frames.size());
    for_each(frames.size(), [&](std::size_t i) { lay_out(frames[i], extent, by_frame[i]); });
    std::vector<Layout> layouts;
    for (std::vector<Layout>& own : by_frame) std::ranges::move(own, std::back_inserter(layouts));
    return layouts;
  }

  void lay_out(std::size_t frame, const BodyExtent& extent, std::vector<Layout>& layouts) const {
    const std::vector<Vec3> points = seen_points(samples_.frame(frame));
    if (points.size() < 2 * extent.limb_count()) return;
    const double lowest = template_of(usual_).lowest_marker;
    for (const Vec3& up : likely_ups(points, extent)) {
      const auto [bottom, top] =
          std::ranges::minmax(points, {}, [&](const Vec3& point) { return point.dot(up); });
      for (const double highest : extent.highest_markers()) {
        // With bent legs or raised arms the span is no measure, so another size is tried as well.
        const double spanned =
            extent.has_feet() ? std::clamp((top - bottom).dot(up) / (highest - lowest), 0.4, 1.25)
                              : 1;
        const double other =
            spanned < 0.92 ? std::min(1.02, 1.15 * spanned) : std::min(1.0, 0.9 * spanned);
        for (const double size : {spanned, other}) {
          // A smaller body stands on the lowest point or hangs from the highest, in turns.
          const bool stands = extent.has_feet() && size < spanned && frame % 2 == 0;
          const double floor =
              stands ? bottom.dot(up) - size * lowest : top.dot(up) - size * highest;
          lay_out_upright({frame, size, extent}, up, floor, layouts);
        }
      }
    }
  }

  // Tries other sizes and one limb fewer, and lets the limbs choose again now that the trunk is
  // better placed.
  void polish(Layout& layout) const {
    const auto attempt = [&](double factor, bool limbs, const BodyExtent& extent) {
      Layout trial = layout;
      trial.size *= factor;
      trial.extent = extent;
      CloudFitter fitter(extent.skeleton(trial.size), seen_points(samples_.frame(trial.frame)));
      if (limbs) fitter.find_limbs(trial.pose);
      finish(fitter, trial, limbs ? 6 : 2);
      if (trial.cost < layout.cost) layout = trial;
    };
    for (const double step : {0.06, 0.03}) {
      attempt(1, true, layout.extent);
      attempt(1 + step, false, layout.extent);
      attempt(1 - step, false, layout.extent);
    }
    if (layout.cost < kPlainlyWhole) return;
    for (const BodyExtent& less : layout.extent.with_one_piece_less()) attempt(1, false, less);
  }

  // The layout as an actor, improved on some more frames, and how badly it explains those.
  std::pair<double, PartialFit> verify(const Layout& layout) const {
    const MarkerTake some =
        select_frames(samples_, spaced_indices(samples_.frame_count, kVerifyFrames));
    PartialFit partial{.fit = {.actor = {"", scaled_template(usual_, layout.size), {}}}};
    ActorFit& fit = partial.fit;
    const std::vector<Placement> world = forward_kinematics(fit.actor.skeleton, layout.pose);
    for (std::size_t c = 0; c < layout.bones.size(); ++c) {
      if (layout.bones[c] == kNoJoint) continue;
      partial.columns.push_back(c);
      fit.actor.markers.push_back(
          {"", layout.bones[c], world[layout.bones[c]].to_local(*samples_.at(layout.frame, c))});
    }
    fit.places.resize(partial.columns.size());
    free_marked_joints(fit.actor);
    const MarkerTake own = select_markers(some, partial.columns);
    double cost = 0;
    for (int round = 0; round < 2; ++round) {
      find_poses(fit, own);
      refine_actor(fit, own, 2);
      const PosedBody body(fit.actor.skeleton, fit.poses);
      cost = 0;
      for (std::size_t m = 0; m < partial.columns.size(); ++m) {
        const Carrier carrier = body.best_carrier(own, m);
        fit.actor.markers[m] = {"", carrier.bone, carrier.offset};
        cost += 40 *
                (residual_surprise(carrier.scatter, 0.005) +
                 residual_surprise(carrier.height - kMarkerLift, kFineTolerance) / 2) /
                static_cast<double>(partial.columns.size());
      }
      free_marked_joints(fit.actor);
    }
    for (const Pose& pose : fit.poses)
      cost += (rough_pose_surprise(fit.actor.skeleton, pose) + lean_surprise(pose, layout.extent)) /
              static_cast<double>(fit.poses.size());
    fit.poses.clear();
    return {cost + layout.cost / 2, partial};
  }

  const ForEach for_each;

 private:
  // A body with legs is longest from head to foot. Less of one, or an animal, goes by the floor.
  std::vector<Vec3> likely_ups(const std::vector<Vec3>& points, const BodyExtent& extent) const {
    const std::array axes = up_odds_.ranked(extent.has_feet());
    if (!extent.has_feet() || !extent.is_upright()) return {direction(axes[0]), direction(axes[1])};
    Vec3 axis = spread_of(points).first;
    if (up_odds_.cost(-axis, true) < up_odds_.cost(axis, true)) axis *= -1;
    if (!extent.is_whole()) return {axis};
    return {axis, -axis};
  }

  double lean_surprise(const Pose& pose, const BodyExtent& extent) const {
    return up_odds_.cost(pose.rotations[0] * Vec3::UnitY(), extent.has_feet());
  }

  void lay_out_upright(Layout start, const Vec3& up, double floor,
                       std::vector<Layout>& layouts) const {
    const std::vector<Vec3> points = seen_points(samples_.frame(start.frame));
    CloudFitter fitter(start.extent.skeleton(start.size), points);
    const Skeleton& skeleton = fitter.skeleton();
    start.pose = rest_pose(skeleton);
    const double hips = floor + start.pose.root_position.y();
    const double neck =
        floor + skeleton.rest_position(find_role(usual_, SegmentRole::kNeck).value_or(0)).y();
    const Vec3 over_hips = middle_of_slab(points, up, hips - 0.1, hips + 0.15);
    const Vec3 over_neck = middle_of_slab(points, up, neck - 0.15, neck + 0.2);
    const bool leans =
        start.extent.is_upright() && start.extent.has_chest() && start.extent.has_feet();
    const Vec3 spine = leans ? Vec3(over_neck - over_hips + (neck - hips) * up) : up;
    const Vec3 middle = start.size * start.extent.middle();
    for (int heading = 0; heading < kHeadings; ++heading) {
      Layout& layout = layouts.emplace_back(start);
      const Quat rotation = layout.pose.rotations[0] =
          Quat::FromTwoVectors(Vec3::UnitY(), spine) *
          about(Vec3::UnitY(), 2 * kPi * heading / kHeadings);
      layout.pose.root_position =
          (start.extent.has_feet() ? over_hips : over_neck) + hips * up - rotation * middle;
      fitter.find_limbs(layout.pose);
      fitter.settle(layout.pose, 6, kCoarseTolerance);
      fitter.find_limbs(layout.pose);
      finish(fitter, layout, 6);
    }
  }

  double name_surprise(const Skeleton& skeleton, const Layout& layout) const {
    const std::vector<Placement> world = forward_kinematics(skeleton, layout.pose);
    double wrong = 0;
    for (std::size_t c = 0; c < clues_.size(); ++c) {
      const JointIndex bone = layout.bones[c];
      if (bone == kNoJoint || (!clues_[c].names_segment() && clues_[c].side == 0)) continue;
      const NameAgreement agreement = agreement_of(
          skeleton, clues_[c], {"", bone, world[bone].to_local(*samples_.at(layout.frame, c))});
      wrong += agreement == NameAgreement::kDisagrees ? 1 : 0;
      // All sides may be crossed.
      wrong += agreement == NameAgreement::kOtherSide ? 0.1 : 0;
    }
    return kCostOfWrongNames * wrong / static_cast<double>(clues_.size());
  }

  void finish(CloudFitter& fitter, Layout& layout, int coarse_steps) const {
    fitter.settle(layout.pose, coarse_steps, kCoarseTolerance);
    layout.cost = fitter.settle(layout.pose, 6, kFineTolerance);
    const std::vector<JointIndex> bones = fitter.bones();
    layout.bones.assign(samples_.names.size(), kNoJoint);
    for (std::size_t c = 0, next = 0; c < layout.bones.size(); ++c) {
      if (samples_.at(layout.frame, c)) layout.bones[c] = bones[next++];
    }
    layout.cost += looseness(fitter.skeleton(), layout) + name_surprise(fitter.skeleton(), layout) +
                   size_surprise(layout.size) + lean_surprise(layout.pose, layout.extent) / 2 +
                   kCostPerLimb * (static_cast<double>(layout.extent.limb_count()) -
                                   static_cast<double>(whole_limbs_));
  }

  // The cost of markers whose distance varies through the take by more than the joints between
  // them allow: not at all on one bone, and little where one of them is near the joint.
  double looseness(const Skeleton& skeleton, const Layout& layout) const {
    const std::vector<Placement> world = forward_kinematics(skeleton, layout.pose);
    const std::vector<JointIndex>& bones = layout.bones;
    double cost = 0;
    for (std::size_t a = 0; a < bones.size(); ++a) {
      if (bones[a] == kNoJoint) continue;
      // The path from this marker up the chain, and the longest straight piece of it.
      Vec3 corner = *samples_.at(layout.frame, a);
      double path = 0;
      double longest = 0;
      for (JointIndex bone = bones[a]; bone != kNoJoint && path < 0.6;
           bone = skeleton[bone].parent) {
        Spread with_others;
        for (std::size_t b = 0; b < bones.size(); ++b) {
          if (b == a || bones[b] != bone) continue;
          const double last = (*samples_.at(layout.frame, b) - corner).norm();
          const double allowed = 0.35 * (path + last - std::max(longest, last));
          with_others.add(
              residual_surprise(std::max(0.0, distances_(a, b).deviation() - allowed), 0.015));
        }
        cost += with_others.mean();
        const double piece = (world[bone].position - corner).norm();
        path += piece;
        longest = std::max(longest, piece);
        corner = world[bone].position;
      }
    }
    return 40 * cost / static_cast<double>(bones.size());
  }

  const Skeleton& usual_;
  const MarkerTake& samples_;
  std::vector<MarkerClue> clues_;
  PairDistances distances_;
  UpOdds up_odds_;
  std::size_t whole_limbs_ = BodyExtent(usual_).limb_count();
};

void keep_best(std::vector<Layout>& layouts, std::size_t count) {
  std::ranges::stable_sort(layouts, {}, &Layout::cost);
  std::vector<Layout> kept;
  for (const Layout& layout : layouts) {
    const auto repeats = [&](const Layout& other) {
      return other.frame == layout.frame && other.bones == layout.bones;
    };
    if (kept.size() < count && std::ranges::none_of(kept, repeats)) kept.push_back(layout);
  }
  layouts = kept;
}

void polish_best(const Discovery& discovery, std::vector<Layout>& layouts, std::size_t count) {
  keep_best(layouts, count);
  discovery.for_each(layouts.size(), [&](std::size_t i) { discovery.polish(layouts[i]); });
  keep_best(layouts, kVerified);
}

std::vector<Layout> best_layouts(const Discovery& discovery, const Skeleton& usual,
                                 std::span<const std::size_t> frames) {
  std::vector<Layout> layouts = discovery.lay_out(frames, BodyExtent(usual));
  polish_best(discovery, layouts, kPolished);
  if (!layouts.empty() && layouts[0].cost < kPlainlyWhole && layouts[0].extent.is_whole())
    return layouts;
  std::vector<std::size_t> fewer = spaced_indices(frames.size(), 3);
  for (std::size_t& frame : fewer) frame = frames[frame];
  for (const BodyExtent& extent : BodyExtent::usual_parts(usual)) {
    std::vector<Layout> own = discovery.lay_out(fewer, extent);
    keep_best(own, kPolished / 4);
    if (own.empty() || (!layouts.empty() && own[0].cost > 2 * layouts[0].cost + 10)) continue;
    polish_best(discovery, own, kPolished / 4);
    keep_best(own, kVerified - 2);
    std::ranges::move(own, std::back_inserter(layouts));
    keep_best(layouts, kVerified + 1);
  }
  return layouts;
}

// Whether the two have many of the markers that they share on other parts of the body.
bool differ_in_kind(const Skeleton& usual, const PartialFit& a, const PartialFit& b) {
  double shared = 0;
  double other = 0;
  for (std::size_t m = 0; m < a.columns.size(); ++m) {
    const auto same = std::ranges::find(b.columns, a.columns[m]);
    if (same == b.columns.end()) continue;
    shared += 1;
    other += part_of(usual, a.fit.actor.markers[m].bone) !=
                     part_of(usual, b.fit.actor.markers[same - b.columns.begin()].bone)
                 ? 1
                 : 0;
  }
  return other > 0.2 * shared;
}

std::optional<PartialFit> best_start(const Discovery& discovery, const Skeleton& usual,
                                     std::vector<Layout> layouts) {
  const double dearest = layouts.empty() ? 0 : layouts[0].cost + 15;
  std::erase_if(layouts, [&](const Layout& layout) {
    return layout.cost > kNoBody * layout.extent.share() || layout.cost > dearest;
  });
  std::vector<std::pair<double, PartialFit>> starts(layouts.size());
  discovery.for_each(layouts.size(), [&](std::size_t i) {
    auto& [cost, start] = starts[i] = discovery.verify(layouts[i]);
    const double share = layouts[i].extent.share();
    start.doubtful = layouts[i].cost > kConvincing * share || cost > kConvincingInMotion * share;
  });
  if (starts.empty()) return std::nullopt;
  std::ranges::stable_sort(starts, {}, [](const auto& start) { return start.first; });
  auto& [least, best] = starts[0];
  for (const auto& [cost, rival] : starts)
    best.doubtful =
        best.doubtful || (cost < least + kClearLead && differ_in_kind(usual, best, rival));
  return std::move(best);
}

}  // namespace

void discover_body(const Skeleton& usual, const MarkerTake& all_samples,
                   std::span<const MarkerClue> clues, ForEach for_each,
                   const std::function<bool(PartialFit)>& settles) {
  std::vector<std::size_t> steady = steady_columns(all_samples);
  std::erase_if(steady, [&](std::size_t c) { return clues[c].is_object; });
  if (steady.size() < kFewestUnnamedMarkers) return;
  const MarkerTake samples = select_markers(all_samples, steady);
  std::vector<MarkerClue> own_clues;
  for (const std::size_t c : steady) own_clues.push_back(clues[c]);
  const Discovery discovery(usual, samples, std::move(own_clues), for_each);
  const std::vector<std::size_t> frames = key_frames(samples, discovery.distances());
  for (std::size_t round = 0; round < kDiscoveryRounds; ++round) {
    std::vector<std::size_t> some;
    for (std::size_t i = round; i < frames.size(); i += kDiscoveryRounds) some.push_back(frames[i]);
    std::optional<PartialFit> start =
        best_start(discovery, usual, best_layouts(discovery, usual, some));
    if (!start) continue;
    for (std::size_t& column : start->columns) column = steady[column];
    if (settles(std::move(*start))) return;
  }
}

}  // namespace sinew::inline core
