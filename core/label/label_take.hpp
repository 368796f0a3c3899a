#pragma once

#include <functional>
#include <span>

#include "core/body/actor.hpp"

namespace sinew::inline core {

struct LabelOptions {
  // Names each frame from the past alone, as a live session does.
  bool live = false;
  // As for Labeller::add_actor(), and for every actor.
  double roughness_m = 0;
  // Hears the share of the work that is done.
  std::function<void(double)> progress = [](double /*share_done*/) {};
};

struct LabelledActor {
  // Where this actor's markers begin among the take's columns.
  std::size_t first_column = 0;
  std::size_t frames_found = 0;
  std::size_t named_points = 0;
  // From the named points to where the posed actor has those markers.
  double mean_residual_m = 0;
};

struct LabelledTake {
  // Each actor's markers in order, then as many columns without a name as the other points need.
  // With several actors, a name begins with the actor's and a colon.
  MarkerTake take;
  std::vector<LabelledActor> actors;
  std::size_t named_points = 0;
  std::size_t unnamed_points = 0;
};

// Takes no notice of the names and the order that `points` has.
LabelledTake label_take(const MarkerTake& points, std::span<const Actor> actors,
                        const LabelOptions& options = {});

}  // namespace sinew::inline core
