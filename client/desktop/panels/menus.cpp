#include "client/desktop/panels/menus.hpp"

#include "client/desktop/widgets.hpp"

namespace sinew::client {
namespace {

constexpr std::string_view kGroupWord = " on ";

// "pin on Hips" and its like are one entry with a list of its own.
std::optional<std::string> show_additions(const v1::Document& document) {
  std::optional<std::string> picked;
  std::string group;
  bool is_group_open = false;
  for (const std::string& what : document.additions()) {
    const std::size_t word = what.find(kGroupWord);
    const std::string own =
        word == std::string::npos ? "" : what.substr(0, word + kGroupWord.size() - 1);
    if (own != group) {
      if (is_group_open) ImGui::EndMenu();
      group = own;
      const Vec2 corner = as_vec2(ImGui::GetCursorScreenPos());
      is_group_open = !group.empty() && ImGui::BeginMenu(group.c_str());
      set_landmark(group, corner + Vec2(20, 8));
    }
    if ((group.empty() || is_group_open) &&
        menu_item(what.substr(group.empty() ? 0 : group.size() + 1)))
      picked = what;
  }
  if (is_group_open) ImGui::EndMenu();
  return picked;
}

}  // namespace

std::filesystem::path folder_of(const Session& session) {
  return session.document() != nullptr
             ? std::filesystem::path(session.document()->path()).parent_path()
             : std::filesystem::path(".");
}

void show_file_menu(Session& session, const FileMenuActions& actions) {
  const ImGuiIO& input = ImGui::GetIO();
  const bool has_file = session.document() != nullptr;
  const bool has_frames = session.feed().playback && session.feed().playback->frames() > 0;
  const bool hears_keys =
      input.KeyCtrl && !input.WantTextInput && !ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup);
  if (hears_keys && ImGui::IsKeyPressed('O', false)) actions.open();
  if (hears_keys && has_file && ImGui::IsKeyPressed('E', false)) actions.export_shown();
  if (begin_menu("File")) {
    if (menu_item("Open…", "Ctrl+O")) actions.open();
    if (menu_item("Open a character…", nullptr, has_file)) actions.open_character();
    if (menu_item("Start a capture…", nullptr, has_file || !session.has_own_server()))
      actions.start_capture();
    ImGui::Separator();
    if (menu_item("Export…", "Ctrl+E", has_file)) actions.export_shown();
    if (menu_item("Render…", nullptr, has_frames)) actions.render();
    ImGui::EndPopup();
  }
  ImGui::SameLine(0, 0);
}

void show_view_menu(Director& director) {
  if (begin_menu("View")) {
    for (const ViewFrom view : {ViewFrom::kFront, ViewFrom::kSide, ViewFrom::kTop}) {
      const auto index = static_cast<std::size_t>(view);
      if (menu_item(kViewNames.at(index), std::to_string(index).c_str())) director.look_from(view);
    }
    if (menu_item("Reset", "R")) director.reset_view();
    ImGui::EndPopup();
  }
  ImGui::SameLine(0, 0);
}

void show_media_menu(TakeMedia& media) {
  if (media.list().media().empty()) return;
  TakeMedia::Choice& choice = media.choice;
  const auto item = [](const std::string& label, bool is_chosen) {
    return menu_item(label, is_chosen ? "●" : nullptr);
  };
  if (begin_menu("Media")) {
    for (const v1::Medium& sound : media.list().media()) {
      if (!sound.is_video() &&
          item("Hear " + sound.name(), &sound == media.sound() && !choice.is_muted))
        std::tie(choice.sound, choice.is_muted) = std::pair(sound.name(), false);
    }
    if (item("No sound", choice.is_muted)) choice.is_muted = true;
    ImGui::Separator();
    for (const v1::Medium& video : media.list().media()) {
      for (const bool through : {false, true}) {
        if (video.is_video() && (!through || video.has_camera()) &&
            item((through ? "Look through " : "Show ") + video.name(),
                 &video == media.video() && choice.looks_through == through))
          std::tie(choice.video, choice.shows_video, choice.looks_through) =
              std::tuple(video.name(), true, through);
      }
    }
    if (item("No video", !choice.shows_video)) choice.shows_video = false;
    ImGui::EndPopup();
  }
  ImGui::SameLine(0, 0);
}

void show_add_menu(Session& session, const Handles& handles,
                   const std::optional<FrameRange>& marked, FileDialog& files) {
  if (session.document() == nullptr || session.document()->additions().empty()) return;
  std::optional<std::string> what;
  if (begin_menu("Add")) {
    what = show_additions(*session.document());
    ImGui::EndPopup();
  }
  ImGui::SameLine(0, 0);
  if (!what) return;
  v1::Change change;
  change.mutable_add()->set_what(*what);
  change.mutable_add()->set_frame(marked ? marked->begin : session.frame());
  if (marked) change.mutable_add()->set_last_frame(marked->end - 1);
  if (handles.bone) change.mutable_add()->set_actor(handles.bone->actor);
  if (!what->ends_with("…")) {
    session.change(change);
    return;
  }
  const bool is_take = *what == "clip…" || *what == "actor…";
  files.open("Add: " + *what, is_take ? FileDialog::Kind::kTake : FileDialog::Kind::kToml,
             folder_of(session), [&session, change](const std::filesystem::path& file) mutable {
               change.mutable_add()->set_file(file);
               session.change(change);
             });
}

}  // namespace sinew::client
