#include <algorithm>
#include <map>

#include "core/humanoid/limbs.hpp"

namespace sinew::inline core {
namespace {

constexpr std::size_t kMostLimbPairs = 36;
constexpr int kMostPairsPerFork = 12;
// Choices along the same two chains, which would otherwise crowd out all other chains.
constexpr std::ptrdiff_t kMostPairVariants = 4;

bool limbs_overlap(const RigShape& rig, const LimbChoice& a, const LimbChoice& b) {
  for (std::size_t i = 0; i < 3; ++i) {
    if (rig.in_line(a.joints[i], b.joints[i])) return true;
  }
  return false;
}

Unlikeness pairing_cost(const RigShape& rig, LimbKind kind, const LimbChoice& a,
                        const LimbChoice& b) {
  Unlikeness cost = a.cost + b.cost;
  for (std::size_t i = 0; i < 2; ++i)
    cost.shape += ratio_cost(a.lengths[i] / b.lengths[i], 1, 0.06);
  const double width = rig.distance(a.joints[0], b.joints[0]) / (a.length() + b.length());
  cost.shape +=
      kind == LimbKind::kArm ? 2 * ratio_cost(width, 0.33, 0.35) : 2 * ratio_cost(width, 0.14, 0.6);
  // Only a collar bone or half a pelvis comes between the trunk and a limb.
  const std::vector<JointIndex> stem = rig.way(b.joints[0], a.joints[0]);
  const double stem_length = rig.distance(stem.front(), a.joints[0]) / a.length();
  cost.other += 6 * ease((stem_length - (kind == LimbKind::kArm ? 0.5 : 0.2)) / 0.3);
  for (std::size_t i = 0; i < 3 && a.hinted + b.hinted == 0; ++i) {
    if (rig[a.joints[i]].depth != rig[b.joints[i]].depth) cost.other += 4;
  }
  const auto side = rig[a.joints[0]].name.side;
  if (side && side == rig[b.joints[0]].name.side) cost.other += 6;
  return cost;
}

}  // namespace

bool LimbPair::holds(const RigShape& rig, JointIndex node) const {
  for (const LimbChoice& limb : limbs) {
    for (const JointIndex joint : limb.joints) {
      if (rig.is_below(node, joint)) return true;
    }
  }
  return false;
}

std::vector<LimbPair> limb_pairs(const RigShape& rig, LimbKind kind) {
  const std::vector<LimbChoice> limbs = limb_choices(rig, kind);
  std::vector<LimbPair> pairs;
  for (std::size_t i = 0; i < limbs.size(); ++i) {
    for (std::size_t k = 0; k < i; ++k) {
      const LimbChoice& a = limbs[k];
      const LimbChoice& b = limbs[i];
      const bool alike = std::abs(std::log(a.length() / b.length())) < 0.3;
      if ((alike || a.hinted + b.hinted > 0) && !limbs_overlap(rig, a, b)) {
        pairs.push_back({{a, b}, pairing_cost(rig, kind, a, b)});
      }
    }
  }
  std::ranges::stable_sort(pairs, {}, [](const LimbPair& pair) { return pair.cost.total(); });

  std::vector<LimbPair> best;
  std::map<JointIndex, int> from_fork;
  for (const LimbPair& pair : pairs) {
    const auto same_chains = [&](const LimbPair& kept) {
      return std::ranges::all_of(pair.limbs, [&](const LimbChoice& limb) {
        return limbs_overlap(rig, limb, kept.limbs[0]) || limbs_overlap(rig, limb, kept.limbs[1]);
      });
    };
    int& count = from_fork[pair.fork(rig)];
    if (count == kMostPairsPerFork || std::ranges::count_if(best, same_chains) >= kMostPairVariants)
      continue;
    ++count;
    best.push_back(pair);
    if (best.size() == kMostLimbPairs) break;
  }
  return best;
}

}  // namespace sinew::inline core
