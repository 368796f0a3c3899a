#include "pipeline/offline/recipe.hpp"

#include <set>

#include "formats/bvh/bvh.hpp"
#include "formats/character/character_file.hpp"
#include "formats/corrections/corrections.hpp"
#include "formats/paths.hpp"
#include "pipeline/offline/load_motion.hpp"

namespace sinew::pipeline {

namespace {

void check_more_takes(const Recipe& recipe) {
  if (recipe.last_step != Step::kRetarget) return;
  std::set<std::filesystem::path> names{recipe.take.stem()};
  for (const std::filesystem::path& path : recipe.more_takes) {
    if (!is_motion_file(recipe.take) || !is_motion_file(path))
      throw WrongSettings(
          "only finished motions can be given together; a marker take has its own actors");
    if (!names.insert(path.stem()).second)
      throw WrongSettings("each motion's actor is named after its file, and two are named " +
                          path.stem().string());
  }
  if (!recipe.actor.empty()) throw WrongSettings("--actor is not for several motions");
}

}  // namespace

std::optional<formats::TomlFile> corrections_of(const Recipe& recipe) {
  const std::filesystem::path path =
      recipe.corrections.empty() ? formats::corrections_beside(recipe.take) : recipe.corrections;
  if (recipe.corrections_text) return formats::TomlFile(path, *recipe.corrections_text);
  if (recipe.corrections.empty() && !formats::is_there(path)) return std::nullopt;
  return formats::TomlFile(path);
}

void check_recipe(const Recipe& recipe) {
  const bool is_motion = is_motion_file(recipe.take);
  if (!recipe.clip.empty() && !formats::is_character_format(recipe.take) &&
      (!is_motion || read_skeleton_motions(recipe.take).size() < 2))
    throw WrongSettings(
        "--clip picks a clip of a glTF or FBX file, or one of a BVH's several roots");
  if (!is_motion && !recipe.source_bones.empty())
    throw WrongSettings("--source-bones is for a motion, and not for a marker take");
  if (is_motion && recipe.last_step == Step::kRetarget &&
      !(recipe.subjects.empty() && recipe.props.empty()))
    throw WrongSettings("--subject and --prop are for a marker take");
  if (!recipe.more_takes.empty()) check_more_takes(recipe);
  if (is_motion &&
      (recipe.mirror || !recipe.skeleton_template.empty() || !recipe.marker_sets.empty()))
    throw WrongSettings("--mirror, --template and --marker-set are for a marker take");
}

}  // namespace sinew::pipeline
