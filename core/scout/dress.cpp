#include "core/scout/dress.hpp"

#include <algorithm>
#include <stdexcept>

namespace sinew {
namespace {

// Gives the markers from `first` on the names of their bones, and puts them in the bones' order.
void name_after_bones(Actor& actor, std::size_t first) {
  const std::span markers = std::span(actor.markers).subspan(first);
  std::ranges::sort(markers, {}, [&](const WornMarker& marker) {
    return std::pair(marker.bone, marker.offset.dot(actor.skeleton.bone(marker.bone)));
  });
  std::vector<int> counts(actor.skeleton.size());
  for (WornMarker& marker : markers)
    marker.name = actor.skeleton[marker.bone].name + "_" + std::to_string(++counts[marker.bone]);
}

}  // namespace

ScoutedActor as_learned(FittedActor fitted) {
  name_after_bones(fitted.actor, 0);
  return {std::move(fitted.actor), nullptr, fitted.mean_residual_m, fitted.doubtful};
}

std::optional<ScoutedActor> dress_in_set(const Recognition& recognition, const MarkerTake& take,
                                         std::span<const std::size_t> frames) {
  std::vector<WornMarker> expected;
  std::vector<std::size_t> columns;
  for (std::size_t s = 0; s < recognition.columns.size(); ++s) {
    if (!recognition.columns[s]) continue;
    expected.push_back(recognition.layout->sites[s].marker);
    columns.push_back(*recognition.columns[s]);
  }
  PartialFit start{guess_actor(expected, select_markers(select_frames(take, frames), columns))};
  std::ranges::copy(recognition.extras, std::back_inserter(columns));
  MarkerTake own = select_markers(take, columns);
  std::ranges::fill(own.names, "");
  for (std::size_t m = 0; m < expected.size(); ++m) {
    own.names[m] = expected[m].name;
    start.columns.push_back(m);
  }
  try {
    FittedActor fitted = fit_actor_from(std::move(start), select_frames(own, frames), own);
    if (recognition.likeness != Likeness::kSame) return as_learned(std::move(fitted));
    Actor& actor = fitted.actor;
    const auto extras = std::ranges::count(actor.markers, "", &WornMarker::name);
    name_after_bones(actor, actor.markers.size() - static_cast<std::size_t>(extras));
    return ScoutedActor{actor, recognition.layout, fitted.mean_residual_m};
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

}  // namespace sinew
