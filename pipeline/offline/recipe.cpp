#include "pipeline/offline/recipe.hpp"

#include "formats/bvh/bvh.hpp"
#include "formats/character/character_file.hpp"
#include "pipeline/offline/load_motion.hpp"

namespace sinew::pipeline {

void check_recipe(const Recipe& recipe) {
  const bool is_motion = is_motion_file(recipe.take);
  if (!recipe.clip.empty() && !formats::is_character_format(recipe.take) &&
      (!is_motion || formats::read_bvh_roots(recipe.take).size() < 2))
    throw WrongSettings(
        "--clip picks a clip of a glTF or FBX file, or one of a BVH's several roots");
  if (!is_motion && !recipe.source_bones.empty())
    throw WrongSettings("--source-bones is for a motion, and not for a marker take");
  if (is_motion && recipe.last_step == Step::kRetarget &&
      !(recipe.subjects.empty() && recipe.props.empty() && recipe.corrections.empty()))
    throw WrongSettings("--subject, --prop and --corrections are for a marker take");
  if (is_motion &&
      (recipe.mirror || !recipe.skeleton_template.empty() || !recipe.marker_sets.empty()))
    throw WrongSettings("--mirror, --template and --marker-set are for a marker take");
}

}  // namespace sinew::pipeline
