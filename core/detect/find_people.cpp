#include "core/detect/find_people.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "core/fit/pair_distances.hpp"
#include "core/fit/triage.hpp"
#include "core/track/stitch.hpp"

namespace sinew::inline core {
namespace {

constexpr std::size_t kRoughFitFrames = 16;
constexpr std::size_t kLearningFrames = 60;
// In a shorter time, the markers that tell two sets apart may all be hidden.
constexpr double kGlimpseSeconds = 0.7;
constexpr double kUnexplainedResidual = 0.04;
constexpr double kDoubtfulResidual = 0.01;
// The search grows with the cube of the points that move together, and three people have fewer.
constexpr std::size_t kMostPointsTogether = 250;

std::vector<std::size_t> every_column(const MarkerTake& take) {
  std::vector<std::size_t> columns(take.names.size());
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

// From the frame in which most of these columns enter to that in which they leave.
MarkerTake while_present(const MarkerTake& group) {
  const std::vector<std::size_t> shown = sample_frames(group, group.frame_count);
  std::vector<std::size_t> frames(shown.back() - shown.front() + 1);
  std::iota(frames.begin(), frames.end(), shown.front());
  const MarkerTake present = select_frames(group, frames);
  return select_markers(present, steady_columns(present));
}

// Someone in a group of columns, and the columns that are not theirs.
struct Candidate {
  std::optional<DetectedSubject> person;
  std::vector<std::size_t> others;
};

Candidate follow_set(Recognition recognition, const MarkerTake& group, bool with_extras) {
  std::vector<std::size_t> others = every_column(group);
  std::erase_if(others, [&](std::size_t c) {
    return std::ranges::count(recognition.columns, std::optional(c)) > 0 ||
           std::ranges::count(recognition.extras, c) > 0;
  });
  if (!with_extras) recognition.extras.clear();
  const std::size_t frames =
      recognition.likeness == Likeness::kSame ? kRoughFitFrames : kLearningFrames;
  return {apply_marker_set(recognition, group, sample_frames(group, frames)), others};
}

Candidate discover(const Skeleton& usual, const MarkerTake& group, ForEach for_each) {
  try {
    FittedActor fitted = fit_actor(usual, group, {}, std::nullopt, {.for_each = for_each});
    // Among bare points, what is left of someone else or of a prop can pass for part of a body.
    if (fitted.doubtful && group.names.size() < kFewestPointsOfWholeBody) return {};
    std::vector<std::size_t> others = every_column(group);
    std::erase_if(others, [&](std::size_t c) {
      return std::ranges::count(fitted.left_out, group.names[c], &LeftOut::name) == 0;
    });
    return {as_learned(std::move(fitted)), others};
  } catch (const std::runtime_error&) {
    return {};
  }
}

// The mean residual, with a column that is not theirs counting as a loose marker.
double cost_of(const Candidate& candidate, const MarkerTake& group) {
  if (!candidate.person) return 1;
  const double used = static_cast<double>(candidate.person->actor.markers.size()) /
                      static_cast<double>(group.names.size());
  return used * candidate.person->mean_residual_m + (1 - used) * kUnexplainedResidual;
}

Candidate find_person(const MarkerTake& group, std::span<const SetLayout> layouts, bool learn,
                      ForEach for_each) {
  const std::optional<Recognition> recognition = group.names.size() < kFewestPointsOfWholeBody
                                                     ? std::nullopt
                                                     : recognise_set(group, layouts, {}, for_each);
  const Likeness likeness = recognition ? recognition->likeness : Likeness::kFaint;
  if (!learn) {
    const bool glimpse = static_cast<double>(group.frame_count) < kGlimpseSeconds * group.rate;
    if (likeness != Likeness::kSame || (glimpse && !recognition->unrivalled)) return {};
    // In a short time, a reflection that moves with the body passes for an extra marker.
    return follow_set(*recognition, group, false);
  }
  if (likeness != Likeness::kFaint) {
    Candidate sure = follow_set(*recognition, group, true);
    if (!sure.person && likeness == Likeness::kSame) sure.person = as_unfitted(*recognition, group);
    if (sure.person) return sure;
  }
  if (!is_articulated(group)) return {};
  Candidate discovered;
  Candidate alike;
  for_each(recognition ? 2 : 1, [&](std::size_t way) {
    if (way == 0) {
      discovered = discover(layouts.front().skeleton, group, for_each);
    } else {
      alike = follow_set(*recognition, group, true);
    }
  });
  if (cost_of(discovered, group) <= cost_of(alike, group)) return discovered;
  alike.person->doubtful = alike.person->mean_residual_m > kDoubtfulResidual;
  return alike;
}

}  // namespace

std::vector<DetectedSubject> find_people(std::span<const PointFrame> frames, double rate,
                                         std::span<const SetLayout> layouts, bool learn,
                                         ForEach for_each) {
  const MarkerTake trajectories = find_trajectories(frames, rate);
  std::vector<DetectedSubject> people;
  if (trajectories.names.size() < kFewestPointsOfPerson ||
      trajectories.names.size() > kMostDetectionPoints)
    return people;
  for (const MarkerGroup& body :
       find_bodies(layouts.front().skeleton, trajectories, every_column(trajectories)).bodies) {
    if (body.columns.size() > kMostPointsTogether) continue;
    MarkerTake group = select_markers(trajectories, body.columns);
    // People who touch or stand still are one group.
    while (group.names.size() >= kFewestPointsOfPerson) {
      group = while_present(group);
      auto [person, others] = find_person(group, layouts, learn, for_each);
      if (!person) break;
      people.push_back(std::move(*person));
      group = select_markers(group, others);
    }
  }
  return people;
}

}  // namespace sinew::inline core
