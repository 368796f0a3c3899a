#include "core/fit/cloud_fit.hpp"

#include <algorithm>

#include "core/fit/shape_prior.hpp"
#include "core/ik/cold_start.hpp"
#include "core/math/vectorised.hpp"

namespace sinew::inline core {
namespace {

// All the points together count as this many, so that dense sets do not drown the priors.
constexpr double kPointsWorth = 40;
// A limb laid through markers runs this far beside its true line.
constexpr double kLimbSlack = 0.035;
// On guessed bones, a pose seems this much further from the usual one than it is.
constexpr double kRoughPoseSigmas = 1.25;
constexpr StepDamping kCloudDamping{0.2, 2e-3, 2e-3};

// Eight points that the placed parts do not explain, and how far they are from those.
struct OpenPoints {
  using Values = Eigen::Array<float, 8, 1>;
  Values x = Values::Zero(), y = x, z = x, unexplained = x;

  Values distances(const Capsule& capsule) const {
    const Eigen::Vector3f from = capsule.from.cast<float>();
    const Eigen::Vector3f along = (capsule.to - capsule.from).cast<float>();
    const Values dx = x - from.x();
    const Values dy = y - from.y();
    const Values dz = z - from.z();
    const Values share =
        ((dx * along.x() + dy * along.y() + dz * along.z()) * (1 / (along.squaredNorm() + 1e-12F)))
            .max(0)
            .min(1);
    return ((dx - share * along.x()).square() + (dy - share * along.y()).square() +
            (dz - share * along.z()).square())
               .sqrt() -
           static_cast<float>(capsule.radius);
  }
};

}  // namespace

double rough_pose_surprise(const Skeleton& skeleton, const Pose& pose) {
  return pose_surprise(skeleton, pose) / square(kRoughPoseSigmas);
}

SurfaceTerm::SurfaceTerm(const Skeleton& skeleton, std::vector<Vec3> points)
    : size_(body_scale(skeleton)), points_(std::move(points)), capsules_(capsules_of(skeleton)) {
  const auto is_absent = [&](JointIndex j) { return skeleton[j].kind == JointKind::kFixed; };
  std::erase_if(capsules_, [&](const SegmentCapsule& part) { return is_absent(part.bone); });
  placed_ = capsules_;
  for (const auto& [bone, capsule] : capsules_)
    longest_ =
        std::max(longest_, (capsule.to - capsule.from).norm() + capsule.radius + kMarkerLift);
  const std::vector<Segment>& segments = template_of(skeleton).segments;
  // A pelvis is marked where its legs are.
  const auto has_leg = [&](double side) {
    const std::vector<Leg> legs = legs_of(skeleton);
    return legs.empty() || std::ranges::any_of(legs, [&](const Leg& leg) {
             return !is_absent(leg.hip) && side * segments[leg.hip].side >= 0;
           });
  };
  for (JointIndex j = 0; j < segments.size(); ++j) {
    for (const Segment::Landmark& landmark : segments[j].landmarks) {
      if (!is_absent(j) && (j > 0 || has_leg(landmark.offset.x())))
        landmarks_.emplace_back(j, landmark);
    }
  }
}

void SurfaceTerm::measure(const TreeSolver& solver) {
  for (std::size_t i = 0; i < capsules_.size(); ++i) {
    const Placement& bone = solver.world()[capsules_[i].bone];
    const Capsule& capsule = capsules_[i].capsule;
    placed_[i].capsule = {bone * capsule.from, bone * capsule.to, capsule.radius + kMarkerLift};
  }
}

const SegmentCapsule& SurfaceTerm::nearest_capsule(const Vec3& point) const {
  const SegmentCapsule* nearest = placed_.data();
  double least = 1e9;
  for (const SegmentCapsule& part : placed_) {
    // Most are passed over without finding their nearest point.
    if ((point - part.capsule.from).squaredNorm() > square(least + longest_)) continue;
    if (const double distance = part.capsule.distance(point); distance < least) {
      least = distance;
      nearest = &part;
    }
  }
  return *nearest;
}

[[gnu::flatten]] double SurfaceTerm::add_to(TreeSolver& solver, const Pose& /*pose*/) const {
  double cost = 0;
  const auto add = [&](JointIndex bone, const Vec3& at, const Vec3& way, double gap,
                       double weight) {
    const double residual = way.norm() - gap;
    solver.add_plane(bone, at, way.normalized(), residual, weight * loss.weight(square(residual)));
    cost += weight * loss.cost(square(residual));
  };
  for (const Vec3& point : points_) {
    const auto& [bone, capsule] = nearest_capsule(point);
    add(bone, point, point - capsule.nearest_on_axis(point), capsule.radius,
        kPointsWorth / static_cast<double>(points_.size()));
  }
  for (const auto& [j, landmark] : landmarks_) {
    const Vec3 place = solver.world()[j] * (size_ * landmark.offset);
    const Vec3 way =
        std::ranges::min(points_, {},
                         [&](const Vec3& point) { return (point - place).squaredNorm(); }) -
        place;
    if (way.norm() > size_ * landmark.reach)
      add(j, place, way, size_ * landmark.reach, landmark.weight);
  }
  return cost;
}

CloudFitter::CloudFitter(const Skeleton& skeleton, std::vector<Vec3> points)
    : tree_(skeleton), surface_(skeleton, std::move(points)) {}

std::vector<JointIndex> CloudFitter::bones() const {
  std::vector<JointIndex> bones;
  for (const Vec3& point : surface_.points()) {
    JointIndex bone = surface_.nearest_capsule(point).bone;
    // Markers are rare on the waist and the neck, and a bone that is free would follow them.
    if (const SegmentRole role = role_of(skeleton(), bone);
        role == SegmentRole::kSpine || role == SegmentRole::kNeck) {
      const Vec3 along = skeleton().bone(bone);
      const bool upper = tree_.world()[bone].to_local(point).dot(along) > 0.6 * along.squaredNorm();
      bone = upper ? skeleton().next_joint(bone).value_or(bone) : skeleton()[bone].parent;
    }
    bones.push_back(bone);
  }
  return bones;
}

[[gnu::flatten]] void CloudFitter::find_limb(const BodyPart& limb, const std::vector<bool>& placed,
                                             Pose& pose) {
  const Skeleton& skeleton = tree_.skeleton();
  tree_.begin(pose);
  surface_.measure(tree_);
  const Vec3 root = tree_.world()[limb.root].position;
  const Vec3 outward = tree_.world()[skeleton[limb.root].parent].rotation.col(0) *
                       template_of(skeleton).segments[limb.root].side;
  const double reach =
      skeleton[limb.middle].offset.norm() + skeleton[limb.end].offset.norm() + 0.25;
  const double radius = body_scale(skeleton) * (limb.is_leg ? 0.06 : 0.04) + kLimbSlack;

  // Distances count up to 10 cm.
  std::vector<Vec3> open;
  std::vector<OpenPoints> batches;
  for (const Vec3& point : surface_.points()) {
    if ((point - root).squaredNorm() >= square(reach)) continue;
    double distance = 0.1;
    for (const auto& [bone, capsule] : surface_.capsules()) {
      if (placed[part_of(skeleton, bone)]) distance = std::min(distance, capsule.distance(point));
    }
    if (distance <= 0.015) continue;
    const Eigen::Index lane = std::ssize(open) % OpenPoints::Values::SizeAtCompileTime;
    OpenPoints& batch = lane == 0 ? batches.emplace_back() : batches.back();
    const Eigen::Vector3f place = point.cast<float>();
    std::tie(batch.x[lane], batch.y[lane], batch.z[lane]) = std::tie(place[0], place[1], place[2]);
    batch.unexplained[lane] = static_cast<float>(distance);
    open.push_back(point);
  }
  double best_gain = 0;
  LimbAim best;
  for (const LimbAim& aim : limb_aims(skeleton, limb, root, open)) {
    const Vec3 beyond = (limb.is_leg ? 0.04 : 0.1) * (aim.end - aim.middle).normalized();
    const Capsule above{root, aim.middle, radius};
    const Capsule below{aim.middle, aim.end + beyond, radius};
    const Capsule foot{aim.end, aim.end, limb.is_leg ? 0.14 : 0};
    const double crossed = std::max(0.0, -(aim.middle - root).dot(outward) - 0.05);
    double gain = -3 * crossed - std::abs(aim.excess);
    gain += vectorised([&] {
      OpenPoints::Values gains = OpenPoints::Values::Zero();
      for (const OpenPoints& batch : batches) {
        const OpenPoints::Values own =
            batch.distances(above).min(batch.distances(below)).min(batch.distances(foot));
        gains += (batch.unexplained - own.max(0)).max(0);
      }
      return gains.sum();
    });
    if (gain > best_gain) std::tie(best_gain, best) = std::tie(gain, aim);
  }
  if (best_gain > 0) aim_limb(skeleton, limb, best, pose);
}

void CloudFitter::find_limbs(Pose& pose) {
  const std::vector<BodyPart>& parts = template_of(skeleton()).parts;
  std::vector<bool> placed(parts.size());
  for (std::size_t part = 0; part < parts.size(); ++part) placed[part] = !parts[part].is_limb();
  // Hands hang beside thighs. Arms go first, so that no leg takes them, and again once legs are
  // known.
  for (const bool legs : {false, true, false}) {
    for (std::size_t part = 0; part < parts.size(); ++part) {
      if (!parts[part].is_limb() || parts[part].is_leg != legs ||
          skeleton()[parts[part].root].kind == JointKind::kFixed)
        continue;
      placed[part] = false;
      find_limb(parts[part], placed, pose);
      placed[part] = true;
    }
  }
  tree_.forget_limits();
}

double CloudFitter::settle(Pose& pose, int steps, double tolerance_m) {
  surface_.loss = {tolerance_m};
  const double unit = square(tolerance_m) / 2;
  solve_ik(
      tree_, pose, {steps}, [&](int /*step*/) { surface_.measure(tree_); }, surface_,
      PosePriorTerm{std::sqrt(unit) / kRoughPoseSigmas}, kCloudDamping);
  tree_.begin(pose);
  surface_.measure(tree_);
  return surface_.add_to(tree_, pose) / unit + rough_pose_surprise(skeleton(), pose);
}

}  // namespace sinew::inline core
