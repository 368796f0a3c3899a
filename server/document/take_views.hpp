#pragma once

#include "formats/text/toml_edit.hpp"
#include "pipeline/offline/run_recipe.hpp"
#include "sinew/v1/document.pb.h"

namespace sinew::server {

// A solved take as an editor sees it, and the changes that an editor makes to its corrections.

struct ShownTake {
  // With its steps kept.
  std::shared_ptr<const pipeline::RecipeResult> result;
  // From shown_points().
  MarkerTake points;
};

void describe_take(const ShownTake& take, v1::Document& document);

// `path` is where the text is saved. Throws std::invalid_argument.
void change_corrections(formats::TomlText& text, const std::filesystem::path& path,
                        const ShownTake& take, const v1::Change& change);

std::vector<FrameRange> gaps_in(const MarkerTake& take, std::size_t column);

}  // namespace sinew::server
