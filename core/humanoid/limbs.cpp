#include "core/humanoid/limbs.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace sinew::inline core {
namespace {

using LimbNodes = std::array<JointIndex, 3>;

constexpr std::size_t kMostLimbChoices = 300;
// From one joint, so that a head of hair does not crowd out the arms.
constexpr int kMostChoicesPerFork = 80;
// Joints from a limb's root to its end, with the twist bones between them.
constexpr std::size_t kLongestLimbChain = 12;
constexpr std::size_t kMostNamesakes = 8;
constexpr std::size_t kMostLooseEnds = 64;

// A name outweighs odd proportions, but not impossible ones.
constexpr double kNameReward = 3;
constexpr double kHintReward = 1000;
constexpr double kHelperCost = 3;
constexpr double kBareCost = 4;
constexpr double kDetachedCost = 3;
constexpr double kSkippedJointCost = 0.4;
// For each factor of e in length, which tells legs from skirts and arms from fingers.
constexpr double kLengthReward = 3;

// From 0 to 1.
double name_fit(const NameClue& name, LimbKind kind, std::size_t joint) {
  using enum NamedPart;
  constexpr std::array<std::array<NamedPart, 3>, 2> kParts{
      {{kUpperArm, kForeArm, kHand}, {kThigh, kShin, kFoot}}};
  if (name.is(kParts.at(static_cast<std::size_t>(kind)).at(joint))) return 1;
  if (kind == LimbKind::kArm) return joint == 0 && name.is(kShoulder) ? 0.3 : 0;
  if (joint == 0 && name.is(kHips) && name.side) return 0.5;
  return joint < 2 && name.is(kLeg) ? 0.9 : 0;
}

class LimbSearch {
 public:
  LimbSearch(const RigShape& rig, LimbKind kind) : rig_(rig), kind_(kind) {
    for (std::size_t side = 0; side < 2; ++side) {
      for (std::size_t i = 0; i < 3; ++i)
        hints_[side][i] = rig.hinted(limb_bone_name(kind, side, i));
    }
  }

  std::vector<LimbChoice> run() {
    for (std::size_t side = 0; side < 2; ++side) try_named(side);
    for (JointIndex end = 1; end < rig_.joint_count(); ++end) try_chains_to(end);
    try_loose_ends();
    std::ranges::stable_sort(choices_, {}, [](const LimbChoice& c) { return c.cost.total(); });
    std::vector<LimbChoice> best;
    std::map<JointIndex, int> from_fork;
    for (const LimbChoice& limb : choices_) {
      JointIndex fork = limb.joints[0];
      while (fork != 0 && (fork == limb.joints[0] || rig_[fork].children.size() < 2))
        fork = rig_[fork].parent;
      if (++from_fork[fork] <= kMostChoicesPerFork) best.push_back(limb);
      if (best.size() == kMostLimbChoices) break;
    }
    return best;
  }

 private:
  // Names and hints can join joints that the tree does not.
  void try_named(std::size_t side) {
    std::array<std::vector<JointIndex>, 3> named;
    for (std::size_t i = 0; i < 3; ++i) {
      for (JointIndex j = 0; j < rig_.joint_count() && named[i].size() < kMostNamesakes; ++j) {
        if (rig_[j].name.side == side && name_fit(rig_[j].name, kind_, i) > 0)
          named[i].push_back(j);
      }
      if (hints_[side][i] != kNoJoint) named[i] = {hints_[side][i]};
    }
    for (const JointIndex root : named[0]) {
      for (const JointIndex middle : named[1]) {
        for (const JointIndex end : named[2]) consider({root, middle, end});
      }
    }
  }

  void try_chains_to(JointIndex end) {
    std::vector<JointIndex> above;
    for (JointIndex j = rig_[end].parent; j != 0 && above.size() < kLongestLimbChain;
         j = rig_[j].parent) {
      above.push_back(j);
    }
    for (std::size_t middle = 0; middle < above.size(); ++middle) {
      for (std::size_t root = middle + 1; root < above.size(); ++root) {
        consider({above[root], above[middle], end});
      }
    }
  }

  // A rig made for IK may hang its feet or hands near the root, where the limb reaches for them.
  void try_loose_ends() {
    std::vector<JointIndex> loose;
    for (JointIndex j = 1; j < rig_.joint_count() && loose.size() < kMostLooseEnds; ++j) {
      const bool under_control = rig_[rig_[j].parent].weight <= 0 || rig_[j].depth <= 3;
      if (rig_[j].depth <= 5 && under_control && !rig_.is_bare(j)) loose.push_back(j);
    }
    for (JointIndex middle = 1; middle < rig_.joint_count(); ++middle) {
      // Either bone may have a twist bone. Without a skin, only a limb that ends here is known to
      // lack a foot of its own.
      if (rig_[middle].height > (rig_.has_skin() ? 3 : 2)) continue;
      const JointIndex above = rig_[middle].parent;
      if (above == 0) continue;
      try_reaching(above, middle, loose);
      if (rig_[above].parent != 0) try_reaching(rig_[above].parent, middle, loose);
    }
  }

  void try_reaching(JointIndex root, JointIndex middle, const std::vector<JointIndex>& ends) {
    for (const JointIndex end : ends) {
      const double reach = rig_.distance(root, middle) + rig_.distance(middle, end);
      if (!rig_.in_line(end, root) && rig_.distance(root, end) > 0.95 * reach) {
        consider({root, middle, end});
      }
    }
  }

  void consider(const LimbNodes& joints) {
    LimbChoice limb{joints,
                    {rig_.distance(joints[0], joints[1]), rig_.distance(joints[1], joints[2])}};
    if (!(limb.lengths[0] > 0 && limb.lengths[1] > 0) || joints[0] == joints[2]) return;
    if (!follows_hints(limb)) return;
    const bool arm = kind_ == LimbKind::kArm;
    limb.cost.shape = ratio_cost(limb.lengths[1] / limb.lengths[0], arm ? 0.88 : 0.98, 0.22) +
                      bone_cost(joints[0], joints[1]) + bone_cost(joints[1], joints[2]) +
                      (arm ? hand_cost(limb) : foot_cost(limb));
    if (limb.cost.shape > 40 && limb.hinted == 0) return;
    limb.cost.other = -kLengthReward * std::log(limb.length()) - kHintReward * limb.hinted;
    for (std::size_t i = 0; i < 3; ++i) {
      const NameClue& name = rig_[joints[i]].name;
      const double fit = name_fit(name, kind_, i);
      limb.named += fit > 0 ? 1 : 0;
      limb.cost.other += (name.helper ? kHelperCost : 0) - kNameReward * fit +
                         (rig_.is_bare(joints[i]) ? kBareCost : 0);
    }
    if (seen_.insert(joints).second) choices_.push_back(limb);
  }

  // A limb that has one of a side's hinted joints has them all, each in its place.
  bool follows_hints(LimbChoice& limb) const {
    for (const LimbNodes& hints : hints_) {
      if (std::ranges::find_first_of(limb.joints, hints) == limb.joints.end()) continue;
      for (std::size_t i = 0; i < 3; ++i) {
        if (hints[i] == kNoJoint) continue;
        if (hints[i] != limb.joints[i]) return false;
        ++limb.hinted;
      }
    }
    return true;
  }

  // Joints within a bone are twist bones, and lie on its line.
  double bone_cost(JointIndex from, JointIndex to) const {
    if (!rig_.is_below(to, from)) return kDetachedCost;
    double cost = 0;
    for (JointIndex j = rig_[to].parent; j != from && cost < 100; j = rig_[j].parent) {
      const double detour =
          (rig_.distance(from, j) + rig_.distance(j, to)) / rig_.distance(from, to) - 1;
      cost += kSkippedJointCost + std::min(12.0, 100 * detour);
    }
    return cost;
  }

  double hand_cost(const LimbChoice& arm) const {
    const RigShape::Node& hand = rig_[arm.joints[2]];
    const auto fingers =
        std::ranges::count_if(hand.children, [&](JointIndex j) { return rig_[j].height >= 2; });
    const double size = rig_.distance(arm.joints[2], hand.furthest) / arm.length();
    // A hand may have no joints of its own, so only a long one is odd.
    return std::min(size > 0.33 ? 12.0 : 1.5, ratio_cost(size, 0.33, 0.4)) + (fingers < 2 ? 2 : 0);
  }

  double foot_cost(const LimbChoice& leg) const {
    const JointIndex ankle = leg.joints[2];
    const JointIndex toe = rig_[ankle].furthest;
    const double size = rig_.distance(ankle, toe) / leg.length();
    if (size < 0.01) return 2.5;
    double straightness = 0;
    for (std::size_t pose = 0; pose < rig_.pose_count(); ++pose) {
      const Vec3 shin = rig_.at(pose, ankle) - rig_.at(pose, leg.joints[1]);
      const Vec3 foot = rig_.at(pose, toe) - rig_.at(pose, ankle);
      straightness += shin.normalized().dot(foot.normalized());
    }
    straightness /= static_cast<double>(rig_.pose_count());
    return std::min(size > 0.22 ? 12.0 : 1.5, ratio_cost(size, 0.22, 0.5)) +
           3 * ease((straightness - 0.75) / 0.25);
  }

  const RigShape& rig_;
  LimbKind kind_;
  std::array<LimbNodes, 2> hints_{};
  std::set<LimbNodes> seen_;
  std::vector<LimbChoice> choices_;
};

}  // namespace

std::string limb_bone_name(LimbKind kind, std::size_t side, std::size_t joint) {
  constexpr std::array kArm{"Arm", "ForeArm", "Hand"};
  constexpr std::array kLeg{"UpLeg", "Leg", "Foot"};
  return sided(side, (kind == LimbKind::kArm ? kArm : kLeg).at(joint));
}

std::vector<LimbChoice> limb_choices(const RigShape& rig, LimbKind kind) {
  return LimbSearch(rig, kind).run();
}

}  // namespace sinew::inline core
