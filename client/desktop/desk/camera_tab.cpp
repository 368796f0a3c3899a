#include "client/desktop/desk/camera_tab.hpp"

#include <fmt/core.h>

#include "core/camera/camera_order.hpp"
#include "core/camera/marker_colours.hpp"

namespace sinew::client {

namespace {

std::optional<std::string> pick_colour(const std::string& present) {
  std::optional<std::string> picked;
  const bool is_open = ImGui::BeginCombo("##marker colour", present.c_str());
  if (!is_open) {
    set_landmark("Markers");
    return picked;
  }
  std::vector<std::string> names{"auto"};
  for (const NamedColour& colour : kMarkerColours) names.emplace_back(colour.name);
  for (const std::string& name : names) {
    if (ImGui::Selectable(name.c_str(), name == present)) picked = name;
    set_landmark(name + " markers");
  }
  ImGui::EndCombo();
  return picked;
}

}  // namespace

void CameraTab::show() {
  show_summary();
  const v1::DeskCamera& camera = seat_.desk().cameras(seat_.camera);
  const double width = ImGui::GetContentRegionAvail().x;
  const double height =
      std::min(width * camera.height_px() / std::max(1U, camera.width_px()), 0.75 * width);
  if (!seat_.wall_is_open) seat_.link.want_previews(preview_width_for(width), camera.name());
  if (seat_.tiles.show(seat_.view, seat_.camera, {width, std::round(height)}, false))
    seat_.wall_is_open = true;
  ImGui::BeginDisabled(seat_.is_recording());
  show_sliders(camera);
  ImGui::EndDisabled();
  if (seat_.is_recording()) show_wrapped("Locked while a take is recorded.");
  for (const v1::Notice& notice : camera.notices()) {
    show_callout(notice.kind(), as_sentence(notice.text()), health_colour(camera));
  }
  show_list();
}

void CameraTab::show_summary() {
  const auto& cameras = seat_.desk().cameras();
  const auto well = std::ranges::count(cameras, 0, &v1::DeskCamera::notices_size);
  constexpr float kButtonWidth = 104;
  show_clipped(fmt::format("{} of {} are well", well, cameras.size()),
               ImGui::GetContentRegionAvail().x - kButtonWidth - ImGui::GetStyle().ItemSpacing.x,
               well == cameras.size() ? kGoodColour : kWaitingColour);
  ImGui::SameLine();
  if (button(seat_.wall_is_open ? "Hide images" : "All images", {}, kButtonWidth))
    seat_.wall_is_open = !seat_.wall_is_open;
}

std::optional<double> CameraTab::slider(const Scale& scale, const v1::Dial* dial, Grip& grip) {
  begin_field(scale.label, scale.spare);
  if (dial == nullptr) {
    ImGui::TextDisabled("not on this source");
    return std::nullopt;
  }
  if (std::exchange(grip.camera, seat_.camera) != seat_.camera ||
      (!grip.is_held && !seat_.view.busy))
    grip.value = scale.factor * dial->value();
  ImGui::PushID(scale.label);
  const bool moved =
      ImGui::SliderFloat("", &grip.value, scale.factor * std::max(dial->least(), scale.least),
                         scale.factor * std::min(dial->most(), scale.most), scale.format,
                         scale.flags | ImGuiSliderFlags_AlwaysClamp);
  ImGui::PopID();
  set_landmark(scale.label);
  grip.is_held = ImGui::IsItemActive();
  return moved ? std::optional(grip.value / scale.factor) : std::nullopt;
}

void CameraTab::show_sliders(const v1::DeskCamera& camera) {
  constexpr float kAutoWidth = 68;
  v1::DeskCommand command;
  v1::Tuning& tuning = *command.mutable_tune_camera()->mutable_tuning();
  if (const auto seconds =
          slider({"Exposure", "%.1f ms", 1000, ImGuiSliderFlags_Logarithmic, 0, 1e-4, 0.5},
                 camera.has_exposure_s() ? &camera.exposure_s() : nullptr, exposure_)) {
    tuning.set_exposure_s(std::round(1e6 * *seconds) / 1e6);
  }
  if (const auto gain =
          slider({"Gain", "%.0f"}, camera.has_gain() ? &camera.gain() : nullptr, gain_)) {
    tuning.set_gain(std::lround(*gain));
  }
  if (const auto level =
          slider({"Threshold", "%.0f", 1, 0, kAutoWidth},
                 camera.has_threshold() ? &camera.threshold() : nullptr, threshold_)) {
    tuning.set_threshold(std::lround(*level));
  }
  if (camera.has_threshold()) {
    ImGui::SameLine();
    if (bool automatic = camera.threshold_is_automatic(); ImGui::Checkbox("Auto", &automatic)) {
      tuning.set_threshold(automatic
                               ? CameraTuning::kAutomatic
                               : std::min<int>(camera.threshold().value(), kHighestThreshold));
    }
    set_landmark("Auto");
    show_tip("Finds a level above the noise of each image");
    begin_field("Markers");
    if (const auto colour = pick_colour(camera.marker_colour())) tuning.set_marker_colour(*colour);
    begin_field("");
    ImGui::Checkbox("Move all cameras alike", &for_all_);
    set_landmark("Move all cameras alike");
  }
  if (tuning.ByteSizeLong() == 0) return;
  if (!for_all_) command.mutable_tune_camera()->set_camera(camera.name());
  seat_.link.send(DeskTopic::kCameras, command);
}

void CameraTab::show_list() {
  ImGui::Separator();
  for (int i = 0; i < seat_.desk().cameras_size(); ++i) {
    const v1::DeskCamera& camera = seat_.desk().cameras(i);
    const Vec2 corner = as_vec2(ImGui::GetCursorScreenPos());
    const double width = ImGui::GetContentRegionAvail().x;
    ImGui::PushID(i);
    if (ImGui::Selectable("", i == seat_.camera)) seat_.camera = i;
    ImGui::PopID();
    set_landmark("camera " + camera.name());
    const std::string figures = camera_figures(camera);
    const Vec2 extent = as_vec2(ImGui::CalcTextSize(figures.c_str()));
    const Vec2 figures_at = corner + Vec2(width - extent.x() - 2, 0);
    const ImVec4 clip(corner.x(), corner.y(), figures_at.x() - 6, corner.y() + extent.y() + 2);
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddCircleFilled(im_point(corner + Vec2(7, extent.y() / 2 + 0.5)), 4,
                         ink(health_colour(camera)));
    list.AddText(nullptr, 0, im_point(corner + Vec2(18, 0)), ink(kTextColour),
                 camera.name().c_str(), nullptr, 0, &clip);
    list.AddText(im_point(figures_at), ink(kDimColour), figures.c_str());
  }
}

}  // namespace sinew::client
