#include "core/retarget/rotation_map.hpp"

#include <algorithm>

#include "core/retarget/rotations.hpp"

namespace sinew::inline core {
namespace {

// A forearm without twist bones takes this share of the roll, so that neither end is wrung out.
constexpr double kForearmRollShare = 0.5;
constexpr double kMostHandRoll = radians(250);
// A relaxed hand: each joint's curl from the knuckle on, and how much more each further finger has.
constexpr std::array kRelaxedCurl{radians(14), radians(22), radians(12)};
constexpr double kCurlPerFinger = radians(4);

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

RotationMap::RotationMap(const Pairing& pair) {
  add_chain(pair, &Anatomy::spine);
  add_chain(pair, &Anatomy::neck);
  for (std::size_t side = 0; side < 2; ++side) {
    const Anatomy::Side& from = pair.source.sides[side];
    const Anatomy::Side& to = pair.target.sides[side];
    for (const auto joint : {&LimbJoints::upper, &LimbJoints::lower, &LimbJoints::end}) {
      blends_.push_back({to.arm.*joint, from.arm.*joint});
      blends_.push_back({to.leg.*joint, from.leg.*joint});
    }
    if (to.clavicle != kNoJoint)
      blends_.push_back({to.clavicle, pair.source.leader[from.arm.upper]});
    for (std::size_t finger = 0; finger < 5; ++finger) add_finger(pair, side, finger);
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
  const Vec3 out = outward(side);
  double curl = 0;
  for (std::size_t k = 0; k < to.size(); ++k) {
    curl += kRelaxedCurl[k] + kCurlPerFinger * (static_cast<double>(finger) - 1);
    if (to[k] == kNoJoint) continue;
    Knuckle knuckle{to[k]};
    if (tracked) {
      knuckle.source = from[k] == kNoJoint ? from[1] : from[k];
    } else if (finger == 0) {
      const Vec3 resting = out + Vec3(0, -0.45, 0.7 - 0.2 * static_cast<double>(k));
      knuckle.relaxed = shortest_arc(out + Vec3::UnitZ(), resting);
    } else {
      knuckle.relaxed = about(Vec3::UnitY().cross(out), curl);
    }
    knuckles_[side].push_back(knuckle);
  }
}

void RotationMap::rotate_body(Pairing& pair) const {
  for (const Blend& blend : blends_) {
    const Quat& first = pair.performed[blend.from].rotation;
    pair.shown[blend.joint].rotation =
        blend.share == 0 ? first
                         : mix_rotations(first, pair.performed[blend.to].rotation, blend.share);
  }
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

void RotationMap::rotate_details(Pairing& pair, const std::array<double, 2>& flattened, bool cut) {
  for (std::size_t side = 0; side < 2; ++side) {
    spread_twist(pair, side, cut);
    const Quat& hand = pair.shown[pair.target.sides[side].arm.end].rotation;
    for (const Knuckle& knuckle : knuckles_[side]) {
      Quat& rotation = pair.shown[knuckle.joint].rotation;
      if (knuckle.source != kNoJoint) {
        rotation = pair.performed[knuckle.source].rotation;
      } else {
        rotation = hand * knuckle.relaxed;
        if (flattened[side] > 0) rotation = mix_rotations(rotation, hand, flattened[side]);
      }
    }
  }
  for (const JointIndex j : pair.target.followers)
    pair.shown[j].rotation = pair.shown[pair.target.leader[j]].rotation;
}

}  // namespace sinew::inline core
