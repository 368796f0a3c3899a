#include "core/detect/detect_subjects.hpp"

#include <algorithm>
#include <numeric>

#include "core/detect/find_people.hpp"
#include "core/detect/refit.hpp"
#include "core/label/label_take.hpp"

namespace sinew::inline core {
namespace {

constexpr double kStretchSeconds = 10;
// Someone who shows for less than this, or than half of a short take, is not looked for.
constexpr double kShortestVisitSeconds = 1;
// After so many stretches in a row with nobody new, the points that are left are taken for clutter.
constexpr int kMostBarrenStretches = 3;

// Some seconds of the take.
struct Stretch {
  std::size_t begin = 0;
  std::size_t end = 0;
  // In the frames that have enough for a person.
  std::size_t points = 0;
};

// Leaves those that may still show someone, with the fullest last.
void rank_stretches(std::vector<Stretch>& stretches, const MarkerTake& points) {
  const double fewest_frames =
      std::min(kShortestVisitSeconds * points.rate, static_cast<double>(points.frame_count) / 2);
  for (Stretch& stretch : stretches) {
    double frames = 0;
    stretch.points = 0;
    for (std::size_t f = stretch.begin; f < stretch.end; ++f) {
      const std::size_t seen = count_seen(points.frame(f));
      if (!could_show_person(seen)) continue;
      stretch.points += seen;
      frames += 1;
    }
    if (frames < fewest_frames) stretch.points = 0;
  }
  std::erase_if(stretches, [](const Stretch& stretch) { return stretch.points == 0; });
  std::ranges::stable_sort(stretches, {}, &Stretch::points);
}

std::vector<PointFrame> frames_of(const Stretch& stretch, const MarkerTake& points) {
  std::vector<PointFrame> frames;
  for (std::size_t f = stretch.begin; f < stretch.end; ++f) {
    PointFrame& frame = frames.emplace_back(
        PointFrame{{.index = static_cast<std::int64_t>(f)}, seen_points(points.frame(f))});
    if (!could_show_person(frame.points.size())) frame.points.clear();
  }
  return frames;
}

// Follows these people through the points and fits them again. Returns the points that are left.
MarkerTake follow_and_refit(std::vector<DetectedSubject>& people, const MarkerTake& points,
                            std::span<const SetLayout> layouts,
                            const std::function<void(double)>& progress) {
  std::vector<Actor> actors;
  std::size_t named = 0;
  double roughness_m = 0;
  for (const DetectedSubject& person : people) {
    actors.push_back(person.actor);
    actors.back().name = std::to_string(actors.size());
    named += person.actor.markers.size();
    if (person.mean_residual_m >= kUnfittedResidual) roughness_m = kUnfittedResidual;
  }
  const LabelledTake labelled =
      label_take(points, actors, {.live = true, .roughness_m = roughness_m, .progress = progress});
  std::vector<std::size_t> unnamed(labelled.take.names.size() - named);
  std::iota(unnamed.begin(), unnamed.end(), named);
  std::vector<DetectedSubject> followed;
  for (std::size_t a = 0; a < people.size(); ++a) {
    if (labelled.actors[a].frames_found == 0) continue;
    std::vector<std::size_t> columns(actors[a].markers.size());
    std::iota(columns.begin(), columns.end(), labelled.actors[a].first_column);
    columns.insert(columns.end(), unnamed.begin(), unnamed.end());
    followed.push_back(refit_person(people[a], select_markers(labelled.take, columns), layouts));
  }
  people = std::move(followed);
  return select_markers(labelled.take, unnamed);
}

}  // namespace

std::vector<DetectedSubject> detect_subjects(const MarkerTake& points,
                                             std::span<const SetLayout> layouts,
                                             const std::function<void(double)>& progress,
                                             ForEach for_each) {
  const auto count =
      std::min(points.frame_count,
               static_cast<std::size_t>(std::ceil(static_cast<double>(points.frame_count) /
                                                  (kStretchSeconds * points.rate))));
  std::vector<Stretch> stretches;
  for (std::size_t i = 0; i < count; ++i)
    stretches.push_back({i * points.frame_count / count, (i + 1) * points.frame_count / count});

  std::vector<DetectedSubject> everyone;
  std::optional<MarkerTake> left;
  rank_stretches(stretches, points);
  for (int barren = 0; barren < kMostBarrenStretches && !stretches.empty();) {
    const MarkerTake& open = left ? *left : points;
    std::vector<DetectedSubject> people =
        find_people(frames_of(stretches.back(), open), points.rate, layouts, true, for_each);
    stretches.pop_back();
    if (!people.empty()) {
      left = follow_and_refit(people, open, layouts, [&](double done) {
        if (everyone.empty()) progress(done);
      });
      rank_stretches(stretches, *left);
    }
    barren = people.empty() ? barren + 1 : 0;
    std::ranges::move(people, std::back_inserter(everyone));
  }
  for (std::size_t a = 0; a < everyone.size(); ++a)
    everyone[a].actor.name = "actor" + (everyone.size() > 1 ? std::to_string(a + 1) : "");
  return everyone;
}

}  // namespace sinew::inline core
