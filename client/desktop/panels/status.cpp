#include "client/desktop/panels/status.hpp"

#include <fmt/core.h>

#include "client/desktop/widgets.hpp"

namespace sinew::client {
namespace {

constexpr double kMargin = 12;

struct Health {
  std::string word;
  Vec3 colour;
  // For the banner; empty while all is well.
  std::string notice;
};

Health playback_health(const Session& session) {
  const v1::Playback& playback = *session.feed().playback;
  if (!playback.error().empty()) return {"Waiting", kWaitingColour, playback.error()};
  if (playback.take().empty()) return {"Review", kDimColour, "No take is being reviewed."};
  if (session.is_changing()) return {"Working", kWaitingColour, ""};
  return playback.paused() ? Health{"Paused", kDimColour, ""}
                           : Health{"Playing", kAccentColour, ""};
}

Health health_of(const Session& session) {
  const FeedState& feed = session.feed();
  if (!feed.trouble.empty())
    return {"Lost", kLostColour, "The stream is lost. Trying to connect again.\n" + feed.trouble};
  if (feed.playback && (!feed.frame || feed.playback->paused() || !feed.playback->error().empty()))
    return playback_health(session);
  if (!feed.scene) return {"Connecting", kWaitingColour, "Connecting to the server."};
  if (feed.scene->rate == 0)
    return {"No capture", kDimColour, "This server captures nothing. Choose a take on the right."};
  const double silence_s = seconds_since(feed.heard);
  const double speed = feed.playback ? std::abs(feed.playback->speed()) : 1;
  if (silence_s > 1 + 1 / (feed.scene->rate * speed))
    return {"Late", kWaitingColour, fmt::format("No frame has come for {:.0f} s.", silence_s)};
  if (feed.playback) return playback_health(session);
  if (std::ranges::any_of(feed.notices, is_of_missing_cast))
    return {"Cast incomplete", kWaitingColour, ""};
  if (feed.frame && std::ranges::any_of(feed.frame->actors, &proto::StreamFrame::Actor::tracked))
    return {"Live", kGoodColour, ""};
  return {"Looking for the actor", kWaitingColour, ""};
}

std::string clock_words(double seconds) {
  const auto hundredths = static_cast<std::int64_t>(100 * seconds);
  return fmt::format("{:02}:{:02}:{:02}.{:02}", hundredths / 360'000, hundredths / 6000 % 60,
                     hundredths / 100 % 60, hundredths % 100);
}

void show_figures(const FeedState& feed) {
  const proto::StreamFrame& frame = *feed.frame;
  std::size_t seen = 0;
  std::size_t worn = 0;
  for (const proto::StreamFrame::Actor& actor : frame.actors) {
    seen += count_seen(actor.markers);
    worn += actor.markers.size();
  }
  show_heading(feed.playback ? "Frame" : "Stream");
  show_row("Rate", fmt::format("{}{:.0f} Hz",
                               feed.playback ? "" : fmt::format("{:.0f} of ", feed.arrival_rate),
                               feed.scene->rate));
  if (!feed.playback)
    show_row("Latency",
             fmt::format("{:.1f} ms", 1000 * (frame.latency_s + feed.scene->smoothing_delay_s)));
  if (worn == 0) return;
  show_row("Markers", fmt::format("{} of {}", seen, worn));
  show_row("Unnamed", std::to_string(frame.points.size()));
}

// Text on a dark card. `pivot` is the card's point that lies at `place`.
void show_card(const std::string& text, const Vec3& colour, const Vec2& place, const Vec2& pivot,
               double widest) {
  const Vec2 padding(12, 8);
  const Vec2 size =
      as_vec2(ImGui::CalcTextSize(text.c_str(), nullptr, false, widest - 2 * padding.x())) +
      2 * padding;
  const Vec2 corner = (place - pivot.cwiseProduct(size)).array().round();
  ImDrawList& list = *ImGui::GetBackgroundDrawList();
  list.AddRectFilled(im_point(corner), im_point(corner + size), ink({0.105, 0.115, 0.145}, 0.94),
                     6);
  list.AddRect(im_point(corner), im_point(corner + size), ink(colour, 0.45), 6);
  list.AddText(nullptr, 0, im_point(corner + padding), ink(colour), text.c_str(), nullptr,
               widest - 2 * padding.x());
}

std::string notice_lines(const std::vector<Notice>& notices) {
  constexpr std::size_t kMostShown = 5;
  const std::size_t older = notices.size() - std::min(notices.size(), kMostShown);
  std::string lines = older > 0 ? fmt::format("{} more before these", older) : "";
  for (const Notice& notice : std::span(notices).subspan(older)) {
    if (notice.kind != "recording" && notice.severity == Severity::kWarning)
      lines += (lines.empty() ? "" : "\n") + notice.text;
  }
  return lines;
}

void show_labels(const Picture& picture) {
  for (const Label& label : picture.labels) {
    const std::optional<Vec2> pixel = picture.eye.pixel_of(label.position);
    if (!pixel) continue;
    const float centring = -ImGui::CalcTextSize(label.text.c_str()).x / 2;
    const ImVec2 corner(std::round(pixel->x() + (label.is_caption ? centring : 6)),
                        std::round(pixel->y() - (label.is_caption ? 14 : 6)));
    const float size = ImGui::GetFontSize() * (label.is_caption ? 1 : 0.8F);
    ImGui::GetBackgroundDrawList()->AddText(nullptr, size, corner, ink(kDimColour),
                                            label.text.c_str());
  }
}

}  // namespace

void show_title(const Session& session) {
  const FeedState& feed = session.feed();
  const Health health = health_of(session);
  ImGui::AlignTextToFramePadding();
  show_text((feed.scene && !feed.scene->name.empty() ? feed.scene->name : "Sinew") +
            (session.document() != nullptr && session.document()->unsaved() ? " •" : ""));
  ImGui::SameLine(0, 18);
  if (feed.frame) {
    const std::optional<Timecode>& timecode = feed.frame->timecode;
    const bool is_locked = timecode && !timecode->is_time_of_day;
    show_text(timecode ? timecode->text() : clock_words(feed.frame->time_s),
              is_locked ? kTextColour : kDimColour);
    if (timecode)
      show_tip(fmt::format("{} at {:.5g} frames a second",
                           is_locked ? "Timecode" : "The server's time of day",
                           timecode->rate.hz()));
    ImGui::SameLine(0, 18);
  }
  show_text("● " + health.word, health.colour);
  set_landmark(health.word);
  if (std::ranges::count(feed.notices, "recording", &Notice::kind) == 0 || health.word == "Late")
    return;
  ImGui::SameLine(0, 18);
  show_text("● Recording", kLostColour);
  set_landmark("Recording");
}

void show_switches(const FeedState& feed, Toggles& toggles) {
  const auto layer = [](const char* name, bool& shown, const std::optional<Vec3>& colour = {}) {
    ImGui::Checkbox(name, &shown);
    set_landmark(std::string("Show ") + name);
    if (colour) show_dot(*colour);
  };
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {1, 1});
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {6, 4});
  layer("Characters", toggles.character, kCharacterColour);
  layer("Skeletons", toggles.skeleton, kSkeletonColour);
  layer("Markers", toggles.markers, kMarkerColour);
  layer("Unnamed points", toggles.points, kPointColour);
  layer("Props, effects", toggles.props, kPropColour);
  layer("Foot contacts", toggles.contacts, kContactColour);
  layer("Cameras", toggles.cameras, kCameraColour);
  layer("Marker names", toggles.marker_names);
  layer("Trails", toggles.trails);
  show_heading("View");
  layer("Follow", toggles.follow);
  layer("Side by side", toggles.side_by_side);
  if (feed.frame && feed.frame->scenery.shot) layer("Scene's camera", toggles.shot);
  if (feed.frame) show_figures(feed);
  ImGui::PopStyleVar(2);
}

void show_overlay(Session& session, const Picture& picture) {
  const auto& [corner, size] = picture.eye.viewport;
  ImDrawList& list = *ImGui::GetBackgroundDrawList();
  list.PushClipRect(im_point(corner), im_point(corner + size));
  show_labels(picture);
  const Health health = health_of(session);
  const std::string banner = health.notice.empty() ? session.complaint() : health.notice;
  const double widest = std::max(std::min(size.x() - 2 * kMargin, 620.0), 100.0);
  if (!banner.empty())
    show_card(banner, health.notice.empty() ? kWaitingColour : health.colour,
              corner + Vec2(size.x() / 2, kMargin), {0.5, 0}, widest);
  std::vector<Notice> notices = session.feed().notices;
  if (!session.looks().trouble().empty()) notices.push_back({"", "", session.looks().trouble()});
  if (const std::string trouble = session.media().trouble(); !trouble.empty())
    notices.push_back({"", "", trouble});
  if (const std::string lines = notice_lines(notices); !lines.empty())
    show_card(lines, kWaitingColour, corner + size - Vec2(kMargin, 3 * kMargin), {1, 1}, widest);
  list.AddText(nullptr, 12, im_point(corner + Vec2(kMargin, size.y() - 22)), ink(kDimColour, 0.8),
               "Drag: orbit    Right drag: pan    Wheel: zoom    F: follow    R: reset    1, 2, 3: "
               "front, side, top    H: hide the panels");
  list.PopClipRect();
}

}  // namespace sinew::client
