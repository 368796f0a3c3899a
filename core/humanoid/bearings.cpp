#include "core/humanoid/bearings.hpp"

#include <algorithm>
#include <span>
#include <sstream>
#include <stdexcept>

#include "core/math/rotation.hpp"
#include "core/math/up_axis.hpp"

namespace sinew::inline core {
namespace {

// Of an adult, from ankle to head joint.
constexpr double kAdultSpan = 1.5;

// Each vote is positive if the first limbs are the left ones.

double vote_of_hints(const RigShape& rig, const HumanoidPlan& plan) {
  double vote = 0;
  for (const auto& [bone, joint] : rig.hinted()) {
    if (joint == kNoJoint || twin_name(bone) == bone) continue;
    for (std::size_t i = 0; i < 2; ++i) {
      if (rig.is_below(joint, plan.arms.limbs[i].joints[0]) ||
          rig.is_below(joint, plan.legs.limbs[i].joints[0])) {
        vote += bone.starts_with(kSides.at(i)) ? 1 : -1;
      }
    }
  }
  return vote;
}

double vote_of_names(const RigShape& rig, const HumanoidPlan& plan) {
  double vote = 0;
  for (const LimbPair* pair : {&plan.arms, &plan.legs}) {
    for (std::size_t i = 0; i < 2; ++i) {
      for (const JointIndex joint : pair->limbs[i].joints) {
        if (const auto side = rig[joint].name.side) vote += *side == i ? 1 : -1;
      }
    }
  }
  return vote;
}

// Feet and knees point forward. About 1 from either, where it is clear.
double vote_of_shape(const RigShape& rig, const HumanoidPlan& plan) {
  double vote = 0;
  for (std::size_t pose = 0; pose < rig.pose_count(); ++pose) {
    const Vec3 left = plan.legs.across(rig, pose).normalized();
    for (const LimbChoice& leg : plan.legs.limbs) {
      const Vec3& knee = rig.at(pose, leg.joints[1]);
      const Vec3& ankle = rig.at(pose, leg.joints[2]);
      const Vec3 thigh = (rig.at(pose, leg.joints[0]) - knee).normalized();
      const Vec3 ahead = left.cross((knee - ankle).normalized());
      const auto foot_vote = [&](const Vec3& point, double clear) {
        return std::clamp(ahead.dot(point - ankle) / (clear * leg.length()), -1.0, 1.0);
      };
      const RigShape::Node& foot = rig[leg.joints[2]];
      vote += foot_vote(rig.at(pose, foot.furthest), 0.08);
      if (foot.weight > 0) vote += foot_vote(foot.skin_centre, 0.06) / 2;
      vote += std::clamp(-ahead.dot(thigh) / 0.5, -1.0, 1.0);
    }
  }
  return vote / 2 / static_cast<double>(rig.pose_count());
}

UpAxis nearest_axis(const Vec3& vector) {
  return std::ranges::max(kUpAxes, {}, [&](UpAxis axis) { return direction(axis).dot(vector); });
}

// Rigs are built along axes, and lean a little.
Vec3 snapped_to_axis(const Vec3& vector, double within) {
  const Vec3 axis = direction(nearest_axis(vector));
  return axis.dot(vector.normalized()) > std::cos(within) ? axis : vector.normalized();
}

Vec3 upright_of(const RigShape& rig, const HumanoidPlan& plan, std::size_t pose) {
  return (plan.arms.middle(rig, pose, 0) - plan.legs.middle(rig, pose, 2)).normalized();
}

Quat world_from_axes(const Vec3& up, const Vec3& forward) {
  const Vec3 left = up.cross(forward);
  if (!(left.norm() > 0.1 * up.norm() * forward.norm())) {
    throw std::invalid_argument("the rig cannot face along its up axis");
  }
  Mat3 rotation;
  rotation.row(0) = left.normalized();
  rotation.row(1) = up.normalized();
  rotation.row(2) = left.cross(up).normalized();
  return Quat(rotation);
}

// The share of the poses in which the body rests on the plane through the origin.
double share_on_floor(const RigShape& rig, const HumanoidPlan& plan, const Vec3& up) {
  double count = 0;
  for (std::size_t pose = 0; pose < rig.pose_count(); ++pose) {
    const double hips = plan.legs.middle(rig, pose, 0).dot(up);
    double lowest = hips;
    for (const LimbPair* pair : {&plan.arms, &plan.legs}) {
      for (const LimbChoice& limb : pair->limbs) {
        for (const JointIndex j : limb.joints) lowest = std::min(lowest, rig.at(pose, j).dot(up));
      }
    }
    const double leg = plan.legs.length();
    if (lowest > -0.05 * leg && lowest < 0.2 * leg && hips > 0.05 * leg) ++count;
  }
  return count / static_cast<double>(rig.pose_count());
}

struct LikelyUnit {
  double metres;
  // The spans, in metres, that make it believable.
  double least, most;
};

double unit_among(std::span<const LikelyUnit> units, double span,
                  std::vector<std::string>& guesses) {
  const auto fitting = std::ranges::find_if(units, [&](const LikelyUnit& unit) {
    return span * unit.metres >= unit.least && span * unit.metres <= unit.most;
  });
  const double metres = fitting == units.end() ? kAdultSpan / span : fitting->metres;
  if (metres != 1) {
    std::ostringstream line;
    line.precision(4);
    line << "it would be " << span << " m from ankle to head, so its lengths are scaled by "
         << metres;
    guesses.push_back(line.str());
  }
  return metres;
}

}  // namespace

void put_left_first(const RigShape& rig, const HumanoidHints& hints, HumanoidPlan& plan,
                    std::vector<std::string>& guesses) {
  const Vec3 ahead = plan.legs.across(rig, 0).cross(upright_of(rig, plan, 0));
  const double names = vote_of_names(rig, plan);
  const double shape = vote_of_shape(rig, plan);
  double vote = vote_of_hints(rig, plan);
  if (vote == 0 && hints.forward && rig.pose_count() == 1) vote = ahead.dot(*hints.forward);
  if (vote == 0 && std::abs(shape) > (names == 0 ? 0.1 : 0.7)) {
    vote = shape;
    if (names * shape < 0) {
      guesses.emplace_back("its feet and knees show that the bones named left are on its right");
    }
  }
  if (vote == 0) vote = names;
  if (vote == 0) {
    // The usual facings: +Z with Y up, and -Y with Z up.
    vote = ahead.dot(Vec3(0.1, -1, 1));
    guesses.emplace_back("neither names nor feet show which way it faces");
  }
  if (vote < 0) {
    std::swap(plan.arms.limbs[0], plan.arms.limbs[1]);
    std::swap(plan.legs.limbs[0], plan.legs.limbs[1]);
  }
}

Quat world_from_rest(const RigShape& rig, const HumanoidPlan& plan, const HumanoidHints& hints,
                     std::vector<std::string>& guesses) {
  const Vec3 up = hints.up.value_or(snapped_to_axis(upright_of(rig, plan, 0), radians(25)));
  const Vec3 left = plan.legs.across(rig, 0) + plan.arms.across(rig, 0);
  const Vec3 forward = hints.forward.value_or(snapped_to_axis(left.cross(up), radians(8)));
  if (!hints.up && !up.isApprox(Vec3::UnitY())) {
    guesses.push_back("it stands along " + std::string(to_string(nearest_axis(up))));
  }
  return world_from_axes(up, forward);
}

Quat world_from_motion(const RigShape& rig, const HumanoidPlan& plan, const HumanoidHints& hints,
                       std::vector<std::string>& guesses) {
  Vec3 upright = Vec3::Zero();
  for (std::size_t pose = 0; pose < rig.pose_count(); ++pose) {
    upright += upright_of(rig, plan, pose) / static_cast<double>(rig.pose_count());
  }
  // A performer who lies down throughout is still on the floor.
  const UpAxis axis = std::ranges::max(kUpAxes, {}, [&](UpAxis candidate) {
    const double custom = candidate == UpAxis::kPlusY ? 0.3 : 0;
    return upright.dot(direction(candidate)) + share_on_floor(rig, plan, direction(candidate)) +
           (candidate == UpAxis::kPlusZ ? 0.15 : custom);
  });
  if (!hints.up && axis != UpAxis::kPlusY) {
    guesses.push_back("up is taken to be " + std::string(to_string(axis)));
  }
  const Vec3 up = hints.up.value_or(direction(axis));
  if (hints.forward) return world_from_axes(up, *hints.forward);
  const UpAxis nearest = nearest_axis(up);
  const Vec3 rotation = up.normalized().cross(direction(nearest));
  return world_from_file(nearest) *
         exp_rotation(rotation.normalized() * std::asin(rotation.norm()));
}

double character_unit(double span, std::vector<std::string>& guesses) {
  constexpr std::array<LikelyUnit, 6> kUnits{{{1, 0.2, 8},
                                              {0.01, 0.8, 4},
                                              {0.001, 0.6, 4},
                                              {0.0254, 1.1, 2.1},
                                              {0.1, 0.8, 3},
                                              {100, 0.6, 4}}};
  return unit_among(kUnits, span, guesses);
}

double performer_unit(double span, std::vector<std::string>& guesses) {
  // A BVH is read as centimetres. The last is the 1/0.45 inch of skeletons that began as ASF.
  constexpr std::array<LikelyUnit, 9> kUnits{{{1, 0.8, 2.4},
                                              {0.1, 0.9, 2},
                                              {100, 0.9, 2},
                                              {0.01, 0.9, 2},
                                              {0.001, 0.9, 2},
                                              {10, 1.3, 1.8},
                                              {2.54, 1.25, 1.8},
                                              {0.0254, 1.25, 1.8},
                                              {2.54 / 0.45, 1.2, 1.8}}};
  return unit_among(kUnits, span, guesses);
}

}  // namespace sinew::inline core
