#include "vision/paced_source.hpp"

#include <cmath>
#include <thread>

#include "platform/steady_time.hpp"

namespace sinew::vision {
namespace {

class PacedSource final : public CentroidSource {
 public:
  explicit PacedSource(std::unique_ptr<CentroidSource> recording)
      : recording_(std::move(recording)), format_(recording_->format()) {
    if (!recording_->grab()) throw std::runtime_error("the recording holds no image");
    origin_s_ = std::round(*recording_->stamp().time_s);
    if (format_.stated_frames == 0) {
      for (format_.stated_frames = 1; recording_->grab();) ++format_.stated_frames;
    }
    // The cameras of a take may have lost different numbers of images.
    const double seconds = format_.stated_frames / format_.rate;
    lap_s_ = seconds < 0.75 ? seconds : std::floor(seconds + 0.25);
    format_.live = true;
    start_lap(std::floor((platform::steady_seconds() + day_from_steady_s_) / lap_s_));
  }

  VideoFormat format() const override { return format_; }
  ImageStamp stamp() const override { return stamp_; }
  SpottedImage look() override { return recording_->look(); }
  void restart() override { start_lap(lap_); }
  std::vector<std::string> mismatches() const override { return recording_->mismatches(); }
  void attach(const std::shared_ptr<Viewfinder>& viewfinder) override {
    recording_->attach(viewfinder);
  }
  void offer_image(double captured_s) override { recording_->offer_image(captured_s); }

  bool grab() override {
    // As many as a camera's buffers hold.
    constexpr int kKeptImages = 4;
    const double oldest_s = platform::steady_seconds() - kKeptImages / format_.rate;
    const double deadline_s = platform::steady_seconds() + 2 * lap_s_;
    do {
      if (platform::steady_seconds() > deadline_s) return false;
      advance();
    } while (stamp_.time_s < oldest_s);
    std::this_thread::sleep_until(platform::steady_time(*stamp_.time_s));
    return true;
  }

 private:
  void start_lap(double lap) {
    lap_ = lap;
    recording_->restart();
    first_number_ = stamp_.number.value_or(-1) + 1;
    own_first_number_.reset();
  }

  void advance() {
    if (!recording_->grab() || *recording_->stamp().time_s - origin_s_ >= lap_s_) {
      start_lap(lap_ + 1);
      stamp_.time_s.reset();
      return;
    }
    const ImageStamp own = recording_->stamp();
    if (!own_first_number_) own_first_number_ = own.number;
    stamp_ = {lap_ * lap_s_ - day_from_steady_s_ + (*own.time_s - origin_s_),
              first_number_ + *own.number - *own_first_number_, true};
  }

  std::unique_ptr<CentroidSource> recording_;
  VideoFormat format_;
  double day_from_steady_s_ =
      std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count() -
      platform::steady_seconds();
  double origin_s_ = 0;
  double lap_s_ = 0;
  double lap_ = 0;
  // Of this lap: as we count, and as the recording does.
  std::int64_t first_number_ = 0;
  std::optional<std::int64_t> own_first_number_;
  ImageStamp stamp_;
};

}  // namespace

std::unique_ptr<CentroidSource> play_as_live(std::unique_ptr<CentroidSource> recording) {
  return std::make_unique<PacedSource>(std::move(recording));
}

}  // namespace sinew::vision
