#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/body/actor.hpp"
#include "core/fit/point_names.hpp"
#include "core/math/up_axis.hpp"
#include "core/props/prop.hpp"
#include "formats/marker_file.hpp"

namespace sinew {

inline constexpr std::ptrdiff_t kFewestBodyMarkers = 12;

// One actor in a take, ready to be solved.
struct Performance {
  Actor actor;
  // In the actor's order, in metres, with +Y up.
  MarkerTake markers;
  // For each of the actor's markers, its column in the file; none if the file had no names.
  std::vector<std::optional<std::size_t>> columns;
  // The built-in set whose names were followed, if the actor was fitted by one.
  std::string marker_set;
  // CPU time of the fit; 0 for a saved actor.
  double fit_seconds = 0;
  // The mean distance from the markers to the actor, in some of the frames.
  double fit_residual_m = 0;
  // As in NamedActor, if the file had no names; else empty.
  std::string names_source;
};

struct Take {
  std::vector<Performance> performances;
  // The file's axis that became +Y, and the factor on its lengths if its unit was not believable.
  UpAxis up = UpAxis::kPlusY;
  double unit_factor = 1;
  std::vector<LeftOut> left_out;
  // If the file had no names: the share of its points that were given one.
  std::optional<double> named_share;
  // With +Y up. Only load_take_with_props() finds them.
  std::vector<PropPerformance> props;
  // The time of its first frame, as in a TRC of it.
  double start_s = 0;
};

struct TakeOptions {
  // Saved actors. With none, each actor is fitted to the take itself.
  std::vector<Actor> subjects;
  // Keep only the saved actors' choice of markers and bones, and fit the rest to this take.
  bool refit = false;
  // The one actor wanted; empty for all.
  std::string actor;
  // Found from the markers if not given.
  std::optional<UpAxis> up;
  // Points without names are labelled, or else refused. Live, each frame's come from the past
  // alone.
  bool label = true;
  bool live = false;
  // May change the markers of points that have just been labelled, with all actors in one file.
  std::function<void(MarkerFile&)> after_labelling;
  // Hears the share of the labelling that is done.
  std::function<void(double)> progress = [](double /*share_done*/) {};
};

// Finds the actors of a take: at least one, or else it throws FileError.
Take load_take(const std::filesystem::path& path, const TakeOptions& options = {});
// The same for a file that is already read; `path` is for messages.
Take load_take(MarkerFile file, const std::filesystem::path& path, const TakeOptions& given = {});

// Whether enough of its points have names, and keep them, to be solved without labelling.
bool is_labelled(const MarkerTake& take);

}  // namespace sinew
