#include "client/desktop/panels/document_panel.hpp"

#include <fmt/format.h>

#include "proto/body_messages.hpp"

namespace sinew::client {
namespace {

constexpr float kWholeWidth = -1;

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
  const auto& names = session.document()->markers();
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

void show_markers(Session& session, std::optional<Pick>& picked,
                  const std::optional<FrameRange>& marked) {
  show_heading("Markers");
  if (bool cleaned = session.document()->cleaned();
      ImGui::Checkbox("Repair swaps, spikes and gaps", &cleaned)) {
    v1::Change change;
    change.set_cleaned(cleaned);
    session.change(change);
  }
  if (const auto name = pick_from("Marker", "Click a marker, or choose one…",
                                  session.document()->markers(), kWholeWidth))
    picked = Pick{.name = *name};
  if (!picked) return;
  show_corrections(session, picked, marked);
  show_marker_spans(session, picked->name);
}

}  // namespace

void DocumentPanel::show_history(Session& session) {
  const v1::Document& document = *session.document();
  const ImGuiIO& input = ImGui::GetIO();
  const auto asked = [&](const char* label, bool can, bool by_keys, const std::string& tip) {
    ImGui::BeginDisabled(!can);
    const bool pressed = button(label);
    ImGui::EndDisabled();
    show_tip(tip);
    ImGui::SameLine();
    return can && (pressed || (by_keys && input.KeyCtrl && !input.WantTextInput));
  };
  v1::Change change;
  if (asked("Undo", document.can_undo(), ImGui::IsKeyPressed('Z') && !input.KeyShift, "Ctrl+Z"))
    change.set_undo(true);
  if (asked("Redo", document.can_redo(), ImGui::IsKeyPressed('Z') && input.KeyShift,
            "Ctrl+Shift+Z"))
    change.set_redo(true);
  if (asked("Save", document.unsaved(), ImGui::IsKeyPressed('S', false),
            "Ctrl+S: " + document.saves_to()))
    change.set_save(true);
  if (change.kind_case() != v1::Change::KIND_NOT_SET) session.change(change);
}

void DocumentPanel::show_parameter(Session& session, const v1::Parameter& parameter) {
  const int count = std::min(parameter.value_size(), 3);
  const bool is_dragged =
      parameter.path() == dragged_ && (gesture_.is_on() || session.is_changing());
  std::array<double, 3> numbers = numbers_;
  if (!is_dragged) std::copy_n(parameter.value().begin(), count, numbers.begin());
  ImGui::AlignTextToFramePadding();
  show_text(parameter.label().size() > 13
                ? "…" + parameter.label().substr(parameter.label().size() - 12)
                : parameter.label(),
            kDimColour);
  show_tip(parameter.label());
  ImGui::SameLine(116);
  ImGui::SetNextItemWidth(kWholeWidth);
  const double largest =
      std::max({std::abs(parameter.value(0)), std::abs(parameter.value(count - 1)),
                std::abs(parameter.value(count / 2)), 1.0});
  const bool edited =
      ImGui::DragScalarN(("##" + parameter.path()).c_str(), ImGuiDataType_Double, numbers.data(),
                         count, parameter.whole() ? 0.1 : largest / 200, nullptr, nullptr,
                         parameter.whole() ? "%.0f" : "%.4g");
  set_landmark(parameter.path());
  if (edited && !gesture_.is_on()) gesture_.begin();
  if (edited) std::tie(dragged_, numbers_) = std::pair(parameter.path(), numbers);
  if (parameter.path() != dragged_ || !gesture_.is_on()) return;
  v1::Change change;
  change.mutable_set_value()->set_path(dragged_);
  const std::string list = fmt::format("{:.6g}", fmt::join(std::span(numbers).first(count), ", "));
  change.mutable_set_value()->set_value(count == 1 ? list : "[" + list + "]");
  gesture_.follow(session, change, true);
}

void DocumentPanel::show_parameters(Session& session) {
  const v1::Document& document = *session.document();
  if (const auto what = pick_from("Add", "Add at this frame…", document.additions(), kWholeWidth)) {
    v1::Change change;
    change.mutable_add()->set_what(*what);
    change.mutable_add()->set_frame(session.frame());
    session.change(change);
  }
  ImGui::BeginChild("parameters");
  std::string group;
  bool is_open = false;
  for (const v1::Parameter& parameter : document.parameters()) {
    if (std::exchange(group, parameter.group()) != group) {
      ImGui::PushStyleColor(ImGuiCol_Header, im_colour(kTextColour, 0.05));
      const ImGuiTreeNodeFlags flags =
          ImGuiTreeNodeFlags_CollapsingHeader |
          (document.parameters_size() < 12 ? ImGuiTreeNodeFlags_DefaultOpen : 0);
      is_open = ImGui::TreeNodeEx(group.c_str(), flags, "%s", group.c_str());
      ImGui::PopStyleColor();
      set_landmark(group);
    }
    if (is_open && !parameter.value().empty()) show_parameter(session, parameter);
  }
  ImGui::EndChild();
}

void DocumentPanel::show(Session& session, std::optional<Pick>& picked,
                         const std::optional<FrameRange>& marked) {
  const v1::Document& document = *session.document();
  const auto& scene = session.feed().scene;
  const std::string worn = scene && !scene->actors.empty() ? scene->actors[0].character->name : "";
  v1::Change change;
  if (const auto name =
          pick_from("Character", "Character: " + worn, session.characters(), kWholeWidth))
    change.set_character(*name);
  if (document.kind() == "edits") {
    show_parameters(session);
  } else if (button("Edit this motion", {}, kWholeWidth)) {
    change.set_start_edits(true);
  }
  if (document.kind() == "take") show_markers(session, picked, marked);
  if (change.kind_case() != v1::Change::KIND_NOT_SET) session.change(change);
}

}  // namespace sinew::client
