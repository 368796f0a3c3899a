#include "client/desktop/panels/takes_panel.hpp"

#include <fmt/core.h>
#include <imgui.h>
#include <imgui_stdlib.h>

#include "client/desktop/panels/gesture.hpp"

namespace sinew::client {
namespace {

void show_take_list(Session& session, const std::string& played) {
  ImGui::BeginChild("takes", {0, played.empty() ? 0 : 0.42F * ImGui::GetContentRegionAvail().y});
  if (session.takes().takes().empty())
    show_wrapped("No takes yet. A server with --takes DIR records and keeps them.");
  for (const v1::TakeInfo& take : session.takes().takes()) {
    if (choice(take.name(), take.name() == played)) {
      v1::Steer steer;
      steer.set_take(take.name());
      session.is_in_review() ? session.steer(steer) : session.play(take.name());
    }
    if (!take.error().empty()) show_tip(take.error());
    std::string length =
        take.error().empty()
            ? fmt::format("{}{:.1f} s", take.circled() ? "◉  " : "", take.frames() / take.rate())
            : "damaged";
    if (take.unsolved()) length = "not solved";
    ImGui::GetWindowDrawList()->AddText(
        {ImGui::GetItemRectMax().x - ImGui::CalcTextSize(length.c_str()).x - 6,
         ImGui::GetItemRectMin().y + 2},
        ink(take.circled() ? kGoodColour : kDimColour), length.c_str());
  }
  ImGui::EndChild();
}

}  // namespace

void TakesPanel::show_rename(Session& session) {
  ImGui::SetNextItemWidth(-1);
  const bool is_entered =
      ImGui::InputTextWithHint("##rename", "A new name for the take, and Enter", &new_name_,
                               ImGuiInputTextFlags_EnterReturnsTrue);
  set_landmark("New name");
  if (!is_entered || new_name_.empty()) return;
  v1::Command command;
  command.mutable_rename_take()->set_take(session.take().name());
  command.mutable_rename_take()->set_name(renamed_to_ = std::exchange(new_name_, {}));
  session.command(command);
}

void TakesPanel::show_review(Session& session) {
  const v1::TakeInfo& take = session.take();
  const v1::Playback& playback = *session.feed().playback;
  show_heading(playback.take());
  if (take.has_slate())
    show_wrapped(fmt::format("{}, take {}. {}", take.slate().scene(), take.slate().take(),
                             take.slate().description()));
  if (const auto name = pick_from(
          "Character", playback.character().empty() ? "As it was recorded" : playback.character(),
          session.characters(), -1)) {
    v1::Steer steer;
    steer.set_character(*name);
    session.steer(steer);
  }
  v1::Command command;
  if (session.may("operate") && !session.is_in_review() && button("Show to everyone")) {
    command.mutable_review()->set_take(playback.take());
    command.mutable_review()->set_character(playback.character());
    command.mutable_review()->set_frame(session.frame());
    command.mutable_review()->set_paused(playback.paused());
    session.join_review();
  }
  if (session.may("operate")) show_rename(session);
  if (session.may("review")) {
    if (bool circled = take.circled(); ImGui::Checkbox("Circled", &circled)) {
      command.mutable_circle_take()->set_take(take.name());
      command.mutable_circle_take()->set_undo(!circled);
    }
    set_landmark("Circled");
    ImGui::SetNextItemWidth(-1);
    if (ImGui::InputTextWithHint("##note", "A note on this frame, and Enter", &note_,
                                 ImGuiInputTextFlags_EnterReturnsTrue)) {
      command.mutable_add_note()->set_take(take.name());
      command.mutable_add_note()->set_frame(session.frame());
      command.mutable_add_note()->set_text(std::exchange(note_, {}));
    }
    set_landmark("Note");
  }
  if (command.kind_case() != v1::Command::KIND_NOT_SET) session.command(command);
  for (const v1::Remark& remark : take.remarks()) {
    ImGui::PushID(&remark);
    if (choice(remark.timecode() + "  " + remark.text(), false)) session.seek(remark.frame());
    show_tip(remark.author() + (remark.author().empty() ? "" : ": ") + remark.text());
    ImGui::PopID();
  }
}

void TakesPanel::show(Session& session) {
  const std::optional<v1::Playback>& playback = session.feed().playback;
  const float half = (ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ItemSpacing.x) / 2;
  if (button("Live capture", playback ? std::nullopt : std::optional(kAccentColour), half))
    session.play("");
  ImGui::SameLine();
  if (button("Shared review", session.is_in_review() ? std::optional(kAccentColour) : std::nullopt,
             half))
    session.join_review();
  const std::string played = playback ? playback->take() : "";
  const auto is_listed = [&](const std::string& name) {
    return std::ranges::count(session.takes().takes(), name, &v1::TakeInfo::name) > 0;
  };
  if (is_listed(renamed_to_) && !is_listed(played) && !session.is_in_review())
    session.play(std::exchange(renamed_to_, {}));
  show_take_list(session, played);
  if (!played.empty()) show_review(session);
}

}  // namespace sinew::client
