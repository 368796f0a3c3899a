#include "client/desktop/panels/file_dialog.hpp"

#include <imgui.h>
#include <imgui_stdlib.h>

#include <algorithm>

#include "client/desktop/widgets.hpp"
#include "core/text/letters.hpp"
#include "formats/character/character_file.hpp"
#include "formats/file.hpp"
#include "formats/marker_file.hpp"

namespace sinew::client {

void FileDialog::open(const std::string& title, Kind kind, const std::filesystem::path& folder,
                      Picked picked) {
  title_ = title;
  kind_ = kind;
  picked_ = std::move(picked);
  enter(folder_.empty() ? folder : folder_);
}

bool FileDialog::is_wanted(const std::filesystem::path& file) const {
  const bool is_toml = formats::extension_of(file) == ".toml";
  const bool is_motion =
      formats::extension_of(file) == ".bvh" || formats::is_character_format(file);
  if (kind_ == Kind::kCharacter) return is_motion;
  if (kind_ == Kind::kTable)
    return std::ranges::count(std::array{".csv", ".tsv", ".txt"}, formats::extension_of(file)) > 0;
  if (std::ranges::count(std::array{".corrections", ".bones", ".media"},
                         file.stem().extension().string()) > 0)
    return false;
  if (kind_ == Kind::kToml) return is_toml;
  return is_motion || formats::is_marker_file(file) || (is_toml && kind_ == Kind::kSource);
}

void FileDialog::enter(const std::filesystem::path& folder) {
  std::error_code error;
  std::error_code ignored;
  folder_ = (absolute(folder, ignored) / "").lexically_normal();
  entries_.clear();
  typed_.clear();
  for (const auto& entry : std::filesystem::directory_iterator(folder_, error)) {
    const std::string name = entry.path().filename();
    const bool is_folder = entry.is_directory(ignored);
    if (!name.starts_with('.') && (is_folder || is_wanted(name)))
      entries_.push_back(is_folder ? name + "/" : name);
  }
  std::ranges::sort(entries_, {}, [](const std::string& name) {
    return std::pair(!name.ends_with('/'), lower_case(name));
  });
  if (folder_.has_relative_path()) entries_.insert(entries_.begin(), "../");
  trouble_ = error ? "This folder cannot be read: " + error.message() : "";
}

void FileDialog::accept(const std::filesystem::path& path) {
  std::error_code absent;
  if (is_directory(path, absent)) {
    enter(path);
  } else if (!is_regular_file(path, absent)) {
    trouble_ = "There is no such file.";
  } else {
    folder_ = path.parent_path();
    std::exchange(picked_, nullptr)(path.lexically_normal());
  }
}

void FileDialog::show_entries() {
  std::string chosen;
  ImGui::BeginChild("entries", {0, 300}, true);
  for (const std::string& name : entries_) {
    if (!matches_search(name, typed_)) continue;
    ImGui::PushStyleColor(ImGuiCol_Text,
                          im_colour(name.ends_with('/') ? kAccentColour : kTextColour));
    if (choice(name, false)) chosen = name;
    ImGui::PopStyleColor();
  }
  ImGui::EndChild();
  if (!chosen.empty()) accept(folder_ / chosen);
}

void FileDialog::show() {
  if (!is_open()) return;
  if (!ImGui::IsPopupOpen(title_.c_str())) ImGui::OpenPopup(title_.c_str());
  if (!begin_dialog(title_, 560)) return;
  show_wrapped(folder_.string());
  ImGui::SetNextItemWidth(-1);
  const bool entered = ImGui::InputTextWithHint("##file", "Search here, or type a path and Enter",
                                                &typed_, ImGuiInputTextFlags_EnterReturnsTrue);
  set_landmark("File name");
  if (entered) accept(folder_ / typed_);
  if (is_open()) show_entries();
  if (button("Cancel")) picked_ = nullptr;
  ImGui::SameLine();
  show_text(trouble_, kWaitingColour);
  if (!is_open()) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
}

}  // namespace sinew::client
