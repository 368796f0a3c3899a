#include "client/desktop/desk/desk_panel.hpp"

#include "client/desktop/desk/calibration_tab.hpp"
#include "client/desktop/desk/camera_tab.hpp"
#include "client/desktop/desk/camera_wall.hpp"
#include "client/desktop/desk/cast_tab.hpp"
#include "client/desktop/desk/record_bar.hpp"
#include "client/desktop/desk/shoot_tab.hpp"

namespace sinew::client {

struct DeskPanel::Parts {
  explicit Parts(proto::ServerLink server) : seat(std::move(server)) {}

  // Once a frame, so that all parts show one state and a texture changes only between frames.
  void refresh() {
    if (std::exchange(frame, ImGui::GetFrameCount()) == ImGui::GetFrameCount()) return;
    seat.view = seat.link.view();
    if (seat.view.desk && seat.camera >= seat.desk().cameras_size()) seat.camera = 0;
  }

  // False if the tab has nothing to show but why.
  bool begin_tab(DeskTopic topic, bool needs_cameras) {
    refresh();
    seat.link.look_closely();
    show_outcome(seat.link, topic);
    if (!seat.view.trouble.empty()) {
      show_callout("desk trouble", seat.view.trouble, kWaitingColour);
    } else if (!seat.view.desk) {
      show_wrapped("Asking the server…");
    } else if (needs_cameras && seat.desk().cameras().empty()) {
      show_callout(
          "no cameras",
          "This server has no cameras. To capture, start it with\nsinew serve --rig rig.toml",
          kDimColour);
    } else {
      return true;
    }
    return false;
  }

  DeskContext seat;
  int frame = -1;
  CameraTab cameras{seat};
  CalibrationTab calibration{seat};
  CastTab cast{seat};
  ShootTab shoot{seat};
  RecordBar record{seat};
  CameraWall wall{seat};
};

DeskPanel::DeskPanel(proto::ServerLink server)
    : parts_(std::make_unique<Parts>(std::move(server))) {}

DeskPanel::~DeskPanel() = default;

void DeskPanel::show_cameras(const FeedState& /*feed*/) {
  if (parts_->begin_tab(DeskTopic::kCameras, true)) parts_->cameras.show();
}

void DeskPanel::show_calibration(const FeedState& /*feed*/) {
  if (parts_->begin_tab(DeskTopic::kCalibration, true)) parts_->calibration.show();
}

void DeskPanel::show_cast(const FeedState& feed) {
  if (parts_->begin_tab(DeskTopic::kCast, false)) parts_->cast.show(feed, selection);
}

void DeskPanel::show_shoot() {
  if (parts_->begin_tab(DeskTopic::kShoot, false)) parts_->shoot.show();
}

void DeskPanel::show_dialogs() { parts_->seat.files.show(); }

bool DeskPanel::can_record() {
  parts_->refresh();
  return parts_->seat.view.desk && parts_->seat.desk().can_record();
}

bool DeskPanel::is_recording() { return can_record() && parts_->seat.is_recording(); }

void DeskPanel::show_record(const FeedState& feed) {
  parts_->refresh();
  parts_->record.show(feed);
}

bool DeskPanel::show_wall(const Vec2& corner, const Vec2& size) {
  parts_->refresh();
  const DeskContext& seat = parts_->seat;
  return seat.view.desk && !seat.desk().cameras().empty() && parts_->wall.show(corner, size);
}

}  // namespace sinew::client
