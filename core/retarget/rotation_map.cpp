#include "core/retarget/rotation_map.hpp"

#include <algorithm>
#include <numeric>

#include "core/retarget/rotations.hpp"

namespace sinew::inline core {
namespace {

// A forearm without twist bones takes this share of the roll, so that neither end is wrung out.
constexpr double kForearmRollShare = 0.5;
constexpr double kMostHandRoll = radians(250);
// Each joint's curl in a fist, from the knuckle on.
constexpr std::array kFistCurl{radians(80), radians(105), radians(65)};

// Where the middle of each joint's bone lies along the chain, from 0 for the first to 1 for the
// last.
std::vector<double> chain_stations(const Physique& body, const std::vector<JointIndex>& chain) {
  const bool is_spine = chain.back() == body.chest();
  const auto place = [&](JointIndex joint) { return body.straight[joint].translation; };
  std::vector<Vec3> ends;
  ends.reserve(chain.size() + 1);
  for (const JointIndex joint : chain) ends.push_back(place(joint));
  if (is_spine) {
    ends.front() = body.between_hips(body.straight);
    ends.emplace_back((place(body.sides[0].arm.upper) + place(body.sides[1].arm.upper)) / 2);
  } else {
    // The chest and the head are whole at the ends of the neck.
    ends.front() = ends[1];
    ends.push_back(ends.back());
  }
  std::vector<double> stations(chain.size());
  for (std::size_t i = 1; i < chain.size(); ++i) {
    stations[i] =
        stations[i - 1] + (ends[i] - ends[i - 1]).norm() + (ends[i + 1] - ends[i]).norm() + 1e-9;
  }
  for (double& station : stations) station /= std::max(1e-9, stations.back());
  return stations;
}

}  // namespace

Quat curled_finger(std::size_t side, std::size_t finger, std::size_t bone, double closed) {
  const Vec3 out = outward(side);
  if (finger > 0) {
    const double curl = std::accumulate(kFistCurl.begin(), kFistCurl.begin() + bone + 1, 0.0);
    return about(Vec3::UnitZ(), -out.x() * closed * curl);
  }
  // A thumb first drops beside the hand, and then comes across the palm.
  const double dropped = std::min(1.0, closed / kRelaxedHand[0]);
  const double across = std::max(0.0, closed - kRelaxedHand[0]);
  const auto k = static_cast<double>(bone);
  return shortest_arc(out + Vec3::UnitZ(),
                      out + Vec3(0, -0.45 * dropped - 0.8 * across,
                                 1 - (0.3 + 0.2 * k) * dropped - (0.2 + 0.6 * k) * across));
}

RotationMap::RotationMap(const Pairing& pair, const BoneMap& target_bones)
    : knuckles_(pair.target.sides.size()),
      finger_offsets_(knuckles_.size()),
      roll_(knuckles_.size()) {
  add_chain(pair, &Anatomy::spine);
  add_chain(pair, &Anatomy::neck);
  for (std::size_t side = 0; side < knuckles_.size(); ++side) {
    const Anatomy::Side& from = pair.source.sides[side];
    const Anatomy::Side& to = pair.target.sides[side];
    for (const auto joint : {&LimbJoints::upper, &LimbJoints::lower, &LimbJoints::end}) {
      blends_.push_back({to.arm.*joint, from.arm.*joint});
      blends_.push_back({to.leg.*joint, from.leg.*joint});
    }
    if (to.clavicle != kNoJoint)
      blends_.push_back({to.clavicle, pair.source.leader[from.arm.upper]});
    for (std::size_t finger = 0; finger < 5; ++finger) add_finger(pair, side, finger);
    if (pair.profile.arm_spacing != 0) {
      add_offset(pair, to.arm.upper,
                 about(Vec3::UnitZ(), outward(side).x() * pair.profile.arm_spacing),
                 pair.target.chest());
    }
  }
  for (const auto& [name, rotation] : pair.profile.offsets) {
    const auto bone = target_bones.find(name);
    if (bone != target_bones.end() && pair.target.has(bone->second))
      add_offset(pair, bone->second, rotation, bone->second);
  }
}

void RotationMap::add_offset(const Pairing& pair, JointIndex joint, const Quat& rotation,
                             JointIndex axes) {
  const Physique& body = pair.target;
  Offset offset{rotation, {joint}, axes};
  for (const JointIndex j : body.order) {
    // The legs go by the feet, and the feet by the ground.
    const auto starts_anew = [&](const Anatomy::Side& side) {
      return j == side.leg.upper || j == side.leg.end;
    };
    if (std::ranges::count(offset.moved, body.leader[j]) > 0 &&
        std::ranges::none_of(body.sides, starts_anew))
      offset.moved.push_back(j);
  }
  for (std::size_t side = 0; side < knuckles_.size(); ++side) {
    if (std::ranges::count(knuckles_[side], joint, &Knuckle::joint) == 0) continue;
    finger_offsets_[side].push_back(offset);
    return;
  }
  offsets_.push_back(offset);
}

void RotationMap::apply(std::span<const Offset> offsets, Stance& stance) {
  for (const Offset& offset : offsets) {
    const Quat& axes = stance[offset.axes].rotation;
    const Quat in_world = axes * offset.rotation * axes.conjugate();
    for (const JointIndex j : offset.moved) stance[j].rotation = in_world * stance[j].rotation;
  }
}

void RotationMap::add_chain(const Pairing& pair, std::vector<JointIndex> Anatomy::* chain) {
  const std::vector<JointIndex>& from = pair.source.*chain;
  const std::vector<JointIndex>& to = pair.target.*chain;
  const std::vector<double> known = chain_stations(pair.source, from);
  const std::vector<double> wanted = chain_stations(pair.target, to);
  for (std::size_t i = chain == &Anatomy::neck ? 1 : 0; i < to.size(); ++i) {
    const std::size_t next = std::ranges::upper_bound(known, wanted[i]) - known.begin();
    if (next == from.size()) {
      blends_.push_back({to[i], from.back()});
    } else {
      blends_.push_back({to[i], from[next - 1], from[next],
                         (wanted[i] - known[next - 1]) / (known[next] - known[next - 1])});
    }
  }
}

void RotationMap::add_finger(const Pairing& pair, std::size_t side, std::size_t finger) {
  const Anatomy::Finger& from = pair.source.sides[side].fingers[finger];
  const Anatomy::Finger& to = pair.target.sides[side].fingers[finger];
  // A lone joint is a stub that only marks the hand.
  const bool tracked = from[0] != kNoJoint && from[1] != kNoJoint;
  for (std::size_t k = 0; k < to.size(); ++k) {
    if (to[k] == kNoJoint) continue;
    Knuckle& knuckle = knuckles_[side].emplace_back(
        to[k], kNoJoint, curled_finger(side, finger, k, pair.profile.hand[finger]),
        curled_finger(side, finger, k, kGrippingHand[finger]));
    if (tracked) knuckle.source = from[k] == kNoJoint ? from[1] : from[k];
  }
}

void RotationMap::rotate_body(Pairing& pair) const {
  for (const Blend& blend : blends_) {
    const Quat& first = pair.performed[blend.from].rotation;
    pair.shown[blend.joint].rotation =
        blend.share == 0 ? first
                         : mix_rotations(first, pair.performed[blend.to].rotation, blend.share);
  }
  apply(offsets_, pair.shown);
}

void RotationMap::spread_twist(Pairing& pair, std::size_t side, bool cut) {
  const Anatomy::Side& to = pair.target.sides[side];
  Quat& forearm = pair.shown[to.arm.lower].rotation;
  const double at_elbow = twist_about_x(pair.shown[to.arm.upper].rotation.conjugate() * forearm);
  const Quat hinged = forearm * about(Vec3::UnitX(), -at_elbow);
  const double roll = twist_about_x(hinged.conjugate() * pair.shown[to.arm.end].rotation);
  const double continued = roll_[side] + std::remainder(roll - roll_[side], 2 * kPi);
  roll_[side] = cut || std::abs(continued) > kMostHandRoll ? roll : continued;
  const auto rolled = [&](double share) {
    return hinged * about(Vec3::UnitX(), share * roll_[side]);
  };
  forearm = to.twists.empty() ? rolled(kForearmRollShare) : hinged;
  for (const Anatomy::Twist& twist : to.twists)
    pair.shown[twist.joint].rotation = rolled(twist.share);
}

void RotationMap::rotate_fingers(Pairing& pair, std::size_t side, double flattened,
                                 double gripping) const {
  const Quat& hand = pair.shown[pair.target.sides[side].arm.end].rotation;
  const Quat hand_from_source =
      pair.performed[pair.source.sides[side].arm.end].rotation.conjugate();
  for (const Knuckle& knuckle : knuckles_[side]) {
    Quat own = knuckle.relaxed;
    if (knuckle.source != kNoJoint) {
      own = hand_from_source * pair.performed[knuckle.source].rotation;
    } else if (gripping > 0) {
      own = own.slerp(gripping, knuckle.gripping);
    }
    if (flattened > 0) own = own.slerp(flattened, Quat::Identity());
    pair.shown[knuckle.joint].rotation = hand * own;
  }
  apply(finger_offsets_[side], pair.shown);
}

void RotationMap::rotate_details(Pairing& pair, bool cut) {
  for (std::size_t side = 0; side < roll_.size(); ++side) spread_twist(pair, side, cut);
  for (const JointIndex j : pair.target.followers)
    pair.shown[j].rotation = pair.shown[pair.target.leader[j]].rotation;
}

}  // namespace sinew::inline core
