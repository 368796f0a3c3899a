#include "client/desktop/panels/document_panel.hpp"

#include <fmt/format.h>

#include "proto/body_messages.hpp"

namespace sinew::client {
namespace {

// An hour's take may have thousands.
constexpr int kMostListedFindings = 300;

const v1::Lane* doubts_in(const v1::Document& document) {
  const auto found = std::ranges::find(document.lanes(), "To check", &v1::Lane::name);
  return found == document.lanes().end() ? nullptr : &*found;
}

// The whole text is shown, and a click on it goes to its first frame.
void show_doubt(Session& session, const v1::Span& span, Handles& handles) {
  const bool is_whole = span.last_frame() - span.first_frame() + 1 >= session.document()->frames();
  const std::string frames =
      is_whole ? "All frames"
               : fmt::format("Frames {} to {}", session.numbered(span.first_frame()),
                             session.numbered(span.last_frame()));
  const float width = ImGui::GetContentRegionAvail().x;
  const float line = ImGui::GetTextLineHeight();
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const auto frame = static_cast<double>(session.frame());
  ImGui::PushID(&span);
  if (ImGui::Selectable(
          "", !is_whole && frame >= span.first_frame() && frame <= span.last_frame(), 0,
          {width, line + 4 + ImGui::CalcTextSize(span.text().c_str(), nullptr, false, width).y})) {
    session.seek(span.first_frame());
    if (!span.markers().empty()) {
      handles.picked = Pick{.name = span.markers(0)};
      handles.bone.reset();
    }
  }
  ImGui::PopID();
  set_landmark(frames);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddText(corner, ink(kWaitingColour), frames.c_str());
  list.AddText(nullptr, 0, {corner.x, corner.y + line}, ink(kTextColour), span.text().c_str(),
               nullptr, width);
}

void show_findings(Session& session, const v1::Lane& doubts, Handles& handles) {
  const v1::Document& document = *session.document();
  const bool has_places = document.verdict() == "good" && !doubts.spans().empty();
  show_row("Verdict", has_places ? "good, but for these frames" : document.verdict(),
           document.verdict() == "good" ? kGoodColour : kWaitingColour);
  ImGui::Separator();
  if (doubts.spans().empty()) {
    show_wrapped("Nothing here is in doubt.");
    return;
  }
  std::vector<const v1::Span*> spans;
  for (const v1::Span& span : doubts.spans()) spans.push_back(&span);
  std::ranges::stable_sort(spans, {}, &v1::Span::first_frame);
  for (int i = 0; i < std::min<int>(spans.size(), kMostListedFindings); ++i)
    show_doubt(session, *spans[i], handles);
  if (doubts.spans_size() > kMostListedFindings)
    show_wrapped(fmt::format("{} more follow; N goes to each in turn.",
                             doubts.spans_size() - kMostListedFindings));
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

void DocumentPanel::show_header(Session& session) {
  const v1::Document& document = *session.document();
  const auto& scene = session.feed().scene;
  const std::string worn = scene && !scene->actors.empty() ? scene->actors[0].character->name : "";
  v1::Change change;
  if (const auto name =
          pick_from("Character", "Character: " + worn, session.characters(), kWholeWidth)) {
    change.set_character(*name);
    session.change(change);
  }
  if (document.kind() == "edits") return;
  if (!button(document.unsaved() ? "Save, and edit this motion" : "Edit this motion", {},
              kWholeWidth))
    return;
  change.set_save(true);
  if (document.unsaved()) session.change(change);
  change.set_start_edits(true);
  session.change(change);
}

void DocumentPanel::show(Session& session, Handles& handles,
                         const std::optional<FrameRange>& marked) {
  const v1::Document& document = *session.document();
  show_header(session);
  // A click in the picture brings its marker's page up, but a click on a finding does not.
  const Vec3 clicked = handles.picked ? handles.picked->position : Vec3::Zero();
  const bool shows_marker = std::exchange(clicked_, clicked) != clicked && !clicked.isZero(0);
  ImGui::PushID(document.kind().c_str());
  ImGui::BeginTabBar("document");
  const auto page = [&](const std::string& name, bool select, const std::function<void()>& fill,
                        const Vec3& colour = kTextColour) {
    ImGui::PushStyleColor(ImGuiCol_Text, im_colour(colour));
    const bool is_open = tab(name, select);
    ImGui::PopStyleColor();
    if (!is_open) return;
    ImGui::BeginChild("page");
    fill();
    ImGui::EndChild();
    ImGui::EndTabItem();
  };
  if (document.kind() == "edits") page("Edits", false, [&] { parameters_.show_edits(session); });
  if (const v1::Lane* doubts = doubts_in(document)) {
    page(
        "Check", false, [&] { show_findings(session, *doubts, handles); },
        doubts->spans().empty() ? kTextColour : kWaitingColour);
  }
  if (document.kind() == "take")
    page("Markers", shows_marker, [&] { markers_.show(session, handles, marked); });
  if (document.profile_size() > 0)
    page("Profile", false, [&] { parameters_.show_profile(session); });
  ImGui::EndTabBar();
  ImGui::PopID();
}

}  // namespace sinew::client
