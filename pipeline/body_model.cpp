#include "pipeline/body_model.hpp"

#include "core/humanoid/bone_names.hpp"
#include "formats/file.hpp"
#include "formats/rig_template.hpp"
#include "formats/template_file.hpp"
#include "pipeline/load_character.hpp"
#include "pipeline/offline/load_motion.hpp"

namespace sinew::pipeline {
namespace {

Skeleton load_template(const std::filesystem::path& path) {
  if (!is_motion_file(path)) return formats::read_template(path);
  try {
    return formats::parse_template(formats::template_text_of(load_rig(path).character), path);
  } catch (const std::invalid_argument& reason) {
    throw formats::FileError(path, reason.what());
  }
}

}  // namespace

std::shared_ptr<const BodyModel> load_body_model(
    const std::filesystem::path& skeleton_template,
    std::span<const std::filesystem::path> marker_sets) {
  auto model = std::make_shared<BodyModel>(
      skeleton_template.empty() ? formats::human_skeleton() : load_template(skeleton_template));
  for (const std::filesystem::path& path : marker_sets)
    formats::read_marker_set(path, model->skeleton, model->sets);
  if (skeleton_template.empty()) {
    std::ranges::copy(formats::built_in_marker_sets(), std::back_inserter(model->sets.by_name));
    std::ranges::copy(formats::built_in_set_layouts(), std::back_inserter(model->sets.by_place));
  }
  return model;
}

bool is_humanoid(const Skeleton& skeleton) {
  return std::ranges::all_of(humanoid_bones(), [&](const HumanoidBone& bone) {
    return !bone.required || skeleton.find(bone.name);
  });
}

}  // namespace sinew::pipeline
