#pragma once

#include "client/desktop/panels/gesture.hpp"
#include "core/time/frame_range.hpp"

namespace sinew::client {

// The transport, and a take's or a scene's lanes over time.
class Timeline {
 public:
  // One row of buttons.
  void show_transport(Session& session);
  // Fills the rest of the window.
  void show_lanes(Session& session);
  static float wanted_height(const Session& session);

  // Frames that the user has marked, and a marker that a jump has led to.
  std::optional<FrameRange> marked;
  std::optional<std::string> found_marker;

 private:
  void go_to_doubt(Session& session, bool onward);
  void show_ruler(const Session& session, const Vec2& corner, double height) const;
  const v1::Span* show_lane(const v1::Lane& lane, double top) const;
  void show_waveform(const Session& session, const Vec2& corner) const;
  void grab(const v1::Span& span);
  v1::Change change_by(double frames, double rate) const;
  void show_dragged_contact() const;
  void work(Session& session, const v1::Span* under_mouse);

  Axis axis_;
  // While it is false, the whole take is in view.
  bool is_zoomed_ = false;
  double mark_start_ = 0;
  Gesture gesture_;
  // As it was when the drag began.
  v1::Span dragged_;
  bool moves_start_ = false;
  bool moves_end_ = false;
};

}  // namespace sinew::client
