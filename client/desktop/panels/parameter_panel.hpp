#pragma once

#include <array>

#include "client/desktop/panels/gesture.hpp"

namespace sinew::client {

// Sliders and choices: those of an edit file, and those of a character's profile.
class ParameterPanel {
 public:
  // Each fills the window.
  void show_edits(Session& session);
  void show_profile(Session& session);

 private:
  void show_group(Session& session, const std::string& group, const std::string& path,
                  bool is_open);
  void show_parameter(Session& session, const v1::Parameter& parameter, bool of_profile);

  Gesture gesture_;
  // The one that is being dragged, and its numbers until the server has them.
  std::string dragged_;
  std::array<double, 3> numbers_{};
};

}  // namespace sinew::client
