#include "client/desktop/panels/graph_view.hpp"

#include <fmt/format.h>
#include <imgui.h>
#include <imgui_stdlib.h>

#include "client/desktop/widgets.hpp"
#include "core/text/letters.hpp"
#include "platform/url.hpp"

namespace sinew::client {
namespace {

constexpr float kGraphListWidth = 200;
constexpr double kGraphScaleWidth = 64;

// The query for what is picked; empty if that has no graph.
std::string graph_subject(const proto::StreamScene& scene, const Handles& handles) {
  for (std::size_t a = 0; a < scene.actors.size(); ++a) {
    const proto::StreamScene::Actor& actor = scene.actors[a];
    if (handles.picked && std::ranges::count(actor.marker_names, handles.picked->name) > 0)
      return fmt::format("actor={}&marker={}", a, platform::percent_encoded(handles.picked->name));
    if (handles.bone && handles.bone->actor == actor.name)
      return fmt::format("actor={}&joint={}", a, platform::percent_encoded(handles.bone->name));
  }
  return {};
}

std::vector<std::string> joints_to_list(const proto::StreamScene::Actor& actor) {
  std::vector<std::string> names;
  const Character& character = *actor.character;
  const bool has_bones = actor.skeleton.size() == 0 && !character.bones.empty();
  for (const auto& [name, joint] : has_bones ? character.bones : BoneMap()) names.push_back(name);
  for (const Joint& joint :
       (actor.skeleton.size() > 0 ? actor.skeleton : character.skeleton).joints) {
    if (!has_bones) names.push_back(joint.name);
  }
  return names;
}

}  // namespace

void GraphView::show_list(const Session& session, Handles& handles) {
  ImGui::BeginChild("subjects", {kGraphListWidth, 0});
  ImGui::SetNextItemWidth(-1);
  ImGui::InputTextWithHint("##graph", "Find a joint or a marker", &search_);
  set_landmark("Find a graph");
  ImGui::BeginChild("names");
  const std::vector<proto::StreamScene::Actor>& actors = session.feed().scene->actors;
  const std::size_t own =
      session.document()->actors() > 0 ? session.document()->actors() : actors.size();
  for (const proto::StreamScene::Actor& actor :
       std::span(actors).first(std::min(own, actors.size()))) {
    ImGui::PushID(&actor);
    for (const bool are_joints : {true, false}) {
      std::vector<std::string> names = are_joints ? joints_to_list(actor) : actor.marker_names;
      std::erase_if(names, [&](const std::string& name) { return !matches_search(name, search_); });
      std::ranges::sort(names, {}, lower_case);
      if (!names.empty())
        show_text(actor.name + (are_joints ? ": joints" : ": markers"), kDimColour);
      std::optional<Pick>& pick = are_joints ? handles.bone : handles.picked;
      for (const std::string& name : names) {
        if (!choice(name, pick && pick->name == name && (!are_joints || pick->actor == actor.name)))
          continue;
        handles.bone = handles.picked = std::nullopt;
        pick = Pick{.actor = actor.name, .name = name};
      }
    }
    ImGui::PopID();
  }
  ImGui::EndChild();
  ImGui::EndChild();
}

void GraphView::fetch_graph(Session& session, const std::string& subject) {
  try {
    if (auto graph = task_.take()) graph_ = std::move(*graph);
  } catch (const std::runtime_error& error) {
    session.complain(error.what());
    graph_.Clear();
  }
  const std::string route = fmt::format("/v1/document/graph?{}&first={:.0f}&last={:.0f}", subject,
                                        std::floor(frames_.from), std::ceil(frames_.to));
  if (task_.is_busy() || asked_ == route + session.document()->take()) return;
  asked_ = route + session.document()->take();
  task_.start([server = session.server(), route] { return fetch<v1::Graph>(server, route); });
}

void GraphView::show_repairs(Session& session, const Handles& handles,
                             const std::optional<FrameRange>& marked) {
  const std::string& kind = session.document()->kind();
  ImGui::AlignTextToFramePadding();
  show_text(handles.bone ? handles.bone->name : handles.picked->name, kAccentColour);
  ImGui::SameLine();
  show_text("in " + graph_.unit(), kDimColour);
  ImGui::SameLine(0, 18);
  if (kind == "motion" || (kind == "edits" && !handles.bone)) {
    show_text(
        kind == "motion" ? "To change it, edit this motion" : "Markers are corrected in their take",
        kDimColour);
    return;
  }
  if (!marked) {
    show_text("Drag over the frames to smooth, fill or cut", kDimColour);
    return;
  }
  show_text(fmt::format("Frames {} to {}", session.numbered(marked->begin),
                        session.numbered(marked->end - 1.0)));
  std::string action;
  ImGui::SameLine();
  if (button("Smooth")) action = "smooth";
  ImGui::SameLine();
  ImGui::SetNextItemWidth(120);
  ImGui::SliderFloat("##cutoff", &cutoff_hz_, 0.5, 30, "above %.1f Hz",
                     ImGuiSliderFlags_Logarithmic);
  ImGui::SameLine();
  if (button("Fill")) action = "fill";
  show_tip("Carries the motion at both ends through these frames");
  ImGui::SameLine();
  if (button("Cut")) action = handles.bone ? "cut" : "delete";
  show_tip(handles.bone ? "Eases straight from one end to the other"
                        : "Leaves a gap, which the solve bridges");
  if (action.empty()) return;
  v1::Change change;
  const auto fill = [&](auto& asked) {
    asked.set_action(action);
    asked.set_last_frame(marked->end - 1);
    if (action == "smooth") asked.set_cutoff_hz(std::round(10 * cutoff_hz_) / 10.0);
  };
  if (handles.bone) {
    fill(*change.mutable_repair_joint());
    change.mutable_repair_joint()->set_actor(handles.bone->actor);
    change.mutable_repair_joint()->set_joint(handles.bone->name);
    change.mutable_repair_joint()->set_first_frame(marked->begin);
  } else {
    fill(*change.mutable_correct());
    change.mutable_correct()->set_marker(handles.picked->name);
    change.mutable_correct()->set_frame(marked->begin);
  }
  session.change(change);
}

// Where the marker was repaired, or is in doubt.
void GraphView::show_spans(const Session& session, const Handles& handles, double top,
                           double bottom) const {
  for (const v1::Lane& lane : session.document()->lanes()) {
    for (const v1::Span& span : lane.spans()) {
      if (!handles.picked || span.kind() == "gap" ||
          std::ranges::count(span.markers(), handles.picked->name) == 0)
        continue;
      ImGui::GetWindowDrawList()->AddRectFilled(
          im_point({frames_.pixel(span.first_frame() - 0.5), top}),
          im_point({frames_.pixel(span.last_frame() + 0.5), bottom}),
          ink(span.kind() == "doubt" ? kDoubtedColour : kRepairedColour, 0.14));
    }
  }
}

// Each has its own scale, or a spike would be lost beside a walk across the room.
void GraphView::show_strip(int axis, double top, double bottom) const {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(im_point({frames_.first_pixel, top + 1}),
                     im_point({frames_.last_pixel, bottom - 1}), ink(Vec3::Zero(), 0.25));
  const int count = std::min(graph_.frames_size(), graph_.values_size() / 3);
  Axis values{HUGE_VAL, -HUGE_VAL, bottom - 5, top + 5};
  for (int i = 0; i < count; ++i) {
    values.from = std::fmin(values.from, graph_.values(3 * i + axis) - 0.5);
    values.to = std::fmax(values.to, graph_.values(3 * i + axis) + 0.5);
  }
  if (values.from > values.to) return;
  const auto label = [&](double x, double y, const std::string& text, const Vec3& colour) {
    list.AddText(nullptr, 12, im_point({frames_.first_pixel - x, y}), ink(colour), text.c_str());
  };
  label(kGraphScaleWidth, (top + bottom) / 2 - 6, std::string(1, "XYZ"[axis]),
        kAxisColours.at(axis));
  label(kGraphScaleWidth - 18, top + 2, fmt::format("{:.0f}", values.to), kDimColour);
  label(kGraphScaleWidth - 18, bottom - 15, fmt::format("{:.0f}", values.from), kDimColour);
  list.PushClipRect(im_point({frames_.first_pixel, top}), im_point({frames_.last_pixel, bottom}),
                    true);
  const auto is_seen = [&](std::size_t i) { return std::isfinite(graph_.values(3 * i + axis)); };
  for (const FrameRange& seen : ranges_where(static_cast<std::size_t>(count), is_seen)) {
    for (std::size_t i = seen.begin; i < seen.end; ++i)
      list.PathLineTo({frames_.pixel(graph_.frames(i)), values.pixel(graph_.values(3 * i + axis))});
    list.PathStroke(ink(kAxisColours.at(axis)), 0, 1.5);
  }
  list.PopClipRect();
}

void GraphView::work(Session& session, std::optional<FrameRange>& marked) {
  const ImGuiIO& input = ImGui::GetIO();
  const double last = session.document()->frames() - 1.0;
  const double frame = std::clamp(std::round(frames_.value(input.MousePos.x)), 0.0, last);
  if (ImGui::IsItemHovered() && (input.MouseWheel < 0 || frames_.to - frames_.from > 20))
    frames_.zoom(input.MousePos.x, input.MouseWheel);
  if (ImGui::IsItemActivated()) {
    drag_start_ = frame;
    marked.reset();
    session.seek(frame);
  }
  if (ImGui::IsItemActive() && ImGui::IsMouseDragging(ImGuiMouseButton_Left, 3))
    marked = {static_cast<std::size_t>(std::min(frame, drag_start_)),
              static_cast<std::size_t>(std::max(frame, drag_start_)) + 1};
}

void GraphView::show(Session& session, Handles& handles, std::optional<FrameRange>& marked) {
  if (!session.feed().scene) return;
  show_list(session, handles);
  ImGui::SameLine();
  const std::string subject = graph_subject(*session.feed().scene, handles);
  if (subject.empty()) {
    show_text("Click a joint or a marker, here or in the picture.", kDimColour);
    return;
  }
  ImGui::BeginChild("graph", {}, false, ImGuiWindowFlags_NoScrollWithMouse);
  show_repairs(session, handles, marked);
  const Vec2 corner = as_vec2(ImGui::GetCursorScreenPos());
  const Vec2 size = as_vec2(ImGui::GetContentRegionAvail()).cwiseMax(2 * kGraphScaleWidth);
  const double last = std::max(session.document()->frames() - 1.0, 1.0);
  const double from = std::clamp(frames_.from, 0.0, last - 1);
  frames_ = {from, frames_.to > from ? std::min(frames_.to, last) : last,
             corner.x() + kGraphScaleWidth, corner.x() + size.x()};
  fetch_graph(session, subject);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const double bottom = corner.y() + size.y() - 15;
  for (int axis = 0; axis < 3; ++axis)
    show_strip(axis, std::lerp(corner.y(), bottom, axis / 3.0),
               std::lerp(corner.y(), bottom, (axis + 1) / 3.0));
  list.PushClipRect(im_point({frames_.first_pixel, corner.y()}), im_point(corner + size), true);
  show_spans(session, handles, corner.y(), bottom);
  Axis numbers = frames_;
  numbers.from += session.numbered(0);
  numbers.to += session.numbered(0);
  for (const double number : numbers.ticks(80, 1)) {
    list.AddLine(im_point({numbers.pixel(number), corner.y()}),
                 im_point({numbers.pixel(number), bottom}), ink(kTextColour, 0.06));
    list.AddText(nullptr, 12, im_point({numbers.pixel(number) + 2, bottom + 1}), ink(kDimColour),
                 fmt::format("{:.0f}", number).c_str());
  }
  if (marked) {
    list.AddRectFilled(im_point({frames_.pixel(marked->begin), corner.y()}),
                       im_point({frames_.pixel(marked->end - 1.0), bottom}),
                       ink(kAccentColour, 0.2));
  }
  const double now = frames_.pixel(session.frame());
  list.AddLine(im_point({now, corner.y()}), im_point({now, bottom}), ink(kTextColour));
  list.PopClipRect();
  ImGui::InvisibleButton("plot", im_point(size));
  set_landmark("Middle of the graph",
               Vec2(frames_.pixel((frames_.from + frames_.to) / 2), corner.y() + size.y() / 2));
  work(session, marked);
  ImGui::EndChild();
}

}  // namespace sinew::client
