#pragma once

#include <functional>

#include "pipeline/edit/film.hpp"
#include "proto/stream.hpp"
#include "server/takes/character_catalog.hpp"

namespace sinew::server {

// Finished frames, which pass through no stage.
struct BakedClip {
  proto::StreamScene scene;
  std::size_t frames = 0;
  // Any thread may call it.
  std::function<proto::StreamFrame(std::size_t)> frame;
};

// Its characters and models are offered by the catalog. Throws FileError.
BakedClip baked_clip_of(const std::shared_ptr<const pipeline::edits::Film>& film,
                        CharacterCatalog& catalog);

}  // namespace sinew::server
