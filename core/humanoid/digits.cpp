#include <algorithm>

#include "core/humanoid/body_parts.hpp"
#include "core/humanoid/bone_names.hpp"
#include "core/math/statistics.hpp"

namespace sinew::inline core {
namespace {

struct DigitChain {
  // From the palm outward. The last may be a tip.
  std::vector<JointIndex> nodes;
  // In kFingerNames.
  std::optional<std::size_t> named;
  // Where in `nodes` a finger would start: after its bone in the palm, if it has one.
  std::size_t knuckle = 0;
};

bool only_marks_an_end(const RigShape& rig, JointIndex node) {
  const bool past_skin = rig.is_bare(node) && !rig.is_bare(rig[node].parent);
  return !rig.is_joint(node) ||
         (rig[node].children.empty() && (past_skin || rig[node].name.helper));
}

DigitChain digit_from(const RigShape& rig, JointIndex hand, std::vector<JointIndex> nodes) {
  DigitChain digit{std::move(nodes)};
  for (const JointIndex node : digit.nodes) {
    const NamedPart part = rig[node].name.part;
    if (part >= NamedPart::kThumb) {
      digit.named = static_cast<std::size_t>(part) - static_cast<std::size_t>(NamedPart::kThumb);
    }
  }
  if (digit.nodes.size() >= 3 &&
      rig.distance(hand, digit.nodes[0]) < rig.distance(digit.nodes[0], digit.nodes[1])) {
    digit.knuckle = 1;
  }
  return digit;
}

// The unbranched chains below a hand. A joint that several of them share is part of the palm.
std::vector<DigitChain> digit_chains(const RigShape& rig, JointIndex hand) {
  const auto height = [&](JointIndex node) { return rig[node].height; };
  const auto is_palm = [&](JointIndex node) {
    return rig[node].name.is(NamedPart::kHand) ||
           std::ranges::count_if(rig[node].children, [&](JointIndex j) { return height(j) > 1; }) >
               1;
  };
  std::vector<DigitChain> digits;
  for (std::vector<JointIndex> starts = rig[hand].children; !starts.empty();) {
    std::vector<JointIndex> nodes{starts.back()};
    starts.pop_back();
    while (!is_palm(nodes.back()) && !rig[nodes.back()].children.empty()) {
      nodes.push_back(std::ranges::max(rig[nodes.back()].children, {}, height));
    }
    const RigShape::Node& first = rig[nodes.front()];
    const std::vector<JointIndex>& more = rig[nodes.back()].children;
    if (is_palm(nodes.back())) {
      starts.insert(starts.end(), more.begin(), more.end());
    } else if (rig.is_joint(nodes.front()) && !first.name.helper &&
               (nodes.size() > 1 || first.name.part >= NamedPart::kThumb)) {
      digits.push_back(digit_from(rig, hand, std::move(nodes)));
    }
  }
  return digits;
}

// The thumb starts much nearer the wrist than the fingers do.
std::optional<std::size_t> thumb_among(const RigShape& rig, JointIndex hand,
                                       const std::vector<DigitChain>& digits) {
  const auto knuckle = [&](const DigitChain& digit) -> Vec3 {
    return rig.at(0, digit.nodes[digit.knuckle]) - rig.at(0, hand);
  };
  Vec3 along = Vec3::Zero();
  for (const DigitChain& digit : digits) along += knuckle(digit);
  std::vector<double> reach(digits.size());
  for (std::size_t i = 0; i < digits.size(); ++i) reach[i] = knuckle(digits[i]).dot(along);
  const auto nearest = static_cast<std::size_t>(std::ranges::min_element(reach) - reach.begin());
  const bool stands_apart = reach[nearest] < 0.8 * median(reach);
  for (std::size_t i = 0; i < digits.size(); ++i) {
    if (digits[i].named == 0 && (i == nearest || !stands_apart)) return i;
  }
  if (stands_apart || digits.size() >= 5) return nearest;
  return std::nullopt;
}

// Fingers without a thumb are left in the order of their names, or of the file.
void order_fingers(const RigShape& rig, const std::optional<DigitChain>& thumb,
                   std::vector<DigitChain>& fingers) {
  std::ranges::sort(fingers, {},
                    [](const DigitChain& d) { return std::pair(d.named, d.nodes[0]); });
  if (!thumb || fingers.size() < 2) return;
  const auto knuckle = [&](const DigitChain& d) { return rig.at(0, d.nodes[d.knuckle]); };
  Vec3 row = Vec3::Zero();
  Vec3 middle = Vec3::Zero();
  for (const DigitChain& a : fingers) {
    middle += knuckle(a) / static_cast<double>(fingers.size());
    for (const DigitChain& b : fingers) {
      if ((knuckle(a) - knuckle(b)).norm() > row.norm()) row = knuckle(a) - knuckle(b);
    }
  }
  // The row of knuckles slants, so the thumb's side is judged across the hand.
  const Vec3& wrist = rig.at(0, rig.fork_of(thumb->nodes[0], fingers[0].nodes[0]));
  const Vec3 along = (middle - wrist).normalized();
  Vec3 across = row - along * along.dot(row);
  const JointIndex thumb_joint = thumb->nodes[std::min<std::size_t>(1, thumb->nodes.size() - 1)];
  if (across.dot(rig.at(0, thumb_joint) - wrist) > 0) across = -across;
  std::ranges::stable_sort(fingers, {},
                           [&](const DigitChain& d) { return knuckle(d).dot(across); });
}

}  // namespace

void add_finger_bones(const RigShape& rig, JointIndex hand, std::size_t side, BoneMap& bones) {
  std::vector<DigitChain> fingers = digit_chains(rig, hand);
  // A lone chain may as well hold a sword.
  if (fingers.empty() ||
      (fingers.size() == 1 && !fingers[0].named && fingers[0].nodes.size() < 4)) {
    return;
  }
  const auto merit = [&](const DigitChain& d) {
    return std::tuple(d.named.has_value(), !rig.is_bare(d.nodes[0]), d.nodes.size());
  };
  std::ranges::stable_sort(fingers, std::greater(), merit);
  fingers.resize(std::min(fingers.size(), kFingerNames.size()));

  const auto add = [&](const DigitChain& digit, std::size_t finger, std::size_t first) {
    for (std::size_t i = 0; i < 3 && first + i < digit.nodes.size(); ++i) {
      const JointIndex node = digit.nodes[first + i];
      if (!only_marks_an_end(rig, node)) bones[finger_bone_name(side, finger, i)] = node;
    }
  };
  std::optional<DigitChain> thumb;
  if (const auto index = thumb_among(rig, hand, fingers)) {
    thumb = fingers[*index];
    fingers.erase(fingers.begin() + static_cast<std::ptrdiff_t>(*index));
    add(*thumb, 0, 0);
  }
  order_fingers(rig, thumb, fingers);
  // Names count if they come in the order in which the fingers lie.
  bool named = true;
  for (std::size_t i = 0; i < fingers.size(); ++i) {
    named = named && fingers[i].named > (i == 0 ? 0 : fingers[i - 1].named.value_or(0));
  }
  for (std::size_t i = 0; i < fingers.size(); ++i) {
    add(fingers[i], named ? *fingers[i].named : i + 1, fingers[i].knuckle);
  }
}

void add_toe_bone(const RigShape& rig, const LimbChoice& leg, std::size_t side, BoneMap& bones) {
  const JointIndex ankle = leg.joints[2];
  const double foot = rig.distance(ankle, rig[ankle].furthest);
  std::optional<JointIndex> best;
  double least = 0;
  for (JointIndex j = ankle + 1; j < rig.joint_count(); ++j) {
    if (!rig.is_below(j, ankle) || rig[j].name.helper) continue;
    const double reach = rig.distance(ankle, j) / foot;
    const bool named = rig[j].name.is(NamedPart::kToe);
    if (!(reach > 0.3) || (!named && only_marks_an_end(rig, j))) continue;
    // Of several named toes the first carries the others; the ball is two thirds along a foot.
    const double cost = named ? static_cast<double>(rig[j].depth) - 1e6 : std::abs(reach - 0.67);
    if (!best || cost < least) {
      best = j;
      least = cost;
    }
  }
  if (best) bones[sided(side, "ToeBase")] = *best;
}

}  // namespace sinew::inline core
