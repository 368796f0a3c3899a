#pragma once

#include <functional>

#include "pipeline/edit/film.hpp"
#include "proto/stream.hpp"
#include "server/takes/closet.hpp"

namespace sinew {

// Finished frames, which pass through no stage.
struct Programme {
  StreamScene scene;
  std::size_t frames = 0;
  // Any thread may call it.
  std::function<StreamFrame(std::size_t)> frame;
};

// Its characters and models are offered by the closet. Throws FileError.
Programme programme_of(const std::shared_ptr<const edits::Film>& film, Closet& closet);

}  // namespace sinew
