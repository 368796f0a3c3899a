#include "client/desktop/desk/cast_tab.hpp"
#include <fmt/format.h>

#include "platform/text.hpp"
#include "platform/url.hpp"

namespace sinew::client {
namespace {

constexpr float kCastButtonWidth = 72;

bool is_listed(const NameList& names, const std::string& name) {
  return std::ranges::count(names, name) > 0;
}

// Offers the files that are not in the cast.
std::optional<std::string> file_chooser(const char* name, const NameList& files,
                                        const NameList& present) {
  NameList absent;
  for (const std::string& file : files) {
    if (!is_listed(present, file)) *absent.Add() = file;
  }
  ImGui::BeginDisabled(absent.empty());
  ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x);
  std::optional<std::string> chosen = chooser(name, name, absent);
  ImGui::EndDisabled();
  return chosen;
}

float room_for_cast_button() { return kCastButtonWidth + ImGui::GetStyle().ItemSpacing.x; }

}  // namespace

void CastTab::show(const FeedState& feed, std::span<const Vec3> selection) {
  const v1::DeskCast& cast = seat_.desk().cast();
  if (seat_.is_recording())
    show_wrapped("Only characters can be changed while a take is recorded.");
  show_missing(feed);
  show_heading("Actors");
  if (feed.scene && !feed.scene->actors.empty()) {
    for (const proto::StreamScene::Actor& actor : feed.scene->actors)
      show_actor(actor, feed.frame.get());
  } else if (cast.actors_fixed().empty()) {
    show_wrapped("Nobody yet. Whoever wears markers is found as they walk and swing their arms.");
  }
  show_more_actors();
  show_heading("Props");
  show_props(feed);
  if (!cast.props_fixed().empty()) {
    show_callout("props are fixed", "Props cannot be added: " + cast.props_fixed() + '.',
                 kDimColour);
    return;
  }
  show_new_prop(selection);
}

bool CastTab::show_member(const std::string& name, bool tracked, bool removable) const {
  const Vec2 corner = as_vec2(ImGui::GetCursorScreenPos());
  ImGui::GetWindowDrawList()->AddCircleFilled(
      im_point(corner + Vec2(5, ImGui::GetFrameHeight() / 2)), 4.5,
      ink(tracked ? kGoodColour : kWaitingColour));
  ImGui::Dummy({11, 0});
  ImGui::SameLine();
  show_clipped(name, ImGui::GetContentRegionAvail().x - room_for_cast_button());
  set_landmark(name + (tracked ? " is tracked" : " is not seen"));
  show_tip(tracked ? "Tracked" : "Not seen");
  if (!removable) return false;
  ImGui::SameLine();
  ImGui::BeginDisabled(is_locked());
  const bool pressed = ImGui::Button("Remove", {kCastButtonWidth, 0});
  set_landmark("remove " + name);
  show_tip("From the cast. Its file stays.");
  ImGui::EndDisabled();
  return pressed;
}

void CastTab::show_character(const proto::StreamScene::Actor& actor) {
  const auto wear = [this, name = actor.name](const std::string& character) {
    v1::Command command;
    command.mutable_set_character()->set_actor(name);
    command.mutable_set_character()->set_character(platform::as_utf8(character));
    seat_.link.send(DeskTopic::kCast, command);
  };
  begin_field("Character", room_for_cast_button());
  const std::string worn =
      platform::percent_decoded(actor.character_file.substr(actor.character_file.rfind('/') + 1));
  if (const auto character =
          chooser("character of " + actor.name, worn, seat_.desk().cast().characters()))
    wear(*character);
  ImGui::SameLine();
  if (button("Load…", {}, kCastButtonWidth))
    seat_.files.open("A character", FileDialog::Kind::kCharacter, ".", wear);
  set_landmark("load a character for " + actor.name);
}

// Fingers are left out, as there are thirty joints of them.
void CastTab::show_ranges(const std::string& actor) const {
  constexpr float kEnoughOfARange = 0.3F;
  const float width = half_row();
  int shown = 0;
  for (const v1::ShownRange& range : seat_.desk().cast().ranges()) {
    if (range.actor() != actor ||
        (range.joint().find("Hand") != std::string::npos && !range.joint().ends_with("Hand")))
      continue;
    if (shown++ % 2 != 0) ImGui::SameLine();
    const Vec2 corner = as_vec2(ImGui::GetCursorScreenPos());
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRectFilled(im_point(corner), im_point(corner + Vec2(width, 15)), ink(kTextColour, 0.06),
                       2);
    list.AddRectFilled(im_point(corner), im_point(corner + Vec2(width * range.share(), 15)),
                       ink(range.share() >= kEnoughOfARange ? kGoodColour : kWaitingColour, 0.4),
                       2);
    list.AddText(nullptr, 12, im_point(corner + Vec2(4, 1)), ink(kTextColour),
                 fmt::format("{} {:.0f}%", range.joint(), 100 * range.share()).c_str());
    ImGui::Dummy({width, 11});
    set_landmark("range of " + range.joint());
    show_tip(
        "How much of its range this joint has shown. Have them move the yellow ones before you "
        "save.");
  }
}

void CastTab::show_missing(const FeedState& feed) {
  for (const Notice& notice : feed.notices) {
    if (!is_of_missing_cast(notice)) continue;
    show_callout("missing " + notice.subject, as_sentence(notice.text), kWaitingColour);
    const bool is_actor = notice.kind == "cast_actor_missing";
    if (notice.kind == "cast_character_missing" || !button("Go on without " + notice.subject))
      continue;
    v1::DeskCommand command;
    (is_actor ? command.mutable_remove_actor() : command.mutable_remove_prop())
        ->set_name(notice.subject);
    send(command);
  }
}

void CastTab::show_actor(const proto::StreamScene::Actor& actor, const proto::StreamFrame* frame) {
  const v1::DeskCast& cast = seat_.desk().cast();
  const bool changeable = cast.actors_fixed().empty();
  const bool saved = is_listed(cast.saved_actors(), actor.name);
  const bool tracked = frame != nullptr && std::ranges::any_of(frame->actors, [&](const auto& one) {
                         return one.id == actor.id && one.tracked;
                       });
  ImGui::PushID(actor.name.c_str());
  v1::DeskCommand command;
  if (show_member(actor.name, tracked, saved && changeable)) {
    command.mutable_remove_actor()->set_name(actor.name);
    send(command);
  }
  show_character(actor);
  if (!saved && changeable) {
    show_ranges(actor.name);
    TypedText& name = actor_names_[actor.name];
    ImGui::BeginDisabled(is_locked());
    begin_field("Save as", room_for_cast_button());
    const bool entered = text_field("name of " + actor.name, "their name", name);
    ImGui::SameLine();
    if (button("Save##actor", kAccentColour, kCastButtonWidth) || entered) {
      command.mutable_save_actor()->set_actor(actor.name);
      command.mutable_save_actor()->set_name(platform::as_utf8(name.data()));
      send(command);
    }
    set_landmark("save " + actor.name);
    ImGui::EndDisabled();
  }
  ImGui::PopID();
  ImGui::Dummy({0, 2});
}

void CastTab::show_more_actors() {
  const v1::DeskCast& cast = seat_.desk().cast();
  if (!cast.actors_fixed().empty()) {
    show_callout("actors are fixed", "Actors cannot be added: " + cast.actors_fixed() + '.',
                 kDimColour);
    return;
  }
  v1::DeskCommand command;
  ImGui::BeginDisabled(is_locked());
  if (const auto name =
          file_chooser("Add a saved actor", cast.actor_files(), cast.saved_actors())) {
    command.mutable_load_actor()->set_name(*name);
    send(command);
  }
  ImGui::BeginDisabled(cast.saved_actors().empty());
  if (bool on = cast.tracks_strangers(); ImGui::Checkbox("Track whoever walks in", &on)) {
    command.mutable_track_strangers()->set_on(on);
    send(command);
  }
  set_landmark("Track whoever walks in");
  ImGui::EndDisabled();
  ImGui::EndDisabled();
}

void CastTab::show_props(const FeedState& feed) {
  for (std::size_t i = 0; feed.scene && i < feed.scene->props.size(); ++i) {
    const std::string& name = feed.scene->props[i].name;
    const bool tracked = feed.frame && i < feed.frame->props.size() && feed.frame->props[i].tracked;
    ImGui::PushID(static_cast<int>(i));
    if (show_member(name, tracked, seat_.desk().cast().props_fixed().empty())) {
      v1::DeskCommand command;
      command.mutable_remove_prop()->set_name(name);
      send(command);
    }
    ImGui::PopID();
  }
}

void CastTab::show_new_prop(std::span<const Vec3> selection) {
  const v1::DeskCast& cast = seat_.desk().cast();
  if (making_ && !seat_.view.busy) {
    if (is_listed(cast.props(), *making_)) prop_name_ = {};
    making_.reset();
  }
  const bool has_enough = selection.size() >= 3;
  show_wrapped(
      has_enough
          ? counted(selection.size(), "point") + " are picked. Leave the prop still, and name it."
          : "For a new one, lay it still and pick three or more of its markers in the 3D view.");
  v1::DeskCommand command;
  ImGui::BeginDisabled(is_locked());
  ImGui::BeginDisabled(!has_enough);
  begin_field("New prop", room_for_cast_button());
  const bool entered = text_field("name of the prop", "its name", prop_name_);
  ImGui::SameLine();
  if (button("Make", kAccentColour, kCastButtonWidth) || entered) {
    making_ = platform::as_utf8(prop_name_.data());
    command.mutable_make_prop()->set_name(*making_);
    for (const Vec3& point : selection) {
      v1::Vector3& picked = *command.mutable_make_prop()->add_points();
      picked.set_x(point.x());
      picked.set_y(point.y());
      picked.set_z(point.z());
    }
    send(command);
  }
  ImGui::EndDisabled();
  if (const auto name = file_chooser("Add a saved prop", cast.prop_files(), cast.props())) {
    command.mutable_load_prop()->set_name(*name);
    send(command);
  }
  ImGui::EndDisabled();
}

}  // namespace sinew::client
