#include <algorithm>
#include <stdexcept>

#include "core/humanoid/body_parts.hpp"

namespace sinew::inline core {
namespace {

class TrunkBoneSearch {
 public:
  TrunkBoneSearch(const RigShape& rig, const HumanoidPlan& plan, BoneMap& bones)
      : rig_(rig), plan_(plan), bones_(bones), trunk_(plan.trunk_length(rig)) {}

  void run() {
    const JointIndex head = hinted_or("Head", find_head());
    const JointIndex hips = hinted_or("Hips", find_hips(head));
    bones_["Head"] = head;
    bones_["Hips"] = hips;
    std::vector<JointIndex> spine = rig_.way(hips, rig_[head].parent);
    take_neck(spine);
    add_spine(spine);
    for (std::size_t side = 0; side < 2; ++side) {
      add_collar(side, head);
      add_named(sided(side, "Eye"), NamedPart::kEye, side, head);
    }
    add_named("Jaw", NamedPart::kJaw, std::nullopt, head);
  }

 private:
  JointIndex hinted_or(std::string_view bone, JointIndex guess) const {
    return rig_.hinted(bone) == kNoJoint ? guess : rig_.hinted(bone);
  }
  JointIndex arm(std::size_t side) const { return plan_.arms.limbs[side].joints[0]; }
  // Above the shoulders, in trunk lengths.
  double rise(JointIndex node) const { return plan_.from_shoulders(rig_, node).y() / trunk_; }

  JointIndex find_head() const {
    if (rig_[plan_.crown].name.is(NamedPart::kHead)) {
      // Its mesh or its end may have the name too.
      JointIndex head = plan_.crown;
      while (rig_[head].parent != 0 && rig_[rig_[head].parent].name.is(NamedPart::kHead)) {
        head = rig_[head].parent;
      }
      return head;
    }
    std::vector<JointIndex> chain = rig_.way(plan_.arms.fork(rig_), plan_.crown);
    std::erase_if(chain, [&](JointIndex j) { return j != plan_.crown && rise(j) < -0.1; });
    // Joints that move little skin are hair, or mark where the head ends.
    const auto weight = [&](JointIndex j) { return rig_[j].weight; };
    const double heaviest = weight(std::ranges::max(chain, {}, weight));
    std::erase_if(chain, [&](JointIndex j) { return weight(j) < 0.1 * heaviest; });
    // Eyes, a jaw and hair branch from the head.
    const auto branches = [&](JointIndex j) { return rig_[j].children.size(); };
    const JointIndex fork = std::ranges::max(chain, {}, branches);
    if (branches(fork) >= 2 && weight(fork) >= weight(chain.back())) return fork;
    // Else it is the last joint, unless that marks an end as the last of the toes does.
    const JointIndex last = chain.back();
    const bool rig_marks_ends = rig_[plan_.legs.limbs[0].joints[2]].height >= 3;
    const bool is_end = rig_[last].children.empty() && chain.size() >= (rig_.has_skin() ? 3 : 2) &&
                        (rig_marks_ends || rig_[last].name.helper || rise(last) > 0.5);
    return is_end ? chain[chain.size() - 2] : last;
  }

  JointIndex find_hips(JointIndex head) const {
    const auto off_centre = [&](JointIndex j) {
      return (rig_.at(0, j) - plan_.legs.middle(rig_, 0, 0)).norm();
    };
    const auto is_near = [&](JointIndex j) {
      return off_centre(j) < 0.45 * std::max(trunk_, plan_.legs.length());
    };
    const JointIndex fork = rig_.fork_of(head, plan_.legs.fork(rig_));
    if (!is_near(fork)) {
      // The legs hang from something else, such as a root on the floor.
      const std::vector<JointIndex> chain = rig_.way(fork, head);
      if (chain.empty()) return fork;
      const auto named = std::ranges::find_if(
          chain, [&](JointIndex j) { return rig_[j].name.is(NamedPart::kHips) && is_near(j); });
      return named != chain.end() ? *named : std::ranges::min(chain, {}, off_centre);
    }
    for (JointIndex j = fork; j != kNoJoint && is_near(j); j = rig_[j].parent) {
      if (rig_[j].name.is(NamedPart::kHips)) return j;
    }
    // A Biped's legs hang from its first spine bone.
    const JointIndex above = rig_[fork].parent;
    return above != kNoJoint && off_centre(above) < 0.5 * off_centre(fork) ? above : fork;
  }

  // Leaves the joints below the neck.
  void take_neck(std::vector<JointIndex>& chain) {
    if (chain.size() < 2) return;
    const auto first = chain.begin() + 1;
    auto neck = std::find(first, chain.end(), rig_.hinted("Neck"));
    if (neck == chain.end()) {
      neck = std::find_if(first, chain.end(), [&](JointIndex j) {
        return rig_[j].name.is(NamedPart::kNeck) && rise(j) > -0.4;
      });
    }
    if (neck == chain.end()) {
      const bool carries_arms = rig_.is_below(arm(0), chain.front());
      neck = std::find_if(first, chain.end(), [&](JointIndex j) {
        return carries_arms ? !rig_.is_below(arm(0), j) : rise(j) > -0.05;
      });
    }
    // A Biped's arms hang from its neck.
    if (neck == chain.end() && chain.size() >= 3 && rise(chain.back()) > -0.03) --neck;
    if (neck == chain.end()) return;
    bones_["Neck"] = *neck;
    chain.erase(neck, chain.end());
  }

  void add_spine(std::vector<JointIndex> chain) {
    // Where "Spine1" follows "Spine", that is the first, whatever lies below it.
    auto start = std::ranges::adjacent_find(chain, [&](JointIndex first, JointIndex second) {
      const NameClue& a = rig_[first].name;
      const NameClue& b = rig_[second].name;
      return a.is(NamedPart::kSpine) && !a.numbered && b.is(NamedPart::kSpine) && b.numbered;
    });
    if (start == chain.end()) {
      start = std::ranges::find_if(chain, [&](JointIndex j) {
        return !rig_[j].name.is(NamedPart::kHips) && !rig_[j].name.helper;
      });
    }
    if (start != chain.end()) chain.erase(chain.begin(), start);
    if (chain.empty()) {
      if (rig_.hinted("Spine") != kNoJoint) return;
      throw std::invalid_argument(
          "this rig is not a humanoid: it has no spine joint between its hips and its head");
    }
    if (chain.size() > 3) chain = {chain.front(), chain[chain.size() / 2], chain.back()};
    constexpr std::array kNames{"Spine", "Spine1", "Spine2"};
    for (std::size_t i = 0; i < chain.size(); ++i) bones_[kNames.at(i)] = chain[i];
  }

  void add_collar(std::size_t side, JointIndex head) {
    const auto is_collar = [&](JointIndex j) {
      return rig_[j].name.is(NamedPart::kCollar) || rig_[j].name.is(NamedPart::kShoulder);
    };
    std::vector<JointIndex> chain = rig_.way(head, rig_[arm(side)].parent);
    std::erase_if(chain, [&](JointIndex j) {
      return rig_.is_below(arm(1 - side), j) || rig_[j].name.helper;
    });
    if (chain.empty()) return;
    const auto named = std::ranges::find_if(chain, is_collar);
    bones_[sided(side, "Shoulder")] = named == chain.end() ? chain.front() : *named;
  }

  // Shape cannot tell an eye from a curl of hair, so these go by name, on the head and that side.
  void add_named(const std::string& bone, NamedPart part, std::optional<std::size_t> side,
                 JointIndex head) {
    for (JointIndex j = head + 1; j < rig_.joint_count(); ++j) {
      const NameClue& name = rig_[j].name;
      if (!name.is(part) || !rig_.is_below(j, head) || name.side.has_value() != side.has_value()) {
        continue;
      }
      if (side && rig_.distance(j, arm(*side)) > rig_.distance(j, arm(1 - *side))) continue;
      bones_[bone] = j;
      return;
    }
  }

  const RigShape& rig_;
  const HumanoidPlan& plan_;
  BoneMap& bones_;
  double trunk_;
};

}  // namespace

void add_trunk_bones(const RigShape& rig, const HumanoidPlan& plan, BoneMap& bones) {
  TrunkBoneSearch(rig, plan, bones).run();
}

}  // namespace sinew::inline core
