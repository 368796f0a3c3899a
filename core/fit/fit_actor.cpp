#include "core/fit/fit_actor.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/fit/carriers.hpp"
#include "core/fit/discovery.hpp"
#include "core/fit/standing.hpp"
#include "core/math/statistics.hpp"

namespace sinew::inline core {
namespace {

constexpr std::size_t kSampleFrames = 90;
constexpr int kRounds = 3;
// A marker is not on the body if it stands this far off the skin, or wanders this far on its bone.
constexpr double kHighestMarker = 0.15;
constexpr double kLoosestMarker = 0.04;
// Mean residuals: below the first, no better fit is looked for; above the second, it is no body.
constexpr double kGoodFit = 0.007;
constexpr double kWorstFit = 0.025;
constexpr const char* kNoTemplate = "no human figure fits the markers' motion";
constexpr double kMisplaced = 0.09;
// An adult who only ever crouches spans more. A tiny body can be folded into a face or a hand.
constexpr double kLeastSpan = 0.85;

// The first part of a body that has too few markers to be placed, if any.
std::optional<std::string> bare_part(const Skeleton& skeleton,
                                     const std::vector<WornMarker>& markers) {
  const auto below = [&](JointIndex joint) {
    return std::ranges::count_if(
        markers, [&](const WornMarker& marker) { return skeleton.is_below(marker.bone, joint); });
  };
  if (std::ranges::count(markers, 0U, &WornMarker::bone) < 2) return "pelvis";
  for (const BodyPart& part : template_of(skeleton).parts) {
    const int least = part.is_leg ? 3 : 2;
    if (part.is_limb() && (below(part.girdle) < least || below(part.middle) < least - 1))
      return part.name;
  }
  return std::nullopt;
}

// The start that the set with most of these names gives, and that set's name.
std::optional<PartialFit> start_from_names(const MarkerTake& samples,
                                           std::span<const MarkerSet> sets, std::string& set_name) {
  PartialFit best;
  std::vector<WornMarker> expected;
  const MarkerSet* best_set = nullptr;
  for (const MarkerSet& set : sets) {
    const auto columns = match_markers(set.markers, samples.names);
    PartialFit found;
    std::vector<WornMarker> markers;
    for (std::size_t m = 0; m < columns.size(); ++m) {
      if (!columns[m]) continue;
      found.columns.push_back(*columns[m]);
      markers.push_back(set.markers[m]);
    }
    if (markers.size() <= expected.size() || bare_part(set.skeleton, markers)) continue;
    best = found;
    expected = markers;
    best_set = &set;
  }
  if (best_set == nullptr) return std::nullopt;
  set_name = best_set->name;
  best.fit = guess_actor(best_set->skeleton, expected, select_markers(samples, best.columns));
  return best;
}

// Puts every column on the bone that carries it, in the take's order. A marker stays on its
// present bone unless another is clearly better, since the poses were fitted to it there.
void attach_all(PartialFit& partial, const MarkerTake& samples, std::vector<LeftOut>& left_out) {
  ActorFit& fit = partial.fit;
  const PosedBody body(fit.actor.skeleton, fit.poses);
  std::vector<WornMarker> markers;
  std::vector<MarkerPlace> places;
  std::vector<std::size_t> columns;
  left_out.clear();
  for (std::size_t column = 0; column < samples.names.size(); ++column) {
    Carrier carrier = body.best_carrier(samples, column);
    MarkerPlace place;
    const auto m = static_cast<std::size_t>(std::ranges::find(partial.columns, column) -
                                            partial.columns.begin());
    if (m < partial.columns.size()) {
      Carrier present = body.carrier(samples, column, fit.actor.markers[m].bone);
      present.offset = fit.actor.markers[m].offset;
      const bool stays = fit.places[m] ? present.scatter < 1.3 * carrier.scatter + 0.002
                                       : present.cost() < carrier.cost() + 0.001;
      if (stays) {
        carrier = present;
        place = fit.places[m];
      }
    }
    if (carrier.height > kHighestMarker || carrier.scatter > kLoosestMarker) {
      left_out.push_back({samples.names[column], LeftOut::Reason::kOffBody});
      continue;
    }
    markers.push_back(
        {std::string(without_subject(samples.names[column])), carrier.bone, carrier.offset});
    places.push_back(place);
    columns.push_back(column);
  }
  fit.actor.markers = markers;
  fit.places = places;
  partial.columns = columns;
  free_marked_toes(fit.actor);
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

// A start taken to the end: every marker on its bone and the shape fitted.
struct Attempt {
  PartialFit partial;
  FittedActor result;
  // Why this is no human body; empty if it is one.
  std::string fault;
  // The mean residual, with a marker that was left out counting as a loose one.
  double cost = 0;
};

Attempt carry_through(PartialFit start, const MarkerTake& samples) {
  Attempt attempt{.partial = std::move(start)};
  PartialFit& partial = attempt.partial;
  ActorFit& fit = partial.fit;
  find_poses(fit, select_markers(samples, partial.columns));
  refine_actor(fit, select_markers(samples, partial.columns), 4);
  find_poses(fit, select_markers(samples, partial.columns));
  for (int round = 0; round < kRounds; ++round) {
    const bool last = round + 1 == kRounds;
    attach_all(partial, samples, attempt.result.left_out);
    if (!last) try_other_bones(fit, select_markers(samples, partial.columns));
    if (const auto part = bare_part(fit.actor.skeleton, fit.actor.markers)) {
      attempt.fault = "too few markers move with the " + *part;
      return attempt;
    }
    refine_actor(fit, select_markers(samples, partial.columns), last ? 6 : 3);
  }
  const double used =
      static_cast<double>(partial.columns.size()) / static_cast<double>(samples.names.size());
  attempt.cost = used * fit.mean_residual_m + (1 - used) * kLoosestMarker;
  if (fit.mean_residual_m > kWorstFit ||
      widest_span(samples) < kLeastSpan * body_scale(fit.actor.skeleton)) {
    attempt.fault = kNoTemplate;
  }
  return attempt;
}

// Names that are right put each marker near its place.
bool follows_names(const Attempt& attempt) {
  const ActorFit& fit = attempt.partial.fit;
  const double size = body_scale(fit.actor.skeleton);
  std::vector<double> residuals;
  for (std::size_t m = 0; m < fit.places.size(); ++m) {
    if (const MarkerPlace& place = fit.places[m])
      residuals.push_back((fit.actor.markers[m].offset - size * *place).norm());
  }
  return attempt.fault.empty() && attempt.cost < kGoodFit && quantile(residuals, 0.85) < kMisplaced;
}

Attempt best_attempt(const Skeleton& usual, const MarkerTake& samples,
                     std::span<const MarkerSet> known_sets) {
  Attempt named{.fault = kNoTemplate};
  std::string set_name;
  if (auto start = start_from_names(samples, known_sets, set_name)) {
    named = carry_through(std::move(*start), samples);
    named.result.marker_set = set_name;
    if (follows_names(named)) return named;
  }
  Attempt found{.fault = kNoTemplate};
  discover_body(usual, samples, [&](PartialFit start) {
    Attempt attempt = carry_through(std::move(start), samples);
    if (!attempt.fault.empty()) return false;
    const bool confirms = std::abs(attempt.cost - found.cost) < 0.1 * found.cost;
    if (!found.fault.empty() || attempt.cost < found.cost) found = std::move(attempt);
    // Markers that are left over may be a prop, or a limb that was missed.
    return (confirms || !found.partial.doubtful) && found.result.left_out.size() < 2;
  });
  const bool better = found.fault.empty() && found.cost < 0.85 * named.cost;
  return named.fault.empty() && !better ? named : found;
}

// Finds which way is up, and with that how the feet stand.
FittedActor stand_up(const Attempt& attempt, const MarkerTake& take, const MarkerTake& samples,
                     std::optional<UpAxis> up) {
  if (!attempt.fault.empty()) throw std::runtime_error(attempt.fault + "; a whole body is needed");
  const PartialFit& partial = attempt.partial;
  FittedActor result = attempt.result;
  result.actor = partial.fit.actor;
  result.doubtful = partial.doubtful;
  result.mean_residual_m = partial.fit.mean_residual_m;
  result.up = up.value_or(find_up_axis(partial.fit, select_markers(samples, partial.columns)));

  // Ten seconds here and there are enough to see the feet stand, however long the take is.
  std::vector<std::size_t> frames;
  const auto stretch = static_cast<std::size_t>(std::ceil(10 * take.rate));
  for (const std::size_t block : spaced_indices((take.frame_count + stretch - 1) / stretch, 6)) {
    for (std::size_t f = block * stretch; f < std::min((block + 1) * stretch, take.frame_count);
         ++f)
      frames.push_back(f);
  }
  MarkerTake upright = select_markers(select_frames(take, frames), partial.columns);
  transform(upright, world_from_file(result.up).toRotationMatrix());
  level_feet(result.actor, upright);
  return result;
}

}  // namespace

std::vector<std::optional<std::size_t>> match_markers(const std::vector<WornMarker>& markers,
                                                      const std::vector<std::string>& names) {
  std::vector<std::optional<std::size_t>> columns(markers.size());
  std::vector<bool> taken(names.size());
  // Exact names first, as two that differ only in punctuation may be different markers.
  for (const bool exact : {true, false}) {
    const auto key = [&](std::string_view name) {
      return exact ? std::string(without_subject(name)) : plain_name(name);
    };
    std::vector<std::string> keys(names.size());
    std::ranges::transform(names, keys.begin(), key);
    for (std::size_t m = 0; m < markers.size(); ++m) {
      const std::string wanted = key(markers[m].name);
      for (std::size_t c = 0; c < names.size() && !columns[m]; ++c) {
        if (taken[c] || keys[c] != wanted) continue;
        columns[m] = c;
        taken[c] = true;
      }
    }
  }
  return columns;
}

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
  return stand_up(carry_through(std::move(start), samples), take, samples, std::nullopt);
}

FittedActor fit_actor(const Skeleton& usual, const MarkerTake& take,
                      std::span<const MarkerSet> known_sets, std::optional<UpAxis> up) {
  const MarkerTake samples = select_frames(take, sample_frames(take, kSampleFrames));
  return stand_up(best_attempt(usual, samples, known_sets), take, samples, up);
}

FittedActor refit_actor(const MarkerTake& take, const Actor& corrected, std::optional<UpAxis> up) {
  const MarkerTake samples = select_frames(take, sample_frames(take, kSampleFrames));
  Attempt attempt{.partial = {.fit = {.actor = {corrected.name, corrected.skeleton, {}}}}};
  ActorFit& fit = attempt.partial.fit;
  const auto columns = match_markers(corrected.markers, take.names);
  attempt.result.left_out = not_worn(corrected, take.names);
  for (std::size_t c = 0; c < take.names.size(); ++c) {
    const auto column = std::ranges::find(columns, std::optional(c));
    if (column == columns.end()) continue;
    fit.actor.markers.push_back(corrected.markers[column - columns.begin()]);
    attempt.partial.columns.push_back(c);
  }
  fit.places.resize(fit.actor.markers.size());
  free_marked_toes(fit.actor);
  const MarkerTake own = select_markers(samples, attempt.partial.columns);
  // A marker that was moved to another bone has an offset that is far out. The solve takes it for
  // an outlier, and the poses that the others give then show where it is.
  find_poses(fit, own);
  const PosedBody body(fit.actor.skeleton, fit.poses);
  for (std::size_t m = 0; m < fit.places.size(); ++m)
    fit.actor.markers[m].offset = body.carrier(own, m, fit.actor.markers[m].bone).offset;
  find_poses(fit, own);
  refine_actor(fit, own, 12);
  if (fit.mean_residual_m > kWorstFit)
    attempt.fault = "no human figure fits the markers on these bones";
  return stand_up(attempt, take, samples, up);
}

}  // namespace sinew::inline core
