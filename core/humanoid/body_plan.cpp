#include "core/humanoid/body_plan.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/math/statistics.hpp"

namespace sinew::inline core {
namespace {

constexpr int kLimbJointCount = 12;
constexpr double kHeadlessCost = 12;
// Stylised characters reach half of the first. Names vouch for odder shapes and poses.
constexpr double kMostShapeCost = 40;
constexpr double kMostNamedShapeCost = 80;
// Between the trunk and the legs of something that stands upright.
constexpr double kMostStoop = radians(55);

template <class Measure>
double median_over_poses(const RigShape& rig, const Measure& measure) {
  std::vector<double> values(rig.pose_count());
  for (std::size_t pose = 0; pose < values.size(); ++pose) values[pose] = measure(pose);
  return median(std::move(values));
}

double angle_of(const Vec3& a, const Vec3& b) { return std::atan2(a.cross(b).norm(), a.dot(b)); }

double stoop_of(const RigShape& rig, const HumanoidPlan& plan) {
  return median_over_poses(rig, [&](std::size_t pose) {
    const Vec3 legs = plan.legs.middle(rig, pose, 0) - plan.legs.middle(rig, pose, 2);
    return angle_of(plan.trunk(rig, pose), legs);
  });
}

JointIndex find_crown(const RigShape& rig, const HumanoidPlan& plan) {
  if (rig.hinted("Head") != kNoJoint) return rig.hinted("Head");
  const double trunk = plan.trunk_length(rig);
  const JointIndex chest = plan.arms.fork(rig);
  JointIndex crown = kNoJoint;
  double best = -std::numeric_limits<double>::infinity();
  for (JointIndex j = 1; j < rig.joint_count(); ++j) {
    if (plan.arms.holds(rig, j) || plan.legs.holds(rig, j) || rig.is_below(chest, j)) continue;
    const Vec3 place = plan.from_shoulders(rig, j) / trunk;
    if (place.y() < -0.1 || std::abs(place.x()) > 0.1 + place.y() / 2) continue;
    const double score = place.y() - 2 * std::abs(place.x()) - std::abs(place.z()) / 2 +
                         (rig[j].name.is(NamedPart::kHead) ? 10 : 0) +
                         (rig.is_below(j, chest) ? 2 : 0) - (rig.is_bare(j) ? 3 : 0);
    if (score > best) {
      best = score;
      crown = j;
    }
  }
  return crown;
}

// What is known of a rig at rest: its sides mirror each other, its arms reach outward and not
// back as wings do, and little of it is lower than its feet.
double stance_cost(const RigShape& rig, const HumanoidPlan& plan) {
  const auto place = [&](JointIndex joint) { return plan.from_shoulders(rig, joint); };
  double cost = 0;
  for (const LimbPair* pair : {&plan.arms, &plan.legs}) {
    for (std::size_t i = 0; i < 3; ++i) {
      const Vec3 twin = place(pair->limbs[1].joints[i]).cwiseProduct(Vec3(-1, 1, 1));
      const double residual = (place(pair->limbs[0].joints[i]) - twin).norm() / pair->length();
      cost += std::min(2.0, square(residual / 0.1) / 2);
    }
  }
  const LimbChoice& arm = plan.arms.limbs[0];
  const Vec3 reach = (place(arm.joints[2]) - place(arm.joints[0])).normalized();
  cost += 3 * ease((0.5 - reach.x()) / 0.5) + 4 * ease((reach.y() - 0.1) / 0.5) +
          3 * ease((std::abs(reach.z()) - 0.2) / 0.5);
  const JointIndex ankle = plan.legs.limbs[0].joints[2];
  const double sole = std::min(place(ankle).y(), place(rig[ankle].furthest).y());
  double lowest = sole;
  for (JointIndex j = 0; j < rig.joint_count(); ++j) {
    if (rig[j].weight > 0) lowest = std::min(lowest, place(j).y());
  }
  cost += 6 * ease(((sole - lowest) / plan.legs.length() - 0.15) / 0.2);
  return cost + std::min(6.0, square(stoop_of(rig, plan) / radians(20)) / 2);
}

HumanoidPlan plan_of(const RigShape& rig, const LimbPair& arms, const LimbPair& legs) {
  HumanoidPlan plan{arms, legs, kNoJoint, arms.cost + legs.cost};
  const auto twist = [&] {
    return median_over_poses(rig, [&](std::size_t pose) {
      return angle_of(plan.arms.across(rig, pose), plan.legs.across(rig, pose));
    });
  };
  if (twist() > kPi / 2) std::swap(plan.legs.limbs[0], plan.legs.limbs[1]);
  const double skew = median_over_poses(rig, [&](std::size_t pose) {
    return std::abs(angle_of(plan.trunk(rig, pose), plan.legs.across(rig, pose)) - kPi / 2);
  });
  const bool at_rest = rig.pose_count() == 1;
  plan.crown = find_crown(rig, plan);
  plan.cost.shape += ratio_cost(plan.trunk_length(rig) / legs.length(), 0.65, 0.45) +
                     ratio_cost(arms.length() / legs.length(), 0.7, 0.35) +
                     (square(twist()) + square(skew)) / square(radians(at_rest ? 10 : 25)) / 2 +
                     (at_rest ? stance_cost(rig, plan) : 0) +
                     (plan.crown == kNoJoint ? kHeadlessCost : 0);
  // The tree grows from the hips.
  if (rig[legs.fork(rig)].depth >= rig[arms.fork(rig)].depth) plan.cost.other += 5;
  // Strands of hair come in dozens.
  if (rig[arms.fork(rig)].children.size() > 12) plan.cost.other += 3;
  return plan;
}

bool share_joints(const RigShape& rig, const LimbPair& arms, const LimbPair& legs) {
  for (std::size_t side = 0; side < 2; ++side) {
    for (std::size_t i = 0; i < 3; ++i) {
      if (arms.holds(rig, legs.limbs[side].joints[i])) return true;
      if (legs.holds(rig, arms.limbs[side].joints[i])) return true;
    }
  }
  return false;
}

[[noreturn]] void refuse_rig(const std::string& reason) {
  throw std::invalid_argument("this rig is not a humanoid: " + reason);
}

void check_plan(const RigShape& rig, const HumanoidPlan& plan) {
  if (plan.crown == kNoJoint) refuse_rig("it has no head between its shoulders");
  if (plan.hinted() == kLimbJointCount) return;
  // A performer may sit or crawl for a whole take, and is then known by name.
  const bool performer = rig.pose_count() > 1 && plan.named() == kLimbJointCount;
  const double stoop = stoop_of(rig, plan);
  if (stoop > kMostStoop && !performer) {
    refuse_rig("its spine is " + std::to_string(std::lround(degrees(stoop))) +
               " degrees off the line of its legs, as on four legs");
  }
  if (!(plan.cost.shape <
        (plan.named() + plan.hinted() >= 8 ? kMostNamedShapeCost : kMostShapeCost))) {
    refuse_rig("no four of its chains of joints have the proportions of arms and legs");
  }
}

}  // namespace

Vec3 HumanoidPlan::from_shoulders(const RigShape& rig, JointIndex node) const {
  Vec3 sum = Vec3::Zero();
  for (std::size_t pose = 0; pose < rig.pose_count(); ++pose) {
    const Vec3 up = trunk(rig, pose).normalized();
    const Vec3 normal = arms.across(rig, pose).cross(up).normalized();
    const Vec3 offset = rig.at(pose, node) - arms.middle(rig, pose, 0);
    sum += Vec3(offset.dot(up.cross(normal)), offset.dot(up), offset.dot(normal));
  }
  return sum / static_cast<double>(rig.pose_count());
}

double HumanoidPlan::trunk_length(const RigShape& rig) const {
  return median_over_poses(rig, [&](std::size_t pose) { return trunk(rig, pose).norm(); });
}

int HumanoidPlan::named() const {
  return arms.limbs[0].named + arms.limbs[1].named + legs.limbs[0].named + legs.limbs[1].named;
}

int HumanoidPlan::hinted() const {
  return arms.limbs[0].hinted + arms.limbs[1].hinted + legs.limbs[0].hinted + legs.limbs[1].hinted;
}

HumanoidPlan find_body_plan(const RigShape& rig) {
  const std::vector<LimbPair> arm_pairs = limb_pairs(rig, LimbKind::kArm);
  std::optional<HumanoidPlan> best;
  for (const LimbPair& legs : limb_pairs(rig, LimbKind::kLeg)) {
    for (const LimbPair& arms : arm_pairs) {
      // The rest of a plan only adds to its cost.
      if (best && (arms.cost + legs.cost).total() >= best->cost.total()) break;
      if (share_joints(rig, arms, legs)) continue;
      const HumanoidPlan plan = plan_of(rig, arms, legs);
      if (!best || plan.cost.total() < best->cost.total()) best = plan;
    }
  }
  if (!best) refuse_rig("it does not have two arms and two legs of three joints each");
  check_plan(rig, *best);
  return *best;
}

}  // namespace sinew::inline core
