#include "pipeline/load_character.hpp"

#include <spdlog/spdlog.h>

#include "core/retarget/shape/anatomy.hpp"
#include "formats/bvh/bvh.hpp"
#include "formats/character/bones/bone_file.hpp"
#include "formats/character/bones/profile.hpp"
#include "formats/file.hpp"
#include "formats/output/run_files.hpp"
#include "formats/paths.hpp"
#include "pipeline/built_in_file.hpp"
#include "pipeline/morph_drivers.hpp"
#include "pipeline/offline/load_motion.hpp"
#include "sim/characters.hpp"

namespace sinew::pipeline {
namespace {

formats::CharacterFile read_any_character(const std::filesystem::path& path,
                                          const HumanoidHints& hints) {
  if (formats::is_character_format(path)) return formats::read_character(path, hints);
  const SourceMotion source = load_motion(path, {}, hints);
  formats::CharacterFile file = formats::character_file_of(source.performer);
  file.guesses = source.guesses;
  return file;
}

formats::CharacterFile with_bone_file(formats::CharacterFile file,
                                      const std::filesystem::path& path) {
  if (!path.empty()) file.character.profile = formats::read_profile(formats::TomlFile(path));
  return with_morph_drivers(std::move(file), path);
}

}  // namespace

std::filesystem::path bones_beside(const std::string& name_or_path,
                                   const std::filesystem::path& source) {
  return (is_motion_file(name_or_path) ? std::filesystem::path(name_or_path)
                                       : source.parent_path() / name_or_path)
      .replace_extension(".bones.toml");
}

std::filesystem::path if_there(const std::filesystem::path& path) {
  formats::note_input(path);
  return formats::is_there(path) ? path : std::filesystem::path();
}

formats::CharacterFile load_character(const std::string& name_or_path,
                                      std::filesystem::path bone_file) {
  const std::filesystem::path path = name_or_path;
  if (bone_file.empty() && is_motion_file(path)) bone_file = if_there(bones_beside(name_or_path));
  if (!is_motion_file(path)) {
    if (const auto built_in = sim::built_in_character(name_or_path))
      return with_bone_file(built_in_file(*built_in), bone_file);
    throw formats::FileError(
        path, fmt::format("a character is a glTF, GLB, VRM, FBX or BVH file, or one of {}",
                          fmt::join(sim::kBuiltInCharacters, ", ")));
  }
  formats::CharacterFile file = read_any_character(
      path, bone_file.empty() ? HumanoidHints() : formats::read_bone_file(bone_file));
  try {
    std::ignore = Anatomy(file.character);
  } catch (const std::invalid_argument& reason) {
    throw formats::FileError(path, reason.what());
  }
  return with_bone_file(std::move(file), bone_file);
}

formats::CharacterFile load_rig(const std::filesystem::path& path) {
  if (formats::extension_of(path) != ".bvh")
    return formats::read_character(path, {.as_it_is = true});
  Character character{path.stem().string(), formats::read_bvh_roots(path).at(0).skeleton};
  // Its root's offset says nothing of the floor.
  double lowest = 0;
  for (const Vec3& place : rest_positions(character.skeleton)) lowest = std::min(lowest, place.y());
  character.skeleton.joints[0].offset.y() -= lowest;
  return formats::character_file_of(character);
}

std::shared_ptr<const Character> load_live_character(const std::string& name_or_path,
                                                     const std::filesystem::path& bone_file) {
  formats::CharacterFile file = load_character(name_or_path, bone_file);
  for (const std::string& guess : file.guesses) spdlog::info("{}: {}", name_or_path, guess);
  file.character.lift_m = file.rest_from_file.translation.y();
  if (file.format == "vrm1") {
    const std::vector<formats::Affine> file_from_node =
        formats::file_from_nodes(file.model, file.rest);
    for (const formats::NodeIndex node : file.joint_nodes) {
      const Quat axes = node == formats::kNoNode
                            ? Quat::Identity()
                            : formats::nearest_rotation(file_from_node[node].linear());
      file.character.own_axes.push_back(file.rest_from_file.rotation * axes);
      file.character.own_scales.push_back(
          node == formats::kNoNode
              ? 1
              : std::cbrt(std::abs(file_from_node[node].linear().determinant())));
    }
  }
  return std::make_shared<Character>(std::move(file.character));
}

}  // namespace sinew::pipeline
