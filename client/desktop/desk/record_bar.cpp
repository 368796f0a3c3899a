#include "client/desktop/desk/record_bar.hpp"
#include <fmt/format.h>

#include "platform/text.hpp"

namespace sinew::client {
namespace {

constexpr float kTakeNameWidth = 170;
constexpr float kRecordButtonWidth = 92;
constexpr float kMarkButtonWidth = 60;
constexpr float kRecordOutcomeWidth = 340;

void show_no_recording(const char* brief, const std::string& remedy) {
  ImGui::AlignTextToFramePadding();
  show_text(brief, kDimColour);
  set_landmark("cannot record");
  if (!ImGui::IsItemHovered()) return;
  ImGui::BeginTooltip();
  ImGui::PushTextWrapPos(kRecordOutcomeWidth);
  show_text(remedy);
  ImGui::PopTextWrapPos();
  ImGui::EndTooltip();
}

void show_take_in_red(const std::string& take) {
  const Vec2 corner = as_vec2(ImGui::GetCursorScreenPos());
  const Vec2 size(kTakeNameWidth, ImGui::GetFrameHeight());
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(im_point(corner), im_point(corner + size), ink(kLostColour, 0.2), 4);
  list.AddCircleFilled(im_point(corner + Vec2(12, size.y() / 2)), 4.5,
                       ink(kLostColour, 0.75 + 0.25 * std::sin(5 * ImGui::GetTime())));
  ImGui::Dummy({23, 0});
  ImGui::SameLine(0, 0);
  show_clipped(take, kTakeNameWidth - 23);
  set_landmark("recording " + take);
}

}  // namespace

void RecordBar::show(const FeedState& feed) {
  const Vec2 below = as_vec2(ImGui::GetCursorScreenPos()) + Vec2(0, ImGui::GetFrameHeight() + 12);
  const double furthest = ImGui::GetIO().DisplaySize.x - kRecordOutcomeWidth - 6;
  show_outcome(seat_.link, DeskTopic::kRecord, {std::min(below.x(), furthest), below.y()},
               Vec2::Zero(), kRecordOutcomeWidth);
  if (!seat_.view.desk) {
    if (seat_.view.trouble.empty()) {
      ImGui::Dummy({0, ImGui::GetFrameHeight()});
    } else {
      show_no_recording("Cannot record from here", seat_.view.trouble);
    }
  } else if (!seat_.desk().can_record()) {
    show_no_recording("To record, serve with --takes DIR",
                      "The server needs an input, and a folder for its takes.");
  } else {
    // The stream tells of a take sooner than the desk is asked.
    const auto told = std::ranges::find(feed.notices, "recording", &Notice::kind);
    show_controls(told != feed.notices.end() ? told->subject : seat_.desk().recording());
  }
}

void RecordBar::show_controls(const std::string& take) {
  v1::Command command;
  if (take.empty()) {
    ImGui::SetNextItemWidth(kTakeNameWidth);
    text_field("take name", seat_.desk().next_take().c_str(), name_);
    show_tip("The next take's name. Type another, or set the slate under Shoot.");
    ImGui::SameLine();
    // Commands are sent in order, so a second click would end this take and begin another.
    ImGui::BeginDisabled(seat_.view.busy);
    if (button("● Record", kLostColour, kRecordButtonWidth))
      command.mutable_start_take()->set_name(platform::as_utf8(name_.data()));
    ImGui::EndDisabled();
  } else {
    show_take_in_red(take);
    ImGui::SameLine();
    if (button("■ Stop", kLostColour, kRecordButtonWidth)) command.mutable_stop_take();
  }
  ImGui::SameLine();
  ImGui::BeginDisabled(take.empty());
  if (button("Mark", {}, kMarkButtonWidth)) command.mutable_mark_take();
  show_tip("Marks this moment in the take");
  ImGui::EndDisabled();
  ImGui::SameLine();
  const auto seconds = static_cast<int>(seat_.desk().recorded_s());
  if (!take.empty()) {
    show_text(fmt::format("{}:{:02}", seconds / 60, seconds % 60), kLostColour);
    set_landmark("length of the take");
  } else {
    show_text(seat_.desk().has_disk_left_s() ? roughly(seat_.desk().disk_left_s()) : "",
              kDimColour);
    show_tip("For how long the disk has room");
  }
  if (command.kind_case() != v1::Command::KIND_NOT_SET)
    seat_.link.send(DeskTopic::kRecord, command);
}

}  // namespace sinew::client
