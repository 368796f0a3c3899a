#include "pipeline/offline/take.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "core/fit/fit_actor.hpp"
#include "core/fit/triage.hpp"
#include "core/fit/up_odds.hpp"
#include "core/text/letters.hpp"
#include "formats/file.hpp"
#include "formats/marker_sets.hpp"
#include "formats/template_file.hpp"
#include "pipeline/in_parallel.hpp"
#include "pipeline/offline/label_points.hpp"
#include "pipeline/offline/take_props.hpp"
#include "pipeline/offline/verdict/verdict.hpp"
#include "platform/this_process.hpp"

namespace sinew::pipeline {
namespace {

constexpr std::size_t kMostNamedMarkers = 1000;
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

FittedActor check_saved(const Actor& actor, const MarkerTake& body) {
  ActorFit fit{.actor = body_of(actor)};
  const MarkerTake samples = select_markers(select_frames(body, sample_frames(body, 20)),
                                            match_markers(fit.actor.markers, body.names));
  find_poses(fit, samples);
  const FoundUp up = find_up_axis(fit, samples);
  return {.actor = actor,
          .up = up.axis,
          .mean_residual_m = fit.mean_residual_m,
          .left_out = not_worn(actor, body.names),
          .rival_up = up.rival};
}

// A marker that falls off no longer moves with the body, but a saved actor says whose it is.
bool reclaim_loose_markers(const Actor& saved, const MarkerTake& points, MarkerGroup& group,
                           std::vector<LeftOut>& left_out) {
  const auto reclaim = [&](const LeftOut& point) {
    const std::string_view own_name = without_subject(point.name);
    const std::string& neighbour = points.names[group.columns[0]];
    const std::string prefix =
        neighbour.substr(0, neighbour.size() - without_subject(neighbour).size());
    const std::size_t column = std::ranges::find(points.names, point.name) - points.names.begin();
    if (point.reason != LeftOut::Reason::kOffBody || point.name != prefix + std::string(own_name) ||
        std::ranges::count(saved.markers, own_name, &WornMarker::name) == 0 ||
        std::ranges::count(group.columns, column) > 0) {
      return false;
    }
    group.columns.push_back(column);
    return true;
  };
  return std::erase_if(left_out, reclaim) > 0;
}

// A refit, if a person has put any of its markers on another bone.
FittedActor with_chosen_bones(FittedActor fitted, const MarkerTake& body,
                              const TakeOptions& options) {
  Actor corrected = fitted.actor;
  const std::vector<std::optional<std::size_t>> columns =
      match_markers(corrected.markers, body.names);
  bool differs = false;
  for (const auto& [marker, bone, place] : options.marker_bones) {
    const auto column = std::ranges::find(body.names, lower_case(marker), lower_case);
    if (column == body.names.end()) continue;
    const std::vector<Joint>& joints = corrected.skeleton.joints;
    const auto joint = std::ranges::find(joints, lower_case(bone),
                                         [](const Joint& one) { return lower_case(one.name); });
    if (joint == joints.end()) continue;
    const std::size_t m =
        std::ranges::find(columns, std::optional<std::size_t>(column - body.names.begin())) -
        columns.begin();
    WornMarker& worn = m < columns.size()
                           ? corrected.markers[m]
                           : corrected.markers.emplace_back(std::string(without_subject(*column)));
    worn.bone = joint - joints.begin();
    differs = true;
  }
  if (!differs) return fitted;
  FittedActor refitted = refit_actor(body, corrected, fitted.up);
  refitted.marker_set = fitted.marker_set;
  refitted.rival_up = fitted.rival_up;
  return refitted;
}

void add_performance(Take& take, MarkerGroup group, const std::string& name,
                     const TakeOptions& options, bool is_one_of_several = false) {
  const MarkerTake& points = take.file.take;
  const double started = platform::cpu_seconds();
  // All actors of a take share the first one's up axis.
  const std::optional<UpAxis> up = take.performances.empty() ? options.up : take.up;
  MarkerTake body = select_markers(points, group.columns);
  const Actor* saved =
      options.subjects.empty() ? nullptr : &saved_actor(options.subjects, name, body.names);
  if (saved != nullptr && reclaim_loose_markers(*saved, points, group, take.left_out)) {
    body = select_markers(points, group.columns);
  }
  const bool fits = saved == nullptr || options.refit;
  const auto fit = [&] {
    if (saved == nullptr)
      return fit_actor(options.body->skeleton, body, options.body->sets.by_name, up,
                       {.for_each = in_parallel});
    return options.refit ? refit_actor(body, *saved, up) : check_saved(*saved, body);
  };
  const FittedActor fitted = with_chosen_bones(fit(), body, options);
  // Beside a subject whose names tell, a loose fit of other markers is a robot or a chair.
  if (fitted.doubtful && !group.has_telling_names && is_one_of_several &&
      !unmeasured_joints(fitted.actor).empty())
    throw std::runtime_error("its markers are on no body");
  Performance performance{.actor = fitted.actor,
                          .columns = match_markers(fitted.actor.markers, body.names),
                          .marker_set = fitted.marker_set,
                          .fit_seconds = fits ? platform::cpu_seconds() - started : 0,
                          .fit_residual_m = fitted.mean_residual_m,
                          .open_joints = fitted.open_joints};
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
  const std::string& whose = performance.actor.name;
  if (fitted.doubtful)
    take.findings.push_back(doubt(FindingKind::kHardToFind, whose, "the body was hard to find"));
  if (!up && fitted.rival_up && take.file.up != take.up) {
    take.findings.push_back(doubt(FindingKind::kUnsureUp, whose,
                                  fmt::format("{} is taken as up, but {} is nearly as likely",
                                              to_string(take.up), to_string(*fitted.rival_up))));
  }
  if (!fits && fitted.mean_residual_m > kWorstSavedResidual) {
    take.findings.push_back(
        doubt(FindingKind::kOtherSubject, whose,
              fmt::format("the saved actor misses its markers by {:.0f} mm on average",
                          1000 * fitted.mean_residual_m)));
  }
  std::ranges::move(judge_subject(performance), std::back_inserter(take.findings));
  take.performances.push_back(std::move(performance));
}

// The name of the one actor wanted, which must be among these; empty for all.
std::string wanted_actor(const TakeOptions& options, const std::vector<std::string>& names,
                         const std::filesystem::path& path) {
  std::string wanted = options.actor;
  if (wanted.ends_with(':')) wanted.pop_back();
  if (!wanted.empty() && std::ranges::count(names, wanted) == 0) {
    throw formats::FileError(
        path, fmt::format("it has no actor named {}, only {}", wanted, fmt::join(names, ", ")));
  }
  return wanted;
}

void find_labelled_actors(Take& take, const TakeOptions& options) {
  const NamedPoints& named = *take.labelling;
  take.unit_factor = named.unit_factor;
  if (named.unit_factor != 1) transform(take.file.take, named.unit_factor * Mat3::Identity());
  std::vector<std::string> names;
  for (std::size_t a = 0; a < named.actors.size(); ++a) {
    if (named.labelled.actors[a].frames_found > 0) names.push_back(named.actors[a].actor.name);
  }
  const std::string wanted = wanted_actor(options, names, take.path);
  for (std::size_t a = 0; a < named.actors.size(); ++a) {
    const auto& [actor, source, marker_set] = named.actors[a];
    if (named.labelled.actors[a].frames_found == 0 || (!wanted.empty() && actor.name != wanted))
      continue;
    MarkerGroup group{actor.name, std::vector<std::size_t>(actor.markers.size())};
    std::iota(group.columns.begin(), group.columns.end(), named.labelled.actors[a].first_column);
    TakeOptions own = options;
    own.subjects = {actor};
    own.refit = options.refit && source == NameSource::kSaved;
    try {
      add_performance(take, group, actor.name, own);
    } catch (const std::runtime_error& error) {
      throw Refusal(take.path, FindingKind::kNoBody, actor.name + ": " + error.what());
    }
    Performance& performance = take.performances.back();
    performance.marker_set = marker_set;
    performance.names_source = source;
    if (source != NameSource::kSaved)
      performance.fit_seconds = named.seconds / static_cast<double>(names.size());
  }
}

void find_named_actors(Take& take, const TakeOptions& options) {
  const MarkerTake& points = take.file.take;
  const std::filesystem::path& path = take.path;
  const Skeleton& usual =
      options.subjects.empty() ? options.body->skeleton : options.subjects[0].skeleton;
  const std::vector<std::size_t> columns =
      measured_columns(points, take.file.model_outputs, take.left_out);
  if (columns.size() > kMostNamedMarkers) {
    throw formats::FileError(path, fmt::format("it has {} labelled markers, and the limit is {}",
                                               columns.size(), kMostNamedMarkers));
  }
  take.unit_factor = mend_unit(take.file, columns, path, usual, take.findings);
  Triage triage = find_bodies(usual, points, columns);
  take.left_out.insert(take.left_out.end(), triage.left_out.begin(), triage.left_out.end());
  if (triage.bodies.empty())
    throw Refusal(path, FindingKind::kNoBody, "too few of its markers move together to be a body");

  // Where names tell which markers are on a body, a few others are not worth a search.
  if (std::ranges::any_of(triage.bodies, &MarkerGroup::has_telling_names)) {
    std::erase_if(triage.bodies, [&](const MarkerGroup& group) {
      if (group.has_telling_names || std::ssize(group.columns) > kFewestBodyMarkers) return false;
      for (const std::size_t column : group.columns)
        take.left_out.push_back({points.names[column], LeftOut::Reason::kOffBody});
      return true;
    });
  }
  const std::vector<std::string> names = body_names(triage.bodies);
  const std::string wanted = wanted_actor(options, names, path);
  std::vector<std::string> faults;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!wanted.empty() && names[i] != wanted) continue;
    try {
      add_performance(take, triage.bodies[i], names[i], options, names.size() > 1);
    } catch (const std::runtime_error& error) {
      // One group that is no person, such as a large prop, does not keep the others from being
      // solved.
      faults.push_back((names.size() > 1 ? names[i] + ": " : "") + error.what());
      for (const std::size_t column : triage.bodies[i].columns)
        take.left_out.push_back({points.names[column], LeftOut::Reason::kOffBody});
    }
  }
  if (take.performances.empty()) throw Refusal(path, FindingKind::kNoBody, faults.at(0));
  for (const std::string& fault : faults)
    take.findings.push_back(remark(FindingKind::kUnusedMarkers, "", "not solved: " + fault));
  if (wanted.empty())
    std::ranges::move(judge_coverage(take, usual), std::back_inserter(take.findings));
}

void keep_strays(Take& take) {
  const MarkerTake& points = take.file.take;
  const Quat to_world = world_from_file(take.up);
  for (std::size_t c = 0; c < points.names.size(); ++c) {
    const auto is_worn = [&](const Performance& one) {
      return std::ranges::count(one.columns, std::optional(c)) > 0;
    };
    if (!is_unlabelled(points.names[c]) || std::ranges::any_of(take.performances, is_worn))
      continue;
    take.strays.resize(points.frame_count);
    for (std::size_t f = 0; f < points.frame_count; ++f) {
      if (const Sample& point = points.at(f, c)) take.strays[f].emplace_back(to_world * *point);
    }
  }
}

void check_chosen_bones(const Take& take, const TakeOptions& options) {
  for (const auto& [marker, bone, place] : options.marker_bones) {
    const auto wears_it = [&, name = lower_case(marker),
                           on = lower_case(bone)](const Performance& one) {
      const auto& names = one.markers.names;
      const auto found = std::ranges::find(names, name, lower_case);
      return found != names.end() &&
             lower_case(one.actor.skeleton[one.actor.markers[found - names.begin()].bone].name) ==
                 on;
    };
    if (options.actor.empty() && std::ranges::none_of(take.performances, wears_it))
      throw formats::FileError(place, fmt::format("no actor has the marker {} and the bone {}, or "
                                                  "the marker does not move with that bone",
                                                  marker, bone));
  }
}

}  // namespace

void find_subjects(Take& take, const TakeOptions& options) {
  formats::MarkerFile& file = take.file;
  TakeOptions own = options;
  if (!own.up) own.up = file.up;
  if (own.subjects.empty()) own.subjects = file.actors;
  // A prop in the hand must not be fitted as a part of the actor.
  take.props = find_sure_props(own.props, file, own.live);
  if (take.labelling) {
    find_labelled_actors(take, own);
  } else {
    find_named_actors(take, own);
  }
  check_chosen_bones(take, own);
  place_props(take, options.live);
  keep_strays(take);
  file.take.samples = std::vector<Sample>();
  file.residuals = std::vector<std::uint16_t>();
  file.filled.clear();
}

}  // namespace sinew::pipeline
