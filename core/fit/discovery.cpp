#include "core/fit/discovery.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>

#include "core/fit/carriers.hpp"
#include "core/fit/cloud_fit.hpp"
#include "core/fit/pair_distances.hpp"
#include "core/math/rotation.hpp"

namespace sinew::inline core {
namespace {

constexpr std::size_t kDiscoveryRounds = 3;
constexpr std::size_t kKeyFrames = 5;
// Whole bodies mostly cost less than the first, and never more than the second. A small body can
// be squeezed into half of a body, so it must do better.
constexpr double kConvincing = 32;
constexpr double kNoBody = 60;
constexpr double kSmallBody = 0.85;
constexpr double kNoSmallBody = 24;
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
  Pose pose;
  double cost = 0;
  // Per column; kNoJoint for one that the frame does not show.
  std::vector<JointIndex> bones;
};

double residual_surprise(double residual_m, double scale_m) {
  return CauchyLoss{scale_m}.surprise(square(residual_m));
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
  Discovery(const Skeleton& usual, const MarkerTake& samples)
      : usual_(usual), samples_(samples), distances_(samples) {}

  const PairDistances& distances() const { return distances_; }

  std::vector<Layout> lay_out(std::size_t frame) const {
    const std::vector<Vec3> points = seen_points(samples_.frame(frame));
    std::vector<Layout> layouts;
    if (points.empty()) return layouts;
    const double lowest = template_of(usual_).lowest_marker;
    const Vec3 axis = spread_of(points).first;
    for (const Vec3& up : {axis, Vec3(-axis)}) {
      const auto [bottom, top] =
          std::ranges::minmax(points, {}, [&](const Vec3& point) { return point.dot(up); });
      for (const double highest : template_of(usual_).highest_markers) {
        // With bent legs or raised arms the span is no measure, so another size is tried as well.
        const double spanned = std::clamp((top - bottom).dot(up) / (highest - lowest), 0.45, 1.25);
        const double other =
            spanned < 0.92 ? std::min(1.02, 1.15 * spanned) : std::min(1.0, 0.9 * spanned);
        for (const double size : {spanned, other}) {
          // A smaller body stands on the lowest point or hangs from the highest, in turns.
          const bool stands = size < spanned && frame % 2 == 0;
          const double floor =
              stands ? bottom.dot(up) - size * lowest : top.dot(up) - size * highest;
          lay_out_upright({.frame = frame, .size = size}, up, floor, layouts);
        }
      }
    }
    return layouts;
  }

  // Tries other sizes, and lets the limbs choose again now that the trunk is better placed.
  void polish(Layout& layout) const {
    const auto attempt = [&](double factor, bool limbs) {
      Layout trial = layout;
      trial.size *= factor;
      CloudFitter fitter(scaled_template(usual_, trial.size),
                         seen_points(samples_.frame(trial.frame)));
      if (limbs) fitter.find_limbs(trial.pose);
      finish(fitter, trial, limbs ? 6 : 2);
      if (trial.cost < layout.cost) layout = trial;
    };
    for (const double step : {0.06, 0.03}) {
      attempt(1, true);
      attempt(1 + step, false);
      attempt(1 - step, false);
    }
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
    }
    for (const Pose& pose : fit.poses)
      cost += rough_pose_surprise(usual_, pose) / static_cast<double>(fit.poses.size());
    fit.poses.clear();
    return {cost + layout.cost / 2, partial};
  }

 private:
  void lay_out_upright(Layout start, const Vec3& up, double floor,
                       std::vector<Layout>& layouts) const {
    const std::vector<Vec3> points = seen_points(samples_.frame(start.frame));
    CloudFitter fitter(scaled_template(usual_, start.size), points);
    start.pose = rest_pose(fitter.skeleton());
    const double hips = floor + start.pose.root_position.y();
    const double neck =
        floor +
        fitter.skeleton().rest_position(find_role(usual_, SegmentRole::kNeck).value_or(0)).y();
    start.pose.root_position = middle_of_slab(points, up, hips - 0.1, hips + 0.15) + hips * up;
    const Vec3 spine =
        middle_of_slab(points, up, neck - 0.15, neck + 0.2) + neck * up - start.pose.root_position;
    for (int heading = 0; heading < kHeadings; ++heading) {
      Layout& layout = layouts.emplace_back(start);
      layout.pose.rotations[0] = Quat::FromTwoVectors(Vec3::UnitY(), spine) *
                                 about(Vec3::UnitY(), 2 * kPi * heading / kHeadings);
      fitter.find_limbs(layout.pose);
      fitter.settle(layout.pose, 6, kCoarseTolerance);
      fitter.find_limbs(layout.pose);
      finish(fitter, layout, 6);
    }
  }

  void finish(CloudFitter& fitter, Layout& layout, int coarse_steps) const {
    fitter.settle(layout.pose, coarse_steps, kCoarseTolerance);
    layout.cost = fitter.settle(layout.pose, 6, kFineTolerance);
    const std::vector<JointIndex> bones = fitter.bones();
    layout.bones.assign(samples_.names.size(), kNoJoint);
    for (std::size_t c = 0, next = 0; c < layout.bones.size(); ++c) {
      if (samples_.at(layout.frame, c)) layout.bones[c] = bones[next++];
    }
    layout.cost += looseness(fitter.skeleton(), layout);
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
  PairDistances distances_;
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

std::optional<PartialFit> best_layout(const Discovery& discovery, std::vector<Layout> layouts) {
  keep_best(layouts, kPolished);
  for (Layout& layout : layouts) discovery.polish(layout);
  keep_best(layouts, kVerified);
  std::optional<PartialFit> best;
  double lowest = std::numeric_limits<double>::infinity();
  for (const Layout& layout : layouts) {
    if (layout.cost > (layout.size < kSmallBody ? kNoSmallBody : kNoBody)) continue;
    auto [cost, partial] = discovery.verify(layout);
    if (cost >= lowest) continue;
    lowest = cost;
    partial.doubtful = layout.cost > kConvincing;
    best = std::move(partial);
  }
  return best;
}

}  // namespace

void discover_body(const Skeleton& usual, const MarkerTake& all_samples,
                   const std::function<bool(PartialFit)>& settles) {
  const std::vector<std::size_t> steady = steady_columns(all_samples);
  const MarkerTake samples = select_markers(all_samples, steady);
  const Discovery discovery(usual, samples);
  const std::vector<std::size_t> frames = key_frames(samples, discovery.distances());
  for (std::size_t round = 0; round < kDiscoveryRounds; ++round) {
    std::vector<Layout> layouts;
    for (std::size_t i = round; i < frames.size(); i += kDiscoveryRounds) {
      std::ranges::move(discovery.lay_out(frames[i]), std::back_inserter(layouts));
    }
    std::optional<PartialFit> start = best_layout(discovery, std::move(layouts));
    if (!start) continue;
    for (std::size_t& column : start->columns) column = steady[column];
    if (settles(std::move(*start))) return;
  }
}

}  // namespace sinew::inline core
