#include "core/reconstruct/clutter.hpp"

namespace sinew::inline core {
namespace {

constexpr float kStillPx = 1;
constexpr double kStillForS = 2;
constexpr double kStillFromStartS = 0.25;
// A performer may stand before a reflection for this long.
constexpr double kClutterKeptS = 3;

}  // namespace

void Clutter::mark(View& view) const {
  for (const Place& place : places_) {
    if (!place.is_clutter) continue;
    const int at = view.index().nearest(place.pixel, kStillPx);
    if (at != PixelIndex::kNone) view.observations()[at].clutter = true;
  }
}

void Clutter::learn(const View& view, std::span<FoundPoint* const> points, double time_s) {
  const std::vector<Observation>& observations = view.observations();
  if (observations.empty()) return;
  if (!started_s_ || time_s < *started_s_) started_s_ = time_s;
  known_.clear();
  for (const Observation& observation : observations) {
    const bool is_proven =
        !observation.is_free() && points[observation.owner]->match.rays().size() > 2;
    known_.push_back(is_proven ? 1 : 0);
  }
  for (Place& place : places_) {
    const int at = view.index().nearest(place.pixel, kStillPx);
    if (at == PixelIndex::kNone || known_[at] != 0) continue;
    known_[at] = 1;
    place.last_s = time_s;
    const bool from_start = place.first_s - *started_s_ < kStillFromStartS / 4;
    place.is_clutter |= time_s - place.first_s > (from_start ? kStillFromStartS : kStillForS);
  }
  std::erase_if(places_, [&](const Place& place) {
    const double kept_s = place.is_clutter ? kClutterKeptS : (place.last_s - place.first_s) / 2;
    return std::abs(time_s - place.last_s) > kept_s;
  });
  for (std::size_t i = 0; i < observations.size(); ++i) {
    if (known_[i] == 0) places_.push_back({observations[i].pixel, time_s, time_s});
  }
}

}  // namespace sinew::inline core
