#pragma once

#include "client/desktop/panels/gesture.hpp"
#include "client/desktop/picture.hpp"
#include "core/time/frame_range.hpp"

namespace sinew::client {

// What can be done to an open file.
class DocumentPanel {
 public:
  // Undo, redo and save, in one row.
  static void show_history(Session& session);
  // Fills the window. `marked` are the frames that a correction is for.
  void show(Session& session, std::optional<Pick>& picked, const std::optional<FrameRange>& marked);

 private:
  void show_parameters(Session& session);
  void show_parameter(Session& session, const v1::Parameter& parameter);

  Gesture gesture_;
  // The one that is being dragged, and its numbers until the server has them.
  std::string dragged_;
  std::array<double, 3> numbers_{};
};

}  // namespace sinew::client
