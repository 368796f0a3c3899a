#pragma once

#include <functional>
#include <vector>

#include "formats/media/media_list.hpp"
#include "pipeline/edit/film.hpp"
#include "pipeline/offline/run_recipe.hpp"
#include "proto/stream.hpp"
#include "server/takes/character_catalog.hpp"

namespace sinew::server {

// Finished frames, which pass through no stage.
struct BakedClip {
  proto::StreamScene scene;
  std::size_t frames = 0;
  // Any thread may call it.
  std::function<proto::StreamFrame(std::size_t)> frame;
  std::vector<formats::Medium> media;
};

// Its characters and models are offered by the catalog. Throws FileError.
BakedClip baked_clip_of(const std::shared_ptr<const pipeline::edits::Film>& film,
                        CharacterCatalog& catalog);

// A result that was retargeted with its steps kept, on a character that is at `route`.
BakedClip baked_clip_of(const std::shared_ptr<const pipeline::RecipeResult>& result,
                        const std::shared_ptr<const Character>& character,
                        const std::string& route);

// Every point of a solved take, as cleaned, in the axes and the unit that it is shown in.
MarkerTake shown_points(const pipeline::RecipeResult& result);

}  // namespace sinew::server
