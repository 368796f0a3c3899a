#pragma once

#include <imgui.h>

#include <optional>
#include <string>

#include "core/math/types.hpp"

// The look that all panels share. Text from a user or a server is never used as a format.
namespace sinew::client {

// sRGB.
inline const Vec3 kTextColour(0.9, 0.91, 0.93);
inline const Vec3 kDimColour(0.58, 0.62, 0.69);
inline const Vec3 kAccentColour(0.33, 0.62, 0.96);
inline const Vec3 kGoodColour(0.25, 0.86, 0.58);
inline const Vec3 kWaitingColour(0.98, 0.75, 0.25);
inline const Vec3 kLostColour(0.96, 0.35, 0.33);
// X, Y and Z.
inline const std::array<Vec3, 3> kAxisColours{Vec3(0.96, 0.42, 0.4), Vec3(0.42, 0.86, 0.5),
                                              Vec3(0.4, 0.64, 0.98)};

// Once, before the first frame.
void set_style();

ImVec4 im_colour(const Vec3& colour, float alpha = 1);
ImU32 ink(const Vec3& colour, float alpha = 1);
inline ImVec2 im_point(const Vec2& point) {
  return {static_cast<float>(point.x()), static_cast<float>(point.y())};
}
inline Vec2 as_vec2(const ImVec2& point) { return {point.x, point.y}; }

void show_text(const std::string& text, const Vec3& colour = kTextColour);
void show_wrapped(const std::string& text, const Vec3& colour = kDimColour);
void show_heading(const std::string& text);
// With the value at the right edge.
void show_row(const std::string& name, const std::string& value, const Vec3& colour = kTextColour);
// At the right end of the line that was just shown.
void show_dot(const Vec3& colour);
void show_tip(const std::string& text);

// Each is a landmark under its label. A button may be filled with a colour.
bool button(const std::string& label, const std::optional<Vec3>& colour = {}, float width = 0);
bool tab(const std::string& label, bool select = false);
bool choice(const std::string& text, bool chosen);

// A button that opens a list below it. If it is open, fill it and call ImGui::EndPopup().
bool begin_menu(const std::string& label);
// A line of such a list, with its key at the right.
bool menu_item(const std::string& label, const char* key = nullptr, bool enabled = true);
bool checkbox(const std::string& label, bool& value);

// In the middle of the window. If it is open, fill it and call ImGui::EndPopup().
bool begin_dialog(const std::string& title, float width = 460);

// Whether the text has the other in it, in any letter case.
bool matches_search(const std::string& text, const std::string& sought);

// Says where something was last drawn, for a program that drives the viewer: by default, the middle
// of the last widget.
void set_landmark(const std::string& name, const std::optional<Vec2>& pixel = {});
// Nothing unless it was drawn in the last frame.
std::optional<Vec2> landmark(const std::string& name);

}  // namespace sinew::client
