#include "pipeline/offline/label_points.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "core/detect/detect_subjects.hpp"
#include "core/detect/find_people.hpp"
#include "core/fit/units.hpp"
#include "formats/file.hpp"
#include "formats/marker_rules.hpp"
#include "formats/marker_sets.hpp"
#include "pipeline/in_parallel.hpp"
#include "pipeline/live/live_labeller.hpp"

namespace sinew::pipeline {
namespace {

// With a smaller share of the points named, something in the take was not understood.
constexpr double kLeastNamedShare = 0.6;

NamedActor as_detected(const Actor& actor, const std::string& marker_set) {
  return {actor, marker_set.empty() ? NameSource::kLearned : NameSource::kRecognised, marker_set};
}

// Columns for each actor's markers, and then for the strays.
LabelledTake tabulate(const MarkerTake& points, const std::vector<Actor>& actors,
                      const std::vector<LabelledFrame>& frames) {
  LabelledTake labelled{.take = {points.rate, points.start, {}, points.frame_count}};
  MarkerTake& take = labelled.take;
  for (const Actor& actor : actors) {
    labelled.actors.push_back({.first_column = take.names.size()});
    for (const WornMarker& marker : actor.markers)
      take.names.push_back(actors.size() > 1 ? actor.name + ":" + marker.name : marker.name);
  }
  const auto named = static_cast<std::ptrdiff_t>(take.names.size());
  for (const LabelledFrame& frame : frames)
    take.names.resize(std::max(take.names.size(), named + frame.strays.size()));
  take.samples.resize(take.frame_count * take.names.size());
  for (std::size_t f = 0; f < frames.size(); ++f) {
    const auto row = take.samples.begin() + static_cast<std::ptrdiff_t>(f * take.names.size());
    for (std::size_t a = 0; a < frames[f].actors.size(); ++a) {
      LabelledActor& actor = labelled.actors[a];
      const std::vector<Sample>& markers = frames[f].actors[a].markers;
      std::ranges::copy(markers, row + static_cast<std::ptrdiff_t>(actor.first_column));
      const std::size_t seen = count_seen(markers);
      if (seen == 0) continue;
      actor.mean_residual_m += (frames[f].mean_residuals_m[a] - actor.mean_residual_m) /
                               static_cast<double>(++actor.frames_found);
      actor.named_points += seen;
      labelled.named_points += seen;
    }
    std::ranges::copy(frames[f].strays, row + named);
    labelled.unnamed_points += frames[f].strays.size();
  }
  return labelled;
}

void name_strangers_live(const MarkerTake& points, const NamingOptions& options,
                         NamedPoints& named) {
  LiveLabeller labeller({}, points.rate, false, false, options.body);
  std::vector<LabelledFrame> frames;
  for (std::size_t f = 0; f < points.frame_count; ++f) {
    options.progress(static_cast<double>(f) / static_cast<double>(points.frame_count));
    frames.push_back(
        labeller.process({{.index = static_cast<std::int64_t>(f)}, seen_points(points.frame(f))}));
  }
  for (std::size_t a = 0; a < labeller.actors().size(); ++a)
    named.actors.push_back(as_detected(labeller.actors()[a], labeller.marker_set(a)));
  named.labelled = tabulate(points, labeller.actors(), frames);
}

void name_strangers(const MarkerTake& points, const NamingOptions& options, NamedPoints& named) {
  if (options.body->sets.by_place.empty()) return;
  std::vector<Actor> actors;
  for (const DetectedSubject& person : detect_subjects(
           points, options.body->sets.by_place, [&](double done) { options.progress(done / 2); },
           in_parallel)) {
    if (person.doubtful)
      named.findings.push_back(
          doubt(FindingKind::kHardToFind, person.actor.name, "the body was hard to find"));
    actors.push_back(person.actor);
    named.actors.push_back(as_detected(person.actor, person.marker_set()));
  }
  if (actors.empty()) return;
  named.labelled = label_take(points, actors,
                              {.progress = [&](double done) { options.progress((1 + done) / 2); }});
}

std::string why_nobody(const formats::MarkerFile& file, const NamingOptions& options) {
  if (!options.subjects.empty()) {
    return fmt::format("no frame shows {}: are they the same person and markers, in {}?",
                       options.subjects.size() == 1 ? "the actor " + options.subjects[0].name
                                                    : "any of the actors",
                       file.unit);
  }
  if (options.body->sets.by_place.empty())
    return "its points have no names, and with --template they need a saved actor, by --subject";
  std::size_t most = 0;
  for (std::size_t f = 0; f < file.take.frame_count; ++f)
    most = std::max(most, count_seen(file.take.frame(f)));
  if (!could_show_person(most)) {
    return fmt::format(
        "no person is in it: it has up to {} points a frame, and {} to {} are needed", most,
        kFewestPointsOfPerson, kMostDetectionPoints);
  }
  return fmt::format(
      "no person is in it: its points are no known marker set, nor do they move as a "
      "body for a few seconds{}",
      options.live ? " (without --live, a shorter take will do)" : "");
}

void judge_labels(NamedPoints& named, const std::filesystem::path& path) {
  const LabelledTake& labelled = named.labelled;
  for (std::size_t a = 0; a < named.actors.size(); ++a) {
    const auto& [actor, source, marker_set] = named.actors[a];
    const std::size_t found = labelled.actors[a].frames_found;
    spdlog::info("{}: {} markers, {}{}; found in {} of {} frames", actor.name, actor.markers.size(),
                 name_of(source), marker_set.empty() ? "" : " as the " + marker_set + " set", found,
                 labelled.take.frame_count);
    if (source == NameSource::kSaved && 2 * found < labelled.take.frame_count) {
      named.findings.push_back(doubt(
          FindingKind::kOtherSubject, actor.name,
          "most frames do not show this actor; if it is someone else, the names are unsound"));
    }
  }
  const std::string share = fmt::format("{:.1f}% of the points are named, and {} are not",
                                        100 * named.named_share(), labelled.unnamed_points);
  if (named.named_share() < kLeastNamedShare) {
    named.findings.push_back(doubt(FindingKind::kUnnamedPoints, "", share));
  } else {
    spdlog::info("{}: {}", path.string(), share);
  }
}

}  // namespace

const char* name_of(NameSource source) {
  return std::array{"saved", "recognised", "learned"}.at(static_cast<std::size_t>(source));
}

double NamedPoints::named_share() const {
  return static_cast<double>(labelled.named_points) /
         std::max(1.0, static_cast<double>(labelled.named_points + labelled.unnamed_points));
}

double mend_unit(formats::MarkerFile& file, const std::vector<std::size_t>& columns,
                 const std::filesystem::path& path, const Skeleton& usual,
                 std::vector<Finding>& findings) {
  const double factor =
      find_unit_factor(usual, file.take, columns, formats::metres_per_unit(path, file.unit));
  if (factor != 1) {
    findings.push_back(
        remark(FindingKind::kUnitChanged, "",
               fmt::format("{}: no body has this size in {}, so its lengths are multiplied by {:g}",
                           path.string(), file.unit, factor)));
    transform(file.take, factor * Mat3::Identity());
  }
  return factor;
}

NamedPoints name_points(formats::MarkerFile file, const std::filesystem::path& path,
                        const NamingOptions& options) {
  // Angles and forces are stored as points, but are nowhere in the room.
  std::vector<std::size_t> measured;
  for (std::size_t c = 0; c < file.take.names.size(); ++c) {
    if (std::ranges::count(file.model_outputs, file.take.names[c]) == 0) measured.push_back(c);
  }
  NamedPoints named;
  named.unit_factor = mend_unit(file, measured, path, options.body->skeleton, named.findings);
  if (measured.size() < file.take.names.size()) {
    spdlog::info("left out {} model outputs", file.take.names.size() - measured.size());
    file.take = select_markers(file.take, measured);
  }
  for (const Actor& actor : options.subjects) {
    if (std::ranges::count(options.subjects, actor.name, &Actor::name) > 1) {
      throw formats::FileError(
          path,
          fmt::format("another --subject is also named {}: change `name` in one", actor.name));
    }
    named.actors.push_back({actor});
  }
  if (!options.subjects.empty()) {
    named.labelled = label_take(file.take, options.subjects,
                                {.live = options.live, .progress = options.progress});
  } else if (options.live) {
    name_strangers_live(file.take, options, named);
  } else {
    name_strangers(file.take, options, named);
  }
  if (named.labelled.named_points == 0)
    throw Refusal(path,
                  options.subjects.empty() ? FindingKind::kNoBody : FindingKind::kOtherSubject,
                  why_nobody(file, options));
  judge_labels(named, path);
  return named;
}

}  // namespace sinew::pipeline
