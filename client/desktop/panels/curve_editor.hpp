#pragma once

#include "client/desktop/panels/gesture.hpp"

namespace sinew::client {

// Shows one of an edit file's curves, and lets its keys and their tangents be dragged.
class CurveEditor {
 public:
  // Fills the rest of the window.
  void show(Session& session);

 private:
  // One of a key's numbers, or a handle of that: before it at -1, and after it at 1.
  struct Grip {
    int key = 0;
    int part = 0;
    int side = 0;
  };

  void show_settings(Session& session, const v1::DocumentCurve& curve);
  void fit(const v1::DocumentCurve& curve, const Vec2& corner, const Vec2& size);
  void show_grid(const Session& session) const;
  void show_lines(const v1::DocumentCurve& curve) const;
  std::optional<Grip> show_keys(const v1::DocumentCurve& curve) const;
  Vec2 pixel_of(const v1::DocumentKey& key, int part, int side) const;
  void work(Session& session, const v1::DocumentCurve& curve,
            const std::optional<Grip>& under_mouse);
  v1::SetKey dragged_key() const;

  std::string path_;
  std::optional<int> key_;
  Axis time_, value_;
  bool is_zoomed_ = false;
  Gesture gesture_;
  Grip grip_;
  // As it was when the drag began.
  v1::DocumentCurve held_;
};

}  // namespace sinew::client
