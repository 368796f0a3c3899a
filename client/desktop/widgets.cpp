#include "client/desktop/widgets.hpp"
#include "core/text/letters.hpp"

#include <filesystem>
#include <map>

namespace sinew::client {
namespace {

// With the frame in which each was set.
std::map<std::string, std::pair<int, Vec2>>& landmarks() {
  static std::map<std::string, std::pair<int, Vec2>> all;
  return all;
}

float right_edge() { return ImGui::GetWindowContentRegionMax().x; }

}  // namespace

void set_style() {
  // Latin, Greek, Cyrillic, punctuation, arrows and shapes.
  static constexpr std::array<ImWchar, 9> kLetters{0x20,   0x52F,  0x2010, 0x203A, 0x2190,
                                                   0x21C6, 0x25A0, 0x25FF, 0};
  // Without it, ImGui's own small font is used.
  const char* font = "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf";
  if (std::filesystem::exists(font))
    ImGui::GetIO().Fonts->AddFontFromFileTTF(font, 15, nullptr, kLetters.data());
  ImGuiStyle& style = ImGui::GetStyle();
  style.WindowRounding = style.PopupRounding = 6;
  style.FrameRounding = style.GrabRounding = style.TabRounding = 4;
  style.WindowPadding = {12, 10};
  style.FramePadding = {8, 3};
  style.ItemSpacing = {6, 5};
  style.ItemInnerSpacing = {6, 4};
  style.ScrollbarSize = 10;
  const auto paint = [&](std::initializer_list<ImGuiCol> parts, const ImVec4& colour) {
    for (const ImGuiCol part : parts) style.Colors[part] = colour;
  };
  paint({ImGuiCol_WindowBg, ImGuiCol_TitleBg, ImGuiCol_TitleBgActive}, {0.105, 0.115, 0.145, 1});
  paint({ImGuiCol_PopupBg}, {0.14, 0.152, 0.19, 1});
  paint({ImGuiCol_Text}, im_colour(kTextColour));
  paint({ImGuiCol_TextDisabled}, im_colour(kDimColour));
  paint({ImGuiCol_Border, ImGuiCol_Separator, ImGuiCol_FrameBg, ImGuiCol_Button}, {1, 1, 1, 0.085});
  paint({ImGuiCol_FrameBgHovered, ImGuiCol_ButtonHovered, ImGuiCol_HeaderHovered,
         ImGuiCol_TabHovered},
        {1, 1, 1, 0.17});
  paint({ImGuiCol_FrameBgActive, ImGuiCol_ButtonActive, ImGuiCol_HeaderActive, ImGuiCol_Header,
         ImGuiCol_TabActive},
        im_colour(kAccentColour, 0.3));
  paint({ImGuiCol_ModalWindowDimBg}, {0, 0, 0, 0.45});
  paint({ImGuiCol_Tab, ImGuiCol_ScrollbarBg}, {0, 0, 0, 0});
  paint({ImGuiCol_CheckMark, ImGuiCol_PlotHistogram}, im_colour(kAccentColour));
  // The number must stay legible under the grab.
  paint({ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive}, im_colour(kAccentColour, 0.45));
}

ImVec4 im_colour(const Vec3& colour, float alpha) {
  const Eigen::Vector3f floats = colour.cast<float>();
  return {floats.x(), floats.y(), floats.z(), alpha};
}

ImU32 ink(const Vec3& colour, float alpha) { return ImColor(im_colour(colour, alpha)); }

void show_text(const std::string& text, const Vec3& colour) {
  ImGui::TextColored(im_colour(colour), "%s", text.c_str());
}

void show_wrapped(const std::string& text, const Vec3& colour) {
  ImGui::PushTextWrapPos();
  show_text(text, colour);
  ImGui::PopTextWrapPos();
}

void show_heading(const std::string& text) {
  ImGui::Dummy({0, 4});
  show_text(text, kDimColour);
  ImGui::Separator();
}

void show_row(const std::string& name, const std::string& value, const Vec3& colour) {
  show_text(name, kDimColour);
  ImGui::SameLine(right_edge() - ImGui::CalcTextSize(value.c_str()).x);
  show_text(value, colour);
}

void show_dot(const Vec3& colour) {
  const ImVec2 centre(ImGui::GetWindowPos().x + right_edge() - 5,
                      (ImGui::GetItemRectMin().y + ImGui::GetItemRectMax().y) / 2);
  ImGui::GetWindowDrawList()->AddCircleFilled(centre, 4.5, ink(colour));
}

void show_tip(const std::string& text) {
  if (ImGui::IsItemHovered()) ImGui::SetTooltip("%s", text.c_str());
}

bool button(const std::string& label, const std::optional<Vec3>& colour, float width) {
  if (colour) {
    ImGui::PushStyleColor(ImGuiCol_Button, im_colour(*colour, 0.6));
    ImGui::PushStyleColor(ImGuiCol_ButtonHovered, im_colour(*colour, 0.8));
  }
  const bool pressed = ImGui::Button(label.c_str(), {width, 0});
  if (colour) ImGui::PopStyleColor(2);
  set_landmark(label);
  return pressed;
}

bool tab(const std::string& label, bool select) {
  const bool is_open =
      ImGui::BeginTabItem(label.c_str(), nullptr, select ? ImGuiTabItemFlags_SetSelected : 0);
  set_landmark(label);
  return is_open;
}

// ImGui would hide what follows "##" in a label.
bool choice(const std::string& text, bool chosen) {
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  ImGui::PushID(text.c_str());
  const bool pressed = ImGui::Selectable(
      "", chosen, 0,
      {std::max(ImGui::GetContentRegionAvail().x, ImGui::CalcTextSize(text.c_str()).x), 0});
  ImGui::PopID();
  ImGui::GetWindowDrawList()->AddText(corner, ImGui::GetColorU32(ImGuiCol_Text), text.c_str());
  set_landmark(text);
  return pressed;
}

bool begin_menu(const std::string& label) {
  ImGui::PushStyleColor(ImGuiCol_Button, ImVec4());
  if (button(label)) ImGui::OpenPopup(label.c_str());
  ImGui::PopStyleColor();
  if (ImGui::IsPopupOpen(label.c_str()))
    ImGui::SetNextWindowPos({ImGui::GetItemRectMin().x, ImGui::GetItemRectMax().y + 2});
  return ImGui::BeginPopup(label.c_str());
}

bool menu_item(const std::string& label, const char* key, bool enabled) {
  const bool pressed = ImGui::MenuItem(label.c_str(), key, false, enabled);
  set_landmark(label);
  return pressed;
}

bool checkbox(const std::string& label, bool& value) {
  const bool changed = ImGui::Checkbox(label.c_str(), &value);
  set_landmark(label);
  return changed;
}

bool begin_dialog(const std::string& title, float width) {
  if (!ImGui::IsPopupOpen(title.c_str())) return false;
  ImGui::SetNextWindowPos(im_point(as_vec2(ImGui::GetIO().DisplaySize) / 2), ImGuiCond_Always,
                          {0.5, 0.5});
  ImGui::SetNextWindowSize({width, 0});
  return ImGui::BeginPopupModal(title.c_str(), nullptr,
                                ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove);
}

bool matches_search(const std::string& text, const std::string& sought) {
  return lower_case(text).find(lower_case(sought)) != std::string::npos;
}

void set_landmark(const std::string& name, const std::optional<Vec2>& pixel) {
  const Vec2 middle = (as_vec2(ImGui::GetItemRectMin()) + as_vec2(ImGui::GetItemRectMax())) / 2;
  landmarks()[name] = {ImGui::GetFrameCount(), pixel.value_or(middle)};
}

std::optional<Vec2> landmark(const std::string& name) {
  const auto found = landmarks().find(name);
  if (found == landmarks().end() || found->second.first != ImGui::GetFrameCount())
    return std::nullopt;
  return found->second.second;
}

}  // namespace sinew::client
