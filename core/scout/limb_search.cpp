#include "core/scout/limb_search.hpp"

#include <algorithm>

#include "core/body/skeleton_template.hpp"
#include "core/ik/cold_start.hpp"
#include "core/math/rotation.hpp"

namespace sinew {
namespace {

constexpr std::size_t kSettledAims = 5;
// A straight limb does not show which way it bends, nor does any show how its end is turned.
struct Twist {
  double upper;
  double end;
};
constexpr std::array<Twist, 4> kTwists{{{0, 0.3}, {0.7, 1.2}, {-0.7, -0.6}, {1.4, 0}}};

void twist_part(const Skeleton& figure, const BodyPart& part, const Twist& twist, Pose& pose) {
  if (!part.is_limb()) {
    const Quat half = about(Vec3::UnitY(), twist.end / 3 * (twist.upper == 0 ? 0 : 1)) *
                      about(Vec3::UnitX(), twist.end == 0 ? 0.35 : 0);
    pose.rotations[part.root] = pose.rotations[figure.next_joint(part.root).value_or(part.root)] =
        half;
    return;
  }
  // About the line to the wrist or ankle, which so stays where it is.
  Quat& upper = pose.rotations[part.root];
  const Vec3 line =
      upper * (figure[part.middle].offset + pose.rotations[part.middle] * figure[part.end].offset);
  const double share = part.is_leg ? 0.5 : 1;
  upper =
      about(line.normalized(), template_of(figure).segments[part.root].side * share * twist.upper) *
      upper;
  figure[part.root].limits.clamp(upper);
  pose.rotations[part.end] = about(Vec3::UnitX(), share * twist.end);
}

// Those that the trunk and head have not taken.
std::vector<Vec3> points_for_limbs(const Mannequin& mannequin, const Sighting& sighting) {
  std::vector<Sample> open(mannequin.frames().frame(0).begin(), mannequin.frames().frame(0).end());
  for (const std::size_t s : mannequin.sites_off_limbs()) {
    if (sighting.columns[s]) open[*sighting.columns[s]].reset();
  }
  std::vector<Vec3> points = seen_points(open);
  for (Vec3& point : points) point /= sighting.size;
  return points;
}

// The likeliest ways to lay a limb through two of the points.
std::vector<Sighting> aimed_limbs(Mannequin& mannequin, const Sighting& sighting,
                                  std::size_t part) {
  const Skeleton& figure = mannequin.skeleton();
  const BodyPart& limb = mannequin.parts()[part];
  const Vec3 root = world_from_joint(figure, sighting.poses[0], limb.root).translation;
  std::vector<Sighting> aimed;
  for (const LimbAim& aim : limb_aims(figure, limb, root, points_for_limbs(mannequin, sighting))) {
    Sighting& trial = aimed.emplace_back(sighting);
    aim_limb(figure, limb, aim, trial.poses[0]);
    mannequin.match(trial, mannequin.sites_of(part), 2.5);
    mannequin.score(trial, 2.5);
  }
  std::vector<Sighting> best;
  while (best.size() < kSettledAims && !aimed.empty()) {
    best.push_back(*std::ranges::max_element(aimed, {}, &Sighting::score));
    std::erase_if(aimed,
                  [&](const Sighting& other) { return other.columns == best.back().columns; });
  }
  return best;
}

void find_part(Mannequin& mannequin, Sighting& sighting, std::size_t part) {
  if (mannequin.sites_of(part).empty()) return;
  for (const Sighting& start : mannequin.parts()[part].is_limb()
                                   ? aimed_limbs(mannequin, sighting, part)
                                   : std::vector{sighting}) {
    for (const Twist& twist : kTwists) {
      Sighting trial = start;
      twist_part(mannequin.skeleton(), mannequin.parts()[part], twist, trial.poses[0]);
      for (const double leeway : {2.0, 1.4, 1.0}) {
        mannequin.match(trial, mannequin.sites_of(part), leeway);
        mannequin.follow(trial, 2, leeway);
      }
      mannequin.score(trial);
      if (trial.score > sighting.score) sighting = std::move(trial);
    }
  }
}

// The point of the limb's site that is nearest to this joint, of those that the frame shows.
Sample point_near(const Mannequin& mannequin, const Sighting& sighting, std::size_t frame,
                  JointIndex joint) {
  const Vec3 place = mannequin.skeleton().rest_position(joint);
  const auto distance = [&](std::size_t s) {
    return mannequin.point(sighting, frame, s) ? (mannequin.at_rest(s) - place).norm() : 1e9;
  };
  return mannequin.point(
      sighting, frame,
      std::ranges::min(mannequin.sites_of(part_of(mannequin.skeleton(), joint)), {}, distance));
}

}  // namespace

void find_limbs(Mannequin& mannequin, Sighting& sighting, bool left_first) {
  mannequin.score(sighting);
  for (const auto& [left, right] : mannequin.part_pairs()) {
    find_part(mannequin, sighting, left_first ? left : right);
    if (right != left) find_part(mannequin, sighting, left_first ? right : left);
  }
  for (int round = 0; round < 2; ++round) {
    mannequin.resize(sighting);
    mannequin.follow(sighting, 2, 1);
    mannequin.match_all(sighting, 1);
  }
  mannequin.score(sighting);
}

void pose_afresh(Mannequin& mannequin, Sighting& sighting) {
  const Skeleton& figure = mannequin.skeleton();
  std::vector<SegmentPoint> sites;
  for (const Site& site : mannequin.layout().sites)
    sites.push_back({site.marker.bone, site.marker.offset});
  sighting.poses.resize(mannequin.frames().frame_count);
  for (std::size_t f = 0; f < sighting.poses.size(); ++f) {
    Pose start = lay_on_trunk(figure, sites, mannequin.points(sighting, f));
    for (const BodyPart& limb : mannequin.parts()) {
      if (!limb.is_limb()) continue;
      const Sample middle = point_near(mannequin, sighting, f, limb.middle);
      const Sample end = point_near(mannequin, sighting, f, limb.end);
      if (middle && end) aim_limb(figure, limb, {*middle, *end}, start);
    }
    sighting.poses[f] = best_of_each_part(figure, start, 3, [&](std::size_t twist, Pose& trial) {
      trial = start;
      for (const BodyPart& limb : mannequin.parts()) {
        if (limb.is_limb()) twist_part(figure, limb, kTwists[twist], trial);
      }
      mannequin.follow(sighting, f, trial, 3, 4);
      mannequin.follow(sighting, f, trial, 3, 1.5);
      std::vector<double> costs = mannequin.part_scores(sighting, f, trial);
      std::ranges::transform(costs, costs.begin(), std::negate());
      return costs;
    });
    mannequin.follow(sighting, f, sighting.poses[f], 4, 1);
  }
}

}  // namespace sinew
