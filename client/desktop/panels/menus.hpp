#pragma once

#include <functional>

#include "client/desktop/director.hpp"
#include "client/desktop/panels/file_dialog.hpp"
#include "client/desktop/panels/handles.hpp"

namespace sinew::client {

// The row of menus. Each leaves the cursor on its line.

struct FileMenuActions {
  std::function<void()> open, open_character, export_shown, render, start_capture;
};

void show_file_menu(Session& session, const FileMenuActions& actions);
void show_view_menu(Director& director);
// Only while the take has sound or video.
void show_media_menu(TakeMedia& media);
// What is added goes to the actor whose bone is picked.
void show_add_menu(Session& session, const Handles& handles,
                   const std::optional<FrameRange>& marked, FileDialog& files);

// That of the open file, or else the working one.
std::filesystem::path folder_of(const Session& session);

}  // namespace sinew::client
