#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "formats/character/gltf/readers.hpp"
#include "formats/character/model_file.hpp"

namespace sinew::formats {
namespace {

using StatedBones = std::map<std::string, NodeIndex>;

// Without bound or stated bones, a rig is made of rigid meshes. One on an empty node hangs on a
// bone, and one on another mesh is a bone itself.
std::vector<bool> bone_like_nodes(const Model& model, const std::vector<bool>& known) {
  std::vector<bool> shows_mesh(model.nodes.size());
  for (const Model::Mesh& mesh : model.meshes) shows_mesh[mesh.node] = true;
  const bool rigid = std::ranges::count(known, true) == 0;
  std::vector<bool> bone(model.nodes.size());
  const std::vector<NodeIndex> order = parents_first(model);
  for (std::size_t i = order.size(); i-- > 0;) {
    const NodeIndex n = order[i];
    const NodeIndex parent = model.nodes[n].parent;
    if (known[n] || !shows_mesh[n] || (rigid && parent != kNoNode && shows_mesh[parent])) {
      bone[n] = true;
    }
    if (bone[n] && parent != kNoNode) bone[parent] = true;
  }
  return bone;
}

// A skeleton has one root, so of several trees the one with the most bones is the character.
void choose_joints(CharacterFile& file, const StatedBones& stated) {
  Model& model = file.model;
  std::vector<bool> known = bound_nodes(model);
  for (const auto& [bone, node] : stated) known[node] = true;
  const std::vector<bool> bone = bone_like_nodes(model, known);
  const std::vector<NodeIndex> tops = top_nodes(model);
  // Known bones count before all others.
  std::vector<std::pair<int, int>> counts(model.nodes.size());
  for (NodeIndex n = 0; n < model.nodes.size(); ++n) {
    if (known[n]) ++counts[tops[n]].first;
    if (bone[n]) ++counts[tops[n]].second;
  }
  const NodeIndex top = stated.contains("Hips") ? tops[stated.at("Hips")]
                                                : std::ranges::max_element(counts) - counts.begin();
  for (const NodeIndex n : parents_first(model)) {
    if (!bone[n] || tops[n] != top) continue;
    model.nodes[n].joint = file.joint_nodes.size();
    file.joint_nodes.push_back(n);
  }
  if (file.joint_nodes.empty()) throw std::invalid_argument("the file has no skeleton");
  if (const auto others = std::ranges::count(known, true) - counts[top].first; others > 0) {
    file.guesses.push_back(
        fmt::format("{} bones are not joined to the skeleton, and stay still", others));
  }
}

// Bones that the file maps or binds keep their names first, then other joints.
void name_nodes(CharacterFile& file, const StatedBones& stated) {
  std::vector<Model::Node>& nodes = file.model.nodes;
  NameGiver names;
  std::map<std::string, NodeIndex> owners;
  const std::vector<bool> bound = bound_nodes(file.model);
  for (const auto& [bone, n] : stated) owners.try_emplace(nodes[n].name, n);
  for (const NodeIndex n : file.joint_nodes) {
    if (bound[n]) owners.try_emplace(nodes[n].name, n);
  }
  for (const NodeIndex n : file.joint_nodes) owners.try_emplace(nodes[n].name, n);
  for (const Model::Node& node : nodes) names.reserve(node.name);
  int repeated = 0;
  for (NodeIndex n = 0; n < nodes.size(); ++n) {
    std::string& name = nodes[n].name;
    if (name.empty()) {
      name = names.unique(fmt::format("node_{}", n));
    } else if (const auto owner = owners.find(name); owner != owners.end() && owner->second != n) {
      name = names.unique(name);
      ++repeated;
    }
  }
  if (repeated > 0) {
    file.guesses.push_back(
        fmt::format("{} nodes had the name of a bone, and are given a number", repeated));
  }
}

// The finder sees the rig in the axes and the unit that the file states.
HumanoidHints all_hints(const Model& model, const StatedBones& stated, HumanoidHints hints) {
  if (hints.metres_per_unit) *hints.metres_per_unit /= model.metres_per_unit;
  if (hints.up) hints.up = model.y_up_from_file * *hints.up;
  if (hints.forward) hints.forward = model.y_up_from_file * *hints.forward;
  std::set<std::string> taken;
  for (const auto& [bone, name] : hints.bones) taken.insert(name);
  for (const auto& [bone, node] : stated) {
    const std::string& name = model.nodes[node].name;
    if (taken.contains(name) || !hints.bones.try_emplace(bone, name).second) continue;
    hints.places[bone] = "the VRM bone map";
  }
  if (!stated.empty() && !hints.metres_per_unit) hints.metres_per_unit = 1;
  return hints;
}

// The lowest point of the feet's skin. With none, the file's own floor if the feet stand on it.
double sole_height(const Character& character) {
  const Skeleton& skeleton = character.skeleton;
  const JointIndex left = character.bones.at("LeftFoot");
  const JointIndex right = character.bones.at("RightFoot");
  std::vector<bool> of_foot(skeleton.size());
  double lowest_joint = std::numeric_limits<double>::infinity();
  for (JointIndex j = 0; j < skeleton.size(); ++j) {
    of_foot[j] = j == left || j == right || (j > 0 && of_foot[skeleton[j].parent]);
    if (of_foot[j]) lowest_joint = std::min(lowest_joint, skeleton.rest_position(j).y());
  }
  std::optional<double> sole;
  for (const Skin::Vertex& vertex : character.skin.vertices) {
    const double height = vertex.position.y();
    if (of_foot[vertex.joints[0]]) sole = std::min(sole.value_or(height), height);
  }
  if (sole) return *sole;
  const double leg = skeleton.rest_position(character.bones.at("LeftUpLeg")).y() - lowest_joint;
  return lowest_joint > -0.02 * leg && lowest_joint < 0.2 * leg ? 0 : lowest_joint;
}

void move_character(Character& character, const Rigid3& move, double scale) {
  const Mat3 linear = scale * move.rotation.toRotationMatrix();
  for (Joint& joint : character.skeleton.joints) joint.offset = linear * joint.offset;
  character.skeleton.joints[0].offset += move.translation;
  for (Skin::Vertex& vertex : character.skin.vertices) {
    vertex.position = linear * vertex.position + move.translation;
  }
}

// The character with its nodes at `rest`, stood on the floor.
struct FileStance {
  Character character;
  std::vector<Trs> rest;
  Humanoid humanoid;
  double lift = 0;
};

FileStance take_stance(const CharacterFile& file, std::vector<Trs> rest,
                       const HumanoidHints& hints) {
  const Model& model = file.model;
  const std::vector<Affine> world = file_from_nodes(model, rest);
  FileStance stance;
  stance.rest = std::move(rest);
  Character& character = stance.character;
  character.name = file.character.name;
  for (const NodeIndex n : file.joint_nodes) {
    const Model::Node& node = model.nodes[n];
    Joint joint{.name = node.name, .offset = world[n].translation()};
    if (node.parent != kNoNode) {
      joint.parent = model.nodes[node.parent].joint;
      joint.offset -= world[node.parent].translation();
    }
    if (!std::isfinite(world[n].matrix().cast<float>().sum())) {
      throw std::invalid_argument("the transform of " + node.name + " is too large to work with");
    }
    character.skeleton.joints.push_back(std::move(joint));
  }
  character.skin = gather_skin(model, world);
  move_character(character, {model.y_up_from_file}, model.metres_per_unit);
  if (hints.as_it_is) {
    stance.humanoid.metres_per_unit = hints.metres_per_unit.value_or(1);
    move_character(character, {}, stance.humanoid.metres_per_unit);
    return stance;
  }
  stance.humanoid = find_humanoid(character.skeleton, character.skin, hints);
  character.bones = stance.humanoid.bones;
  move_character(character, {stance.humanoid.world_from_file}, stance.humanoid.metres_per_unit);
  stance.lift = -sole_height(character);
  move_character(character, {Quat::Identity(), stance.lift * Vec3::UnitY()}, 1);
  return stance;
}

// How far a pose is from a modeller's, in leg lengths: its sides differ or its legs are bent.
double unrest(const Character& character) {
  const auto at = [&](const std::string& bone) {
    return character.skeleton.rest_position(character.bones.at(bone));
  };
  const Vec3 hip = at("LeftUpLeg");
  const double middle = (hip.x() + at("RightUpLeg").x()) / 2;
  const double leg = (at("LeftLeg") - hip).norm() + (at("LeftFoot") - at("LeftLeg")).norm();
  double stray = leg - (hip - at("LeftFoot")).y() + std::abs(at("Head").x() - middle);
  for (const std::string_view part : {"ForeArm", "Hand", "Leg", "Foot"}) {
    Vec3 mirrored = at(sided(1, part));
    mirrored.x() = 2 * middle - mirrored.x();
    stray += (at(sided(0, part)) - mirrored).norm();
  }
  return stray / leg;
}

// The nodes as they are, unless they were saved in mid-motion and the bind pose is calmer.
FileStance best_stance(const CharacterFile& file, const HumanoidHints& hints) {
  constexpr double kCalm = 0.05;
  if (hints.as_it_is) return take_stance(file, local_transforms(file.model), hints);
  std::optional<FileStance> saved;
  std::string refusal;
  try {
    saved = take_stance(file, local_transforms(file.model), hints);
    if (unrest(saved->character) < kCalm) return std::move(*saved);
  } catch (const std::invalid_argument& reason) {
    refusal = reason.what();
  }
  if (auto bound = bind_pose(file.model)) {
    try {
      FileStance stance = take_stance(file, std::move(*bound), hints);
      stance.humanoid.guesses.emplace_back(
          "it was saved in mid-motion, so its bind pose is its rest");
      if (!saved || unrest(stance.character) < unrest(saved->character) / 2) return stance;
    } catch (const std::invalid_argument& reason) {
      if (refusal.empty()) refusal = reason.what();
    }
  }
  if (!saved) throw std::invalid_argument(refusal);
  return std::move(*saved);
}

}  // namespace

CharacterFile find_character(CharacterFile file, const StatedBones& bones,
                             const HumanoidHints& hints) {
  if (file.model.nodes.empty()) throw std::invalid_argument("the file has no nodes");
  choose_joints(file, bones);
  name_nodes(file, bones);
  FileStance stance = best_stance(file, all_hints(file.model, bones, hints));
  file.character = std::move(stance.character);
  file.rest = std::move(stance.rest);
  file.rest_from_file = {stance.humanoid.world_from_file * file.model.y_up_from_file,
                         stance.lift * Vec3::UnitY()};
  file.metres_per_unit = file.model.metres_per_unit * stance.humanoid.metres_per_unit;
  std::ranges::move(stance.humanoid.guesses, std::back_inserter(file.guesses));
  if (file.gltf) read_vrm_springs(file);
  return file;
}

}  // namespace sinew::formats
