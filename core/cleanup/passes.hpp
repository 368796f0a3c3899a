#pragma once

#include "core/cleanup/workbench.hpp"

// The passes of a cleaning, but for filling. Each adds what it does to the bench's lists.
namespace sinew::cleanup {

void undo_swaps(Workbench& bench);

// Leaves a gap for each.
void remove_spikes(Workbench& bench);

// Asks about markers that are seen far from where their neighbours have them.
void question_strays(Workbench& bench);

// Zero-lag, at this cut-off. What stands well out of the noise, as an impact does, is kept.
void smooth_markers(Workbench& bench, double cutoff_hz);

}  // namespace sinew::cleanup
