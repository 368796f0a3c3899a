#include <algorithm>

#include "core/physics/spring_rig.hpp"
#include "formats/character/gltf/readers.hpp"
#include "formats/file.hpp"

namespace sinew::formats {
namespace {

// Brings what a VRM says in its nodes' axes to the character at rest.
class VrmSpringReader {
 public:
  explicit VrmSpringReader(const CharacterFile& file)
      : file_(file),
        skeleton_(file.character.skeleton),
        file_from_node_(file_from_nodes(file.model, file.rest)) {}

  SpringRig read_version_0(const JsonField& animation) {
    for (const JsonField& group : animation["colliderGroups"].items()) {
      std::vector<std::size_t>& members = groups_.emplace_back();
      const auto node = node_or_none(group["node"]);
      if (!node) continue;
      for (const JsonField& ball : group["colliders"].items()) {
        members.push_back(rig_.colliders.size());
        const Vec3 offset = unity_vector(ball["offset"]);
        add_collider(*node, {offset, offset, amount(ball["radius"], 0)});
      }
    }
    for (const JsonField& group : animation["boneGroups"].items()) {
      SpringRig::Bone like = chain_settings(group);
      like.feel = feel_of(group, "stiffiness", unity_vector(group["gravityDir"]));
      for (const JsonField& root : group["bones"].items()) {
        const auto node = node_or_none(root);
        if (node && joint_of(*node) != kNoJoint) rig_.add_tree(skeleton_, joint_of(*node), like);
      }
    }
    return rig_;
  }

  SpringRig read_version_1(const JsonField& extension) {
    for (const JsonField& collider : extension["colliders"].items()) {
      const JsonField capsule = collider["shape"]["capsule"];
      const JsonField shape = capsule ? capsule : collider["shape"]["sphere"];
      const Vec3 offset = listed_vector(shape["offset"], Vec3::Zero());
      add_collider(node_of(collider["node"]),
                   {offset, capsule ? listed_vector(shape["tail"], Vec3::Zero()) : offset,
                    amount(shape["radius"], 0)});
    }
    for (const JsonField& group : extension["colliderGroups"].items()) {
      std::vector<std::size_t>& members = groups_.emplace_back();
      for (const JsonField& index : group["colliders"].items()) {
        members.push_back(index.index_below(rig_.colliders.size()));
      }
    }
    for (const JsonField& spring : extension["springs"].items()) {
      SpringRig::Bone bone = chain_settings(spring);
      const std::vector<JsonField> joints = spring["joints"].items();
      for (std::size_t i = 0; i + 1 < joints.size(); ++i) {
        const JointIndex head = joint_of(node_of(joints[i]["node"]));
        const NodeIndex tail = node_of(joints[i + 1]["node"]);
        if (head == kNoJoint) continue;
        if (!skeleton_.is_below(carrier_of(tail), head)) {
          joints[i + 1].fail("is not below the joint before it");
        }
        bone.tail = at_rest(tail, Vec3::Zero()) - skeleton_.rest_position(head);
        bone.feel =
            feel_of(joints[i], "stiffness", listed_vector(joints[i]["gravityDir"], -Vec3::UnitY()));
        rig_.add(head, bone);
      }
    }
    return rig_;
  }

 private:
  static constexpr double kLargest = 1e4;

  static double amount(const JsonField& field, double if_absent) {
    const double value = field.number(if_absent);
    if (!(std::abs(value) <= kLargest)) field.fail("is over the limit of 10000");
    return value;
  }
  static Vec3 listed_vector(const JsonField& field, Vec3 vector) {
    field.read_numbers(vector.data(), 3);
    if (!(vector.norm() <= kLargest)) field.fail("is over the limit of 10000");
    return vector;
  }
  // Version 0.x leaves these in Unity's left-handed axes.
  static Vec3 unity_vector(const JsonField& field) {
    return {amount(field["x"], 0), amount(field["y"], 0), -amount(field["z"], 0)};
  }

  NodeIndex node_of(const JsonField& index) const {
    return index.index_below(file_from_node_.size());
  }
  std::optional<NodeIndex> node_or_none(const JsonField& index) const {
    return index.optional_index(file_from_node_.size());
  }
  JointIndex joint_of(NodeIndex node) const { return file_.model.nodes[node].joint; }
  JointIndex carrier_of(NodeIndex node) const {
    while (node != kNoNode && joint_of(node) == kNoJoint) node = file_.model.nodes[node].parent;
    return node == kNoNode ? kNoJoint : joint_of(node);
  }
  Vec3 at_rest(NodeIndex node, const Vec3& in_node) const {
    return file_.rest_from_file * Vec3(file_.metres_per_unit * (file_from_node_[node] * in_node));
  }

  void add_collider(NodeIndex node, const Capsule& shape) {
    const JointIndex bone = carrier_of(node);
    const Vec3 joint = skeleton_.rest_position(bone);
    const double scale =
        file_.metres_per_unit * file_from_node_[node].linear().colwise().norm().maxCoeff();
    rig_.colliders.push_back({bone,
                              {at_rest(node, shape.from) - joint, at_rest(node, shape.to) - joint,
                               scale * std::max(0.0, shape.radius)}});
  }

  SpringRig::Bone chain_settings(const JsonField& chain) const {
    SpringRig::Bone bone;
    if (const auto centre = node_or_none(chain["center"])) bone.centre = carrier_of(*centre);
    for (const JsonField& index : chain["colliderGroups"].items()) {
      if (const auto group = index.optional_index(groups_.size())) {
        std::ranges::copy(groups_[*group], std::back_inserter(bone.colliders));
      }
    }
    return bone;
  }

  SpringSettings feel_of(const JsonField& joint, const char* stiffness_key,
                         const Vec3& down) const {
    const double metres = file_.metres_per_unit;
    return {metres * std::max(0.0, amount(joint[stiffness_key], 1)),
            metres * amount(joint["gravityPower"], 0) * (file_.rest_from_file.rotation * down),
            std::clamp(joint["dragForce"].number(0.5), 0.0, 1.0),
            metres * std::max(0.0, amount(joint["hitRadius"], 0))};
  }

  const CharacterFile& file_;
  const Skeleton& skeleton_;
  std::vector<Affine> file_from_node_;
  std::vector<std::vector<std::size_t>> groups_;
  SpringRig rig_;
};

}  // namespace

void read_vrm_springs(CharacterFile& file) {
  try {
    const JsonField extensions = file.gltf->root()["extensions"];
    const JsonField version_1 = extensions["VRMC_springBone"];
    VrmSpringReader reader(file);
    SpringRig rig = version_1 ? reader.read_version_1(version_1)
                              : reader.read_version_0(extensions["VRM"]["secondaryAnimation"]);
    if (!rig.bones.empty()) file.character.springs = std::make_shared<SpringRig>(std::move(rig));
  } catch (const FileError& error) {
    // The body is still of use.
    file.guesses.push_back(std::string("its spring bones stay still, because of ") + error.what());
  }
}

}  // namespace sinew::formats
