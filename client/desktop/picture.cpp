#include "client/desktop/picture.hpp"
#include "core/humanoid/body_joints.hpp"

#include <algorithm>

namespace sinew::client {
namespace {

constexpr double kBesideM = 1.25;
const Vec3 kHeldColour(0.42, 0.44, 0.48);

template <class Matrix>
auto as_floats(const Matrix& matrix) {
  std::array<float, Matrix::SizeAtCompileTime> floats{};
  std::copy_n(matrix.data(), floats.size(), floats.begin());
  return floats;
}

std::array<float, 4> as_floats(const Vec3& first, double last) {
  return as_floats(Eigen::Vector4d(first.x(), first.y(), first.z(), last));
}

Shape shape_of(const Character::Part& part, const Placement& world_from_part, double glow = 0) {
  const Vec3 scale = part.scale.cwiseMax(1e-3);
  return {as_floats(part.from.cwiseQuotient(scale), part.from_radius),
          as_floats(part.to.cwiseQuotient(scale), part.to_radius),
          as_floats(Mat3(world_from_part.rotation * scale.asDiagonal())),
          as_floats(world_from_part.position), as_floats(part.colour, glow)};
}

Shape rod(const Vec3& from, const Vec3& to, double radius, const Vec3& colour, double glow) {
  return shape_of({0, from, to, radius, radius, Vec3::Ones(), colour}, {}, glow);
}

Shape dot(const Vec3& at, double radius, const Vec3& colour, double glow) {
  return rod(at, at, radius, colour, glow);
}

Vec3 on_floor(const Vec3& point) { return {point.x(), 0, point.z()}; }

void add_skeleton(Picture& picture, const Skeleton& skeleton, const std::vector<Placement>& joints,
                  const Vec3& colour) {
  const auto add_bone = [&](const Placement& joint, const Vec3& end) {
    const double radius = std::min(0.12 * end.norm(), 0.021);
    const Vec3 start = 2 * radius * end.normalized();
    picture.bones.push_back(
        shape_of({0, start, end, radius, 0.35 * radius, Vec3::Ones(), colour}, joint, 0.15));
  };
  for (JointIndex index = 0; index < skeleton.size(); ++index) {
    const Joint& joint = skeleton[index];
    picture.bones.push_back(dot(joints[index].position, 0.017, colour.cwiseSqrt(), 0.15));
    if (joint.parent != kNoJoint) add_bone(joints[joint.parent], joint.offset);
    if (joint.tip) add_bone(joints[index], *joint.tip);
  }
}

// A patch on the floor under the heel and the toe, if they touch it.
void add_contact(Picture& picture, const Placement& ankle, const Vec3& ball,
                 const FootContact& foot, double radius) {
  if (!foot.any()) return;
  const Vec3 heel = on_floor(ankle * Vec3(0, ball.y(), -0.15 * ball.z()));
  const Vec3 toe = on_floor(ankle * Vec3(0, ball.y(), 1.2 * ball.z()));
  picture.patches.push_back(shape_of({0, foot.heel ? heel : toe, foot.toe ? toe : heel, radius,
                                      radius, Vec3(1, 0.01, 1), 0.62 * kContactColour},
                                     {}, 1));
}

void add_caption(Picture& picture, const std::string& text, const Vec3& hips,
                 const std::vector<Placement>& joints) {
  double top = hips.y();
  for (const Placement& joint : joints) top = std::max(top, joint.position.y());
  const Vec3 over_head = on_floor(hips) + Vec3(0, top + 0.36, 0);
  picture.labels.push_back({text, over_head, true});
}

void add_markers(Picture& picture, const proto::StreamScene::Actor& known,
                 const proto::StreamFrame::Actor& actor, const Toggles& toggles,
                 const MarkerMarks& marks) {
  for (std::size_t index = 0; index < actor.markers.size(); ++index) {
    const Sample& marker = actor.markers[index];
    if (!marker || !toggles.markers) continue;
    const std::string& name = known.marker_names[index];
    const auto mark = marks.contains(name) ? marks.find(name) : marks.find(known.name + ":" + name);
    picture.details.push_back(mark == marks.end() ? dot(*marker, 0.012, kMarkerColour, 0.75)
                                                  : dot(*marker, 0.018, mark->second, 0.9));
    picture.markers.push_back({*marker, known.name, name});
    if (toggles.marker_names) picture.labels.push_back({name, *marker});
  }
}

void add_actor(Picture& picture, const proto::StreamScene::Actor& known,
               const proto::StreamFrame::Actor& actor, const Toggles& toggles,
               const MarkerMarks& marks) {
  add_markers(picture, known, actor, toggles, marks);
  if (!actor.pose || (!toggles.skeleton && !toggles.markers)) return;
  picture.subjects.extend(actor.pose->root_position);
  const std::vector<Placement> joints = forward_kinematics(known.skeleton, *actor.pose);
  add_caption(picture, known.name, joints[0].position, joints);
  if (!toggles.skeleton) return;
  add_skeleton(picture, known.skeleton, joints, actor.tracked ? kSkeletonColour : kHeldColour);
  for (JointIndex j = 0; j < joints.size() && actor.id <= toggles.posable_actors; ++j)
    picture.joints.push_back({joints[j].position, known.name, known.skeleton[j].name});
  for (std::size_t i = 0; i < known.ankles.size() && toggles.contacts; ++i) {
    const JointIndex ankle = known.ankles[i];
    add_contact(picture, joints[ankle], known.skeleton.bone(ankle), actor.feet[i], 0.055);
  }
}

void add_bone_picks(Picture& picture, const proto::StreamScene::Actor& known,
                    const std::vector<Placement>& joints) {
  const Character& character = *known.character;
  std::vector<std::string> names(joints.size());
  for (JointIndex j = 0; j < joints.size(); ++j) {
    if (character.skeleton.is_below(j, hips_joint(character)))
      names[j] = character.skeleton[j].name;
  }
  for (const auto& [name, joint] : character.bones) names[joint] = name;
  for (JointIndex j = 0; j < joints.size(); ++j) {
    if (!names[j].empty()) picture.joints.push_back({joints[j].position, known.name, names[j]});
  }
  for (const auto& [name, joint] : limb_ends(character))
    picture.limbs.push_back({joints[joint].position, known.name, name});
}

// Its markers, each joined to the next two.
void add_prop(Picture& picture, const Prop& prop, const PropFrame& frame) {
  const Rigid3& place = *frame.world_from_prop;
  const Vec3& colour = frame.tracked ? kPropColour : kHeldColour;
  const std::size_t count = prop.offsets.size();
  for (std::size_t m = 0; m < count; ++m) {
    const Vec3 marker = place * prop.offsets[m];
    picture.bones.push_back(dot(marker, 0.014, colour.cwiseSqrt(), 0.6));
    for (const std::size_t next : {m + 1, m + 2}) {
      picture.bones.push_back(rod(marker, place * prop.offsets[next % count], 0.005, colour, 0.4));
    }
  }
  picture.labels.push_back({prop.name, place.translation});
}

void add_camera(Picture& picture, const Camera& camera) {
  constexpr double kConeLengthM = 0.3;
  const Rigid3 world_from_camera = camera.camera_from_world.inverse();
  const Vec3& lens = world_from_camera.translation;
  const Vec3 back = world_from_camera * Vec3(0, 0, -0.1);
  picture.details.push_back(rod(back, lens, 0.055, kCameraColour, 0));
  picture.details.push_back(
      dot(world_from_camera * Vec3(0, 0, 0.035), 0.034, kSkeletonColour, 0.8));
  picture.details.push_back(rod(back, on_floor(back), 0.007, 0.42 * kCameraColour, 0.7));
  const Vec2 size(camera.lens.width, camera.lens.height);
  const Vec2 half = size.cwiseQuotient(2 * camera.lens.focal.cwiseMax(0.25 * size).cwiseMax(1));
  const auto corner = [&](int turn) {
    const Vec3 ray(turn % 4 < 2 ? half.x() : -half.x(), (turn + 1) % 4 < 2 ? half.y() : -half.y(),
                   1);
    return world_from_camera * Vec3(kConeLengthM * ray);
  };
  for (int turn = 0; turn < 4; ++turn) {
    picture.details.push_back(rod(lens, corner(turn), 0.004, 0.8 * kCameraColour, 1));
    picture.details.push_back(rod(corner(turn), corner(turn + 1), 0.004, 0.8 * kCameraColour, 1));
  }
  picture.labels.push_back({camera.name, lens + Vec3(0, 0.3, 0)});
}

void lay_on_actor(std::vector<Placement>& joints, const Character& character, const Vec3& hips,
                  const Skeleton& actor, const Pose& pose) {
  const double own_height = hips_of(character, rest_pose(character.skeleton)).translation.y();
  const double scale =
      own_height > 0 && actor[0].offset.y() > 0 ? actor[0].offset.y() / own_height : 1;
  for (Placement& joint : joints)
    joint = {scale * joint.rotation, pose.root_position + scale * (joint.position - hips)};
}

std::vector<JointMatrix> skinning(const Skeleton& skeleton, const std::vector<Placement>& joints) {
  std::vector<Vec3> at_rest;
  std::vector<JointMatrix> matrices;
  for (JointIndex j = 0; j < skeleton.size(); ++j) {
    at_rest.emplace_back(skeleton[j].offset +
                         (j == 0 ? Vec3(0, 0, 0) : at_rest[skeleton[j].parent]));
    matrices.push_back(joint_matrix(joints[j].rotation, joints[j] * -at_rest[j]));
  }
  return matrices;
}

// The scene's own, as a camera with the axes of a real one.
Camera camera_of(const Shot& shot) {
  Camera camera{.name = shot.camera};
  camera.lens.width = 1600;
  camera.lens.height = 900;
  camera.lens.focal = Vec2::Constant(450 / std::tan(shot.field_of_view / 2));
  camera.camera_from_world = (shot.world_from_camera * Rigid3{Quat(0, 1, 0, 0)}).inverse();
  return camera;
}

// Such a camera would fill the view, or its stand would cross the actor.
bool is_in_the_way(const Camera& camera, const Orbit& orbit) {
  return on_floor(camera.position() - orbit.eye()).norm() < std::min(0.8 * orbit.distance_m, 4.0);
}

}  // namespace

Rigid3 hips_of(const Character& character, const Pose& pose) {
  return world_from_joint(character.skeleton, pose, hips_joint(character));
}

void Painter::add_character(Picture& picture, const proto::StreamScene::Actor& known,
                            const proto::StreamFrame::Actor& actor, const Subject& subject) {
  const Toggles& toggles = subject.toggles;
  const Character& character = *known.character;
  Pose pose = *actor.character_pose;
  if (actor.pose) {
    const Vec3 apart = on_floor(actor.pose->root_position - hips_of(character, pose).translation);
    pose.root_position += to_actor_.try_emplace(actor.id, apart).first->second;
    if (toggles.side_by_side)
      pose.root_position += kBesideM * subject.orbit.world_from_view().col(0);
  }
  const Vec3 hips = hips_of(character, pose).translation;
  picture.subjects.extend(hips);
  std::vector<Placement> joints = forward_kinematics(character.skeleton, pose);
  if (toggles.on_actor && actor.pose)
    lay_on_actor(joints, character, hips, known.skeleton, *actor.pose);
  if (const auto look = subject.looks.character(known.character_file, known.character)) {
    picture.figures.push_back({look, skinning(character.skeleton, joints), Vec3::Ones(),
                               actor.tracked ? 0 : 0.7, actor.expressions});
  } else if (character.parts.empty()) {
    add_skeleton(picture, character.skeleton, joints, kCharacterColour);
  } else {
    for (Character::Part part : character.parts) {
      if (!actor.tracked) part.colour = (part.colour + 2 * kHeldColour) / 3;
      picture.bodies.push_back(shape_of(part, joints[part.bone]));
    }
  }
  if (!actor.pose && actor.id <= toggles.posable_actors) add_bone_picks(picture, known, joints);
  for (std::size_t v = 0; v < character.skin.vertices.size(); v += 16)
    picture.tallest_m = std::max(picture.tallest_m, character.skin.vertices[v].position.y());
  if (toggles.contacts && !(toggles.shot && subject.frame.scenery.shot)) {
    const std::vector<FootJoints> feet = feet_of(character);
    for (std::size_t i = 0; i < feet.size(); ++i)
      add_contact(picture, joints[feet[i].ankle], character.skeleton.bone(feet[i].ankle),
                  actor.feet[i], 0.078);
  }
  if (actor.pose && toggles.side_by_side) add_caption(picture, character.name, hips, joints);
}

void add_trails(Picture& picture, const proto::StreamFrame& from, const proto::StreamFrame& to,
                double newer) {
  for (std::size_t a = 0; a < std::min(from.actors.size(), to.actors.size()); ++a) {
    const std::vector<Sample>& was = from.actors[a].markers;
    const std::vector<Sample>& is = to.actors[a].markers;
    for (std::size_t m = 0; m < std::min(was.size(), is.size()); ++m) {
      if (was[m] && is[m])
        picture.details.push_back(
            rod(*was[m], *is[m], 0.0025, (0.3 + 0.5 * newer) * kMarkerColour, 1));
    }
  }
}

Picture Painter::paint(const Subject& subject) {
  const auto& [scene, frame, toggles, orbit, marks, looks] = subject;
  Picture picture;
  for (const proto::StreamFrame::Actor& actor : frame.actors) {
    const proto::StreamScene::Actor& known = *scene.find(actor.id);
    add_actor(picture, known, actor, toggles, marks);
    if (actor.character_pose && toggles.character) add_character(picture, known, actor, subject);
  }
  for (std::size_t p = 0; p < frame.props.size() && toggles.props; ++p) {
    if (frame.props[p].world_from_prop) add_prop(picture, scene.props[p], frame.props[p]);
  }
  for (const Vec3& point : frame.points) {
    if (!toggles.points) break;
    picture.details.push_back(dot(point, 0.012, kPointColour, 0.75));
    picture.markers.push_back({point});
  }
  for (const Camera& camera : scene.cameras) {
    if (toggles.cameras && !is_in_the_way(camera, orbit)) add_camera(picture, camera);
  }
  if (toggles.props) add_scenery(picture, scene.scenery, frame.scenery, looks);
  if (frame.scenery.shot && toggles.cameras && !toggles.shot)
    add_camera(picture, camera_of(*frame.scenery.shot));
  return picture;
}

}  // namespace sinew::client
