#include "client/desktop/picture.hpp"

#include <algorithm>

namespace sinew::view {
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

// A patch on the floor under each heel and toe that touches it.
void add_contacts(Picture& picture, const Skeleton& skeleton, const std::vector<Placement>& joints,
                  const std::array<FootContact, 2>& feet, double radius) {
  for (std::size_t side = 0; side < feet.size(); ++side) {
    const auto ankle = skeleton.find(sided(side, "Foot"));
    if (!ankle || !feet[side].any()) continue;
    const Vec3 ball = skeleton.bone(*ankle);
    const Vec3 heel = on_floor(joints[*ankle] * Vec3(0, ball.y(), -0.15 * ball.z()));
    const Vec3 toe = on_floor(joints[*ankle] * Vec3(0, ball.y(), 1.2 * ball.z()));
    picture.patches.push_back(
        shape_of({0, feet[side].heel ? heel : toe, feet[side].toe ? toe : heel, radius, radius,
                  Vec3(1, 0.01, 1), 0.62 * kContactColour},
                 {}, 1));
  }
}

void add_caption(Picture& picture, const std::string& text, const std::vector<Placement>& joints) {
  double top = joints[0].position.y();
  for (const Placement& joint : joints) top = std::max(top, joint.position.y());
  const Vec3 over_head = on_floor(joints[0].position) + Vec3(0, top + 0.36, 0);
  picture.labels.push_back({text, over_head, true});
}

void add_markers(Picture& picture, const StreamScene::Actor& known, const StreamFrame::Actor& actor,
                 const Toggles& toggles) {
  for (std::size_t index = 0; index < actor.markers.size(); ++index) {
    const Sample& marker = actor.markers[index];
    if (!marker) continue;
    if (toggles.markers) picture.details.push_back(dot(*marker, 0.012, kMarkerColour, 0.75));
    if (toggles.marker_names) picture.labels.push_back({known.marker_names[index], *marker});
  }
}

void add_actor(Picture& picture, const StreamScene::Actor& known, const StreamFrame::Actor& actor,
               const Toggles& toggles) {
  add_markers(picture, known, actor, toggles);
  if (!actor.pose || (!toggles.skeleton && !toggles.markers)) return;
  picture.subjects.extend(actor.pose->root_position);
  const std::vector<Placement> joints = forward_kinematics(known.skeleton, *actor.pose);
  add_caption(picture, known.name, joints);
  if (!toggles.skeleton) return;
  add_skeleton(picture, known.skeleton, joints, actor.tracked ? kSkeletonColour : kHeldColour);
  if (toggles.contacts) add_contacts(picture, known.skeleton, joints, actor.feet, 0.055);
}

void add_character(Picture& picture, const Character& character, const StreamFrame::Actor& actor,
                   const Vec3& shift, const Toggles& toggles) {
  Pose pose = *actor.character_pose;
  pose.root_position += shift;
  picture.subjects.extend(pose.root_position);
  const std::vector<Placement> joints = forward_kinematics(character.skeleton, pose);
  for (Character::Part part : character.parts) {
    if (!actor.tracked) part.colour = (part.colour + 2 * kHeldColour) / 3;
    picture.bodies.push_back(shape_of(part, joints[part.bone]));
  }
  if (toggles.contacts) add_contacts(picture, character.skeleton, joints, actor.feet, 0.078);
  if (actor.pose && toggles.side_by_side) add_caption(picture, character.name, joints);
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

// Such a camera would fill the view, or its stand would cross the actor.
bool is_in_the_way(const Camera& camera, const Orbit& orbit) {
  return on_floor(camera.position() - orbit.eye()).norm() < std::min(0.8 * orbit.distance_m, 4.0);
}

}  // namespace

Picture Painter::paint(const StreamScene& scene, const StreamFrame& frame, const Toggles& toggles,
                       const Orbit& orbit) {
  Picture picture;
  for (const StreamFrame::Actor& actor : frame.actors) {
    const StreamScene::Actor& known = *scene.find(actor.id);
    add_actor(picture, known, actor, toggles);
    if (!actor.character_pose || !toggles.character) continue;
    Vec3 shift = Vec3::Zero();
    if (actor.pose) {
      const Vec3 apart = on_floor(actor.pose->root_position - actor.character_pose->root_position);
      shift = to_actor_.try_emplace(actor.id, apart).first->second;
      if (toggles.side_by_side) shift += kBesideM * orbit.world_from_view().col(0);
    }
    add_character(picture, known.character, actor, shift, toggles);
  }
  for (const Vec3& point : frame.points) {
    if (toggles.points) picture.details.push_back(dot(point, 0.012, kPointColour, 0.75));
  }
  for (const Camera& camera : scene.cameras) {
    if (toggles.cameras && !is_in_the_way(camera, orbit)) add_camera(picture, camera);
  }
  return picture;
}

}  // namespace sinew::view
