#include <algorithm>

#include "core/humanoid/bone_names.hpp"
#include "core/retarget/shape/t_pose.hpp"
#include "formats/character/gltf/builder.hpp"
#include "formats/character/gltf/morph_targets.hpp"
#include "formats/character/gltf/writers.hpp"

namespace sinew::formats {
namespace {

// A node of the animation. It rests in the T-pose with the world's axes, as VRM's normalised bones
// do.
struct VrmaBone {
  const HumanoidBone* bone = nullptr;
  JointIndex joint = 0;
  // Of the VRM bone above; kNoJoint for the hips.
  JointIndex above = kNoJoint;
};

std::vector<VrmaBone> vrma_bones(const BoneMap& bones) {
  std::vector<VrmaBone> found;
  for (const HumanoidBone& bone : humanoid_bones()) {
    // A VRM's eyes follow its gaze, and must have no channels.
    if (!bones.contains(bone.name) || bone.vrm1.ends_with("Eye")) continue;
    const HumanoidBone* above = humanoid_bone(bone.parent);
    while (above != nullptr && !bones.contains(above->name)) above = humanoid_bone(above->parent);
    found.push_back(
        {&bone, bones.at(bone.name), above == nullptr ? kNoJoint : bones.at(above->name)});
  }
  return found;
}

// Whether the bone hangs below the one above, with nothing moving in between.
bool moves_by_own_keys(const Skeleton& skeleton, const Clip& clip, const VrmaBone& bone) {
  for (JointIndex j = skeleton[bone.joint].parent; j != bone.above; j = skeleton[j].parent) {
    if (j == kNoJoint || !clip.tracks[j].rotation.times.empty()) return false;
    if (bone.above == kNoJoint && !clip.tracks[j].position.times.empty()) return false;
  }
  return true;
}

// The keys stay as they are where they can. The other bones get one on every frame.
std::vector<Clip::Track> vrma_tracks(const Skeleton& skeleton, const Clip& clip,
                                     const std::vector<VrmaBone>& bones,
                                     const std::vector<Placement>& in_t_pose) {
  const auto rotation_of = [](const std::vector<Placement>& places, JointIndex joint) {
    return joint == kNoJoint ? Quat::Identity() : Quat(places[joint].rotation).normalized();
  };
  std::vector<Clip::Track> tracks(bones.size());
  std::vector<std::size_t> sampled;
  for (std::size_t b = 0; b < bones.size(); ++b) {
    if (moves_by_own_keys(skeleton, clip, bones[b])) {
      tracks[b].rotation = clip.tracks[bones[b].joint].rotation;
    } else {
      sampled.push_back(b);
    }
  }
  if (sampled.empty() || sampled.front() != 0) {
    tracks[0].position = clip.tracks[bones[0].joint].position;
    for (Vec3& value : tracks[0].position.values) {
      value += skeleton.rest_position(skeleton[bones[0].joint].parent);
    }
  }
  for (std::size_t f = 0; f < clip.frame_count && !sampled.empty(); ++f) {
    const double time_s = static_cast<double>(f) / clip.rate;
    const auto places = forward_kinematics(skeleton, sample(clip, skeleton, time_s));
    for (const std::size_t b : sampled) {
      add_key(
          tracks[b].rotation, time_s,
          rotation_of(places, bones[b].above).conjugate() * rotation_of(places, bones[b].joint));
      if (b != 0) continue;
      tracks[b].position.times.push_back(time_s);
      tracks[b].position.values.push_back(places[bones[b].joint].position);
    }
  }
  for (std::size_t b = 0; b < bones.size(); ++b) {
    tracks[b].rotation = rotated(rotation_of(in_t_pose, bones[b].above), tracks[b].rotation,
                                 rotation_of(in_t_pose, bones[b].joint).conjugate());
  }
  keep_length(tracks[0].position, skeleton.rest_position(bones[0].joint), clip);
  return tracks;
}

// Each expression has a node, whose X is its weight. The four of the gaze must have no keys.
void add_vrma_morphs(const Clip& clip, Model& model, std::vector<Clip::Track>& tracks,
                     nlohmann::json& extension) {
  NameGiver names;
  for (const Model::Node& node : model.nodes) names.reserve(node.name);
  std::set<std::string> written;
  for (const auto& [name, weights] : clip.morphs) {
    const auto preset = vrm_preset(name);
    if (!is_used(weights) || (preset && preset->starts_with("look"))) continue;
    const std::string own(preset.value_or(name));
    if (!written.insert(own).second) continue;
    extension["expressions"][preset ? "preset" : "custom"][own]["node"] = model.nodes.size();
    model.nodes.push_back({names.unique(own)});
    Keys<Vec3>& keys = tracks.emplace_back().position;
    for (std::size_t f = 0; f < weights.size(); ++f) {
      if (!needs_key(weights, f)) continue;
      keys.times.push_back(static_cast<double>(f) / clip.rate);
      keys.values.emplace_back(std::clamp<double>(weights[f], 0, 1), 0, 0);
    }
  }
}

}  // namespace

void write_vrma(const std::filesystem::path& path, const CharacterFile& file, const Clip& clip) {
  const Skeleton& skeleton = file.character.skeleton;
  const std::vector<Placement> in_t_pose = forward_kinematics(skeleton, t_pose(file.character));
  const std::vector<VrmaBone> bones = vrma_bones(file.character.bones);
  Model model;
  nlohmann::json extension;
  extension["specVersion"] = "1.0";
  for (const VrmaBone& bone : bones) {
    extension["humanoid"]["humanBones"][bone.bone->vrm1]["node"] = model.nodes.size();
    Model::Node node{bone.bone->vrm1, kNoNode, {in_t_pose[bone.joint].position}};
    if (bone.above != kNoJoint) {
      node.parent = std::ranges::find(bones, bone.above, &VrmaBone::joint) - bones.begin();
      node.local.translation -= in_t_pose[bone.above].position;
    }
    model.nodes.push_back(std::move(node));
  }
  std::vector<Clip::Track> tracks = vrma_tracks(skeleton, clip, bones, in_t_pose);
  add_vrma_morphs(clip, model, tracks, extension);
  GlbBuilder glb(model);
  glb.json()["extensions"]["VRMC_vrm_animation"] = std::move(extension);
  glb.add("extensionsUsed", "VRMC_vrm_animation");
  glb.add_animation(clip, tracks);
  glb.write(path);
}

}  // namespace sinew::formats
