#pragma once

#include <vector>

#include "client/desktop/picture.hpp"
#include "client/desktop/stream_feed.hpp"

namespace sinew::view {

// The status panel with its switches, and a banner while the stream is late or lost.
void show_overlay(const FeedState& feed, Toggles& toggles);

void show_labels(const std::vector<Label>& labels, const Orbit& orbit);

}  // namespace sinew::view
