#include "client/desktop/desk/desk_widgets.hpp"

#include <fmt/core.h>

namespace sinew::client {
namespace {

constexpr float kFieldLabelWidth = 88;
const Vec2 kCalloutPadding(11, 7);

Vec2 callout_size(const std::string& text, float width) {
  const float wrap = width - 2 * kCalloutPadding.x();
  return {width,
          ImGui::CalcTextSize(text.c_str(), nullptr, false, wrap).y + 2 * kCalloutPadding.y()};
}

void draw_callout(ImDrawList& list, const Vec2& corner, const Vec2& size, const std::string& text,
                  const Vec3& colour) {
  const Vec3 panel(0.105, 0.115, 0.145);
  list.AddRectFilled(im_point(corner), im_point(corner + size), ink(0.83 * panel + 0.17 * colour),
                     4);
  list.AddRectFilled(im_point(corner), im_point(corner + Vec2(3, size.y())), ink(colour), 4,
                     ImDrawFlags_RoundCornersLeft);
  list.AddText(nullptr, 0, im_point(corner + kCalloutPadding), ink(kTextColour), text.c_str(),
               nullptr, size.x() - 2 * kCalloutPadding.x());
}

void draw_clipped(ImDrawList& list, const Vec2& corner, float width, const std::string& text,
                  const Vec3& colour) {
  const ImVec4 clip(corner.x(), corner.y(), corner.x() + width,
                    corner.y() + ImGui::GetTextLineHeight() + 2);
  list.AddText(nullptr, 0, im_point(corner), ImGui::GetColorU32(im_colour(colour)), text.c_str(),
               nullptr, 0, &clip);
}

}  // namespace

std::string as_sentence(std::string text) {
  if (text.empty()) return text;
  if (text[0] >= 'a' && text[0] <= 'z') text[0] += 'A' - 'a';
  return text.ends_with('.') ? text : text + '.';
}

std::string counted(int count, const std::string& noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string roughly(double seconds) {
  if (seconds < 5400) return fmt::format("{:.0f} min", std::floor(seconds / 60));
  return seconds < 3 * 86400 ? fmt::format("{:.1f} h", seconds / 3600)
                             : fmt::format("{:.0f} days", seconds / 86400);
}

void show_callout(const std::string& name, const std::string& text, const Vec3& colour) {
  const Vec2 size = callout_size(text, ImGui::GetContentRegionAvail().x);
  draw_callout(*ImGui::GetWindowDrawList(), as_vec2(ImGui::GetCursorScreenPos()), size, text,
               colour);
  ImGui::Dummy(im_point(size));
  set_landmark(name);
}

void show_outcome(const DeskLink& link, DeskTopic topic, const Vec2& corner, const Vec2& pivot,
                  float width) {
  const DeskOutcome outcome = link.outcome(topic);
  const auto time_to_read = std::chrono::milliseconds(6000 + 60 * outcome.text.size());
  if (outcome.text.empty() || std::chrono::steady_clock::now() > outcome.when + time_to_read)
    return;
  const std::string text = (outcome.failed ? "Not done: " : "Done, but ") + outcome.text;
  const Vec2 size = callout_size(text, width);
  const Vec2 at = corner - pivot.cwiseProduct(size);
  draw_callout(*ImGui::GetForegroundDrawList(), at, size, text,
               outcome.failed ? kLostColour : kWaitingColour);
  set_landmark(outcome.failed ? "desk error" : "desk warning", at + size / 2);
}

void show_outcome(const DeskLink& link, DeskTopic topic) {
  constexpr float kMargin = 6;
  const Vec2 foot =
      as_vec2(ImGui::GetWindowPos()) + Vec2(kMargin, ImGui::GetWindowHeight() - kMargin);
  show_outcome(link, topic, foot, {0, 1}, ImGui::GetWindowWidth() - 2 * kMargin);
}

void begin_field(const char* label, float spare) {
  const float left = ImGui::GetCursorPosX();
  ImGui::AlignTextToFramePadding();
  show_text(label, kDimColour);
  ImGui::SameLine();
  ImGui::SetCursorPosX(left + kFieldLabelWidth);
  ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x - spare);
}

bool text_field(const std::string& name, const char* hint, TypedText& text) {
  const bool entered = ImGui::InputTextWithHint(
      ("##" + name).c_str(), hint, text.data(), text.size(),
      ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
  set_landmark(name);
  return entered;
}

std::optional<std::string> chooser(const std::string& name, const std::string& shown,
                                   const NameList& options) {
  const Vec2 corner = as_vec2(ImGui::GetCursorScreenPos());
  const Vec2 size(ImGui::CalcItemWidth(), ImGui::GetFrameHeight());
  ImDrawList& list = *ImGui::GetWindowDrawList();
  std::optional<std::string> chosen;
  if (ImGui::BeginCombo(("##" + name).c_str(), nullptr)) {
    for (const std::string& option : options) {
      if (choice(option, option == shown)) chosen = option;
    }
    ImGui::EndCombo();
  }
  // ImGui would hide what follows "##" in a name.
  const Vec2 padding = as_vec2(ImGui::GetStyle().FramePadding);
  draw_clipped(list, corner + padding, size.x() - size.y() - padding.x(), shown, kTextColour);
  set_landmark(name, corner + size / 2);
  return chosen;
}

float half_row() {
  return std::floor((ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ItemSpacing.x) / 2);
}

void show_clipped(const std::string& text, float width, const Vec3& colour) {
  const Vec2 corner = as_vec2(ImGui::GetCursorScreenPos());
  draw_clipped(*ImGui::GetWindowDrawList(), corner + Vec2(0, ImGui::GetStyle().FramePadding.y),
               width, text, colour);
  ImGui::Dummy({width, ImGui::GetFrameHeight()});
}

}  // namespace sinew::client
