#pragma once

#include "client/desktop/stream_feed.hpp"

namespace sinew::view {

// From `from` at 0 to `to` at 1, of one scene. What only one of them has is as in `to`.
StreamFrame frame_between(const StreamFrame& from, StreamFrame to, double share);

// What to show at an instant: a little behind the stream, so that there is a frame on either side.
StreamFrame frame_to_show(const FeedState& feed, Clock::time_point now);

}  // namespace sinew::view
