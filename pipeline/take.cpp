#include "pipeline/take.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <map>

#include "core/fit/fit_actor.hpp"
#include "core/fit/standing.hpp"
#include "formats/file.hpp"
#include "formats/marker_rules.hpp"
#include "formats/marker_sets.hpp"
#include "pipeline/cpu_clock.hpp"

namespace sinew {
namespace {

constexpr std::size_t kMostLabelledPoints = 1000;
// A saved actor that fits worse than this is another person, or wears the markers otherwise.
constexpr double kWorstSavedResidual = 0.015;

// Each body gets its subject's name, and a number where that is not enough.
std::vector<std::string> body_names(const std::vector<MarkerGroup>& bodies) {
  std::vector<std::string> names;
  std::map<std::string, int> counts;
  for (const MarkerGroup& body : bodies) {
    const bool shared = std::ranges::count(bodies, body.subject, &MarkerGroup::subject) > 1;
    names.push_back((body.subject.empty() ? "actor" : body.subject) +
                    (shared ? std::to_string(++counts[body.subject]) : ""));
  }
  return names;
}

std::size_t count_matches(const Actor& actor, const std::vector<std::string>& names) {
  return static_cast<std::size_t>(std::ranges::count_if(
      match_markers(actor.markers, names), [](const auto& column) { return column.has_value(); }));
}

// The saved actor for a body: the one of its name, or else the one that has most of its markers.
const Actor& saved_actor(const std::vector<Actor>& subjects, const std::string& name,
                         const std::vector<std::string>& names) {
  const Actor& actor = *std::ranges::max_element(subjects, {}, [&](const Actor& subject) {
    return std::pair(subject.name == name, count_matches(subject, names));
  });
  if (2 * count_matches(actor, names) < actor.markers.size()) {
    throw std::runtime_error(fmt::format("it has only {} of the {} markers of the saved actor {}",
                                         count_matches(actor, names), actor.markers.size(),
                                         actor.name));
  }
  return actor;
}

FittedActor check_saved(const Actor& actor, const MarkerTake& body,
                        const std::filesystem::path& path) {
  const auto columns = match_markers(actor.markers, body.names);
  const MarkerTake samples = select_markers(select_frames(body, sample_frames(body, 20)), columns);
  ActorFit fit{.actor = actor};
  find_poses(fit, samples);
  if (fit.mean_residual_m > kWorstSavedResidual) {
    spdlog::warn(
        "{}: the saved actor {} misses its markers by {:.0f} mm on average; is it the same person, "
        "with the markers in the same places?",
        path.string(), actor.name, 1000 * fit.mean_residual_m);
  }
  FittedActor fitted{
      .actor = actor, .up = find_up_axis(fit, samples), .mean_residual_m = fit.mean_residual_m};
  for (std::size_t c = 0; c < body.names.size(); ++c) {
    if (std::ranges::count(columns, std::optional(c)) == 0)
      fitted.left_out.push_back({body.names[c], "not in the saved actor"});
  }
  return fitted;
}

void add_performance(Take& take, const MarkerTake& points, const MarkerGroup& group,
                     const std::string& name, const TakeOptions& options,
                     const std::filesystem::path& path) {
  const double started = cpu_seconds();
  // All actors of a take share the first one's up axis.
  const std::optional<UpAxis> up = take.performances.empty() ? options.up : take.up;
  MarkerTake body = select_markers(points, group.columns);
  const Actor* saved =
      options.subjects.empty() ? nullptr : &saved_actor(options.subjects, name, body.names);
  const bool fits = saved == nullptr || options.refit;
  const FittedActor fitted = [&] {
    if (saved == nullptr) return fit_actor(body, built_in_marker_sets(), up);
    return options.refit ? refit_actor(body, *saved, up) : check_saved(*saved, body, path);
  }();
  if (fitted.doubtful) {
    spdlog::warn(
        "{}: the body of {} was hard to find; check each marker's bone in what `sinew subject` "
        "writes",
        path.string(), name);
  }
  Performance performance{.actor = fitted.actor,
                          .columns = match_markers(fitted.actor.markers, body.names),
                          .marker_set = fitted.marker_set,
                          .fit_seconds = fits ? cpu_seconds() - started : 0,
                          .fit_residual_m = fitted.mean_residual_m};
  body = {};
  for (auto& column : performance.columns) {
    if (column) column = group.columns[*column];
  }
  if (saved == nullptr || !group.subject.empty() || !take.performances.empty())
    performance.actor.name = name;
  take.up = up.value_or(fitted.up);
  performance.markers = select_markers(points, performance.columns);
  transform(performance.markers, world_from_file(take.up).toRotationMatrix());
  take.left_out.insert(take.left_out.end(), fitted.left_out.begin(), fitted.left_out.end());
  take.performances.push_back(std::move(performance));
}

}  // namespace

bool is_labelled(const MarkerTake& take) {
  return std::ranges::count_if(take.names, std::not_fn(is_unlabelled)) >= 12;
}

Take load_take(const std::filesystem::path& path, const TakeOptions& options) {
  return load_take(read_marker_file(path), path, options);
}

Take load_take(MarkerFile file, const std::filesystem::path& path, const TakeOptions& options) {
  MarkerTake& points = file.take;
  if (points.frame_count == 0) throw FileError(path, "it has no frames");
  if (!is_labelled(points)) {
    throw FileError(path,
                    "it has too few labelled markers for a body; `sinew label` names points after "
                    "a saved actor");
  }
  Take take;
  const std::vector<std::size_t> columns =
      measured_columns(points, file.model_outputs, take.left_out);
  if (columns.size() > kMostLabelledPoints) {
    throw FileError(path, fmt::format("it has {} labelled markers, and the limit is {}",
                                      columns.size(), kMostLabelledPoints));
  }
  take.unit_factor = find_unit_factor(points, columns, metres_per_unit(path, file.unit));
  if (take.unit_factor != 1) {
    spdlog::warn("{}: no body has this size in {}, so its lengths are multiplied by {:g}",
                 path.string(), file.unit, take.unit_factor);
    transform(points, take.unit_factor * Mat3::Identity());
  }
  const Triage triage = find_bodies(points, columns);
  take.left_out.insert(take.left_out.end(), triage.left_out.begin(), triage.left_out.end());
  if (triage.bodies.empty())
    throw FileError(path, "too few of its markers move together to be a body");

  const std::vector<std::string> names = body_names(triage.bodies);
  std::string wanted = options.actor;
  if (wanted.ends_with(':')) wanted.pop_back();
  if (!wanted.empty() && std::ranges::count(names, wanted) == 0) {
    throw FileError(
        path, fmt::format("it has no actor named {}, only {}", wanted, fmt::join(names, ", ")));
  }
  std::vector<std::string> faults;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!wanted.empty() && names[i] != wanted) continue;
    try {
      add_performance(take, points, triage.bodies[i], names[i], options, path);
    } catch (const std::runtime_error& error) {
      // One group that is no person, such as a large prop, does not keep the others from being
      // solved.
      faults.push_back((names.size() > 1 ? names[i] + ": " : "") + error.what());
      for (const std::size_t column : triage.bodies[i].columns)
        take.left_out.push_back({points.names[column], "not on a body"});
    }
  }
  if (take.performances.empty()) throw FileError(path, faults.at(0));
  for (const std::string& fault : faults) spdlog::warn("{}: not solved: {}", path.string(), fault);
  return take;
}

}  // namespace sinew
