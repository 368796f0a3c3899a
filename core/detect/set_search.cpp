#include "core/detect/set_search.hpp"

#include <algorithm>

#include "core/detect/limb_search.hpp"
#include "core/detect/trunk_search.hpp"
#include "core/fit/carriers.hpp"

namespace sinew::inline core {
namespace {

constexpr std::size_t kTrunksTried = 3;
// Columns that score this much less than the best are not given time to settle.
constexpr double kOutOfTheRunning = 50;
constexpr double kFarthestSwap = 0.13;
// An extra marker is this near to the skin, and this steady on its bone.
constexpr double kHighestExtra = 0.1;
constexpr double kLoosestExtra = 0.04;

}  // namespace

SetSearch::SetSearch(const SetLayout& layout, const MarkerTake& frames, double likely_size)
    : judge_(layout, frames, likely_size) {
  best_.score = -std::numeric_limits<double>::infinity();
}

SetModel SetSearch::in_frame(std::size_t frame) const {
  return {layout(), select_frames(judge_.frames(), std::array{frame}), judge_.likely_size()};
}

void SetSearch::search(std::size_t frame, const PairDistances& distances) {
  SetModel set_model = in_frame(frame);
  for (Sighting& sighting : find_trunks(set_model, distances, kTrunksTried)) {
    find_limbs(set_model, sighting, frame % 2 == 0);
    consider(sighting);
  }
}

void SetSearch::borrow_poses(const SetSearch& other) {
  if (other.best_.poses.empty()) return;
  Sighting sighting{other.best_.size, SiteColumns(layout().sites.size()), other.best_.poses};
  judge_.match_all(sighting, 1.5);
  consider(sighting);
}

void SetSearch::consider(Sighting sighting) {
  for (int round = 0; round < 3; ++round) {
    if (!tried_.insert(sighting.columns).second) return;
    pose_afresh(judge_, sighting);
    judge_.resize(sighting);
    judge_.follow(sighting, 2, 1);
    judge_.score(sighting);
    if (sighting.score > best_.score) best_ = sighting;
    if (sighting.score < best_.score - kOutOfTheRunning) return;
    judge_.match_all(sighting, 1);
  }
}

void SetSearch::consider_parts(const Sighting& proposal, std::initializer_list<std::size_t> parts) {
  Sighting mixed{best_.size, best_.columns};
  for (const std::size_t part : parts) {
    for (const std::size_t s : judge_.sites_of(part)) {
      if (!proposal.columns[s]) continue;
      std::ranges::replace(mixed.columns, proposal.columns[s], std::optional<std::size_t>());
      mixed.columns[s] = proposal.columns[s];
    }
  }
  consider(mixed);
}

void SetSearch::search_limbs_again(std::size_t frame) {
  SetModel set_model = in_frame(frame);
  Sighting proposal{best_.size, best_.columns, {best_.poses[frame]}};
  // Two limbs that have each other's columns can only be mended together, from nothing.
  const bool from_nothing = frame % 3 != 0;
  const std::vector<BodyPart>& parts = judge_.parts();
  for (std::size_t part = 0; from_nothing && part < parts.size(); ++part) {
    if (!parts[part].is_limb()) continue;
    for (const std::size_t s : judge_.sites_of(part)) proposal.columns[s].reset();
  }
  find_limbs(set_model, proposal, frame % 2 == 0);
  for (const auto& [left, right] : judge_.part_pairs()) {
    if (left != right) consider_parts(proposal, {left, right});
  }
  for (std::size_t part = 0; part < parts.size(); ++part) consider_parts(proposal, {part});
}

void SetSearch::polish() {
  if (best_.poses.empty() || best_.columns == polished_) return;
  for (int step = 0; step < 4; ++step) {
    judge_.resize(best_);
    judge_.follow(best_, 1, 1);
  }
  judge_.score(best_);
  for (std::size_t f = 0; f < best_.poses.size(); ++f) search_limbs_again(f);
  const std::vector<Site>& sites = layout().sites;
  for (std::size_t a = 0; a < sites.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      if (part_of(judge_.skeleton(), sites[a].marker.bone) !=
              part_of(judge_.skeleton(), sites[b].marker.bone) ||
          (judge_.at_rest(a) - judge_.at_rest(b)).norm() > kFarthestSwap)
        continue;
      Sighting swapped{best_.size, best_.columns};
      std::swap(swapped.columns[a], swapped.columns[b]);
      consider(swapped);
    }
  }
  polished_ = best_.columns;
}

std::size_t SetSearch::count_on_hands(std::span<const std::size_t> columns) const {
  MarkerTake scaled = judge_.frames();
  transform(scaled, Mat3::Identity() / best_.size);
  const PosedBody body(judge_.skeleton(), best_.poses);
  return std::ranges::count_if(columns, [&](std::size_t c) {
    return role_of(judge_.skeleton(), body.best_carrier(scaled, c).bone) == SegmentRole::kHand;
  });
}

std::vector<std::size_t> SetSearch::extras() const {
  MarkerTake scaled = judge_.frames();
  transform(scaled, Mat3::Identity() / best_.size);
  const PosedBody body(judge_.skeleton(), best_.poses);
  std::vector<std::size_t> columns;
  for (std::size_t c = 0; c < scaled.names.size(); ++c) {
    if (std::ranges::count(best_.columns, std::optional(c)) > 0) continue;
    const Carrier carrier = body.best_carrier(scaled, c);
    if (carrier.height < kHighestExtra && carrier.scatter < kLoosestExtra) columns.push_back(c);
  }
  return columns;
}

}  // namespace sinew::inline core
