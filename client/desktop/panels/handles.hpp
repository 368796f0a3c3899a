#pragma once

#include "client/desktop/director.hpp"
#include "client/desktop/panels/gesture.hpp"
#include "client/desktop/panels/gizmo.hpp"

namespace sinew::client {

// What the mouse does in the picture: it picks markers and bones, poses those, and moves the eye.
class Handles {
 public:
  void work(Session& session, const Picture& picture, Director& director);

  // A marker or a bone, and never both.
  std::optional<Pick> picked, bone;
  // With Ctrl, several: a prop is made of them.
  std::vector<Vec3> points;

 private:
  bool pose_bones(Session& session, const Picture& picture);
  bool drag_limbs(Session& session, const Picture& picture);
  void pick(const Picture& picture);

  Gizmo gizmo_;
  Gesture gesture_;
  Pick limb_;
  // The picture's, when the drag began.
  Eye eye_;
};

}  // namespace sinew::client
