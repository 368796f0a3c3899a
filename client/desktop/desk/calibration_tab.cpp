#include "client/desktop/desk/calibration_tab.hpp"

#include <sstream>

#include <fmt/core.h>

#include "client/desktop/desk/procedure_card.hpp"
#include "formats/text/words.hpp"

namespace sinew::client {
namespace {

void show_step(const char* number, const char* title, const std::string& state,
               const Vec3& colour) {
  ImGui::Dummy({0, 3});
  const double line = ImGui::GetTextLineHeight();
  const Vec2 centre = as_vec2(ImGui::GetCursorScreenPos()) + Vec2(9, line / 2);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddCircleFilled(im_point(centre), 9.5, ink(kAccentColour, 0.35));
  list.AddText(im_point((centre - as_vec2(ImGui::CalcTextSize(number)) / 2).array().round()),
               ink(kTextColour), number);
  ImGui::Dummy({19, 0});
  ImGui::SameLine();
  show_text(title);
  ImGui::SameLine();
  show_row("", state, colour);
  ImGui::Dummy({0, 0});
}

}  // namespace

void CalibrationTab::show() {
  if (seat_.desk().has_procedure()) {
    show_procedure(seat_);
    return;
  }
  ImGui::BeginDisabled(seat_.view.busy);
  show_masks();
  ImGui::Separator();
  show_wand();
  ImGui::Separator();
  show_floor();
  ImGui::Separator();
  show_lens();
  ImGui::EndDisabled();
  ImGui::Separator();
  const std::string& file = seat_.desk().rig_file();
  show_wrapped(file.empty()
                   ? "There is no rig file in TOML, so changes last until the server stops."
                   : "Saves to " + file + ", and keeps the old.");
}

std::optional<std::vector<double>> CalibrationTab::typed_metres(const TypedText& text) {
  std::string spaced = text.data();
  std::ranges::replace(spaced, ',', ' ');
  std::vector<double> lengths;
  for (std::string_view rest = spaced; !formats::trimmed(rest).empty();) {
    const std::string_view word = formats::take_word(rest);
    const std::optional<double> millimetres = formats::parse_number(word);
    if (!millimetres || !std::isfinite(*millimetres)) {
      seat_.link.refuse(DeskTopic::kCalibration,
                        formats::excerpt(word) + " is no number of millimetres");
      return std::nullopt;
    }
    lengths.push_back(*millimetres / 1000);
  }
  return lengths;
}

void CalibrationTab::show_lens() {
  const bool is_open = ImGui::CollapsingHeader("Lenses");
  set_landmark("Lenses");
  if (!is_open) return;
  const std::string& camera = seat_.desk().cameras(seat_.camera).name();
  show_wrapped("Once for each camera, before the wand. Choose it among the images.");
  begin_field(is_charuco_ ? "Squares" : "Corners");
  text_field("board size", "as in 9x6", board_);
  ImGui::Checkbox("ChArUco", &is_charuco_);
  show_tip("As `sinew calibrate print --charuco` draws it");
  ImGui::SameLine();
  ImGui::Checkbox("Fisheye", &is_fisheye_);
  if (!button("Show the board to " + camera, kAccentColour, ImGui::GetContentRegionAvail().x))
    return;
  std::istringstream typed(board_.data());
  std::uint32_t columns = 0;
  std::uint32_t rows = 0;
  char times = 0;
  if (!(typed >> columns >> times >> rows)) {
    seat_.link.refuse(DeskTopic::kCalibration, "give the board's columns and rows, as in 9x6");
    return;
  }
  v1::DeskCommand command;
  v1::StartLens& lens = *command.mutable_start_lens();
  lens.set_camera(camera);
  lens.set_columns(columns);
  lens.set_rows(rows);
  lens.set_dictionary(is_charuco_ ? "4x4_1000" : "");
  lens.set_fisheye(is_fisheye_);
  send(command);
}

void CalibrationTab::show_masks() {
  int masks = 0;
  for (const v1::DeskCamera& camera : seat_.desk().cameras()) masks += camera.masks_size();
  show_step("1", "Masks", masks == 0 ? "none" : counted(masks, "mask"),
            masks == 0 ? kDimColour : kGoodColour);
  show_wrapped("Hides what shines on the empty volume.");
  ImGui::BeginDisabled(masks == 0);
  ImGui::Checkbox("Keep the present masks", &adds_masks_);
  ImGui::EndDisabled();
  const float width = half_row();
  v1::DeskCommand command;
  if (button("Learn masks", kAccentColour, width)) {
    command.mutable_start_masks()->set_add(adds_masks_);
    send(command);
  }
  ImGui::SameLine();
  ImGui::BeginDisabled(masks == 0);
  if (button("Clear masks", {}, width)) {
    command.mutable_clear_masks();
    send(command);
  }
  ImGui::EndDisabled();
}

void CalibrationTab::show_wand() {
  const bool posed = seat_.desk().posed();
  show_step("2", "Wand", posed ? "cameras are posed" : "needed",
            posed ? kGoodColour : kWaitingColour);
  show_wrapped("Give where its markers sit, centre to centre. Set the floor again afterwards.");
  begin_field("At, mm");
  const bool entered = text_field("wand markers", "as in 0, 160, 500", wand_);
  if (!button("Start the sweep", kAccentColour, ImGui::GetContentRegionAvail().x) && !entered)
    return;
  const auto places = typed_metres(wand_);
  if (!places) return;
  v1::DeskCommand command;
  command.mutable_start_wand()->mutable_markers_m()->Add(places->begin(), places->end());
  send(command);
}

void CalibrationTab::show_floor() {
  const bool posed = seat_.desk().posed();
  show_step("3", "Floor", posed ? "" : "after the wand", kDimColour);
  ImGui::BeginDisabled(!posed);
  begin_field("From");
  if (ImGui::RadioButton("an L-frame", !walks_)) walks_ = false;
  ImGui::SameLine();
  if (ImGui::RadioButton("a walk", walks_)) walks_ = true;
  ImGui::BeginDisabled(walks_);
  begin_field("Arms, mm");
  text_field("L-frame arms", "any, or as in 400, 300", arms_);
  show_tip("From its corner marker to the other two. They also check the volume's scale.");
  ImGui::EndDisabled();
  begin_field("Height, mm");
  text_field("marker height", walks_ ? "30" : "7", marker_height_);
  show_tip("Of the lowest markers' centres above the floor");
  const bool pressed = button("Find the floor", kAccentColour, ImGui::GetContentRegionAvail().x);
  ImGui::EndDisabled();
  if (!pressed) return;
  const auto arms = walks_ ? std::vector<double>() : typed_metres(arms_);
  const auto height = typed_metres(marker_height_);
  if (!arms || !height) return;
  if (height->size() > 1) {
    seat_.link.refuse(DeskTopic::kCalibration, "the height is one number, as in 9.5");
    return;
  }
  v1::DeskCommand command;
  v1::StartFloor& floor = *command.mutable_start_floor();
  floor.set_walk(walks_);
  floor.mutable_arms_m()->Add(arms->begin(), arms->end());
  if (!height->empty()) floor.set_marker_height_m(height->front());
  send(command);
}

}  // namespace sinew::client
