#pragma once

#include <map>
#include <span>

#include "client/desktop/desk/desk_context.hpp"
#include "client/desktop/stream_feed.hpp"

namespace sinew::client {

// The actors with their characters, and the props.
class CastTab {
 public:
  explicit CastTab(DeskContext& seat) : seat_(seat) {}

  void show(const FeedState& feed, std::span<const Vec3> selection);

 private:
  void show_actor(const proto::StreamScene::Actor& actor, const proto::StreamFrame* frame);
  void show_character(const proto::StreamScene::Actor& actor);
  void show_ranges(const std::string& actor) const;
  void show_missing(const FeedState& feed);
  void show_more_actors();
  void show_props(const FeedState& feed);
  void show_new_prop(std::span<const Vec3> selection);
  // A row with a dot and a name. True if its button to remove them was pressed.
  bool show_member(const std::string& name, bool tracked, bool removable) const;
  bool is_locked() const { return seat_.view.busy || seat_.is_recording(); }
  void send(const v1::DeskCommand& command) { seat_.link.send(DeskTopic::kCast, command); }

  DeskContext& seat_;
  // By their names in the scene.
  std::map<std::string, TypedText> actor_names_;
  TypedText prop_name_{};
  // That of a prop that has been asked for.
  std::optional<std::string> making_;
};

}  // namespace sinew::client
