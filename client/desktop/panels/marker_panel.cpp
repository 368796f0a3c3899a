#include "client/desktop/panels/marker_panel.hpp"

#include <fmt/format.h>
#include <imgui.h>
#include <imgui_stdlib.h>

#include <numeric>

#include "client/desktop/widgets.hpp"
#include "core/text/letters.hpp"
#include "proto/body_messages.hpp"

namespace sinew::client {
namespace {

constexpr std::size_t kFewestPropMarkers = 3;

void show_corrections(Session& session, std::optional<Pick>& picked,
                      const std::optional<FrameRange>& marked) {
  v1::Change change;
  v1::Correct& correct = *change.mutable_correct();
  correct.set_marker(picked->name);
  proto::pack(picked->position, *correct.mutable_point());
  correct.set_frame(marked && !picked->name.empty() ? marked->begin : session.frame());
  if (marked) correct.set_last_frame(marked->end - 1);
  show_text(picked->name.empty() ? "A point with no name" : picked->name, kAccentColour);
  show_wrapped(
      marked ? fmt::format("In frames {} to {}", session.numbered(correct.frame()),
                           session.numbered(correct.last_frame()))
             : "From this frame to its next gap. Shift and drag on the timeline to choose frames.");
  std::vector<std::string> names(session.document()->markers().begin(),
                                 session.document()->markers().end());
  std::ranges::sort(names, {}, lower_case);
  if (const auto other =
          pick_from("Rename", picked->name.empty() ? "Name it…" : "Rename it, or swap it with…",
                    names, kWholeWidth)) {
    correct.set_action("swap");
    correct.set_with(*other);
    picked->name = *other;
  }
  if (!correct.marker().empty()) {
    if (button(marked ? "Fill these frames" : "Fill the nearest gap")) correct.set_action("fill");
    ImGui::SameLine();
    if (const auto method = pick_from(
            "Method", "by…", std::array{"spline", "rigid", "learned", "skeleton"}, kWholeWidth)) {
      correct.set_action("fill");
      correct.set_method(*method);
    }
    if (button("Keep as measured")) correct.set_action("keep");
    ImGui::SameLine();
    if (button("Delete")) correct.set_action("delete");
  }
  if (!correct.action().empty()) session.change(change);
}

void show_marker_spans(Session& session, const std::string& marker) {
  for (const v1::Lane& lane : session.document()->lanes()) {
    for (const v1::Span& span : lane.spans()) {
      if (std::ranges::count(span.markers(), marker) == 0) continue;
      const std::string words =
          span.text().substr(std::min(span.markers(0).size() + 2, span.text().size()));
      ImGui::PushID(&span);
      if (choice(fmt::format("{}–{}  {}", session.numbered(span.first_frame()),
                             session.numbered(span.last_frame()), words),
                 false))
        session.seek(span.first_frame());
      ImGui::PopID();
    }
  }
}

void show_bone_choice(Session& session, const std::string& marker) {
  const v1::Document& document = *session.document();
  const auto index = std::ranges::find(document.markers(), marker) - document.markers().begin();
  if (index >= document.marker_bones_size()) return;
  if (const auto bone = pick_from("Bone", "On the bone " + document.marker_bones(index),
                                  document.bones(), kWholeWidth)) {
    v1::Change change;
    change.mutable_assign_marker()->set_marker(marker);
    change.mutable_assign_marker()->set_bone(*bone);
    session.change(change);
  }
}

}  // namespace

void MarkerPanel::show_list(const v1::Document& document, Handles& handles) {
  ImGui::SetNextItemWidth(kWholeWidth);
  ImGui::InputTextWithHint("##markers", "Find a marker or a bone", &search_);
  set_landmark("Find a marker");
  std::vector<int> order(std::min(document.markers_size(), document.marker_bones_size()));
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int m) { return lower_case(document.markers(m)); });
  ImGui::BeginChild("markers", {0, handles.picked ? 112 : 0.0F}, true);
  for (const int m : order) {
    const std::string& name = document.markers(m);
    const std::string& bone = document.marker_bones(m);
    if (!matches_search(name, search_) && !matches_search(bone, search_)) continue;
    const bool is_picked = handles.picked && handles.picked->name == name;
    if (choice(name, is_picked)) {
      handles.picked = Pick{.name = name};
      handles.bone.reset();
    }
    if (is_picked && std::exchange(shown_, name) != name) ImGui::SetScrollHereY();
    ImGui::GetWindowDrawList()->AddText(
        {ImGui::GetItemRectMax().x - ImGui::CalcTextSize(bone.c_str()).x - 6,
         ImGui::GetItemRectMin().y + 2},
        ink(kDimColour), bone.c_str());
  }
  ImGui::EndChild();
}

void MarkerPanel::show_new_prop(Session& session, Handles& handles) {
  show_wrapped(
      fmt::format("{} points are picked. They can be a prop's markers.", handles.points.size()));
  ImGui::SetNextItemWidth(160);
  ImGui::InputText("##prop", &prop_name_);
  ImGui::SameLine();
  ImGui::BeginDisabled(handles.points.size() < kFewestPropMarkers);
  if (button("Make a prop", kAccentColour, kWholeWidth)) {
    v1::Change change;
    change.mutable_make_prop()->set_name(prop_name_);
    for (const Vec3& point : std::exchange(handles.points, {}))
      proto::pack(point, *change.mutable_make_prop()->add_points());
    session.change(change);
    handles.picked.reset();
  }
  ImGui::EndDisabled();
}

void MarkerPanel::show(Session& session, Handles& handles,
                       const std::optional<FrameRange>& marked) {
  const v1::Document& document = *session.document();
  if (bool cleaned = document.cleaned(); checkbox("Repair swaps, spikes and gaps", cleaned)) {
    v1::Change change;
    change.set_cleaned(cleaned);
    session.change(change);
  }
  for (const std::string& prop : document.props()) show_row("Prop", prop, kPropColour);
  if (handles.points.size() > 1) {
    show_new_prop(session, handles);
    return;
  }
  show_list(document, handles);
  if (!handles.picked) return;
  show_corrections(session, handles.picked, marked);
  show_bone_choice(session, handles.picked->name);
  show_marker_spans(session, handles.picked->name);
}

}  // namespace sinew::client
