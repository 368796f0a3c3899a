#include "core/track/point_assignment.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace sinew::inline core {
namespace {

constexpr std::size_t kMostOffers = 10;

}  // namespace

void PointAssignment::begin(std::size_t point_count) {
  offers_.clear();
  starts_.clear();
  slots_.assign(point_count, {});
}

std::size_t PointAssignment::add_claimant() {
  starts_.push_back(offers_.size());
  return starts_.size() - 1;
}

void PointAssignment::offer(PointIndex point, double gain) {
  if (!(gain > 0)) return;
  const std::span own = std::span(offers_).subspan(starts_.back());
  if (own.size() < kMostOffers) {
    offers_.push_back({point, gain});
  } else if (Offer& worst = *std::ranges::min_element(own, {}, &Offer::gain); worst.gain < gain) {
    worst = {point, gain};
  }
}

const std::vector<PointIndex>& PointAssignment::solve() {
  chosen_.assign(starts_.size(), kNoPoint);
  profits_.assign(starts_.size(), 0);
  starts_.push_back(offers_.size());
  for (std::size_t claimant = 0; claimant < chosen_.size(); ++claimant) {
    place(static_cast<int>(claimant));
  }
  return chosen_;
}

void PointAssignment::open_offers(int claimant, double loss) {
  for (std::size_t i = starts_[claimant]; i < starts_[claimant + 1]; ++i) {
    Slot& slot = slots_[offers_[i].point];
    const double through = loss + slot.price - offers_[i].gain;
    if (slot.mover < 0) {
      reached_.push_back(offers_[i].point);
    } else if (slot.closed || through >= slot.loss) {
      continue;
    }
    slot.loss = through;
    slot.mover = claimant;
  }
}

void PointAssignment::move_along(int claimant, PointIndex to) {
  while (true) {
    if (to != kNoPoint) slots_[to].owner = claimant;
    to = std::exchange(chosen_[claimant], to);
    if (to == kNoPoint) return;
    claimant = slots_[to].mover;
  }
}

// The shortest augmenting path, which ends at a free point or with a claimant who goes without.
void PointAssignment::place(int claimant) {
  reached_.clear();
  open_offers(claimant, 0);
  double least = 0;
  int last = claimant;
  PointIndex end = kNoPoint;
  while (end == kNoPoint) {
    PointIndex next = kNoPoint;
    double loss = least;
    for (const PointIndex point : reached_) {
      if (slots_[point].closed || slots_[point].loss >= loss) continue;
      loss = slots_[point].loss;
      next = point;
    }
    if (next == kNoPoint) break;
    Slot& slot = slots_[next];
    if (slot.owner < 0) {
      least = loss;
      last = slot.mover;
      end = next;
      break;
    }
    slot.closed = true;
    loss += profits_[slot.owner];
    if (loss < least) {
      least = loss;
      last = slot.owner;
    }
    open_offers(slot.owner, loss);
  }
  profits_[claimant] = -least;
  for (const PointIndex point : reached_) {
    Slot& slot = slots_[point];
    if (!slot.closed) continue;
    slot.price += least - slot.loss;
    profits_[slot.owner] -= least - slot.loss;
  }
  move_along(last, end);
  for (const PointIndex point : reached_) {
    slots_[point].mover = -1;
    slots_[point].closed = false;
  }
}

}  // namespace sinew::inline core
