#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "core/fit/triage.hpp"
#include "sim/cameras/film.hpp"

namespace sinew::pipeline {

// A take, ready for virtual cameras.
struct SimulatedTake {
  double rate = 0;
  // With +Y up.
  std::vector<sim::VolumeScene> scenes;
  // The file's axis that became +Y.
  UpAxis up = UpAxis::kPlusY;
  // The bodies that hide markers.
  std::size_t actors = 0;
  // By the scenes' columns.
  std::vector<std::string> names;
  std::vector<LeftOut> left_out;
};

// Stages each actor's markers on the solved body. If the take cannot be solved it warns, and stages
// all measured points with no body. `up` is found if not given. The built-in performer wears
// `finger_markers` on each hand. Throws FileError.
SimulatedTake simulated_take(const std::filesystem::path& path,
                             std::optional<UpAxis> up = std::nullopt, int finger_markers = 0);

// The markers at the instants of the first camera's images, in the take's own axes.
MarkerTake filmed_markers(const SimulatedTake& take, const sim::Film& film);

}  // namespace sinew::pipeline
