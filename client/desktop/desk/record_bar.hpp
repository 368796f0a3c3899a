#pragma once

#include "client/desktop/desk/desk_context.hpp"
#include "client/desktop/stream_feed.hpp"

namespace sinew::client {

// One line: the take's name, record or stop, and mark. It also copes without a desk.
class RecordBar {
 public:
  explicit RecordBar(DeskContext& seat) : seat_(seat) {}

  void show(const FeedState& feed);

 private:
  void show_controls(const std::string& take);

  DeskContext& seat_;
  TypedText name_{};
};

}  // namespace sinew::client
