#pragma once

#include <memory>
#include <vector>

#include "client/desktop/stream_feed.hpp"

namespace sinew::client {

// The operator's capture desk. It draws and sends commands, and never waits for the server.
class DeskPanel {
 public:
  explicit DeskPanel(proto::ServerLink server);
  ~DeskPanel();

  // Each fills the current window, which is about 310 pixels wide and scrolls.
  void show_cameras(const FeedState& feed);
  void show_calibration(const FeedState& feed);
  void show_cast(const FeedState& feed);
  void show_shoot();
  // Once for each picture, outside any window.
  void show_dialogs();
  bool can_record();
  bool is_recording();
  // One line of up to 420 pixels: the take's name, record or stop, and mark.
  void show_record(const FeedState& feed);
  // While the cameras' images are open large, as during a calibration, it covers this rectangle
  // with a window of its own and returns true.
  bool show_wall(const Vec2& corner, const Vec2& size);

  // Points that the user has picked, of which a prop is made.
  std::vector<Vec3> selection;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace sinew::client
