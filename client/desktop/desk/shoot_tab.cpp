#include "client/desktop/desk/shoot_tab.hpp"

#include <fmt/format.h>
#include <imgui.h>
#include <imgui_stdlib.h>

#include "client/desktop/widgets.hpp"
#include "formats/text/words.hpp"
#include "platform/text.hpp"

namespace sinew::client {
namespace {

constexpr double kLittleDiskS = 1800;

}  // namespace

void ShootTab::send(const v1::SetSlate& slate) {
  v1::Command command;
  *command.mutable_set_slate() = slate;
  seat_.link.send(DeskTopic::kShoot, command);
}

void ShootTab::show_steps() const {
  show_heading("Set-up");
  for (const v1::SetupStep& step : seat_.desk().steps()) {
    show_row(step.name(), step.done() ? "done" : "to do",
             step.done() ? kGoodColour : kWaitingColour);
    set_landmark(step.name() + (step.done() ? " is done" : " is to do"));
    if (!step.done()) show_wrapped(as_sentence(step.advice()));
  }
  if (!seat_.desk().has_disk_left_s()) return;
  const double left_s = seat_.desk().disk_left_s();
  show_row("The disk has room for", roughly(left_s),
           left_s < kLittleDiskS ? kLostColour : kTextColour);
  set_landmark("Disk left");
}

bool ShootTab::slate_field(const char* label, const char* hint, const std::string& value,
                           std::string& typed) {
  begin_field(label);
  ImGui::InputTextWithHint((std::string("##") + label).c_str(), hint, &typed,
                           ImGuiInputTextFlags_AutoSelectAll);
  set_landmark(label);
  if (ImGui::IsItemDeactivatedAfterEdit()) return true;
  if (!ImGui::IsItemActive()) typed = value;
  return false;
}

void ShootTab::show_slate() {
  const v1::Desk& desk = seat_.desk();
  show_heading("Slate");
  v1::SetSlate slate;
  if (slate_field("Scene", "none", desk.slate().scene(), scene_))
    slate.set_scene(platform::as_utf8(scene_));
  if (slate_field("Take", "", desk.slate().take() > 0 ? std::to_string(desk.slate().take()) : "",
                  take_))
    slate.set_take(std::clamp(formats::parse_number(take_).value_or(0), 0.0, 1e9));
  if (slate_field("What", "happens in it", desk.slate().description(), description_))
    slate.set_description(platform::as_utf8(description_));
  show_row("The next take is", desk.next_take());
  set_landmark("next " + desk.next_take());
  NameList shots;
  for (const v1::Slate& shot : desk.shots()) *shots.Add() = shot.scene();
  if (!shots.empty()) {
    const float width = half_row();
    ImGui::SetNextItemWidth(width);
    if (const auto shot = chooser("Shots", desk.slate().scene(), shots)) slate.set_scene(*shot);
    ImGui::SameLine();
    if (button("Next shot", {}, width)) slate.set_step(1);
  }
  if (button("Load a shot list…", {}, -1)) {
    seat_.files.open("A shot list", FileDialog::Kind::kTable, ".",
                     [this](const std::filesystem::path& file) {
                       v1::SetSlate listed;
                       listed.set_shots(platform::as_utf8(file.string()));
                       send(listed);
                     });
  }
  if (slate.ByteSizeLong() > 0) send(slate);
}

void ShootTab::show_export() {
  const v1::DayExport& state = seat_.desk().day_export();
  show_heading("The day");
  NameList formats;
  for (const char* format : {"fbx", "glb", "bvh"}) *formats.Add() = format;
  begin_field("Format");
  if (const auto format = chooser(
          "Format of the day", export_.format().empty() ? formats[0] : export_.format(), formats))
    export_.set_format(*format);
  if (bool only = export_.only_circled(); checkbox("Only circled takes", only))
    export_.set_only_circled(only);
  if (state.running()) {
    ImGui::ProgressBar(
        static_cast<float>(state.takes_done()) / static_cast<float>(state.takes()), {-1, 0},
        fmt::format("{} of {}", state.takes_done(), counted(state.takes(), "take")).c_str());
  } else if (button("Export the day", kAccentColour, -1)) {
    v1::DeskCommand command;
    *command.mutable_export_day() = export_;
    seat_.link.send(DeskTopic::kShoot, command);
  }
  if (state.takes() > 0 && !state.running())
    show_callout(
        "day exported",
        fmt::format("Done with {}: see {}", counted(state.takes(), "take"), state.folder()),
        state.troubles().empty() ? kGoodColour : kWaitingColour);
  for (const v1::Notice& trouble : state.troubles())
    show_wrapped(trouble.subject() + ": " + trouble.text(), kWaitingColour);
}

void ShootTab::show() {
  show_steps();
  if (!seat_.desk().can_record()) return;
  show_slate();
  show_export();
}

}  // namespace sinew::client
