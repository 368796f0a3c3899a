#include "proto/body_messages.hpp"

#include <algorithm>
#include <cmath>

#include "core/math/rotation.hpp"
#include "platform/text.hpp"
#include "proto/stream.hpp"

namespace sinew::proto {
namespace {

// Up to 82 degrees then fit in two bytes, and rounding moves a hand by about 0.1 mm.
constexpr double kRotationStep = radians(0.01);

void pack_part(const Character::Part& part, v1::Part& message) {
  message.set_joint(part.bone);
  pack(part.from, *message.mutable_start());
  pack(part.to, *message.mutable_end());
  message.set_start_radius(part.from_radius);
  message.set_end_radius(part.to_radius);
  pack(part.scale, *message.mutable_scale());
  pack(part.colour, *message.mutable_colour());
}

Skin unpack_skin(const v1::Skin& message, const Skeleton& skeleton) {
  const auto count = static_cast<std::uint32_t>(message.colours().size() / 3);
  const auto all_below = [](const auto& indices, std::size_t end) {
    return std::ranges::all_of(indices, [&](std::uint32_t index) { return index < end; });
  };
  if (message.positions_size() != 3L * count || message.joints_size() != 4L * count ||
      message.weights_size() != 4L * count || message.triangles_size() % 3 != 0 ||
      !all_below(message.joints(), skeleton.size()) || !all_below(message.triangles(), count)) {
    throw StreamError("a skin does not fit together");
  }
  Skin skin{std::vector<Skin::Vertex>(count)};
  for (std::uint32_t v = 0; v < count; ++v) {
    Skin::Vertex& vertex = skin.vertices[v];
    for (int i = 0; i < 3; ++i) {
      vertex.position[i] = message.positions(3 * v + i);
      vertex.colour[i] = static_cast<unsigned char>(message.colours()[3 * v + i]) / 255.0;
    }
    std::copy_n(message.joints().begin() + 4 * v, 4, vertex.joints.begin());
    std::copy_n(message.weights().begin() + 4 * v, 4, vertex.weights.begin());
  }
  const auto& corners = message.triangles();
  for (int i = 0; i < corners.size(); i += 3) {
    skin.triangles.push_back({corners[i], corners[i + 1], corners[i + 2]});
  }
  return skin;
}

}  // namespace

void pack(const Vec3& vector, v1::Vector3& message) {
  message.set_x(vector.x());
  message.set_y(vector.y());
  message.set_z(vector.z());
}

void pack(const Vec3& colour, v1::Colour& message) {
  message.set_r(colour.x());
  message.set_g(colour.y());
  message.set_b(colour.z());
}

Vec3 unpack(const v1::Colour& message) { return {message.r(), message.g(), message.b()}; }

void pack(const Quat& rotation, v1::Quaternion& message) {
  message.set_x(rotation.x());
  message.set_y(rotation.y());
  message.set_z(rotation.z());
  message.set_w(rotation.w());
}

void pack(const Skeleton& skeleton, v1::Skeleton& message) {
  for (const Joint& joint : skeleton.joints) {
    v1::Joint& packed = *message.add_joints();
    packed.set_name(platform::as_utf8(joint.name));
    packed.set_parent(joint.parent == kNoJoint ? -1 : static_cast<int>(joint.parent));
    pack(joint.offset, *packed.mutable_offset());
    if (joint.tip) pack(*joint.tip, *packed.mutable_tip());
  }
}

void pack(const Pose& pose, v1::Pose& message) {
  pack(pose.root_position, *message.mutable_root_position());
  message.mutable_rotations()->Reserve(3 * std::ssize(pose.rotations));
  for (const Quat& rotation : pose.rotations) {
    const Vec3 vector = log_rotation(rotation);
    for (const double angle : vector) message.add_rotations(std::lround(angle / kRotationStep));
  }
  for (const Shift& shift : pose.shifts) {
    v1::Shift& packed = *message.add_shifts();
    packed.set_joint(shift.joint);
    pack(shift.by, *packed.mutable_by());
  }
}

void pack(const Character& character, v1::Character& message) {
  message.set_name(platform::as_utf8(character.name));
  pack(character.skeleton, *message.mutable_skeleton());
  for (const Character::Part& part : character.parts) pack_part(part, *message.add_parts());
  for (const auto& [bone, joint] : character.bones) (*message.mutable_bones())[bone] = joint;
}

void pack(const Skin& skin, v1::Skin& message) {
  for (const Skin::Vertex& vertex : skin.vertices) {
    for (int i = 0; i < 3; ++i) {
      message.add_positions(vertex.position[i]);
      message.mutable_colours()->push_back(
          static_cast<char>(std::lround(255 * std::clamp(vertex.colour[i], 0.0, 1.0))));
    }
    for (const JointIndex joint : vertex.joints) message.add_joints(joint);
    for (const float weight : vertex.weights) message.add_weights(weight);
  }
  for (const auto& triangle : skin.triangles) {
    for (const std::uint32_t corner : triangle) message.add_triangles(corner);
  }
}

Vec3 unpack(const v1::Vector3& message) {
  Vec3 vector(message.x(), message.y(), message.z());
  if (!vector.allFinite()) throw StreamError("a position is not a number");
  return vector;
}

Quat unpack(const v1::Quaternion& message) {
  return Quat(message.w(), message.x(), message.y(), message.z()).normalized();
}

Skeleton unpack(const v1::Skeleton& message) {
  Skeleton skeleton;
  for (const v1::Joint& packed : message.joints()) {
    Joint joint{.name = packed.name(), .offset = unpack(packed.offset())};
    if (!skeleton.joints.empty()) {
      joint.parent = static_cast<JointIndex>(packed.parent());
      if (joint.parent >= skeleton.size()) throw StreamError("a joint comes before its parent");
    }
    if (packed.has_tip()) joint.tip = unpack(packed.tip());
    skeleton.joints.push_back(std::move(joint));
  }
  return skeleton;
}

Pose unpack(const v1::Pose& message, const Skeleton& skeleton) {
  const auto& steps = message.rotations();
  if (skeleton.joints.empty() || steps.size() != 3 * std::ssize(skeleton.joints)) {
    throw StreamError("a pose does not fit its skeleton");
  }
  Pose pose{unpack(message.root_position()), {}};
  pose.rotations.reserve(skeleton.size());
  for (int i = 0; i < steps.size(); i += 3) {
    pose.rotations.push_back(
        exp_rotation(kRotationStep * Vec3(steps[i], steps[i + 1], steps[i + 2])));
  }
  for (const v1::Shift& shift : message.shifts()) {
    const JointIndex before = pose.shifts.empty() ? 0 : pose.shifts.back().joint;
    if (shift.joint() <= before || shift.joint() >= skeleton.size()) {
      throw StreamError("a pose does not fit its skeleton");
    }
    pose.shifts.push_back({shift.joint(), unpack(shift.by())});
  }
  return pose;
}

Character unpack(const v1::Character& message) {
  Character character{message.name(), unpack(message.skeleton()), {}};
  for (const v1::Part& part : message.parts()) {
    if (part.joint() >= character.skeleton.size()) throw StreamError("a part has no joint");
    character.parts.push_back({part.joint(), unpack(part.start()), unpack(part.end()),
                               part.start_radius(), part.end_radius(), unpack(part.scale()),
                               unpack(part.colour())});
  }
  for (const auto& [bone, joint] : message.bones()) {
    if (joint >= character.skeleton.size()) throw StreamError("a bone has no joint");
    character.bones[bone] = joint;
  }
  character.skin = unpack_skin(message.skin(), character.skeleton);
  return character;
}

void pack(const Camera& camera, v1::Camera& message) {
  message.set_name(platform::as_utf8(camera.name));
  pack(camera.position(), *message.mutable_position());
  pack(camera.camera_from_world.rotation.conjugate(), *message.mutable_rotation());
  message.set_width_px(camera.lens.width);
  message.set_height_px(camera.lens.height);
  message.set_focal_x_px(camera.lens.focal.x());
  message.set_focal_y_px(camera.lens.focal.y());
}

Camera unpack(const v1::Camera& message) {
  Camera camera{.name = message.name()};
  camera.lens.width = message.width_px();
  camera.lens.height = message.height_px();
  camera.lens.focal = {message.focal_x_px(), message.focal_y_px()};
  camera.lens.centre = Vec2(camera.lens.width - 1.0, camera.lens.height - 1.0) / 2;
  camera.camera_from_world =
      Rigid3{unpack(message.rotation()), unpack(message.position())}.inverse();
  return camera;
}

}  // namespace sinew::proto
