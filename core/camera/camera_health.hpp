#pragma once

#include <deque>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/camera/camera_event.hpp"
#include "core/text/notice.hpp"

namespace sinew::inline core {

// Tells when a camera falls ill and when it is well again. The kinds of notice are camera_absent,
// camera_stalled, camera_dropping, camera_repeating, camera_damaged, camera_overexposed and
// camera_settings.
class CameraHealth {
 public:
  CameraHealth(std::string name, double rate);

  void note(const CameraEvent& event, double now_s);
  // The images to come do not follow on from those before, as when a recording loops.
  void note_break() { arrivals_.clear(); }
  // What began or ended since the last call.
  std::vector<Notice> take_notices(double now_s);

 private:
  struct Arrival {
    double time_s = 0;
    std::int64_t number = 0;
    ImageFault fault = ImageFault::kNone;
  };

  void note_opened(const CameraOpened& opened, double now_s);
  void note_image(const SpottedImage& image, double now_s);
  void review(double now_s);
  void review_drops();
  void review_faults();
  void begin(const std::string& kind, const std::string& words);
  void end(const std::string& kind, const char* words);
  void tell(Notice notice);

  std::string name_;
  double rate_;
  double window_s_;
  // Those of the last window.
  std::deque<Arrival> arrivals_;
  // Since when images have come without a stall.
  double running_since_s_ = 0;
  // With no image by then, it has stalled.
  std::optional<double> due_s_;
  double next_review_s_ = 0;
  std::string lost_cause_;
  std::string mismatches_;
  std::set<std::string> ills_;
  std::deque<Notice> notices_;
};

}  // namespace sinew::inline core
