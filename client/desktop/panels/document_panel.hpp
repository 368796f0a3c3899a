#pragma once

#include <optional>

#include "client/desktop/panels/marker_panel.hpp"
#include "client/desktop/panels/parameter_panel.hpp"

namespace sinew::client {

// What can be done to an open file.
class DocumentPanel {
 public:
  // Undo, redo and save, in one row.
  static void show_history(Session& session);

  // Fills the window. `marked` are the frames that a correction is for.
  void show(Session& session, Handles& handles, const std::optional<FrameRange>& marked);

 private:
  static void show_header(Session& session);

  MarkerPanel markers_;
  ParameterPanel parameters_;
  // Where the picked marker was when it was clicked in the picture.
  Vec3 clicked_ = Vec3::Zero();
};

}  // namespace sinew::client
