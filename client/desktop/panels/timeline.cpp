#include "client/desktop/panels/timeline.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <fmt/core.h>

#include "client/desktop/picture.hpp"

namespace sinew::client {
namespace {

constexpr double kLaneHeight = 19;
constexpr double kRulerHeight = 20;
constexpr double kWaveformHeight = 30;
constexpr double kLaneNamesWidth = 124;
constexpr double kEdgePixels = 6;

Vec3 span_colour(const std::string& kind) {
  static const std::map<std::string, Vec3> colours{
      {"gap", kDimColour},    {"repair", kRepairedColour}, {"contact", kContactColour},
      {"doubt", kLostColour}, {"clip", kAccentColour},     {"action", kWaitingColour}};
  return colours.contains(kind) ? colours.at(kind) : kPropColour;
}

// A recorded take has what was said of it, and what it lost.
std::vector<v1::Lane> remark_lanes(const v1::TakeInfo& take) {
  std::vector<v1::Lane> lanes(2);
  lanes[0].set_name("To check");
  lanes[1].set_name("Notes");
  const auto add = [&](bool is_doubt, double first, double last, const std::string& text) {
    v1::Span& span = *lanes[is_doubt ? 0 : 1].add_spans();
    span.set_kind(is_doubt ? "doubt" : "note");
    span.set_first_frame(first);
    span.set_last_frame(last);
    span.set_text(text);
  };
  for (const v1::Loss& loss : take.losses())
    add(true, loss.first(), loss.last(), "these frames were lost");
  for (const v1::Remark& remark : take.remarks())
    add(remark.kind() == "notice", remark.frame(), remark.frame(), remark.text());
  return lanes;
}

void for_lanes(const Session& session, const std::function<void(const v1::Lane&)>& visit) {
  if (session.document() != nullptr) {
    std::ranges::for_each(session.document()->lanes(), visit);
  } else {
    std::ranges::for_each(remark_lanes(session.take()), visit);
  }
}

bool key_pressed(int key) {
  return !ImGui::GetIO().WantTextInput && !ImGui::GetIO().KeyCtrl && ImGui::IsKeyPressed(key);
}

}  // namespace

float Timeline::wanted_height(const Session& session) {
  return kRulerHeight +
         kLaneHeight *
             std::min(session.document() != nullptr ? session.document()->lanes_size() : 2, 8) +
         (session.media().sound() != nullptr ? kWaveformHeight : 0) + 4;
}

void Timeline::go_to_doubt(Session& session, bool onward) {
  std::optional<v1::Span> next;
  const auto ahead = [&](const v1::Span& span) {
    return (onward ? 1 : -1) * (std::round(span.first_frame()) - session.frame());
  };
  const auto distance = [&](const v1::Span& span) {
    return ahead(span) > 0 ? ahead(span) : ahead(span) + 1e10;
  };
  for_lanes(session, [&](const v1::Lane& lane) {
    for (const v1::Span& span : lane.spans()) {
      if (span.kind() == "doubt" && (!next || distance(span) < distance(*next))) next = span;
    }
  });
  session.complain(next ? next->text() : "Nothing here is in doubt.");
  if (next) session.seek(next->first_frame());
  if (next && !next->markers().empty()) found_marker = next->markers(0);
}

void Timeline::show_transport(Session& session) {
  const v1::Playback& playback = *session.feed().playback;
  const double frame = session.frame();
  v1::Steer steer;
  if (button("|◀") || key_pressed(GLFW_KEY_HOME)) session.seek(0);
  ImGui::SameLine();
  if (button("◁") || key_pressed(GLFW_KEY_LEFT)) session.seek(frame - 1);
  show_tip("A frame back (Left)");
  ImGui::SameLine();
  if (button(playback.paused() ? "Play" : "Pause", kAccentColour, 62) ||
      key_pressed(GLFW_KEY_SPACE)) {
    steer.set_paused(!playback.paused());
    if (playback.paused() && frame + 1 >= playback.frames()) steer.set_frame(0);
  }
  ImGui::SameLine();
  if (button("▷") || key_pressed(GLFW_KEY_RIGHT)) session.seek(frame + 1);
  show_tip("A frame on (Right)");
  ImGui::SameLine();
  constexpr std::array kSpeeds{"-1×", "0.1×", "0.25×", "0.5×", "1×", "2×", "4×"};
  if (const auto speed = pick_from("Speed", fmt::format("{:g}×", playback.speed()), kSpeeds, 78))
    steer.set_speed(std::stod(*speed));
  ImGui::SameLine();
  if (bool loop = playback.loop(); ImGui::Checkbox("Loop", &loop)) steer.set_loop(loop);
  ImGui::SameLine(0, 14);
  if (button("Next to check") || key_pressed('N')) go_to_doubt(session, !ImGui::GetIO().KeyShift);
  show_tip("The next doubtful frame (N), or with Shift the one before");
  ImGui::SameLine(0, 14);
  show_text(
      fmt::format("{} of {}", session.numbered(frame), session.numbered(playback.frames() - 1.0)));
  if (steer.ByteSizeLong() > 0) session.steer(steer);
}

void Timeline::show_ruler(const Session& session, const Vec2& corner, double height) const {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  Axis numbers = axis_;
  numbers.from += session.numbered(0);
  numbers.to += session.numbered(0);
  for (const double number : numbers.ticks(70, 1)) {
    const float x = std::round(numbers.pixel(number));
    list.AddLine(im_point({x, corner.y() + 2}), im_point({x, corner.y() + height}),
                 ink(kTextColour, 0.07));
    list.AddText(nullptr, 12, im_point({x + 4, corner.y() + 2}), ink(kDimColour),
                 fmt::format("{:.0f}", number).c_str());
  }
  if (marked) {
    list.AddRectFilled(im_point({axis_.pixel(marked->begin), corner.y()}),
                       im_point({axis_.pixel(marked->end), corner.y() + height}),
                       ink(kAccentColour, 0.2));
  }
}

const v1::Span* Timeline::show_lane(const v1::Lane& lane, double top) const {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(im_point({axis_.first_pixel, top + 1}),
                     im_point({axis_.last_pixel, top + kLaneHeight - 1}), ink(kTextColour, 0.03));
  const v1::Span* under_mouse = nullptr;
  Vec2 covered(-1e9, -1e9);
  for (const v1::Span& span : lane.spans()) {
    const double left = axis_.pixel(span.first_frame());
    const double right = std::max<double>(axis_.pixel(span.last_frame() + 1), left + 3);
    // An hour has more spans than there are pixels.
    if (right < axis_.first_pixel || left > axis_.last_pixel ||
        (span.path().empty() && left >= covered[0] && right < covered[1] + 1))
      continue;
    covered = {left, right};
    const ImVec2 from = im_point({left, top + 2});
    const ImVec2 to = im_point({right, top + kLaneHeight - 2});
    const bool is_hovered = ImGui::IsMouseHoveringRect(from, to);
    if (is_hovered) under_mouse = &span;
    list.AddRectFilled(from, to, ink(span_colour(span.kind()), is_hovered ? 0.85 : 0.55),
                       right - left > 8 ? 3 : 0);
    if (span.has_contact())
      set_landmark(fmt::format("End of {} from {}", span.text(), span.first_frame()),
                   Vec2(right - 2, top + kLaneHeight / 2));
    if (span.path().empty()) continue;
    list.AddRect(from, to, ink(span_colour(span.kind())), 3);
    const ImVec4 box(from.x, from.y, to.x - 2, to.y);
    list.AddText(nullptr, 13, {from.x + 5, from.y}, ink(kTextColour), span.text().c_str(), nullptr,
                 0, &box);
    set_landmark(span.path(), Vec2((left + right) / 2, top + kLaneHeight / 2));
    set_landmark(span.path() + ".end", Vec2(right - 2, top + kLaneHeight / 2));
  }
  return under_mouse;
}

void Timeline::show_waveform(const Session& session, const Vec2& corner) const {
  const v1::Medium& sound = *session.media().sound();
  const std::span peaks(reinterpret_cast<const std::uint8_t*>(sound.peaks().data()),
                        sound.peaks().size());
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const double middle = corner.y() + kWaveformHeight / 2;
  list.AddText(nullptr, 13, im_point({corner.x(), middle - 7}), ink(kDimColour),
               sound.name().c_str());
  if (peaks.empty()) return;
  const double per_level = (kWaveformHeight / 2 - 2) / std::max<int>(std::ranges::max(peaks), 16);
  const auto place_at = [&](double x) {
    const double time_s =
        (session.media_time(axis_.value(x) - 0.5) - sound.start_s()) / sound.pace();
    return std::clamp<double>(time_s / sound.seconds() * peaks.size(), 0, peaks.size());
  };
  for (auto x = std::lround(axis_.first_pixel); x < axis_.last_pixel; ++x) {
    const auto first = static_cast<std::size_t>(place_at(x));
    const auto end = static_cast<std::size_t>(std::ceil(place_at(x + 1)));
    if (first >= end) continue;
    const double reach = 0.5 + per_level * std::ranges::max(peaks.subspan(first, end - first));
    list.AddRectFilled(im_point({x, middle - reach}), im_point({x + 1, middle + reach}),
                       ink(kGoodColour, 0.7));
  }
  set_landmark("Waveform", Vec2(axis_.first_pixel, middle));
}

void Timeline::grab(const v1::Span& span) {
  if (!span.markers().empty()) found_marker = span.markers(0);
  if ((span.path().empty() && !span.has_contact()) || ImGui::GetIO().KeyShift) return;
  const double mouse = ImGui::GetIO().MousePos.x;
  const double left = axis_.pixel(span.first_frame());
  const double right = axis_.pixel(span.last_frame() + 1);
  const double edge = std::min(kEdgePixels, (right - left) / 3);
  gesture_.begin();
  dragged_ = span;
  moves_start_ = mouse < right - edge;
  moves_end_ = mouse > left + edge;
}

v1::Change Timeline::change_by(double frames, double rate) const {
  v1::Change change;
  if (dragged_.has_contact()) {
    v1::MoveContact& move = *change.mutable_move_contact();
    *move.mutable_span() = dragged_;
    move.set_first_by(moves_start_ ? std::lround(frames) : 0);
    move.set_last_by(moves_end_ ? std::lround(frames) : 0);
  } else {
    v1::MoveSpan& move = *change.mutable_move_span();
    move.set_path(dragged_.path());
    move.set_start_by_s(moves_start_ ? frames / rate : 0);
    move.set_end_by_s(moves_end_ ? frames / rate : 0);
  }
  return change;
}

// A take is solved anew for each change, so until then an outline shows where the contact will be.
void Timeline::show_dragged_contact() const {
  if (!gesture_.is_on() || !dragged_.has_contact()) return;
  const double by = gesture_.pixels().x();
  const double middle = ImGui::GetIO().MouseClickedPos[0].y;
  ImGui::GetWindowDrawList()->AddRect(
      im_point({axis_.pixel(dragged_.first_frame()) + (moves_start_ ? by : 0),
                middle - kLaneHeight / 2}),
      im_point({axis_.pixel(dragged_.last_frame() + 1) + (moves_end_ ? by : 0),
                middle + kLaneHeight / 2}),
      ink(kTextColour), 3);
}

void Timeline::work(Session& session, const v1::Span* under_mouse) {
  const ImGuiIO& input = ImGui::GetIO();
  const double frame = std::clamp(std::floor(axis_.value(input.MousePos.x)), 0.0,
                                  session.feed().playback->frames() - 1.0);
  if (ImGui::IsItemHovered() && under_mouse != nullptr && !under_mouse->text().empty() &&
      !ImGui::IsItemActive())
    show_tip(under_mouse->text());
  if (ImGui::IsItemHovered() && input.MouseWheel != 0 &&
      (input.MouseWheel < 0 || axis_.to - axis_.from > 20)) {
    axis_.zoom(input.MousePos.x, input.MouseWheel);
    is_zoomed_ = axis_.to - axis_.from < session.feed().playback->frames();
  }
  if (ImGui::IsItemActivated()) {
    mark_start_ = frame;
    if (input.KeyShift) marked.reset();
    if (under_mouse != nullptr) grab(*under_mouse);
  }
  if (gesture_.is_on()) {
    const bool is_click =
        gesture_.pixels().norm() <= 2 && !ImGui::IsMouseDown(ImGuiMouseButton_Left);
    if (is_click && dragged_.has_contact()) session.seek(frame);
    gesture_.follow(session, change_by(std::round(gesture_.pixels().x() * axis_.per_pixel()),
                                       session.feed().playback->rate()));
  } else if (ImGui::IsItemActive() && input.KeyShift) {
    if (frame != mark_start_)
      marked = {static_cast<std::size_t>(std::min(frame, mark_start_)),
                static_cast<std::size_t>(std::max(frame, mark_start_)) + 1};
  } else if (ImGui::IsItemActivated() || (ImGui::IsItemActive() && input.MouseDelta.x != 0)) {
    session.seek(frame);
  }
}

void Timeline::show_lanes(Session& session) {
  const double frames = session.feed().playback->frames();
  if (frames == 0) return;
  int count = 0;
  for_lanes(session, [&](const v1::Lane& /*lane*/) { ++count; });
  const double waveform_height = session.media().sound() != nullptr ? kWaveformHeight : 0;
  ImGui::BeginChild("lanes", {}, false, ImGuiWindowFlags_NoScrollWithMouse);
  const Vec2 corner = as_vec2(ImGui::GetCursorScreenPos());
  const Vec2 size(std::max<double>(ImGui::GetContentRegionAvail().x, 2 * kLaneNamesWidth),
                  kRulerHeight + waveform_height + kLaneHeight * count);
  std::tie(axis_.first_pixel, axis_.last_pixel) =
      std::pair(corner.x() + kLaneNamesWidth, corner.x() + size.x());
  const double width = is_zoomed_ ? axis_.to - axis_.from : frames;
  const bool follows = !ImGui::IsMouseDown(ImGuiMouseButton_Left) &&
                       ImGui::GetIO().MouseWheel == 0 && !ImGui::IsWindowHovered();
  if (follows && (session.frame() < axis_.from || session.frame() > axis_.to))
    axis_.from = session.frame() - width / 4;
  if (!gesture_.is_on())
    axis_.to = (axis_.from = std::clamp(axis_.from, 0.0, std::max(frames - width, 0.0))) + width;

  ImDrawList& list = *ImGui::GetWindowDrawList();
  std::optional<v1::Span> under_mouse;
  if (waveform_height > 0) show_waveform(session, corner + Vec2(0, kRulerHeight));
  double top = corner.y() + kRulerHeight + waveform_height;
  for_lanes(session, [&](const v1::Lane& lane) {
    // The end of a long name tells more than its actor does.
    const double name_width =
        13 / ImGui::GetFontSize() * ImGui::CalcTextSize(lane.name().c_str()).x;
    list.AddText(nullptr, 13,
                 im_point({corner.x() + std::min(0.0, kLaneNamesWidth - 6 - name_width), top + 2}),
                 ink(kDimColour), lane.name().c_str());
    list.PushClipRect(im_point({axis_.first_pixel, top}), im_point(corner + size), true);
    if (const v1::Span* span = show_lane(lane, std::exchange(top, top + kLaneHeight)))
      under_mouse = *span;
    list.PopClipRect();
  });
  show_ruler(session, corner, size.y());
  const double now = axis_.pixel(session.frame() + 0.5);
  list.AddRectFilled(im_point({now - 1, corner.y()}), im_point({now + 1, corner.y() + size.y()}),
                     ink(kTextColour));
  list.AddTriangleFilled(im_point({now - 6, corner.y()}), im_point({now + 6, corner.y()}),
                         im_point({now, corner.y() + 8}), ink(kTextColour));
  show_dragged_contact();
  ImGui::InvisibleButton("time", im_point(size));
  set_landmark("Middle of the ruler", Vec2(axis_.pixel(frames / 2), corner.y() + kRulerHeight / 2));
  work(session, under_mouse ? &*under_mouse : nullptr);
  ImGui::EndChild();
}

}  // namespace sinew::client
