#include "core/fit/dense_sets.hpp"

#include <algorithm>
#include <cmath>

#include "core/fit/carriers.hpp"
#include "core/fit/point_names.hpp"
#include "core/math/statistics.hpp"

namespace sinew::inline core {

std::vector<std::size_t> columns_to_fit(const MarkerTake& samples,
                                        std::span<const MarkerClue> clues) {
  const std::vector<double> shares = seen_shares(samples);
  const std::vector<std::size_t> frames = spaced_indices(samples.frame_count, 5);
  std::vector<double> apart(shares.size(), 1);
  std::vector<std::size_t> chosen;
  while (chosen.size() < std::min(kMostFittedMarkers, shares.size())) {
    const auto worth = [&](std::size_t c) {
      return shares[c] * (apart[c] + (clues[c].names_segment() ? 1 : 0));
    };
    std::optional<std::size_t> best;
    for (std::size_t c = 0; c < shares.size(); ++c) {
      if (apart[c] >= 0 && (!best || worth(c) > worth(*best))) best = c;
    }
    const std::size_t next = chosen.emplace_back(best.value_or(0));
    for (std::size_t c = 0; c < shares.size(); ++c) {
      // Two that only pass each other are no neighbours.
      double farthest = 0;
      for (const std::size_t f : frames) {
        if (samples.at(f, c) && samples.at(f, next))
          farthest = std::max(farthest, (*samples.at(f, c) - *samples.at(f, next)).norm());
      }
      if (farthest > 0) apart[c] = std::min(apart[c], farthest);
    }
    apart[next] = -1;
  }
  std::ranges::sort(chosen);
  return chosen;
}

void attach_other_markers(FittedActor& fitted, const MarkerTake& samples,
                          std::span<const std::size_t> fitted_columns, const FitOptions& options,
                          const Actor* chosen) {
  Actor& actor = fitted.actor;
  ActorFit fit{.actor = body_of(actor)};
  find_poses(fit, select_markers(samples, match_markers(fit.actor.markers, samples.names)));
  const PosedBody body(fit.actor.skeleton, fit.poses);
  std::vector<std::optional<JointIndex>> bones(samples.names.size());
  const auto columns =
      match_markers(chosen == nullptr ? std::vector<WornMarker>() : chosen->markers, samples.names);
  for (std::size_t m = 0; m < columns.size(); ++m) {
    if (columns[m])
      bones[*columns[m]] = fit.actor.skeleton.find(chosen->skeleton[chosen->markers[m].bone].name);
  }
  for (std::size_t c = 0; c < samples.names.size(); ++c) {
    if (std::ranges::binary_search(fitted_columns, c)) continue;
    const Carrier carrier =
        bones[c] ? body.carrier(samples, c, *bones[c]) : body.best_carrier(samples, c);
    if (bones[c] || (chosen == nullptr && carrier.height < options.highest_marker_m &&
                     carrier.scatter < options.loosest_marker_m)) {
      const std::string_view own = without_subject(samples.names[c]);
      const bool is_taken = std::ranges::count(actor.markers, own, &WornMarker::name) > 0;
      actor.markers.push_back(
          {std::string(is_taken ? samples.names[c] : own), carrier.bone, carrier.offset});
    } else {
      fitted.left_out.push_back({samples.names[c], chosen == nullptr
                                                       ? LeftOut::Reason::kOffBody
                                                       : LeftOut::Reason::kNotInSavedActor});
    }
  }
  put_finger_markers_last(actor);
  free_marked_joints(actor);
}

}  // namespace sinew::inline core
