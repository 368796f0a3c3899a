#pragma once

#include "client/desktop/desk/camera_tiles.hpp"
#include "client/desktop/desk/desk_widgets.hpp"
#include "client/desktop/panels/file_dialog.hpp"

namespace sinew::client {

// What the parts of the panel share. They are shown only while there is a desk.
struct DeskContext {
  explicit DeskContext(proto::ServerLink server) : link(std::move(server)) {}

  const v1::Desk& desk() const { return *view.desk; }
  bool is_recording() const { return !desk().recording().empty(); }

  DeskLink link;
  // As it was when this frame began.
  DeskLink::View view;
  CameraTiles tiles;
  // What is picked in it is for a server on this machine.
  FileDialog files;
  // The one whose sliders are shown.
  int camera = 0;
  bool wall_is_open = false;
};

}  // namespace sinew::client
