#pragma once

#include "client/desktop/picture.hpp"
#include "client/desktop/stream_feed.hpp"

namespace sinew::view {

// Decides what is seen and from where. It needs no window.
class Director {
 public:
  Orbit orbit;
  Toggles toggles;

  // The picture of the newest frame, `elapsed_s` after the last call. It moves the orbit to follow.
  Picture direct(const FeedState& feed, double elapsed_s);

  // Back to the first view: following, from in front of the actor.
  void reset_view();

 private:
  void face_actor(const StreamScene& scene, const StreamFrame& frame);

  Painter painter_;
  int jumps_ = 0;
  bool faces_actor_ = false;
  // Whether the orbit has found its subject since the last jump.
  bool on_subject_ = false;
};

}  // namespace sinew::view
