#include "server/outputs/qtm/qtm_scene.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/math/rotation.hpp"
#include "core/retarget/shape/t_pose.hpp"

namespace sinew::server {
namespace {

const Quat& qtm_from_world() {
  static const Quat rotation = about(Vec3::UnitX(), kPi / 2);
  return rotation;
}

// Our bodies rest facing +Z, which would be QTM's -Y.
const Quat& segment_from_rest() {
  static const Quat rotation = about(Vec3::UnitZ(), kPi) * qtm_from_world();
  return rotation;
}

// A joint without a name is left out, and its children hang from the one above.
void add_segments(QtmScene::Body& body, const std::map<JointIndex, std::string>& names,
                  const Pose& t_pose) {
  const std::vector<Placement> rest = forward_kinematics(body.skeleton, t_pose);
  std::vector<std::vector<JointIndex>> children(body.skeleton.size());
  for (JointIndex j = body.skeleton.size() - 1; j > 0; --j)
    children[body.skeleton[j].parent].push_back(j);
  std::vector<std::pair<JointIndex, std::optional<std::size_t>>> open{{0, std::nullopt}};
  while (!open.empty()) {
    auto [joint, parent] = open.back();
    open.pop_back();
    if (names.contains(joint)) {
      // Clients know one root.
      if (!parent && !body.segments.empty()) parent = 0;
      const Vec3 from = parent ? rest[body.segments[*parent].joint].position : Vec3::Zero();
      body.segments.push_back({names.at(joint), joint, parent, Quat(rest[joint].rotation),
                               1000 * (segment_from_rest() * (rest[joint].position - from))});
      parent = body.segments.size() - 1;
    }
    for (const JointIndex child : children[joint]) open.emplace_back(child, parent);
  }
}

QtmScene::Body body_of(const proto::StreamScene::Actor& actor, std::size_t place,
                       bool as_character) {
  QtmScene::Body body{actor.name, place, as_character,
                      as_character ? actor.character->skeleton : actor.skeleton,
                      actor.marker_names.size()};
  const bool is_mapped = as_character && !actor.character->bones.empty();
  std::map<JointIndex, std::string> names;
  for (JointIndex j = 0; j < body.skeleton.size() && !is_mapped; ++j)
    names[j] = body.skeleton[j].name;
  for (const auto& [name, joint] : is_mapped ? actor.character->bones : BoneMap())
    names[joint] = name;
  if (!names.empty())
    add_segments(body, names, is_mapped ? t_pose(*actor.character) : rest_pose(body.skeleton));
  return body;
}

}  // namespace

Vec3 in_qtm_space(const Vec3& point) { return 1000 * (qtm_from_world() * point); }

Quat in_qtm_space(const Quat& rotation) {
  return qtm_from_world() * rotation * qtm_from_world().conjugate();
}

QtmScene::QtmScene(const proto::StreamScene& scene, bool characters)
    : rate(scene.rate),
      smoothing_delay_s(scene.smoothing_delay_s),
      prop_scale(characters && scene.character_scale > 0 ? scene.character_scale : 1),
      props(scene.props) {
  const auto add_labels = [&](const std::string& owner, const std::vector<std::string>& names) {
    for (const std::string& name : names) labels.push_back(fmt::format("{}_{}", owner, name));
  };
  for (const proto::StreamScene::Actor& actor : scene.actors) {
    add_labels(actor.name, actor.marker_names);
    skeletons.push_back(body_of(actor, skeletons.size(), characters || actor.skeleton.size() == 0));
  }
  for (const Prop& prop : props) add_labels(prop.name, prop.marker_names);
}

std::string QtmScene::outline() const {
  std::string text = fmt::format("{} {} {}", rate, timecode_rate, fmt::join(labels, "\n"));
  for (const Body& body : skeletons) {
    text += "\n" + body.name;
    for (const Segment& segment : body.segments) text += " " + segment.name;
  }
  return text;
}

std::vector<Rigid3> QtmScene::Body::posed(const proto::StreamFrame& frame, bool in_world) const {
  const proto::StreamFrame::Actor& shown = frame.actors.at(actor);
  const std::optional<Pose>& pose = is_character ? shown.character_pose : shown.pose;
  if (!pose) return {};
  std::vector<Rigid3> joints;
  place_joints(skeleton, *pose, joints);
  std::vector<Rigid3> places;
  for (const Segment& segment : segments) {
    const Rigid3& joint = joints[segment.joint];
    places.push_back({qtm_from_world() * joint.rotation * segment.world_from_rest.conjugate() *
                          segment_from_rest().conjugate(),
                      in_qtm_space(joint.translation)});
  }
  for (std::size_t s = places.size(); !in_world && s-- > 0;) {
    if (segments[s].parent) places[s] = places[*segments[s].parent].inverse() * places[s];
  }
  return places;
}

}  // namespace sinew::server
