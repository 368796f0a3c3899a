#pragma once

#include "client/desktop/stream_feed.hpp"

namespace sinew::client {

// From `from` at 0 to `to` at 1, of one scene. What only one of them has is as in `to`.
proto::StreamFrame frame_between(const proto::StreamFrame& from, proto::StreamFrame to,
                                 double share);

// What to show at an instant: a little behind the stream, so that there is a frame on either side.
proto::StreamFrame frame_to_show(const FeedState& feed, Clock::time_point now);

}  // namespace sinew::client
