#include "core/fit/fit_actor.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/fingers/find_fingers.hpp"
#include "core/fit/carriers.hpp"
#include "core/fit/dense_sets.hpp"
#include "core/fit/discovery.hpp"
#include "core/fit/fit_checks.hpp"
#include "core/fit/named_start.hpp"
#include "core/fit/optional_joints.hpp"
#include "core/fit/standing.hpp"
#include "core/fit/triage.hpp"
#include "core/fit/up_odds.hpp"
#include "core/math/statistics.hpp"

namespace sinew::inline core {
namespace {

// Fewer frames than this make a rough fit, on rigid skin.
constexpr std::size_t kFewestSkinFrames = 40;
constexpr int kRounds = 3;
constexpr double kMisplaced = 0.09;
// An adult who only ever crouches spans more. A tiny body can be folded into a face or a hand.
constexpr double kLeastSpan = 0.85;
constexpr double kLeastLimbSpan = 0.38;
// A marker that is named for an object is on the body only if it is this steady there.
constexpr double kLoosestObject = 0.006;
// What it costs in metres of mean residual if all names are at odds with their places.
constexpr double kWrongNamesCost = 0.03;

// A take's sample frames, and what is known of its columns before any fit.
struct FitInput {
  FitInput(const Skeleton& usual, const MarkerTake& whole, MarkerTake some, FitOptions chosen = {})
      : options(std::move(chosen)),
        take(whole),
        samples(std::move(some)),
        clues(read_names(usual, samples.names)),
        on_finger(clues.size()) {}

  // A prefix stays where it tells two markers apart.
  std::string marker_name(std::size_t column) const {
    const std::string_view own = without_subject(samples.names[column]);
    return std::string(
        std::ranges::count(samples.names, own, without_subject) > 1 ? samples.names[column] : own);
  }

  FitOptions options;
  const MarkerTake& take;
  MarkerTake samples;
  std::vector<MarkerClue> clues;
  // These have no part in the body's fit.
  std::vector<bool> on_finger;
};

MarkerTake samples_of(const MarkerTake& take, const FitOptions& options) {
  return select_frames(
      take, options.frames.empty() ? sample_frames(take, options.sample_count) : options.frames);
}

std::string no_body_fits(const Skeleton& usual) {
  return "no " + template_of(usual).name + " body, whole or in part, fits the markers' motion";
}

void erase_markers(PartialFit& partial, const std::function<bool(std::size_t marker)>& goes) {
  ActorFit& fit = partial.fit;
  for (auto m = std::ssize(partial.columns); m-- > 0;) {
    if (!goes(m)) continue;
    fit.actor.markers.erase(fit.actor.markers.begin() + m);
    fit.places.erase(fit.places.begin() + m);
    partial.columns.erase(partial.columns.begin() + m);
  }
  free_marked_joints(fit.actor);
}

// One marker that no name places is no proof of a limb.
void drop_lone_markers(PartialFit& partial) {
  const Actor actor = partial.fit.actor;
  const std::vector<MarkerPlace> places = partial.fit.places;
  const auto part = [&](const WornMarker& marker) { return part_of(actor.skeleton, marker.bone); };
  erase_markers(partial, [&](std::size_t m) {
    return !places[m] && template_of(actor.skeleton).parts[part(actor.markers[m])].is_limb() &&
           std::ranges::count(actor.markers, part(actor.markers[m]), part) < 2;
  });
}

void drop_needless_limbs(PartialFit& partial, const FitInput& input) {
  const std::vector<bool> needless =
      markers_of_needless_limbs(partial.fit, select_markers(input.samples, partial.columns));
  erase_markers(partial, [&](std::size_t m) { return needless[m]; });
}

// Puts every column on the bone that carries it, in the take's order. A marker stays on its
// present bone unless another is clearly better, since the poses were fitted to it there.
void attach_all(PartialFit& partial, const FitInput& input) {
  ActorFit& fit = partial.fit;
  const MarkerTake& samples = input.samples;
  const PosedBody body(fit.actor.skeleton, fit.poses);
  std::vector<WornMarker> markers;
  std::vector<MarkerPlace> places;
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < samples.names.size(); ++column) {
    if (input.on_finger[column]) continue;
    Carrier carrier = body.best_carrier(samples, column);
    MarkerPlace place;
    double highest = input.options.highest_marker_m;
    const auto m = static_cast<std::size_t>(std::ranges::find(partial.columns, column) -
                                            partial.columns.begin());
    if (m < partial.columns.size()) {
      Carrier present = body.carrier(samples, column, fit.actor.markers[m].bone);
      present.offset = fit.actor.markers[m].offset;
      const bool is_named =
          fit.places[m] || (input.clues[column].names_segment() &&
                            agreement_of(fit.actor.skeleton, input.clues[column],
                                         fit.actor.markers[m]) != NameAgreement::kDisagrees);
      if (is_named ? present.scatter < 1.3 * carrier.scatter + 0.002
                   : present.cost() < carrier.cost() + 0.001) {
        carrier = present;
        place = fit.places[m];
        // Capsules are a rough skin, more so those of a rig.
        if (is_named) highest *= 3;
      }
    }
    if (carrier.height > highest ||
        carrier.scatter >
            (input.clues[column].is_object ? kLoosestObject : input.options.loosest_marker_m) ||
        (input.clues[column].is_object && carrier.bone == 0))
      continue;
    markers.push_back({input.marker_name(column), carrier.bone, carrier.offset});
    places.push_back(place);
    columns.push_back(column);
  }
  fit.actor.markers = markers;
  fit.places = places;
  partial.columns = columns;
  drop_lone_markers(partial);
}

// The poses so far were found with each such marker in the middle of its bone.
void place_rough_markers(ActorFit& fit, const MarkerTake& own) {
  const PosedBody body(fit.actor.skeleton, fit.poses);
  for (std::size_t m = 0; m < fit.places.size(); ++m) {
    if (!fit.places[m])
      fit.actor.markers[m].offset = body.carrier(own, m, fit.actor.markers[m].bone).offset;
  }
}

double widest_span(const MarkerTake& samples) {
  double widest = 0;
  for (std::size_t frame = 0; frame < samples.frame_count; ++frame) {
    const std::vector<Vec3> points = seen_points(samples.frame(frame));
    for (const Vec3& a : points) {
      for (const Vec3& b : points) widest = std::max(widest, (a - b).squaredNorm());
    }
  }
  return std::sqrt(widest);
}

// With no names to go by, anything smaller could as well be a face or a prop.
bool spans_a_limb(const Actor& actor, const MarkerTake& own) {
  const SkeletonTemplate& usual = template_of(actor.skeleton);
  const auto is_measured = [&](const BodyPart& part) {
    return part.is_limb() && actor.skeleton[part.root].kind != JointKind::kFixed;
  };
  return std::ranges::none_of(usual.parts, &BodyPart::is_limb) ||
         (std::ranges::any_of(usual.parts, is_measured) &&
          widest_span(own) > kLeastLimbSpan * usual.joints[0].offset.y());
}

// A start taken to the end: every marker on its bone and the shape fitted.
struct Attempt {
  PartialFit partial;
  // By column.
  std::vector<bool> on_finger;
  std::string marker_set;
  // Why this is no body; empty if it is one.
  std::string fault;
  // The mean residual, with a marker that was left out counting as a loose one.
  double cost = 0;
  // Markers that are on no bone, and not named for an object.
  std::size_t left_over = 0;
};

void judge(Attempt& attempt, const FitInput& input) {
  const auto& [fit, columns, doubtful] = attempt.partial;
  double wrong_names = 0;
  for (std::size_t m = 0; m < columns.size(); ++m)
    wrong_names += agreement_of(fit.actor.skeleton, input.clues[columns[m]],
                                fit.actor.markers[m]) == NameAgreement::kDisagrees
                       ? 1
                       : 0;
  for (std::size_t c = 0; c < input.clues.size(); ++c)
    attempt.left_over +=
        !input.on_finger[c] && !input.clues[c].is_object && std::ranges::count(columns, c) == 0 ? 1
                                                                                                : 0;
  const auto used = static_cast<double>(columns.size());
  const auto left_over = static_cast<double>(attempt.left_over);
  attempt.cost = (used * fit.mean_residual_m + left_over * input.options.loosest_marker_m +
                  wrong_names * kWrongNamesCost) /
                 (used + left_over);
  const bool is_folded =
      unmeasured_joints(fit.actor).size() < 2 && !legs_of(fit.actor.skeleton).empty() &&
      widest_span(input.samples) < kLeastSpan * body_scale(fit.actor.skeleton) *
                                       fit.actor.skeleton.made_from->joints[0].offset.y();
  if (fit.mean_residual_m > input.options.worst_residual_m || is_folded || left_over > 2 * used)
    attempt.fault = no_body_fits(fit.actor.skeleton);
}

Attempt carry_through(PartialFit start, FitInput input) {
  Attempt attempt{.partial = std::move(start)};
  PartialFit& partial = attempt.partial;
  ActorFit& fit = partial.fit;
  const auto own = [&] { return select_markers(input.samples, partial.columns); };
  find_poses(fit, own());
  place_rough_markers(fit, own());
  refine_actor(fit, own(), 4);
  if (release_misnamed_ends(fit, own())) refine_actor(fit, own(), 4);
  find_poses(fit, own());
  for (int round = 0; round < kRounds; ++round) {
    const bool last = round + 1 == kRounds;
    if (!last) {
      for (const std::size_t c :
           find_finger_columns(fit.actor.skeleton, fit.poses, input.samples, input.clues))
        input.on_finger[c] = true;
    }
    drop_needless_limbs(partial, input);
    attach_all(partial, input);
    if (partial.columns.size() < kFewestNamedMarkers) {
      attempt.fault = no_body_fits(fit.actor.skeleton);
      return attempt;
    }
    if (!last) try_other_bones(fit, own());
    refine_actor(fit, own(), last ? 6 : 3);
  }
  attempt.on_finger = input.on_finger;
  judge(attempt, input);
  return attempt;
}

// Names that are right put each marker near its place.
bool follows_names(const Attempt& attempt, const FitOptions& options) {
  const ActorFit& fit = attempt.partial.fit;
  const double size = body_scale(fit.actor.skeleton);
  std::vector<double> residuals;
  for (std::size_t m = 0; m < fit.places.size(); ++m) {
    if (const MarkerPlace& place = fit.places[m])
      residuals.push_back((fit.actor.markers[m].offset - size * *place).norm());
  }
  return attempt.fault.empty() && attempt.cost < options.good_residual_m && attempt.left_over < 3 &&
         quantile(residuals, 0.85) < kMisplaced;
}

// Fingers would pull their hand about, so they place it only where nothing else does.
std::vector<MarkerClue> without_finger_clues(std::vector<MarkerClue> clues) {
  const auto is_on_body = [](const MarkerClue& clue) {
    return clue.names_segment() && !clue.finger;
  };
  if (std::cmp_less(std::ranges::count_if(clues, is_on_body), kFewestNamedMarkers)) return clues;
  std::ranges::replace_if(
      clues, [](const MarkerClue& clue) { return clue.finger.has_value(); }, MarkerClue());
  return clues;
}

Attempt best_attempt(const Skeleton& usual, FitInput& input,
                     std::span<const MarkerSet> known_sets) {
  const MarkerSet* set = apply_known_set(known_sets, input.samples.names, input.clues);
  Attempt named{.fault = no_body_fits(usual)};
  Attempt found = named;
  if (auto start = start_from_names(usual, input.samples, without_finger_clues(input.clues))) {
    named = carry_through(std::move(*start), input);
    if (set != nullptr) named.marker_set = set->name;
    if (follows_names(named, input.options)) return named;
  }
  discover_body(usual, input.samples, input.clues, input.options.for_each, [&](PartialFit start) {
    Attempt attempt = carry_through(std::move(start), input);
    if (!attempt.fault.empty()) return false;
    const ActorFit& fit = attempt.partial.fit;
    const MarkerTake own = select_markers(input.samples, attempt.partial.columns);
    if (!spans_a_limb(fit.actor, own)) return false;
    attempt.partial.doubtful = attempt.partial.doubtful || looks_misplaced(fit, own);
    // Names that fit are not given up for a guess that is no better.
    if (named.fault.empty() && attempt.cost > named.cost) return true;
    const bool confirms = std::abs(attempt.cost - found.cost) < 0.1 * found.cost;
    const bool is_surer =
        found.partial.doubtful && !attempt.partial.doubtful && attempt.cost < 1.2 * found.cost;
    if (!found.fault.empty() || attempt.cost < found.cost || is_surer) found = std::move(attempt);
    // Markers that are left over may be a prop, or a limb that was missed.
    return (confirms || !found.partial.doubtful) && found.left_over < 2;
  });
  const bool better =
      found.fault.empty() && found.cost < (found.partial.doubtful ? 0.5 : 0.85) * named.cost;
  return named.fault.empty() && !better ? named : found;
}

// Ten seconds here and there are enough to see the feet stand, however long the take is.
std::vector<std::size_t> posture_frames(const MarkerTake& take) {
  std::vector<std::size_t> frames;
  const auto stretch = static_cast<std::size_t>(std::ceil(10 * take.rate));
  for (const std::size_t block : spaced_indices((take.frame_count + stretch - 1) / stretch, 6)) {
    for (std::size_t f = block * stretch; f < std::min((block + 1) * stretch, take.frame_count);
         ++f)
      frames.push_back(f);
  }
  return frames;
}

// Adds the skin and the fingers, finds which way is up, and with that the posture.
FittedActor complete_actor(Attempt attempt, const FitInput& input, std::optional<UpAxis> up,
                           const Actor* chosen = nullptr) {
  if (!attempt.fault.empty()) throw std::runtime_error(attempt.fault);
  auto& [fit, columns, doubtful] = attempt.partial;
  const MarkerTake own = select_markers(input.samples, columns);
  const FoundUp found = up ? FoundUp{*up} : find_up_axis(fit, own);
  FittedActor result{{}, attempt.marker_set, found.axis, fit.mean_residual_m, doubtful};
  result.rival_up = found.rival;
  const bool shows_skin = own.frame_count >= kFewestSkinFrames;
  if (shows_skin) result.open_joints = fit_skin(fit, own);
  result.actor = fit.actor;
  MarkerTake upright =
      select_markers(select_frames(input.take, posture_frames(input.take)), columns);
  transform(upright, world_from_file(result.up).toRotationMatrix());
  settle_posture(result.actor, fit.places, upright);
  if (shows_skin) fit_slides(result.actor, fit.poses, own);

  std::vector<FingerColumn> fingers;
  for (std::size_t c = 0; c < attempt.on_finger.size(); ++c) {
    if (!attempt.on_finger[c]) continue;
    FingerColumn& finger = fingers.emplace_back(c, input.marker_name(c), input.clues[c].finger);
    if (chosen == nullptr) continue;
    const auto marker =
        std::ranges::find(chosen->markers, plain_name(finger.name),
                          [](const WornMarker& one) { return plain_name(one.name); });
    finger.bone = chosen->skeleton[marker->bone].name;
  }
  std::ranges::copy(fit_fingers(result.actor, fit.poses, input.samples, fingers),
                    std::back_inserter(columns));
  for (std::size_t c = 0; c < input.samples.names.size(); ++c) {
    if (std::ranges::count(columns, c) == 0)
      result.left_out.push_back({input.samples.names[c], LeftOut::Reason::kOffBody});
  }
  return result;
}

}  // namespace

std::vector<LeftOut> not_worn(const Actor& saved, const std::vector<std::string>& names) {
  const auto columns = match_markers(saved.markers, names);
  std::vector<LeftOut> left_out;
  for (std::size_t c = 0; c < names.size(); ++c) {
    if (std::ranges::count(columns, std::optional(c)) == 0)
      left_out.push_back({names[c], LeftOut::Reason::kNotInSavedActor});
  }
  return left_out;
}

FittedActor fit_actor_from(PartialFit start, const MarkerTake& samples, const MarkerTake& take) {
  FitInput input(start.fit.actor.skeleton, take, samples);
  // Its names were given by an earlier guess.
  std::ranges::fill(input.clues, MarkerClue());
  return complete_actor(carry_through(std::move(start), input), input, std::nullopt);
}

FittedActor fit_actor(const Skeleton& usual, const MarkerTake& take,
                      std::span<const MarkerSet> known_sets, std::optional<UpAxis> up,
                      const FitOptions& options) {
  if (template_of(usual).text.empty() && names_an_animal(take.names))
    throw std::runtime_error("its markers are named for an animal's parts");
  FitInput input(usual, take, samples_of(take, options), options);
  if (take.names.size() > kMostFittedMarkers) {
    const std::vector<std::size_t> some = columns_to_fit(input.samples, input.clues);
    FittedActor fitted = fit_actor(usual, select_markers(take, some), known_sets, up, options);
    attach_other_markers(fitted, input.samples, some, options);
    return fitted;
  }
  Attempt attempt = best_attempt(usual, input, known_sets);
  if (attempt.fault.empty())
    add_shown_joints(attempt.partial.fit, select_markers(input.samples, attempt.partial.columns));
  return complete_actor(std::move(attempt), input, up);
}

FittedActor refit_actor(const MarkerTake& take, const Actor& corrected, std::optional<UpAxis> up,
                        const FitOptions& options) {
  const Skeleton skeleton = without_fingers(corrected.skeleton);
  const FitInput input(skeleton, take, samples_of(take, options), options);
  if (std::min(take.names.size(), corrected.markers.size()) > kMostFittedMarkers) {
    const std::vector<std::size_t> some = columns_to_fit(input.samples, input.clues);
    FittedActor fitted = refit_actor(select_markers(take, some), corrected, up, options);
    attach_other_markers(fitted, input.samples, some, options, &corrected);
    return fitted;
  }
  Attempt attempt{{.fit = {.actor = {corrected.name, skeleton}}}, input.on_finger};
  ActorFit& fit = attempt.partial.fit;
  const auto columns = match_markers(corrected.markers, take.names);
  for (std::size_t c = 0; c < take.names.size(); ++c) {
    const auto column = std::ranges::find(columns, std::optional(c));
    if (column == columns.end()) continue;
    const WornMarker& marker = corrected.markers[column - columns.begin()];
    attempt.on_finger[c] = marker.bone >= skeleton.size();
    if (attempt.on_finger[c]) continue;
    fit.actor.markers.push_back({marker.name, marker.bone, marker.offset});
    attempt.partial.columns.push_back(c);
  }
  fit.places.resize(fit.actor.markers.size());
  free_marked_joints(fit.actor);

  const MarkerTake own = select_markers(input.samples, attempt.partial.columns);
  // A marker that was moved to another bone has an offset that is far out. The solve takes it for
  // an outlier, and the poses that the others give then show where it is.
  find_poses(fit, own);
  place_rough_markers(fit, own);
  find_poses(fit, own);
  refine_actor(fit, own, 12);
  if (fit.mean_residual_m > input.options.worst_residual_m)
    attempt.fault = "no body fits the markers on these bones";
  FittedActor fitted = complete_actor(std::move(attempt), input, up, &corrected);
  fitted.left_out = not_worn(fitted.actor, take.names);
  return fitted;
}

}  // namespace sinew::inline core
