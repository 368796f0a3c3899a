#pragma once

#include "client/desktop/desk/desk_seat.hpp"

namespace sinew::view {

// All cameras' images side by side, or one of them alone. It opens by itself for a procedure.
class CameraWall {
 public:
  explicit CameraWall(DeskSeat& seat) : seat_(seat) {}

  // False if it is closed.
  bool show(const Vec2& corner, const Vec2& size);

 private:
  void follow_procedure();
  void show_title();
  void show_tiles();

  DeskSeat& seat_;
  bool shows_one_ = false;
  // During a procedure: whether it was open before.
  std::optional<bool> was_open_;
};

}  // namespace sinew::view
