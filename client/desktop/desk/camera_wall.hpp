#pragma once

#include "client/desktop/desk/desk_context.hpp"

namespace sinew::client {

// All cameras' images side by side, or one of them alone. It opens by itself for a procedure.
class CameraWall {
 public:
  explicit CameraWall(DeskContext& seat) : seat_(seat) {}

  // False if it is closed.
  bool show(const Vec2& corner, const Vec2& size);

 private:
  void follow_procedure();
  void show_title();
  void show_tiles();

  DeskContext& seat_;
  bool shows_one_ = false;
  // During a procedure: whether it was open before.
  std::optional<bool> was_open_;
};

}  // namespace sinew::client
