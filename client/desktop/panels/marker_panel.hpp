#pragma once

#include <optional>

#include "client/desktop/panels/handles.hpp"

namespace sinew::client {

// A take's markers, and what can be done to those that are picked.
class MarkerPanel {
 public:
  // Fills the window. `marked` are the frames that a correction is for.
  void show(Session& session, Handles& handles, const std::optional<FrameRange>& marked);

 private:
  void show_list(const v1::Document& document, Handles& handles);
  void show_new_prop(Session& session, Handles& handles);

  std::string search_;
  std::string prop_name_ = "Prop";
  // The list scrolls to a marker that is picked elsewhere.
  std::string shown_;
};

}  // namespace sinew::client
