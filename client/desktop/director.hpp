#pragma once

#include "client/desktop/orbit.hpp"
#include "client/desktop/picture.hpp"
#include "client/desktop/stream_feed.hpp"

namespace sinew::v1 {
class Document;
}

namespace sinew::client {
// From the stream's notices, and from the document's spans at this frame if there is one.
MarkerMarks marker_marks(const FeedState& feed, const v1::Document* document);

// By the way that the first actor faces. The side is their left.
enum class ViewFrom : std::uint8_t { kAslant, kFront, kSide, kTop };
inline constexpr std::array kViewNames{"Aslant", "Front", "Side", "Top"};

// Decides what is seen and from where. It needs no window.
class Director {
 public:
  Orbit orbit;
  Toggles toggles;
  MarkerMarks marks;
  std::optional<Reference> reference;

  // The picture of the feed's frame, `elapsed_s` after the last call. It moves the orbit to follow.
  Picture direct(const FeedState& feed, const Viewport& viewport, Looks& looks, double elapsed_s);

  // The next frame has nothing to do with the last.
  void jump();
  // Back to the first view: following, from in front of the actor.
  void reset_view();
  void look_from(ViewFrom view);

 private:
  void face_actor(const proto::StreamScene& scene, const proto::StreamFrame& frame);
  void follow(const Picture& picture, double elapsed_s);

  Painter painter_;
  int jumps_ = 0;
  std::int64_t index_ = 0;
  ViewFrom view_ = ViewFrom::kAslant;
  bool faces_actor_ = false;
  // Whether the orbit has found its subject since the last jump, and at all.
  bool on_subject_ = false;
  bool has_framed_ = false;
};

}  // namespace sinew::client
