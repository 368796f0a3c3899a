#include "client/desktop/overlay.hpp"

#include <fmt/core.h>
#include <imgui.h>

#include <algorithm>

#include "client/desktop/widgets.hpp"

namespace sinew::view {
namespace {

constexpr float kPanelWidth = 226;
constexpr float kMargin = 16;
constexpr ImGuiWindowFlags kFixedPanel = ImGuiWindowFlags_NoDecoration |
                                         ImGuiWindowFlags_AlwaysAutoResize |
                                         ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoNav;

void show_rule() {
  ImGui::Spacing();
  ImGui::Separator();
  ImGui::Spacing();
}

struct Health {
  std::string word;
  Vec3 colour;
  // For the banner; empty while all is well.
  std::string notice;
};

Health health_of(const FeedState& feed) {
  if (!feed.trouble.empty()) {
    return {"Lost", kLostColour, "The stream is lost. Trying to connect again.\n" + feed.trouble};
  }
  if (!feed.scene) return {"Connecting", kWaitingColour, "Connecting to the server."};
  const double silence_s = std::chrono::duration<double>(Clock::now() - feed.heard).count();
  if (silence_s > 1 + 1 / feed.scene->rate) {
    return {"Late", kWaitingColour, fmt::format("No frame has come for {:.0f} s.", silence_s)};
  }
  if (feed.frame && std::ranges::any_of(feed.frame->actors, &StreamFrame::Actor::tracked)) {
    return {"Tracking", kContactColour, ""};
  }
  return {"Looking for the actor", kWaitingColour, ""};
}

void show_figures(const FeedState& feed) {
  const StreamFrame& frame = *feed.frame;
  std::size_t seen = 0;
  std::size_t worn = 0;
  for (const StreamFrame::Actor& actor : frame.actors) {
    seen += count_seen(actor.markers);
    worn += actor.markers.size();
  }
  show_row("Time", fmt::format("{:.0f}:{:05.2f}", std::floor(frame.time_s / 60),
                               std::floor(100 * std::fmod(frame.time_s, 60)) / 100));
  const std::string arriving =
      feed.arrival_rate > 0 ? fmt::format("{:.0f} of ", feed.arrival_rate) : "";
  show_row("Rate", fmt::format("{}{:.0f} Hz", arriving, feed.scene->rate));
  show_row("Latency", fmt::format("{:.1f} ms", 1000 * frame.latency_s));
  if (worn == 0) return;
  show_row("Smoothing", fmt::format("{:.0f} ms", 1000 * feed.scene->smoothing_delay_s));
  show_row("Markers", fmt::format("{} of {}", seen, worn));
  show_row("Unnamed", std::to_string(frame.points.size()));
  if (!feed.scene->cameras.empty()) show_row("Cameras", std::to_string(feed.scene->cameras.size()));
}

void show_toggles(Toggles& toggles) {
  const auto layer = [](const char* name, bool& shown, const Vec3& colour) {
    ImGui::Checkbox(name, &shown);
    show_dot(colour);
  };
  layer("Character", toggles.character, kCharacterColour);
  layer("Actor's skeleton", toggles.skeleton, kSkeletonColour);
  layer("Markers", toggles.markers, kMarkerColour);
  layer("Unnamed points", toggles.points, kPointColour);
  layer("Props", toggles.props, kPropColour);
  layer("Foot contacts", toggles.contacts, kContactColour);
  layer("Cameras", toggles.cameras, kCameraColour);
  show_rule();
  ImGui::Checkbox("Marker names", &toggles.marker_names);
  ImGui::Checkbox("Side by side", &toggles.side_by_side);
  ImGui::Checkbox("Follow", &toggles.follow);
}

void show_banner(const Health& health) {
  const float centre = (ImGui::GetIO().DisplaySize.x + kPanelWidth + kMargin) / 2;
  ImGui::SetNextWindowPos({centre, kMargin}, ImGuiCond_Always, {0.5, 0});
  ImGui::Begin("banner", nullptr, kFixedPanel | ImGuiWindowFlags_NoInputs);
  show_text(health.notice, health.colour);
  ImGui::End();
}

void show_notices(const std::vector<Notice>& notices) {
  constexpr std::size_t kMostShown = 5;
  const ImVec2 window = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos({window.x - kMargin, window.y - 3 * kMargin}, ImGuiCond_Always, {1, 1});
  ImGui::Begin("notices", nullptr, kFixedPanel | ImGuiWindowFlags_NoInputs);
  ImGui::PushTextWrapPos(2.5F * kPanelWidth);
  const std::size_t older = notices.size() - std::min(notices.size(), kMostShown);
  if (older > 0) show_text(fmt::format("{} more before these", older), kDimColour);
  for (const Notice& notice : std::span(notices).subspan(older))
    show_text(notice.text, kWaitingColour);
  ImGui::PopTextWrapPos();
  ImGui::End();
}

void show_hints() {
  const char* hints = "Drag: orbit     Right drag: pan     Wheel: zoom     F: follow     R: reset";
  const ImVec2 window = ImGui::GetIO().DisplaySize;
  const ImVec2 size = ImGui::CalcTextSize(hints);
  ImGui::GetBackgroundDrawList()->AddText(
      {window.x - size.x - kMargin, window.y - size.y - kMargin},
      ImColor(im_colour(kDimColour, 0.8)), hints);
}

}  // namespace

void show_overlay(const FeedState& feed, Toggles& toggles) {
  const Health health = health_of(feed);
  ImGui::SetNextWindowPos({kMargin, kMargin});
  ImGui::SetNextWindowSize({kPanelWidth, 0});
  ImGui::Begin("status", nullptr, kFixedPanel);
  ImGui::PushTextWrapPos();
  show_text(feed.scene && !feed.scene->name.empty() ? feed.scene->name : "Sinew");
  ImGui::PopTextWrapPos();
  show_text(health.word, health.colour);
  show_dot(health.colour);
  show_rule();
  if (feed.frame && health.notice.empty()) {
    show_figures(feed);
    show_rule();
  }
  show_toggles(toggles);
  ImGui::End();
  if (!health.notice.empty()) show_banner(health);
  if (!feed.notices.empty()) show_notices(feed.notices);
  show_hints();
}

void show_labels(const std::vector<Label>& labels, const Orbit& orbit) {
  const ImVec2 window = ImGui::GetIO().DisplaySize;
  for (const Label& label : labels) {
    const std::optional<Vec2> pixel = orbit.pixel_of(label.position, Vec2(window.x, window.y));
    if (!pixel) continue;
    const float centring = -ImGui::CalcTextSize(label.text.c_str()).x / 2;
    const ImVec2 corner(std::round(pixel->x() + (label.is_caption ? centring : 6)),
                        std::round(pixel->y() - (label.is_caption ? 14 : 6)));
    const float size = ImGui::GetFontSize() * (label.is_caption ? 1 : 0.8F);
    ImGui::GetBackgroundDrawList()->AddText(nullptr, size, corner, ImColor(im_colour(kDimColour)),
                                            label.text.c_str());
  }
}

}  // namespace sinew::view
