#include "core/detect/limb_search.hpp"

#include <algorithm>

#include "core/body/skeleton_template.hpp"
#include "core/ik/cold_start.hpp"
#include "core/math/rotation.hpp"

namespace sinew::inline core {
namespace {

constexpr std::size_t kSettledAims = 5;
// A straight limb does not show which way it bends, nor does any show how its end is turned.
struct Twist {
  double upper;
  double end;
};
constexpr std::array<Twist, 4> kTwists{{{0, 0.3}, {0.7, 1.2}, {-0.7, -0.6}, {1.4, 0}}};

void twist_part(const Skeleton& skeleton, const BodyPart& part, const Twist& twist, Pose& pose) {
  if (!part.is_limb()) {
    const Quat half = about(Vec3::UnitY(), twist.end / 3 * (twist.upper == 0 ? 0 : 1)) *
                      about(Vec3::UnitX(), twist.end == 0 ? 0.35 : 0);
    pose.rotations[part.root] = pose.rotations[skeleton.next_joint(part.root).value_or(part.root)] =
        half;
    return;
  }
  // About the line to the wrist or ankle, which so stays where it is.
  Quat& upper = pose.rotations[part.root];
  const Vec3 line = upper * (skeleton[part.middle].offset +
                             pose.rotations[part.middle] * skeleton[part.end].offset);
  const double share = part.is_leg ? 0.5 : 1;
  upper = about(line.normalized(),
                template_of(skeleton).segments[part.root].side * share * twist.upper) *
          upper;
  skeleton[part.root].limits.clamp(upper);
  pose.rotations[part.end] = about(Vec3::UnitX(), share * twist.end);
}

// Those that the trunk and head have not taken.
std::vector<Vec3> points_for_limbs(const SetModel& set_model, const Sighting& sighting) {
  std::vector<Sample> open(set_model.frames().frame(0).begin(), set_model.frames().frame(0).end());
  for (const std::size_t s : set_model.sites_off_limbs()) {
    if (sighting.columns[s]) open[*sighting.columns[s]].reset();
  }
  std::vector<Vec3> points = seen_points(open);
  for (Vec3& point : points) point /= sighting.size;
  return points;
}

// The likeliest ways to lay a limb through two of the points.
std::vector<Sighting> aimed_limbs(SetModel& set_model, const Sighting& sighting, std::size_t part) {
  const Skeleton& skeleton = set_model.skeleton();
  const BodyPart& limb = set_model.parts()[part];
  const Vec3 root = world_from_joint(skeleton, sighting.poses[0], limb.root).translation;
  std::vector<Sighting> aimed;
  for (const LimbAim& aim :
       limb_aims(skeleton, limb, root, points_for_limbs(set_model, sighting))) {
    Sighting& trial = aimed.emplace_back(sighting);
    aim_limb(skeleton, limb, aim, trial.poses[0]);
    set_model.match(trial, set_model.sites_of(part), 2.5);
    set_model.score(trial, 2.5);
  }
  std::vector<Sighting> best;
  while (best.size() < kSettledAims && !aimed.empty()) {
    best.push_back(*std::ranges::max_element(aimed, {}, &Sighting::score));
    std::erase_if(aimed,
                  [&](const Sighting& other) { return other.columns == best.back().columns; });
  }
  return best;
}

void find_part(SetModel& set_model, Sighting& sighting, std::size_t part) {
  if (set_model.sites_of(part).empty()) return;
  for (const Sighting& start : set_model.parts()[part].is_limb()
                                   ? aimed_limbs(set_model, sighting, part)
                                   : std::vector{sighting}) {
    for (const Twist& twist : kTwists) {
      Sighting trial = start;
      twist_part(set_model.skeleton(), set_model.parts()[part], twist, trial.poses[0]);
      for (const double leeway : {2.0, 1.4, 1.0}) {
        set_model.match(trial, set_model.sites_of(part), leeway);
        set_model.follow(trial, 2, leeway);
      }
      set_model.score(trial);
      if (trial.score > sighting.score) sighting = std::move(trial);
    }
  }
}

// The point of the limb's site that is nearest to this joint, of those that the frame shows.
Sample point_near(const SetModel& set_model, const Sighting& sighting, std::size_t frame,
                  JointIndex joint) {
  const Vec3 place = set_model.skeleton().rest_position(joint);
  const auto distance = [&](std::size_t s) {
    return set_model.point(sighting, frame, s) ? (set_model.at_rest(s) - place).norm() : 1e9;
  };
  return set_model.point(
      sighting, frame,
      std::ranges::min(set_model.sites_of(part_of(set_model.skeleton(), joint)), {}, distance));
}

}  // namespace

void find_limbs(SetModel& set_model, Sighting& sighting, bool left_first) {
  set_model.score(sighting);
  for (const auto& [left, right] : set_model.part_pairs()) {
    find_part(set_model, sighting, left_first ? left : right);
    if (right != left) find_part(set_model, sighting, left_first ? right : left);
  }
  for (int round = 0; round < 2; ++round) {
    set_model.resize(sighting);
    set_model.follow(sighting, 2, 1);
    set_model.match_all(sighting, 1);
  }
  set_model.score(sighting);
}

void pose_afresh(SetModel& set_model, Sighting& sighting) {
  const Skeleton& skeleton = set_model.skeleton();
  std::vector<SegmentPoint> sites;
  for (const Site& site : set_model.layout().sites)
    sites.push_back({site.marker.bone, site.marker.offset});
  sighting.poses.resize(set_model.frames().frame_count);
  for (std::size_t f = 0; f < sighting.poses.size(); ++f) {
    Pose start = lay_on_trunk(skeleton, sites, set_model.points(sighting, f));
    for (const BodyPart& limb : set_model.parts()) {
      if (!limb.is_limb()) continue;
      const Sample middle = point_near(set_model, sighting, f, limb.middle);
      const Sample end = point_near(set_model, sighting, f, limb.end);
      if (middle && end) aim_limb(skeleton, limb, {*middle, *end}, start);
    }
    sighting.poses[f] = best_of_each_part(skeleton, start, 3, [&](std::size_t twist, Pose& trial) {
      trial = start;
      for (const BodyPart& limb : set_model.parts()) {
        if (limb.is_limb()) twist_part(skeleton, limb, kTwists[twist], trial);
      }
      set_model.follow(sighting, f, trial, 3, 4);
      set_model.follow(sighting, f, trial, 3, 1.5);
      std::vector<double> costs = set_model.part_scores(sighting, f, trial);
      std::ranges::transform(costs, costs.begin(), std::negate());
      return costs;
    });
    set_model.follow(sighting, f, sighting.poses[f], 4, 1);
  }
}

}  // namespace sinew::inline core
