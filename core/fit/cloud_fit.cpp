#include "core/fit/cloud_fit.hpp"

#include <algorithm>
#include <cmath>

#include "core/fit/shape_prior.hpp"
#include "core/math/rotation.hpp"
#include "core/solve/two_bone_ik.hpp"

namespace sinew {
namespace {

// All the points together count as this many, so that dense sets do not drown the priors.
constexpr double kPointsWorth = 40;
// A limb laid through markers runs this far beside its true line.
constexpr double kLimbSlack = 0.035;

// For each joint, how far it usually turns about each of its parent's axes, in radians.
const std::vector<Vec3>& usual_turns() {
  static const std::vector<Vec3> turns = [] {
    const std::vector<std::pair<const char*, Vec3>> by_ending{
        {"Spine", {0.25, 0.15, 0.15}}, {"Spine1", {0.25, 0.15, 0.15}},  {"Neck", {0.3, 0.2, 0.2}},
        {"Head", {0.3, 0.2, 0.2}},     {"Shoulder", {0.1, 0.15, 0.15}}, {"ForeArm", {2, 2, 2}},
        {"Arm", {0.9, 1, 1.5}},        {"Hand", {0.5, 0.35, 0.45}},     {"UpLeg", {0.9, 0.3, 0.3}},
        {"Leg", {1.5, 1.5, 1.5}},      {"Foot", {0.35, 0.25, 0.2}},     {"", {1e3, 1e3, 1e3}}};
    std::vector<Vec3> result;
    for (const Joint& joint : human_figure().joints) {
      result.push_back(std::ranges::find_if(by_ending, [&](const auto& row) {
                         return joint.name.ends_with(row.first);
                       })->second);
    }
    return result;
  }();
  return turns;
}

using OpenPoint = CloudFitter::OpenPoint;

// Points close together would all give much the same limb.
std::vector<Vec3> thinned(const std::vector<OpenPoint>& points, double spacing) {
  std::vector<Vec3> kept;
  for (const OpenPoint& point : points) {
    const auto near = [&](const Vec3& other) { return (other - point.place).norm() < spacing; };
    if (std::ranges::none_of(kept, near)) kept.push_back(point.place);
  }
  return kept;
}

// How much nearer to the body a limb of these parts brings the points, each by at most 10 cm.
double explained(const std::vector<OpenPoint>& points, const std::array<Capsule, 3>& limb) {
  double gain = 0;
  for (const auto& [place, miss] : points) {
    const double own =
        std::min({limb[0].distance(place), limb[1].distance(place), limb[2].distance(place)});
    gain += std::max(0.0, std::min(miss, 0.1) - std::max(own, 0.0));
  }
  return gain;
}

}  // namespace

double awkwardness(const Pose& pose) {
  double cost = 0;
  for (JointIndex j = 1; j < pose.rotations.size(); ++j) {
    cost += small_turn(pose.rotations[j]).cwiseQuotient(usual_turns()[j]).squaredNorm() / 2;
  }
  return cost;
}

double miss_cost(double miss_m, double tolerance_m) {
  return std::log(1 + square(miss_m / tolerance_m));
}

CloudFitter::CloudFitter(double size, std::vector<Vec3> points)
    : size_(size),
      points_(std::move(points)),
      tree_(scaled_figure(size)),
      flesh_(flesh_of(figure())),
      world_flesh_(flesh_.size()) {
  const auto add = [&](const std::string& bone, const Vec3& offset, double reach, double weight) {
    landmarks_.push_back({figure().index_of(bone), size * offset, size * reach, weight});
  };
  add("Hips", {0, 0.03, -0.1}, 0.08, 1);
  add("Neck", {0, -0.01, -0.06}, 0.05, 0.5);
  for (std::size_t side = 0; side < 2; ++side) {
    const double x = side == 0 ? 1 : -1;
    add("Hips", {0.11 * x, 0.01, 0.07}, 0.04, 0.4);
    add(sided(side, "Arm"), Vec3::Zero(), 0.06, 1);
    add(sided(side, "ForeArm"), Vec3::Zero(), 0.05, 0.5);
    add(sided(side, "Hand"), Vec3::Zero(), 0.04, 1.5);
    add(sided(side, "Leg"), Vec3::Zero(), 0.065, 0.5);
    add(sided(side, "Foot"), Vec3::Zero(), 0.055, 1);
    add(sided(side, "Foot"), {0, -0.03, -0.06}, 0.025, 0.7);
    add(sided(side, "Foot"), {0, -0.025, 0.14}, 0.035, 1.5);
  }
}

void CloudFitter::place_flesh(const Pose& pose) {
  tree_.begin(pose);
  for (std::size_t i = 0; i < flesh_.size(); ++i) {
    const Placement& bone = tree_.world()[flesh_[i].bone];
    const Capsule& capsule = flesh_[i].capsule;
    world_flesh_[i] = {bone * capsule.from, bone * capsule.to, capsule.radius + kMarkerLift};
  }
}

std::size_t CloudFitter::nearest_flesh(const Vec3& point) const {
  std::size_t nearest = 0;
  double least = 1e9;
  for (std::size_t i = 0; i < world_flesh_.size(); ++i) {
    // No part is this long, so most are passed over without finding their nearest point.
    if ((point - world_flesh_[i].from).squaredNorm() > square(least + 0.36 * size_)) continue;
    if (const double distance = world_flesh_[i].distance(point); distance < least) {
      least = distance;
      nearest = i;
    }
  }
  return nearest;
}

const Vec3& CloudFitter::nearest_point(const Vec3& place) const {
  return *std::ranges::min_element(
      points_, {}, [&](const Vec3& point) { return (point - place).squaredNorm(); });
}

std::vector<JointIndex> CloudFitter::bones() const {
  std::vector<JointIndex> bones;
  bones.reserve(points_.size());
  for (const Vec3& point : points_) {
    JointIndex bone = flesh_[nearest_flesh(point)].bone;
    // Markers are rare on the waist and the neck, and a bone that is free would follow them.
    if (figure()[bone].name == "Spine" || figure()[bone].name == "Neck") {
      const bool upper = tree_.world()[bone].to_local(point).y() > 0.6 * figure().bone(bone).y();
      bone = upper ? bone + 1 : figure()[bone].parent;
    }
    bones.push_back(bone);
  }
  return bones;
}

std::vector<OpenPoint> CloudFitter::open_points(const std::vector<bool>& placed, const Vec3& root,
                                                double reach) const {
  std::vector<OpenPoint> open;
  for (const Vec3& point : points_) {
    double miss = 1;
    for (std::size_t i = 0; i < flesh_.size(); ++i) {
      if (placed[flesh_[i].bone]) miss = std::min(miss, world_flesh_[i].distance(point));
    }
    if (miss > 0.015 && (point - root).norm() < reach) open.push_back({point, miss});
  }
  return open;
}

[[gnu::flatten]] void CloudFitter::find_limb(JointIndex upper, const std::vector<bool>& placed,
                                             Pose& pose) {
  place_flesh(pose);
  const Skeleton& skeleton = figure();
  const bool leg = skeleton[upper].parent == 0;
  const Placement& trunk = tree_.world()[skeleton[upper].parent];
  const Vec3 root = tree_.world()[upper].position;
  const Vec3 outward = trunk.rotation.col(0) * (skeleton[upper].offset.x() > 0 ? 1 : -1);
  const double first = skeleton.bone(upper).norm();
  const double second = skeleton.bone(upper + 1).norm();
  const double radius = size_ * (leg ? 0.06 : 0.04);

  const std::vector<OpenPoint> open = open_points(placed, root, first + second + 0.25);
  const std::vector<Vec3> aims = thinned(open, 0.065 * size_);
  double best_gain = 0;
  std::array<Vec3, 2> best;
  for (const Vec3& toward_middle : aims) {
    const double distance = (toward_middle - root).norm();
    if (distance < 0.45 * first || distance > first + 0.08) continue;
    const Vec3 middle = root + (toward_middle - root) * (first / distance);
    const double crossed = std::max(0.0, -(middle - root).dot(outward) - 0.05);
    for (const Vec3& toward_end : aims) {
      const double span = (toward_end - middle).norm();
      if (span < 0.7 * second || span > second + 0.1) continue;
      const Vec3 along = (toward_end - middle) / span;
      const Vec3 end = middle + second * along;
      const Capsule above{root, middle, radius + kLimbSlack};
      const Capsule below{middle, end + (leg ? 0.04 : 0.1) * along, radius + kLimbSlack};
      const Capsule foot{end, end, leg ? 0.14 : 0};
      const double gain =
          explained(open, {above, below, foot}) - 3 * crossed - std::abs(span - second);
      if (gain > best_gain) {
        best_gain = gain;
        best = {middle, end};
      }
    }
  }
  if (best_gain == 0) return;
  // A limb that is nearly straight bends the usual way: knees forward, elbows back.
  const Vec3 bend = best[0] - (root + best[1]) / 2 + trunk.rotation.col(2) * (leg ? 0.12 : -0.04);
  reach(skeleton, upper, best[1], bend, pose);
  pose.rotations[upper + 2].setIdentity();
  for (const JointIndex j : {upper, upper + 1}) skeleton[j].limits.clamp(pose.rotations[j]);
}

void CloudFitter::find_limbs(Pose& pose) {
  const Skeleton& skeleton = figure();
  std::vector<JointIndex> limbs;
  // Hands hang beside thighs. Arms go first, so that no leg takes them, and again once legs are
  // known.
  for (const char* name : {"LeftArm", "RightArm", "LeftUpLeg", "RightUpLeg", "LeftArm", "RightArm"})
    limbs.push_back(skeleton.index_of(name));
  std::vector<bool> placed(skeleton.size(), true);
  const auto set_placed = [&](JointIndex limb, bool value) {
    for (JointIndex j = limb; j < skeleton.size() && skeleton.is_below(j, limb); ++j)
      placed[j] = value;
  };
  for (const JointIndex limb : limbs) set_placed(limb, false);
  for (const JointIndex limb : limbs) {
    set_placed(limb, false);
    find_limb(limb, placed, pose);
    set_placed(limb, true);
  }
  tree_.forget_limits();
}

[[gnu::flatten]] double CloudFitter::pull_all(const Pose& pose, double tolerance_m) {
  place_flesh(pose);
  // Weights are the slopes of the costs, in the solver's unit of one well-fitted point.
  const auto weight_of = [&](double miss) { return 1 / (1 + square(miss / tolerance_m)); };
  const double share = kPointsWorth / static_cast<double>(points_.size());
  double cost = awkwardness(pose);
  for (const Vec3& point : points_) {
    const std::size_t part = nearest_flesh(point);
    const Vec3 on_axis = world_flesh_[part].nearest_on_axis(point);
    const double miss = (point - on_axis).norm() - world_flesh_[part].radius;
    tree_.push(flesh_[part].bone, point, (point - on_axis).normalized(), miss,
               share * weight_of(miss));
    cost += share * miss_cost(miss, tolerance_m);
  }
  for (const Landmark& landmark : landmarks_) {
    const Vec3 place = tree_.world()[landmark.bone] * landmark.offset;
    const Vec3 toward = nearest_point(place) - place;
    const double miss = toward.norm() - landmark.reach;
    if (miss <= 0) continue;
    tree_.push(landmark.bone, place, toward.normalized(), miss, landmark.weight * weight_of(miss));
    cost += landmark.weight * miss_cost(miss, tolerance_m);
  }
  for (JointIndex j = 0; j < pose.rotations.size(); ++j) {
    // The solver's turns are alike about all axes: the stiffest sets the step, each its own pull.
    const Vec3 stiffness = square(tolerance_m) / 2 * usual_turns()[j].cwiseAbs2().cwiseInverse();
    const double weight = stiffness.maxCoeff() + 2e-3;
    tree_.turn(j, -stiffness.cwiseProduct(small_turn(pose.rotations[j])) / weight, weight);
  }
  tree_.pull(0, pose.root_position, Vec3::Zero(), 0.2);
  return cost;
}

double CloudFitter::settle(Pose& pose, int steps, double tolerance_m) {
  for (int step = 0; step < steps; ++step) {
    pull_all(pose, tolerance_m);
    tree_.step(pose);
  }
  return pull_all(pose, tolerance_m);
}

}  // namespace sinew
