#include "core/detect/refit.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "core/body/skeleton_template.hpp"
#include "core/detect/marker_survey.hpp"

namespace sinew::inline core {
namespace {

constexpr std::size_t kRefitFrames = 80;

MarkerTake own_columns(const Actor& actor, const MarkerTake& followed) {
  std::vector<std::size_t> columns(actor.markers.size());
  std::iota(columns.begin(), columns.end(), 0);
  MarkerTake own = select_markers(followed, columns);
  std::ranges::transform(actor.markers, own.names.begin(), &WornMarker::name);
  return own;
}

std::optional<FittedActor> refit_on_bones(const Actor& actor, const MarkerTake& take,
                                          std::span<const std::size_t> frames) {
  // The markers of fingers are found anew among the other columns.
  const Actor body = body_of(actor);
  PartialFit start{.fit = {body, std::vector<MarkerPlace>(body.markers.size())}};
  for (std::size_t m = 0; m < actor.markers.size(); ++m) {
    if (actor.markers[m].bone < body.skeleton.size()) start.columns.push_back(m);
  }
  try {
    return fit_actor_from(std::move(start), select_frames(take, frames), take);
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

}  // namespace

DetectedSubject refit_person(const DetectedSubject& person, const MarkerTake& followed,
                             std::span<const SetLayout> layouts) {
  SurveyedMarkers census{person.actor, own_columns(person.actor, followed)};
  const std::vector<std::size_t> frames = sample_frames(census.take, kRefitFrames);
  if (frames.empty()) return person;
  revise_markers(census, followed, frames);
  if (person.layout == nullptr) {
    std::optional<FittedActor> fitted = refit_on_bones(census.actor, census.take, frames);
    if (!fitted) return person;
    fitted->doubtful = person.doubtful;
    return as_learned(std::move(*fitted));
  }
  std::vector<WornMarker> sites;
  for (const Site& site : person.layout->sites) sites.push_back(site.marker);
  std::optional<Recognition> recognition = recognise_set(
      select_frames(census.take, frames), layouts,
      {person.layout, match_markers(sites, census.take.names), body_scale(person.actor.skeleton)});
  if (!recognition || recognition->likeness == Likeness::kFaint) return person;
  return apply_marker_set(*recognition, census.take, frames).value_or(person);
}

Actor refit_same_markers(const DetectedSubject& person, const MarkerTake& followed) {
  if (person.layout != nullptr) {
    DetectedSubject better = refit_person(person, followed, std::span(person.layout, 1));
    complete_set(better);
    return better.layout != nullptr ? with_same_markers(person, better.actor) : person.actor;
  }
  const MarkerTake own = own_columns(person.actor, followed);
  const std::vector<std::size_t> frames = sample_frames(own, kRefitFrames);
  const auto better = frames.empty() ? std::nullopt : refit_on_bones(person.actor, own, frames);
  return better ? with_same_markers(person, better->actor) : person.actor;
}

Actor with_same_markers(const DetectedSubject& person, const Actor& better) {
  // Fingers may have been found in one fit alone.
  if (!std::ranges::equal(better.skeleton.joints, person.actor.skeleton.joints, {}, &Joint::name,
                          &Joint::name))
    return person.actor;
  Actor same{person.actor.name, better.skeleton, person.actor.markers, better.seated};
  for (WornMarker& marker : same.markers) {
    // A set's extra markers are numbered anew with each fit.
    const auto is_its_site = [&](const Site& site) { return site.marker.name == marker.name; };
    if (person.layout != nullptr && std::ranges::none_of(person.layout->sites, is_its_site))
      continue;
    const auto fitted = std::ranges::find(better.markers, marker.name, &WornMarker::name);
    if (fitted != better.markers.end()) marker = *fitted;
  }
  free_marked_joints(same);
  return same;
}

}  // namespace sinew::inline core
