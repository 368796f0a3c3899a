#pragma once

#include "core/cleanup/repair_state.hpp"

// The passes of a cleaning, but for filling. Each adds what it does to the bench's lists.
namespace sinew::inline core::cleanup {

void undo_swaps(RepairState& bench);

// Leaves a gap for each.
void remove_spikes(RepairState& bench);

// Asks about markers that are seen far from where their neighbours have them.
void question_strays(RepairState& bench);

// Zero-lag, at this cut-off. What stands well out of the noise, as an impact does, is kept.
void smooth_markers(RepairState& bench, double cutoff_hz);

}  // namespace sinew::inline core::cleanup
