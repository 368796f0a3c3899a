#include "server/desk/setup_steps.hpp"

#include <algorithm>

namespace sinew::server {

void add_setup_steps(v1::Desk& desk, const Remembered& remembered,
                     std::optional<bool> has_timecode) {
  const auto add = [&](const char* name, bool is_done, const char* advice) {
    v1::SetupStep& step = *desk.add_steps();
    step.set_name(name);
    step.set_done(is_done);
    if (!is_done) step.set_advice(advice);
  };
  if (!desk.cameras().empty()) {
    const auto is_well = [](const v1::DeskCamera& camera) {
      return camera.rate() > 0 && camera.notices().empty();
    };
    const auto is_masked = [](const v1::DeskCamera& camera) { return !camera.masks().empty(); };
    add("Cameras", std::ranges::all_of(desk.cameras(), is_well),
        "see which is unwell under Cameras");
    add("Masks", remembered.has_masked || std::ranges::any_of(desk.cameras(), is_masked),
        "with the volume empty, learn them under Calibration");
    add("Wand", desk.posed(), "wave it under Calibration");
    add("Floor", desk.posed() && !remembered.floor_is_due, "set it under Calibration");
  }
  if (desk.cast().actors_fixed().empty())
    add("Actors", !desk.cast().saved_actors().empty(),
        "let each walk in and move every joint, and save them under Cast");
  if (has_timecode) add("Timecode", *has_timecode, "check the LTC's cable and level");
  add("Takes folder", desk.can_record(), "start the server with one");
}

}  // namespace sinew::server
