#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/body/skeleton.hpp"

namespace sinew::inline core {

// The joint that serves as each HumanIK bone, as in "LeftForeArm" or "LeftHandIndex2".
using BoneMap = std::map<std::string, JointIndex, std::less<>>;

// A surface that the joints move.
struct Skin {
  struct Vertex {
    // In the world, with the skeleton at rest.
    Vec3 position = Vec3::Zero();
    std::array<JointIndex, 4> joints{};
    // They add up to 1.
    std::array<float, 4> weights{};
    // sRGB, from 0 to 1.
    Vec3 colour = Vec3::Ones();
  };

  std::vector<Vertex> vertices;
  // Anticlockwise from outside.
  std::vector<std::array<std::uint32_t, 3>> triangles;
};

struct CharacterProfile;
struct SpringRig;

// A body to show a motion on. At rest it stands on y = 0 and faces +Z, in metres, in whatever pose
// it was modelled in.
struct Character {
  // A tapered capsule, squashed along the bone's axes by `scale`.
  struct Part {
    JointIndex bone = 0;
    Vec3 from = Vec3::Zero();
    Vec3 to = Vec3::Zero();
    double from_radius = 0;
    double to_radius = 0;
    Vec3 scale = Vec3::Ones();
    // sRGB, from 0 to 1.
    Vec3 colour = Vec3::Ones();
  };

  std::string name;
  // Every bone and every node above one, under unique names. So the root need not be the hips.
  Skeleton skeleton;
  // What is drawn when there is no skin.
  std::vector<Part> parts;
  BoneMap bones;
  Skin skin;
  // world_from_node at rest for each joint, for a file that other programs pose in those axes.
  std::vector<Quat> own_axes;
  // With those, the metres in one unit of each node.
  std::vector<double> own_scales;
  // How far it was raised from where its file has it, to stand on the floor.
  double lift_m = 0;
  // Its hair, tail and skirt; null if it has none.
  std::shared_ptr<const SpringRig> springs;
  // How an animator wants motions adapted to it; null for the defaults.
  std::shared_ptr<const CharacterProfile> profile;
};

}  // namespace sinew::inline core
