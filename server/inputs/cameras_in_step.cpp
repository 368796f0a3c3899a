#include "server/inputs/cameras_in_step.hpp"

#include <algorithm>
#include <atomic>
#include <barrier>
#include <thread>
#include <utility>

#include "core/camera/camera_health.hpp"
#include "formats/image_times.hpp"
#include "platform/steady_time.hpp"

namespace sinew::server {
namespace {

// Recordings that fall further behind than this slow down instead of skipping: with most codecs a
// skipped image must still be decoded, so catching up could take for ever.
constexpr double kLongestSkipS = 0.1;
// Less lateness than this is made up by running on without a pause.
constexpr double kForgivenLatenessS = 0.02;
constexpr double kUnreadablePauseS = 0.5;
// Recordings whose starts are further apart have clocks of their own.
constexpr double kLatestStartS = 10;

// One recording's way through a lap.
struct Lane {
  std::unique_ptr<vision::CentroidSource> source;
  CameraHealth health;
  // The frames from one of its images to the next.
  double period = 1;
  // Where a lap starts, by the recording's own numbers and times.
  std::int64_t first_number = 0;
  double first_s = 0;
  // It has grabbed an image of a later frame.
  bool is_ahead = false;
  // Since the last frame, each with its place in the lap.
  std::vector<std::pair<std::int64_t, CameraEvent>> events;

  void skip(double seconds, double rate) {
    first_number += std::llround(seconds * rate / period);
    first_s += seconds;
  }

  // False at the end of the recording.
  bool advance_to(std::int64_t place, double due_s) {
    while (std::exchange(is_ahead, false) || source->grab()) {
      const std::int64_t own_place =
          std::llround(period * static_cast<double>(*source->stamp().number - first_number));
      is_ahead = own_place > place;
      if (is_ahead) return true;
      if (own_place < 0) continue;
      SpottedImage image = own_place == place ? source->look() : SpottedImage{};
      image.exposure.number = *source->stamp().number;
      events.emplace_back(own_place, std::move(image));
      if (own_place != place) continue;
      source->offer_image(due_s);
      return true;
    }
    return false;
  }
};

std::vector<Lane> lanes_of(const Rig& rig, vision::CentroidSources recordings, double rate) {
  std::vector<Lane> lanes;
  for (std::unique_ptr<vision::CentroidSource>& recording : recordings) {
    const std::string& name = rig.cameras.at(lanes.size()).name;
    if (!recording->grab()) throw std::runtime_error("camera " + name + ": it has no image");
    const vision::ImageStamp first = recording->stamp();
    const double own_rate =
        formats::is_same_rate(recording->format().rate, rate) ? rate : recording->format().rate;
    lanes.push_back({std::move(recording), CameraHealth(name, own_rate), rate / own_rate,
                     *first.number, *first.time_s, true});
  }
  const auto stated_s = [](const Camera& camera) { return camera.offset_s.value_or(0); };
  const double latest_s = stated_s(std::ranges::max(rig.cameras, {}, stated_s));
  if (std::ranges::any_of(rig.cameras, stated_s)) {
    for (std::size_t camera = 0; camera < lanes.size(); ++camera)
      lanes[camera].skip(latest_s - stated_s(rig.cameras[camera]), rate);
    return lanes;
  }
  const double start_s = std::ranges::max_element(lanes, {}, &Lane::first_s)->first_s;
  const bool share_a_clock = std::ranges::all_of(lanes, [&](const Lane& lane) {
    const double half_s = lane.source->format().stated_frames * lane.period / rate / 2;
    return start_s - lane.first_s < (half_s > 0 ? std::min(half_s, kLatestStartS) : kLatestStartS);
  });
  if (!share_a_clock) return lanes;
  for (Lane& lane : lanes) lane.skip(start_s - lane.first_s, rate);
  return lanes;
}

// The threads meet after each frame. The last to come delivers it and chooses the next.
class CamerasInStep final : public Input {
 public:
  CamerasInStep(const Rig& rig, vision::CentroidSources recordings)
      : rate_(vision::rate_of(recordings)), lanes_(lanes_of(rig, std::move(recordings), rate_)) {}
  ~CamerasInStep() override { stop_.request_stop(); }
  CamerasInStep(const CamerasInStep&) = delete;
  CamerasInStep& operator=(const CamerasInStep&) = delete;

  double rate() const override { return rate_; }

  void start(Sink sink) override {
    sink_ = std::move(sink);
    for (Lane& lane : lanes_) threads_.emplace_back([this, &lane] { run(lane); });
  }

  std::vector<Notice> take_notices() override {
    const std::scoped_lock lock(health_mutex_);
    std::vector<Notice> notices;
    for (Lane& lane : lanes_) {
      std::ranges::move(lane.health.take_notices(played_s_), std::back_inserter(notices));
    }
    return notices;
  }

 private:
  enum class Step : std::uint8_t { kWait, kRewind, kPlay, kFinish };

  struct Conduct {
    CamerasInStep* cameras;
    void operator()() const noexcept { cameras->conduct(); }
  };

  void run(Lane& lane) {
    while (step_ != Step::kFinish) {
      try {
        if (step_ == Step::kRewind) {
          lane.is_ahead = false;
          lane.source->restart();
        }
        if (step_ == Step::kPlay && !lane.advance_to(stamp_.index - lap_start_, due_s_))
          ended_ = true;
      } catch (const std::exception& error) {
        lane.events.emplace_back(stamp_.index - lap_start_, CameraLost{error.what()});
        ended_ = true;
      }
      meeting_.arrive_and_wait();
    }
  }

  void conduct() {
    CentroidFrame frame = gather_frame();
    if (ended_.exchange(false)) {
      // Not one frame has come since the last rewind.
      if (stamp_.cut)
        platform::sleep_until_steady(platform::steady_seconds() + kUnreadablePauseS,
                                     stop_.get_token());
      stamp_.cut = true;
      lap_start_ = stamp_.index;
      step_ = Step::kRewind;
    } else if (std::exchange(step_, Step::kPlay) != Step::kPlay) {
      due_s_ = platform::steady_seconds();
    } else {
      sink_(std::move(frame), platform::steady_time(due_s_));
      choose_next_frame(platform::steady_seconds());
      platform::sleep_until_steady(due_s_, stop_.get_token());
    }
    if (stop_.stop_requested()) step_ = Step::kFinish;
  }

  CentroidFrame gather_frame() {
    const std::scoped_lock lock(health_mutex_);
    played_s_ = stamp_.index / rate_;
    CentroidFrame frame{stamp_};
    for (Lane& lane : lanes_) {
      std::vector<Centroid>& centroids = frame.cameras.emplace_back();
      std::optional<double>& time_s = frame.times_s.emplace_back();
      frame.rates.push_back(rate_ / lane.period);
      for (auto& [place, event] : lane.events) {
        auto* image = std::get_if<SpottedImage>(&event);
        const std::int64_t index = lap_start_ + place;
        lane.health.note(event, index / rate_);
        if (image == nullptr || index != stamp_.index || image->fault != ImageFault::kNone)
          continue;
        centroids = std::move(image->exposure.centroids);
        time_s = image->exposure.time_s - lane.first_s + lap_start_ / rate_;
      }
      lane.events.clear();
      if (ended_) lane.health.note_break();
    }
    return frame;
  }

  void choose_next_frame(double now_s) {
    const double late_s = now_s - due_s_ - 1 / rate_;
    const double skip_s = late_s > kForgivenLatenessS ? std::min(late_s, kLongestSkipS) : 0;
    const std::int64_t advance = 1 + static_cast<std::int64_t>(skip_s * rate_);
    due_s_ = late_s > kLongestSkipS ? now_s : due_s_ + advance / rate_;
    stamp_ = {stamp_.index + advance};
  }

  double rate_;
  std::vector<Lane> lanes_;
  Sink sink_;

  // Only conduct() changes these, while the threads wait.
  Step step_ = Step::kWait;
  FrameStamp stamp_;
  std::int64_t lap_start_ = 0;
  double due_s_ = 0;

  std::mutex health_mutex_;
  double played_s_ = 0;

  std::atomic<bool> ended_ = false;
  std::stop_source stop_;
  std::barrier<Conduct> meeting_{std::ssize(lanes_), Conduct{this}};
  std::vector<std::jthread> threads_;
};

}  // namespace

std::unique_ptr<Input> play_in_step(const Rig& rig, vision::CentroidSources recordings) {
  return std::make_unique<CamerasInStep>(rig, std::move(recordings));
}

}  // namespace sinew::server
