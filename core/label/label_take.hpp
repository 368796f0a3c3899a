#pragma once

#include <functional>

#include "core/body/actor.hpp"

namespace sinew {

struct LabelOptions {
  // Names each frame from the past alone, as a live session does.
  bool live = false;
  // Hears the share of the work that is done.
  std::function<void(double)> progress = [](double /*share_done*/) {};
};

struct LabelledTake {
  // The actor's markers in order, then as many columns without a name as the other points need.
  MarkerTake take;
  std::size_t frames_found = 0;
  std::size_t named_points = 0;
  std::size_t unnamed_points = 0;
};

// Takes no notice of the names and the order that `points` has.
LabelledTake label_take(const MarkerTake& points, const Actor& actor,
                        const LabelOptions& options = {});

}  // namespace sinew
