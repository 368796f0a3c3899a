#include "core/fit/fit_actor.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/fit/carriers.hpp"
#include "core/fit/standing.hpp"
#include "core/math/statistics.hpp"

namespace sinew {
namespace {

constexpr std::size_t kSampleFrames = 90;
// A marker is not on the body if it stands this far off the skin, or wanders this far on its bone.
constexpr double kHighestMarker = 0.15;
constexpr double kLoosestMarker = 0.04;

// A fit of some of a take's columns.
struct PartialFit {
  ActorFit fit;
  std::vector<std::size_t> columns;
  std::string marker_set;
};

// The first part of a body that has too few markers to be placed, if any.
std::optional<std::string> bare_part(const std::vector<WornMarker>& markers) {
  const Skeleton& figure = human_figure();
  const auto below = [&](const std::string& bone) {
    return std::ranges::count_if(markers, [&](const WornMarker& marker) {
      return figure.is_below(marker.bone, figure.index_of(bone));
    });
  };
  if (std::ranges::count(markers, 0U, &WornMarker::bone) < 2) return "pelvis";
  for (std::size_t side = 0; side < 2; ++side) {
    const std::string name = side == 0 ? "left " : "right ";
    if (below(sided(side, "UpLeg")) < 3 || below(sided(side, "Leg")) < 2) return name + "leg";
    if (below(sided(side, "Shoulder")) < 2 || below(sided(side, "ForeArm")) < 1)
      return name + "arm";
  }
  return std::nullopt;
}

std::optional<PartialFit> start_from_names(const MarkerTake& samples,
                                           std::span<const MarkerSet> sets) {
  PartialFit best;
  std::vector<WornMarker> expected;
  for (const MarkerSet& set : sets) {
    const auto columns = match_markers(set.markers, samples.names);
    PartialFit found{.marker_set = set.name};
    std::vector<WornMarker> markers;
    for (std::size_t m = 0; m < columns.size(); ++m) {
      if (!columns[m]) continue;
      found.columns.push_back(*columns[m]);
      markers.push_back(set.markers[m]);
    }
    if (markers.size() <= expected.size() || bare_part(markers)) continue;
    best = found;
    expected = markers;
  }
  if (expected.empty()) return std::nullopt;
  const MarkerTake named = select_markers(samples, best.columns);
  best.fit = guess_actor(expected, named);
  find_poses(best.fit, named);
  refine_actor(best.fit, named, 4);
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
                                       : present.cost() < carrier.cost() + 0.0002;
      if (stays) {
        carrier = present;
        place = fit.places[m];
      }
    }
    if (carrier.height > kHighestMarker || carrier.scatter > kLoosestMarker) {
      left_out.push_back({samples.names[column], "not on a body"});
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

FittedActor fit_actor(const MarkerTake& take, std::span<const MarkerSet> known_sets,
                      std::optional<UpAxis> up) {
  const MarkerTake samples = select_frames(take, sample_frames(take, kSampleFrames));
  std::optional<PartialFit> partial = start_from_names(samples, known_sets);
  if (!partial) throw std::runtime_error("its marker names are not those of a known full-body set");

  FittedActor result{.marker_set = partial->marker_set};
  ActorFit& fit = partial->fit;
  find_poses(fit, select_markers(samples, partial->columns));
  for (const int steps : {4, 8}) {
    attach_all(*partial, samples, result.left_out);
    if (const auto part = bare_part(fit.actor.markers)) {
      throw std::runtime_error("too few markers move with the " + *part + " to solve a whole body");
    }
    refine_actor(fit, select_markers(samples, partial->columns), steps);
  }
  result.actor = fit.actor;
  result.mean_residual_m = fit.mean_residual_m;
  result.up = up.value_or(find_up_axis(fit, select_markers(samples, partial->columns)));

  // Ten seconds here and there are enough to see the feet stand, however long the take is.
  std::vector<std::size_t> frames;
  const auto stretch = static_cast<std::size_t>(std::ceil(10 * take.rate));
  for (const std::size_t block : spaced_indices((take.frame_count + stretch - 1) / stretch, 6)) {
    for (std::size_t f = block * stretch; f < std::min((block + 1) * stretch, take.frame_count);
         ++f)
      frames.push_back(f);
  }
  MarkerTake upright = select_markers(select_frames(take, frames), partial->columns);
  transform(upright, world_from_file(result.up).toRotationMatrix());
  level_feet(result.actor, upright);
  return result;
}

}  // namespace sinew
