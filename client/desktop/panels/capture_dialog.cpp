#include "client/desktop/panels/capture_dialog.hpp"

#include <imgui.h>
#include <imgui_stdlib.h>

#include <algorithm>
#include <utility>

#include "client/desktop/desk/desk_widgets.hpp"
#include "client/desktop/widgets.hpp"
#include "formats/file.hpp"
#include "formats/paths.hpp"
#include "formats/text/toml_file.hpp"
#include "platform/glib/user_folders.hpp"

namespace sinew::client {
namespace {

struct CaptureInput {
  const char* key;
  const char* button;
  const char* label;
  const char* hint;
  std::optional<FileDialog::Kind> kind;
};

constexpr std::array<CaptureInput, 4> kCaptureInputs{
    {{"rig", "Own cameras", "Rig", "its .toml file", FileDialog::Kind::kToml},
     {"natnet", "Motive", "Address", "of Motive's machine", {}},
     {"qtm", "QTM", "Address", "of QTM's machine", {}},
     {"play", "Rehearsal", "Take", "to loop in place of cameras", FileDialog::Kind::kTake}}};

std::filesystem::path capture_settings_file() {
  return platform::state_folder() / "sinew/capture.toml";
}

}  // namespace

void CaptureDialog::open() {
  opens_ = true;
  trouble_.clear();
  if (!values_.empty() || !formats::is_there(capture_settings_file())) return;
  try {
    const formats::TomlFile file(capture_settings_file());
    const toml::table* const table = file.table()["serve"].as_table();
    for (const auto& [key, value] : table != nullptr ? *table : toml::table()) {
      if (value.is_string()) values_[std::string(key.str())] = value.value_or("");
      if (std::ranges::count(kCaptureInputs, key.str(), &CaptureInput::key) > 0) input_ = key.str();
    }
  } catch (const formats::FileError& error) {
    trouble_ = error.what();
  }
}

void CaptureDialog::show_field(const char* label, const char* key, const char* hint,
                               std::optional<FileDialog::Kind> kind) {
  constexpr float kBrowseWidth = 84;
  ImGui::PushID(key);
  begin_field(label, kind ? kBrowseWidth + ImGui::GetStyle().ItemSpacing.x : 0);
  ImGui::InputTextWithHint("##value", hint, &values_[key]);
  set_landmark(std::string("capture ") + key);
  if (kind) ImGui::SameLine();
  if (kind && button("Browse…", {}, kBrowseWidth))
    files_.open(label, *kind, ".",
                [this, key](const std::filesystem::path& file) { values_[key] = file; });
  ImGui::PopID();
}

std::filesystem::path CaptureDialog::save() const {
  std::string text = "version = 1\n\n[serve]\n";
  for (const auto& [key, value] : values_) {
    if (value.empty() ||
        (key != input_ && std::ranges::count(kCaptureInputs, key, &CaptureInput::key) > 0))
      continue;
    const bool is_path =
        key == "takes" || key == "rig" || key == "play" || formats::is_there(value);
    text += key + " = " +
            formats::toml_string(is_path ? std::filesystem::absolute(value).string() : value) +
            "\n";
  }
  std::filesystem::path path = capture_settings_file();
  create_directories(path.parent_path());
  formats::write_file(path, text);
  return path;
}

std::optional<std::filesystem::path> CaptureDialog::show() {
  if (std::exchange(opens_, false)) ImGui::OpenPopup("Start a capture");
  if (!begin_dialog("Start a capture", 520)) return std::nullopt;
  for (const CaptureInput& input : kCaptureInputs) {
    if (button(input.button, input_ == input.key ? std::optional(kAccentColour) : std::nullopt))
      input_ = input.key;
    if (&input != &kCaptureInputs.back()) ImGui::SameLine();
  }
  const CaptureInput& input = *std::ranges::find(kCaptureInputs, input_, &CaptureInput::key);
  show_field(input.label, input.key, input.hint, input.kind);
  show_field("Takes", "takes", "the folder to record in; it is made if need be");
  show_heading("If wanted");
  show_field("Timecode", "ltc", "a sound device with LTC, as in hw:1");
  show_field("Sound", "sound", "a sound device, as in default");
  show_field("Video", "video", "a camera of the rig, a device or a stream");
  show_field("Engines", "qtm_out", "serve QTM's protocol at 127.0.0.1:22223");
  show_field("Browsers", "listen", "127.0.0.1:7420");
  show_wrapped("The server runs for as long as this window shows it.");
  if (!trouble_.empty()) show_wrapped(trouble_, kWaitingColour);
  std::optional<std::filesystem::path> settings;
  ImGui::BeginDisabled(values_[input_].empty() || values_["takes"].empty());
  try {
    if (button("Start", kAccentColour)) settings = save();
  } catch (const std::runtime_error& error) {
    trouble_ = error.what();
  }
  ImGui::EndDisabled();
  ImGui::SameLine();
  if (button("Cancel") || settings) ImGui::CloseCurrentPopup();
  files_.show();
  ImGui::EndPopup();
  return settings;
}

}  // namespace sinew::client
