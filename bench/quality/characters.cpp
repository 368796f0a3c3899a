#include "bench/quality/characters.hpp"

#include <algorithm>

#include "bench/quality/motions.hpp"
#include "core/math/statistics.hpp"
#include "core/retarget/rotations.hpp"
#include "core/retarget/shape/anatomy.hpp"
#include "formats/marker_sets.hpp"
#include "pipeline/offline/load_motion.hpp"
#include "pipeline/offline/run_recipe.hpp"
#include "sim/performer.hpp"
#include "sim/point_cloud.hpp"

namespace sinew {
namespace {

// A motion on a character, beside one on a solver's skeleton.
struct Comparison {
  Comparison(const Character& wearer, const Motion& worn, const Motion& solved)
      : character(wearer),
        skeleton(solved.skeleton),
        character_paths(paths_of(worn)),
        solved_paths(paths_of(solved)) {}

  // In the character, and in the solve.
  std::pair<Vec3, Vec3> places(std::size_t frame, const std::string& joint) const {
    return {character_paths[frame][character.bones.at(joint)].position,
            solved_paths[frame][skeleton.index_of(joint)].position};
  }

  void add_angles(const std::string& figure, const std::string& from, const std::string& to,
                  Figures& figures) const {
    for (const std::string side : {"Left", "Right"}) {
      for (const std::size_t f : spaced_indices(solved_paths.size(), 200)) {
        const auto [start, own_start] = places(f, side + from);
        const auto [end, own_end] = places(f, side + to);
        figures.add_error(figure, degrees(radians_apart(end - start, own_end - own_start)));
      }
    }
  }

  void add_distances(const std::string& figure, Figures& figures) const {
    for (const char* joint : {"UpLeg", "Leg", "Foot", "Arm", "ForeArm", "Hand"}) {
      for (std::size_t f = 0; f < 2 * solved_paths.size(); ++f) {
        const auto [truth, found] = places(f / 2, sided(f % 2, joint));
        figures.add_error(figure, 1000 * (truth - found).norm());
      }
    }
  }

  const Character& character;
  const Skeleton& skeleton;
  JointPaths character_paths, solved_paths;
};

Vec3 posed_vertex(const Skin::Vertex& vertex, std::span<const Placement> rest,
                  std::span<const Placement> world) {
  Vec3 place = Vec3::Zero();
  for (std::size_t i = 0; i < vertex.joints.size(); ++i) {
    const JointIndex j = vertex.joints[i];
    place += vertex.weights[i] * (world[j] * (vertex.position - rest[j].position));
  }
  return place;
}

// The vertex nearest to where the actor wears the marker, raised by a marker's radius.
Skin::Vertex vertex_under(const Actor& actor, const WornMarker& marker, const Character& wearer) {
  const Skeleton& own = actor.skeleton;
  JointIndex anchor = marker.bone;
  while (!wearer.bones.contains(own[anchor].name)) anchor = own[anchor].parent;
  const auto rest = [&](const std::string& name) {
    return wearer.skeleton.rest_position(wearer.bones.at(name));
  };
  const double scale = rest("Head").y() / own.rest_position(own.index_of("Head")).y();
  const Vec3 joint = rest(own[anchor].name);
  const Vec3 place =
      joint + scale * (own.rest_position(marker.bone) + marker.offset - own.rest_position(anchor));
  Skin::Vertex vertex = std::ranges::min(wearer.skin.vertices, {}, [&](const Skin::Vertex& one) {
    return (one.position - place).squaredNorm();
  });
  const Capsule bone{joint, joint + scale * own.bone(anchor)};
  vertex.position += 0.007 * (vertex.position - bone.nearest_on_axis(vertex.position)).normalized();
  return vertex;
}

MarkerTake worn_markers(const Character& wearer, const Motion& motion, int finger_markers) {
  const Actor actor =
      make_actor(without_aliases(built_in_marker_set("CMU")), {.finger_markers = finger_markers});
  const std::vector<Placement> rest =
      forward_kinematics(wearer.skeleton, rest_pose(wearer.skeleton));
  MarkerTake take{.rate = motion.rate, .frame_count = motion.frames.size()};
  std::vector<Skin::Vertex> vertices;
  for (const WornMarker& marker : actor.markers) {
    take.names.push_back(marker.name);
    vertices.push_back(vertex_under(actor, marker, wearer));
  }
  for (const std::vector<Placement>& world : paths_of(motion)) {
    for (const Skin::Vertex& vertex : vertices)
      take.samples.emplace_back(posed_vertex(vertex, rest, world));
  }
  return take;
}

bool moves_fingers(const Character& wearer, const Motion& motion) {
  const JointIndex finger = wearer.bones.at("LeftHandMiddle2");
  return std::ranges::any_of(motion.frames, [&](const PoseFrame& frame) {
    return frame.pose.rotations[finger].angularDistance(motion.frames[0].pose.rotations[finger]) >
           radians(30);
  });
}

}  // namespace

void measure_retargeting(const std::string& group, const Motion& motion, const Character& character,
                         Figures& figures) {
  const Comparison both(character,
                        retarget_take({named_character(motion.skeleton), motion}, character).motion,
                        motion);
  both.add_angles(group + ".arm_deg", "Arm", "ForeArm", figures);
  both.add_angles(group + ".arm_deg", "ForeArm", "Hand", figures);
  both.add_angles(group + ".leg_deg", "UpLeg", "Leg", figures);
  both.add_angles(group + ".leg_deg", "Leg", "Foot", figures);
  const std::vector<Placement> rest =
      forward_kinematics(character.skeleton, rest_pose(character.skeleton));
  // Hands are left out, as a sword or a shield may be part of them.
  std::vector<Skin::Vertex> body = character.skin.vertices;
  for (const char* hand : {"LeftHand", "RightHand"}) {
    std::erase_if(body, [&](const Skin::Vertex& vertex) {
      return character.skeleton.is_below(vertex.joints[0], character.bones.at(hand));
    });
  }
  for (const std::size_t f : spaced_indices(motion.frames.size(), 60)) {
    double depth = 0;
    for (const Skin::Vertex& vertex : body)
      depth = std::max(depth, -posed_vertex(vertex, rest, both.character_paths[f]).y());
    figures.add_error(group + ".sunk_mm", 1000 * depth);
  }
}

void measure_worn_markers(const std::filesystem::path& motion, const Character& character,
                          Figures& figures) {
  const Motion truth = retarget_take(load_motion(motion), character).motion;
  for (const int fingers : {0, 5, 10}) {
    if (fingers > 0 && !moves_fingers(character, truth)) return;
    const Performance fitted =
        load_take({.take = worn_markers(character, truth, fingers), .up = UpAxis::kPlusY},
                  "worn.c3d", {.up = UpAxis::kPlusY})
            .performances.at(0);
    const Motion solved = solve_take(fitted.actor, fitted.markers).motion;
    const Comparison both(character, truth, solved);
    if (fingers == 0) {
      both.add_distances("worn.joint_mm", figures);
      const Motion live = solve_take(fitted.actor, fitted.markers, {.live = true}).motion;
      Comparison(character, truth, live).add_distances("worn.live_joint_mm", figures);
      continue;
    }
    for (const char* finger : {"Thumb", "Index", "Middle", "Ring", "Pinky"}) {
      for (const int bone : {1, 2}) {
        both.add_angles(fmt::format("worn.finger_{}_deg", fingers),
                        fmt::format("Hand{}{}", finger, bone),
                        fmt::format("Hand{}{}", finger, bone + 1), figures);
      }
    }
  }
}

}  // namespace sinew
