#pragma once

#include "client/desktop/director.hpp"
#include "client/desktop/panels/gesture.hpp"

namespace sinew::client {

// What the mouse does in the picture: it picks markers, drags hands and feet, and moves the eye.
class Handles {
 public:
  void work(Session& session, const Picture& picture, Director& director);

  std::optional<Pick> picked;
  // With Ctrl, several: a prop is made of them.
  std::vector<Vec3> points;

 private:
  bool drag_limbs(Session& session, const Picture& picture);
  void pick(const Picture& picture);

  Gesture gesture_;
  Pick limb_;
  // The picture's, when the drag began.
  Eye eye_;
};

}  // namespace sinew::client
