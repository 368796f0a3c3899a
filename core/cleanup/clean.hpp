#pragma once

#include <functional>

#include "core/cleanup/repair.hpp"

namespace sinew::inline core::cleanup {

struct CleanOptions {
  // The columns to repair, and those whose points may be pieces of them.
  std::vector<std::size_t> markers;
  std::vector<std::size_t> pieces;
  // They are made first and in order, and what they touch is not second-guessed.
  std::vector<Repair> corrections;
  // Swaps of whole trajectories, made after those.
  std::vector<Repair> crossed_sides;
  double longest_gap_s = 10;
  // 0 for no smoothing.
  double smooth_hz = 0;
  // Where a skeleton that is solved to the take puts each marker: the same columns, some or all of
  // them empty. It is called once at most, and only if a gap has no good neighbours.
  std::function<MarkerTake(const MarkerTake&)> solve_skeleton;
  std::function<void(double share_done)> progress = [](double /*share_done*/) {};
};

struct Cleaning {
  // Both are in the order of time.
  std::vector<Repair> repairs;
  std::vector<OpenQuestion> questions;
  // For each sample, whether it was made.
  std::vector<bool> filled;
};

// Undoes swaps, removes spikes, joins pieces and fills gaps. Unless it smooths, every other sample
// stays as it is, to the bit.
Cleaning clean_markers(MarkerTake& take, const CleanOptions& options);

}  // namespace sinew::inline core::cleanup
