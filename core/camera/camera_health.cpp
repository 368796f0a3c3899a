#include "core/camera/camera_health.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <utility>

namespace sinew::inline core {
namespace {

constexpr double kHealthReviewS = 0.1;
constexpr double kFirstImageS = 2;
constexpr std::size_t kMostUntakenNotices = 64;

std::string rate_words(double rate) {
  std::ostringstream text;
  text << std::round(10 * rate) / 10;
  return text.str();
}

}  // namespace

CameraHealth::CameraHealth(std::string name, double rate)
    : name_(std::move(name)), rate_(rate), window_s_(std::max(2.0, 30 / rate)) {}

void CameraHealth::note(const CameraEvent& event, double now_s) {
  if (const auto* image = std::get_if<SpottedImage>(&event)) {
    note_image(*image, now_s);
  } else if (const auto* opened = std::get_if<CameraOpened>(&event)) {
    note_opened(*opened, now_s);
  } else {
    const std::string& cause = std::get<CameraLost>(event).cause;
    if (std::exchange(lost_cause_, cause) != cause) ills_.erase("camera_absent");
    begin("camera_absent", "is left out until it is back: " + cause);
    arrivals_.clear();
    due_s_.reset();
  }
}

void CameraHealth::note_opened(const CameraOpened& opened, double now_s) {
  due_s_ = now_s + kFirstImageS + 1 / rate_;
  std::string words;
  for (const std::string& mismatch : opened.mismatches) words += "; " + mismatch;
  if (std::abs(opened.rate / rate_ - 1) > 0.02) {
    words +=
        "; it runs at " + rate_words(opened.rate) + " Hz, and the server at " + rate_words(rate_);
  }
  if (words.empty()) {
    end("camera_settings", "is set as the rig says");
    return;
  }
  if (std::exchange(mismatches_, words) != words) ills_.erase("camera_settings");
  begin("camera_settings", "is not set as the rig says:" + words.substr(1));
}

void CameraHealth::note_image(const SpottedImage& image, double now_s) {
  if (now_s >= next_review_s_) review(now_s);
  end("camera_absent", "gives images again");
  end("camera_stalled", "is no longer stalled");
  if (arrivals_.empty()) running_since_s_ = now_s;
  arrivals_.push_back({now_s, image.exposure.number, image.fault});
  due_s_ = now_s + std::max(0.5, 5 / rate_);
}

std::vector<Notice> CameraHealth::take_notices(double now_s) {
  review(now_s);
  std::vector<Notice> taken(notices_.begin(), notices_.end());
  notices_.clear();
  return taken;
}

void CameraHealth::review(double now_s) {
  next_review_s_ = now_s + kHealthReviewS;
  if (due_s_ && now_s > *due_s_) {
    begin("camera_stalled",
          "gives no images, and is left out until it does; check its cable, power and trigger");
    arrivals_.clear();
  }
  if (arrivals_.empty()) return;
  // The window ends at the last image, so that the start of a stall is not taken for drops.
  const double end_s = arrivals_.back().time_s;
  while (arrivals_.front().time_s <= end_s - window_s_) arrivals_.pop_front();
  review_faults();
  if (end_s - running_since_s_ >= window_s_) review_drops();
}

void CameraHealth::review_drops() {
  const auto images = static_cast<double>(arrivals_.size());
  const double counted = arrivals_.back().number - arrivals_.front().number + 1;
  const double lost = counted - images;
  // In dim light a camera slows down, and counts nothing as lost.
  const double share = images / (rate_ * window_s_);
  if (share < 0.9 || (lost >= 2 && lost > 0.02 * counted)) {
    begin("camera_dropping", "drops images: it gives " + rate_words(images / window_s_) + " of " +
                                 rate_words(rate_) +
                                 " a second; check its exposure, its bus or network, and the load");
  } else if (share > 0.93 && lost <= 0.005 * counted) {
    end("camera_dropping", "no longer drops images");
  }
}

void CameraHealth::review_faults() {
  const auto judge = [&](ImageFault fault, int enough, const char* kind, const char* ill,
                         const char* well) {
    const auto count = std::ranges::count(arrivals_, fault, &Arrival::fault);
    if (count >= enough) begin(kind, ill);
    if (count == 0) end(kind, well);
  };
  judge(ImageFault::kRepeated, 1, "camera_repeating",
        "repeats images, which are left out; ask for a rate that it can keep",
        "no longer repeats images");
  judge(ImageFault::kDamaged, 2, "camera_damaged",
        "gives damaged images, which are left out; check its cable and its bus",
        "gives whole images again");
  judge(ImageFault::kOverexposed, 2, "camera_overexposed",
        "sees too many bright spots, and is left out; lower its exposure or raise its threshold",
        "is no longer overexposed");
}

void CameraHealth::begin(const std::string& kind, const std::string& words) {
  if (ills_.insert(kind).second) tell({kind, name_, "camera " + name_ + " " + words});
}

void CameraHealth::end(const std::string& kind, const char* words) {
  if (ills_.erase(kind) > 0) tell({kind, name_, "camera " + name_ + " " + words, true});
}

void CameraHealth::tell(Notice notice) {
  notices_.push_back(std::move(notice));
  if (notices_.size() > kMostUntakenNotices) notices_.pop_front();
}

}  // namespace sinew::inline core
