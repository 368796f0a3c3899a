#pragma once

#include "client/desktop/desk/desk_context.hpp"

namespace sinew::client {

// One camera's image and sliders, and the health of all.
class CameraTab {
 public:
  explicit CameraTab(DeskContext& seat) : seat_(seat) {}

  void show();

 private:
  // What a slider shows until the camera has read it back.
  struct Grip {
    float value = 0;
    bool is_held = false;
    int camera = -1;
  };
  struct Scale {
    const char* label;
    const char* format;
    // From the dial's unit to the slider's.
    double factor = 1;
    ImGuiSliderFlags flags = 0;
    float spare = 0;
    // What a rig can hold, in the dial's unit.
    double least = 0;
    double most = 1e6;
  };

  void show_summary();
  void show_sliders(const v1::DeskCamera& camera);
  // The dial is null if the camera has none. Gives the value that it was just moved to.
  std::optional<double> slider(const Scale& scale, const v1::Dial* dial, Grip& grip);
  void show_list();

  DeskContext& seat_;
  Grip exposure_;
  Grip gain_;
  Grip threshold_;
  bool for_all_ = false;
};

}  // namespace sinew::client
