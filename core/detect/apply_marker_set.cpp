#include "core/detect/apply_marker_set.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/body/skeleton_template.hpp"

namespace sinew::inline core {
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

// The markers that were found, and their columns.
std::pair<std::vector<WornMarker>, std::vector<std::size_t>> worn_sites(
    const Recognition& recognition) {
  std::vector<WornMarker> markers;
  std::vector<std::size_t> columns;
  for (std::size_t s = 0; s < recognition.columns.size(); ++s) {
    if (!recognition.columns[s]) continue;
    markers.push_back(recognition.layout->sites[s].marker);
    columns.push_back(*recognition.columns[s]);
  }
  return {markers, columns};
}

}  // namespace

DetectedSubject as_unfitted(const Recognition& recognition, const MarkerTake& take) {
  const auto [markers, columns] = worn_sites(recognition);
  DetectedSubject person{
      guess_actor(recognition.layout->skeleton, markers, select_markers(take, columns)).actor,
      recognition.layout, kUnfittedResidual, true};
  complete_set(person);
  return person;
}

DetectedSubject as_learned(FittedActor fitted) {
  name_after_bones(fitted.actor, 0);
  return {std::move(fitted.actor), nullptr, fitted.mean_residual_m, fitted.doubtful};
}

std::optional<DetectedSubject> apply_marker_set(const Recognition& recognition,
                                                const MarkerTake& take,
                                                std::span<const std::size_t> frames) {
  auto [expected, columns] = worn_sites(recognition);
  PartialFit start{guess_actor(recognition.layout->skeleton, expected,
                               select_markers(select_frames(take, frames), columns))};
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
    // The labeller can find a limb that was missed, but only for someone who has its markers.
    const auto is_limb = [&](JointIndex j) {
      return template_of(actor.skeleton).parts[part_of(actor.skeleton, j)].is_limb() &&
             !actor.skeleton[j].tip;
    };
    if (std::ranges::any_of(unmeasured_joints(actor), is_limb)) return std::nullopt;
    const auto extras = std::ranges::count(actor.markers, "", &WornMarker::name);
    name_after_bones(actor, actor.markers.size() - static_cast<std::size_t>(extras));
    return DetectedSubject{actor, recognition.layout, fitted.mean_residual_m};
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

void complete_set(DetectedSubject& person) {
  if (person.layout == nullptr) return;
  Actor& actor = person.actor;
  const auto is_worn = [&](const Site& site) {
    return std::ranges::count(actor.markers, site.marker.name, &WornMarker::name) > 0;
  };
  for (const Site& site : person.layout->sites) {
    // As one marker on the sacrum does for the two beside it.
    const auto stands_in = [&](const Site& other) {
      return other.worn < 0.5 && other.marker.bone == site.marker.bone && is_worn(other) &&
             (other.marker.offset - site.marker.offset).norm() < 0.05;
    };
    if (site.worn < 0.5 || is_worn(site) || std::ranges::any_of(person.layout->sites, stands_in))
      continue;
    actor.markers.emplace_back(site.marker).offset *= body_scale(actor.skeleton);
  }
  put_finger_markers_last(actor);
  free_marked_joints(actor);
}

}  // namespace sinew::inline core
