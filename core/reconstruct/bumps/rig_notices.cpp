#include "core/reconstruct/bumps/rig_notices.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>
#include <utility>

namespace sinew::inline core {
namespace {

constexpr double kAlarmAfterS = 1;
// A camera that is only out of step is back sooner.
constexpr double kBumpNoticeAfterS = 0.75;

std::string with_decimals(double value, int decimals) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value;
  return text.str();
}

}  // namespace

Notice disagreement_notice() {
  return {"cameras_disagree", "",
          "few of the cameras' blobs meet in points: the rig is wrong, or too few cameras see each "
          "marker; check the order of the videos or sources, calibrate again, or add cameras"};
}

Notice poor_calibration_notice(double error_px) {
  return {"calibration_poor", "",
          "the cameras' rays miss the points by " + with_decimals(error_px, 1) +
              " px, where a sound rig stays under 0.5, so the points cannot be trusted; check the "
              "order of the videos or sources, and calibrate again"};
}

std::string describe(const CameraMove& move) {
  return "turned by " + with_decimals(degrees(move.rotation()), 2) + " degrees and shifted by " +
         with_decimals(1e3 * move.shift_m(), 0) + " mm";
}

RigNotices::RigNotices(const Rig& rig, double rate) : rate_(rate), bumped_(rig.cameras.size()) {
  for (const Camera& camera : rig.cameras) names_.push_back(camera.name);
}

bool Alarm::follow(bool is_bad, bool is_good, double patience) {
  if (raised ? is_bad : is_good) frames = std::max(0.0, frames - 2);
  if (raised ? is_good : is_bad) frames += 1;
  if (frames <= patience) return false;
  *this = {!raised};
  return true;
}

void RigNotices::give(const Alarm& alarm, Notice notice, const char* when_over) {
  notice.over = !alarm.raised;
  if (notice.over) notice.text = when_over;
  notices_.push_back(std::move(notice));
}

void RigNotices::watch_rig(const CameraWatch& watch, std::optional<double> noise_px,
                           std::size_t cameras_with_images) {
  const double patience = kAlarmAfterS * rate_;
  const bool is_seen = watch.cameras_seeing() >= 2;
  observations_ = 0.9 * observations_ + static_cast<double>(watch.observations());
  glimpses_used_ = 0.9 * glimpses_used_ + static_cast<double>(watch.glimpses_used());
  const bool disagrees = glimpses_used_ < kPoorUsedShare * observations_;
  const bool agrees = glimpses_used_ > 1.25 * kPoorUsedShare * observations_;
  if (disagreement_.follow(is_seen && disagrees, is_seen && agrees, patience)) {
    give(disagreement_, disagreement_notice(), "the cameras agree again");
  }
  if (noise_px && poor_calibration_.follow(*noise_px > kPoorErrorPx, *noise_px < 0.8 * kPoorErrorPx,
                                           patience)) {
    give(poor_calibration_, poor_calibration_notice(*noise_px),
         "the cameras' rays meet well again");
  }
  const bool too_few = cameras_with_images < 2 || watch.cameras_seeing() == 1;
  if (too_few_.follow(too_few, !too_few, patience)) {
    give(too_few_,
         {"too_few_cameras", "",
          "fewer than two cameras see the markers, so there are no points; check the other "
          "cameras' cables, aim and exposure"},
         "there is no longer just one camera that sees markers");
  }
}

void RigNotices::begin_bump(std::size_t camera, const char* advice) {
  if (std::exchange(bumped_[camera], 1) != 0) return;
  notices_.push_back({"camera_bumped", names_[camera],
                      "camera " + names_[camera] + " does not agree with the others" + advice});
}

void RigNotices::end_bump(std::size_t camera, const std::string& how) {
  if (std::exchange(bumped_[camera], 0) == 0) return;
  notices_.push_back({"camera_bumped", names_[camera], "camera " + names_[camera] + how, true});
}

void RigNotices::watch_camera(std::size_t camera, bool left_out, double frames_out) {
  if (!left_out) {
    if (bumped_[camera] != 0) end_bump(camera, " agrees with the others again");
  } else if (frames_out > kBumpNoticeAfterS * rate_) {
    begin_bump(camera,
               " and is left out; if it was bumped, keep markers moving in its view until it is "
               "posed again, and if that does not help, check its source and calibrate again");
  }
}

void RigNotices::moved(const CameraMove& move) {
  begin_bump(move.camera, ": it was bumped");
  end_bump(move.camera, " had " + describe(move) +
                            "; it is posed again and in use, but the rig file has its old pose");
}

void RigNotices::slipped(std::size_t camera, double frames) {
  const std::string& name = names_[camera];
  notices_.push_back({"camera_out_of_step", name,
                      "camera " + name + " fell out of step by " +
                          with_decimals(std::abs(frames), 1) +
                          " frames: it lost or repeated images, and its stamps did not show it"});
  notices_.push_back({"camera_out_of_step", name, "camera " + name + " is in step again", true});
}

}  // namespace sinew::inline core
