#pragma once

#include <nlohmann/json.hpp>

#include "core/body/character.hpp"
#include "core/retarget/clip.hpp"
#include "tests/support/files.hpp"

namespace sinew::test {

// A glTF file that is made without Sinew's writer.
struct TestGltf {
  nlohmann::json json;
  std::string binary;

  // These give the index of the new accessor.
  std::size_t add_bytes(std::string_view bytes, int component_type, const std::string& type,
                        std::size_t count);
  std::size_t add_floats(const std::vector<float>& values, const std::string& type,
                         std::size_t width);
  // Of the node with that name.
  std::size_t node(const std::string& name) const;
  // As NAME.gltf and "NAME data.bin".
  std::filesystem::path write(const Scratch& scratch, const std::string& name) const;
};

// One of the ways in which files store the same figure.
struct RigStyle {
  std::string name = "plain";
  Eigen::Affine3d file_from_figure = Eigen::Affine3d::Identity();
  // Of the node above the hips.
  Quat armature_rotation = Quat::Identity();
  Vec3 armature_scale = Vec3::Ones();
  // What the inverse bind matrices have baked in.
  Eigen::Affine3d file_from_mesh = Eigen::Affine3d::Identity();
  bool rotated_bones = false;
  bool matrices = false;
  // Else each bone carries a rigid mesh.
  bool skinned = true;
};

std::vector<RigStyle> rig_styles();

// human_skeleton() with a triangle on each joint, whose first corner is on the floor for the feet.
// Node 0 is the armature, and joint j is node j + 1.
TestGltf make_rig(const RigStyle& style);

// A second at 30 Hz in which every bone swings, the hips travel and turn, and a prop flies by.
Clip exercise(const Character& character);

// Every tenth key, with slopes that bend the curves well away from straight lines.
Clip with_cubic_keys(Clip clip);

Motion played(const Clip& clip, const Skeleton& skeleton);
std::vector<Vec3> posed_skin(const Character& character, const std::vector<Placement>& places);

}  // namespace sinew::test
