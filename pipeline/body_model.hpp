#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "formats/marker_sets.hpp"

namespace sinew::pipeline {

// What the subjects of a take may be: their kind of skeleton, and the marker sets that are known.
struct BodyModel {
  Skeleton skeleton;
  formats::KnownSets sets;
};

// `skeleton_template` is a template's file, or a character's whose rig is taken for one; with none,
// subjects are human and the built-in sets are known too. Throws FileError.
std::shared_ptr<const BodyModel> load_body_model(
    const std::filesystem::path& skeleton_template = {},
    std::span<const std::filesystem::path> marker_sets = {});

// Whether its joints are those that a humanoid character's are named after.
bool is_humanoid(const Skeleton& skeleton);

}  // namespace sinew::pipeline
