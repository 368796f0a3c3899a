#include "formats/fbx/write_fbx.hpp"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "formats/character/gltf/writers.hpp"
#include "formats/character/model_file.hpp"
#include "formats/character/scene_file.hpp"
#include "formats/fbx/animation/curves.hpp"
#include "formats/fbx/rig.hpp"
#include "formats/file.hpp"

namespace sinew::formats {
namespace {

// Importers ignore the slopes of keys, so every curve is sampled on the frames.
FbxCurves sampled_curves(const FbxScene& scene, FbxId model, const Trs& still,
                         const Clip::Track& track, const Clip& clip) {
  FbxCurves curves{model, kNoNode, FbxTransform(scene[model])};
  const bool moves = track.rotation.times.size() > 1 || track.position.times.size() > 1;
  Vec3 angles = curves.transform.still().angles;
  for (std::size_t f = 0; f < (moves ? clip.frame_count : 1); ++f) {
    const Trs local = sample(track, still, static_cast<double>(f) / clip.rate);
    curves.places.push_back(curves.transform.place(still, local, angles));
    angles = curves.places.back().angles;
    if (!(angles + curves.places.back().translation).cast<float>().allFinite()) {
      throw std::invalid_argument("the clip takes " + scene.name_of(model) + " to no finite place");
    }
    curves.frames.push_back(f);
  }
  if (!moves && clip.frame_count > 1) curves.frames.push_back(clip.frame_count - 1);
  return curves;
}

// Blender welds a bone that starts exactly on its parent's Y axis to the parent's end, and then
// ignores its translation: hips straight above a root would not travel. So such a bone's bind
// pose is moved aside by a fifty-thousandth of its length.
void unweld_bone(FbxScene& scene, FbxId bone, const Vec3& offset, const Affine& file_from_parent) {
  if (offset.y() <= 0 || std::hypot(offset.x(), offset.z()) > 1e-5 * offset.y()) return;
  const Vec3 aside = Vec3(1, 0, 1) * 2e-5 * offset.y();
  const auto move = [&](FbxRecord& matrix) {
    matrix.values = {Eigen::Translation3d(file_from_parent.linear() * aside) *
                     matrix.value(0).matrix()};
  };
  for (const FbxId pose : scene.all("Pose")) {
    for (FbxRecord& entry : scene[pose].children) {
      const FbxRecord* node = entry.find("Node");
      if (node != nullptr && node->value(0).integer() == bone) move(entry.ensure("Matrix"));
    }
  }
  auto clusters = scene.parents("Deformer");
  for (const FbxId cluster : clusters[bone]) move(scene[cluster].ensure("TransformLink"));
  scene[bone].set_vector_property({"Lcl Translation", "Lcl Translation", "", "A"},
                                  FbxTransform(scene[bone]).still().translation + aside);
}

void unweld_travelling_bones(FbxRig& rig, const CharacterFile& file, const NodeKeys& keys) {
  const std::vector<Affine> world = file_from_nodes(file.model, file.rest);
  for (const NodeIndex n : file.joint_nodes) {
    const NodeIndex parent = file.model.nodes[n].parent;
    const Vec3& offset = file.rest[n].translation;
    const bool travels = std::ranges::any_of(keys.nodes[n].position.values, [&](const Vec3& at) {
      return (at - offset).norm() > 1e-4 * offset.norm();
    });
    if (travels && parent != kNoNode && rig.scene[rig.models[parent]].value(2).bytes() != "Null" &&
        rig.unwelded.insert(n).second) {
      unweld_bone(rig.scene, rig.models[n], offset, world[parent]);
    }
  }
}

// Of the translations and rotations that change.
std::size_t moving_keys(const std::vector<FbxCurves>& curves) {
  std::size_t count = 0;
  for (const FbxCurves& model : curves) {
    if (!model.holds(&FbxPlace::translation)) count += model.frames.size();
    if (!model.holds(&FbxPlace::angles)) count += model.frames.size();
  }
  return count;
}

// The objects that the scene's takes move.
std::set<FbxId> keyed_objects(const FbxScene& scene) {
  std::set<FbxId> keyed;
  for (const FbxScene::PropertyLink& link : scene.property_links("AnimationCurveNode"))
    keyed.insert(link.parent);
  return keyed;
}

// A channel that only other takes move is keyed at rest, as the bones are.
void key_morphs(const FbxScene& scene, std::span<const FbxMorphChannel> channels, const Clip& clip,
                FbxTakeCurves& take) {
  const std::set<FbxId> keyed_before = keyed_objects(scene);
  for (const FbxMorphChannel& channel : channels) {
    if (const std::vector<float>* weights = channel.curve_in(clip.morphs)) {
      take.morphs.push_back({channel, *weights});
    } else if (keyed_before.contains(channel.id)) {
      take.morphs.push_back(
          {channel,
           std::vector(clip.frame_count, static_cast<float>(channel.still_percent / 100))});
    }
  }
}

// The bones, and a null for each prop.
KeySummary key_models(FbxRig& rig, const CharacterFile& file, const Clip& clip,
                      const KeyTolerance& tolerance, FbxTakeCurves& take) {
  const NodeKeys keys = to_node_keys(file, clip);
  unweld_travelling_bones(rig, file, keys);
  const std::set<FbxId> keyed_before = keyed_objects(rig.scene);
  std::vector<FbxCurves> curves;
  for (JointIndex j = 0; j < file.joint_nodes.size(); ++j) {
    const NodeIndex n = file.joint_nodes[j];
    const FbxId model = rig.models[n];
    curves.push_back(
        sampled_curves(rig.scene, model, file.model.nodes[n].local, keys.nodes[n], clip));
    curves.back().parent = file.character.skeleton[j].parent;
    // Every bone has keys, or it would keep whatever pose an importer or another take gives it.
    const bool bone = rig.scene[model].value(2).bytes() == "LimbNode";
    if (!bone && !has_keys(keys.nodes[n]) && !keyed_before.contains(model))
      curves.back().frames.clear();
  }
  NameGiver names;
  for (const FbxId model : rig.scene.all("Model")) names.reserve(rig.scene.name_of(model));
  for (const Clip::Prop& prop : keys.props) {
    const Trs start = sample(prop.track, {}, 0);
    const FbxId model = rig.scene.add_model(names.unique(prop.name), "Null", start);
    rig.scene.connect(model, kFbxRoot);
    curves.push_back(sampled_curves(rig.scene, model, start, prop.track, clip));
  }
  // Engines read such curves from the skeleton's first bone.
  const auto first_bone = std::ranges::find_if(curves, [&](const FbxCurves& one) {
    return rig.scene[one.model].value(2).bytes() == "LimbNode";
  });
  if (first_bone != curves.end()) take.properties[first_bone->model] = clip.curves;

  KeySummary summary{.before = moving_keys(curves)};
  if (tolerance.metres() > 0)
    summary.stray = thin_keys(curves, clip, tolerance, file.metres_per_unit);
  summary.kept = moving_keys(curves);
  std::ranges::move(curves, std::back_inserter(take.models));
  return summary;
}

std::string take_name(const Clip& clip) { return clip.name.empty() ? "Take" : clip.name; }

KeySummary add_take(FbxRig& rig, const CharacterFile& file, const Clip& clip,
                    const KeyTolerance& tolerance) {
  FbxTakeCurves take;
  const KeySummary summary = key_models(rig, file, clip, tolerance, take);
  key_morphs(rig.scene, morph_channels(rig.scene), clip, take);
  add_fbx_take(rig.scene, take_name(clip), clip, take);
  return summary;
}

KeySummary write_with_take(const std::filesystem::path& path, FbxRig rig, const CharacterFile& file,
                           const Clip& clip, const KeyTolerance& tolerance) {
  const KeySummary summary = add_take(rig, file, clip, tolerance);
  write_file(path, rig.scene.take_bytes());
  return summary;
}

KeySummary write_rig_and_clip(const std::filesystem::path& path, const CharacterFile& file,
                              const Clip& clip, const ClipFileOptions& options) {
  if (clip.frame_count == 0 || !(clip.rate > 0))
    throw std::invalid_argument("the clip has no frames");
  if (file.fbx) {
    if (auto rig = own_fbx_rig(file, options.mesh)) {
      return write_with_take(path, std::move(*rig), file, clip, options.tolerance);
    }
    spdlog::warn(
        "{}: its FBX nodes are not as they were read, so it is written anew from its "
        "bones, meshes and materials",
        file.character.name);
  }
  const std::vector<bool> bones = fbx_bones(file, clip);
  const CharacterFile plain =
      with_plain_bones(options.mesh ? with_morph_targets(file) : file, bones);
  FbxRig rig = new_fbx_rig(FbxScene(plain.model.y_up_from_file, plain.metres_per_unit), plain,
                           bones, options.mesh);
  for (const Clip& own : own_clips(file)) add_take(rig, plain, own, {});
  return write_with_take(path, std::move(rig), plain, clip, options.tolerance);
}

// In metres with Y up, below one null. Importers tell materials and images apart by their names
// too.
CharacterFile as_fbx_player(const SceneExport::Player& player, std::size_t number) {
  CharacterFile file = in_gltf_terms(*player.file);
  const std::string prefix = player.name + ":";
  for (Model::Node& node : file.model.nodes) node.name.insert(0, prefix);
  for (Model::Material& material : file.model.materials)
    material.name = prefix + (material.name.empty() ? "Material" : material.name);
  for (Model::Texture& texture : file.model.textures)
    texture.name = fmt::format("{}_{}", number, texture.name);
  return file;
}

std::string fbx_of_players(std::span<const SceneExport::Player> players, bool with_mesh) {
  const Clip& timing = players.front().clip;
  if (timing.frame_count == 0 || !(timing.rate > 0))
    throw std::invalid_argument("the clip has no frames");
  FbxScene scene(Quat::Identity(), 1);
  FbxTakeCurves take;
  std::size_t earlier_channels = 0;
  for (std::size_t p = 0; p < players.size(); ++p) {
    const Clip& clip = players[p].clip;
    CharacterFile file = as_fbx_player(players[p], p + 1);
    const std::vector<bool> bones = fbx_bones(file, clip);
    file = with_plain_bones(std::move(file), bones);
    FbxRig rig = new_fbx_rig(std::move(scene), file, bones, with_mesh);
    key_models(rig, file, clip, players[p].tolerance, take);
    const std::vector<FbxMorphChannel> channels = morph_channels(rig.scene);
    key_morphs(rig.scene, std::span(channels).subspan(earlier_channels), clip, take);
    earlier_channels = channels.size();
    scene = std::move(rig.scene);
  }
  add_fbx_take(scene, take_name(timing), timing, take);
  return scene.take_bytes();
}

}  // namespace

void write_fbx_players(const std::filesystem::path& path,
                       std::span<const SceneExport::Player> players, bool with_mesh) {
  try {
    write_file(path, fbx_of_players(players, with_mesh));
  } catch (const std::invalid_argument& error) {
    throw FileError(path, error.what());
  }
}

KeySummary write_fbx(const std::filesystem::path& path, const CharacterFile& file, const Clip& clip,
                     const ClipFileOptions& options) {
  try {
    return write_rig_and_clip(path, file, clip, options);
  } catch (const std::invalid_argument& error) {
    throw FileError(path, error.what());
  }
}

}  // namespace sinew::formats
