#include "server/inputs/marker_feed.hpp"

#include <fmt/core.h>

#include <numeric>
#include <thread>

#include "core/math/statistics.hpp"
#include "core/time/timecode_reader.hpp"
#include "platform/steady_time.hpp"

namespace sinew::server {
namespace {

constexpr double kTimeForFirstFramesS = 10;
constexpr std::size_t kFramesForRate = 12;
constexpr double kFeedSilenceS = 1;
// A system that has started anew may have forgotten this client.
constexpr double kRedialAfterS = 3;
constexpr double kFarthestPointM = 1000;
// A datagram may be overtaken by this many.
constexpr std::int64_t kMostLateFrames = 3;

// Of the system's own count, which a stream may thin out.
struct FeedPace {
  double rate = 0;
  std::int64_t step = 1;
};

struct PlacedFrame {
  std::int64_t number = 0;
  double time_s = 0;
  // On the server.
  std::int64_t index = 0;
};

std::optional<FeedPace> pace_of(const std::vector<FedFrame>& frames) {
  std::vector<double> periods;
  // The longest step on which every frame falls. QTM skips as many as it has no time for, so its
  // steps may be 2 and 3 by turns; the server then runs at its full rate, with holes.
  std::int64_t step = 0;
  for (std::size_t i = 1; i < frames.size(); ++i) {
    const std::int64_t rise = frames[i].number - frames[i - 1].number;
    if (rise <= 0 || !(frames[i].time_s > frames[i - 1].time_s)) continue;
    periods.push_back((frames[i].time_s - frames[i - 1].time_s) / rise);
    step = std::gcd(step, rise);
  }
  if (periods.size() + 1 < kFramesForRate) return std::nullopt;
  double rate = 1 / (median(periods) * step);
  // Stamps are whole microseconds, and some are the time of arrival.
  const double whole = std::round(rate);
  const bool is_broadcast = std::abs(rate * 1.001 / whole - 1) < 2e-4;
  if (std::abs(rate / whole - 1) < 0.01) rate = is_broadcast ? whole / 1.001 : whole;
  return FeedPace{rate, step};
}

// Metres per unit, if these points cannot be in metres: there are enough for a body, they spread
// over more than any volume, and hardly any two are as near as the markers on one limb.
std::optional<double> smaller_unit_of(std::vector<Vec3> points) {
  constexpr std::size_t kFewestPoints = 12;
  constexpr std::size_t kMostPoints = 200;
  constexpr double kLargestVolumeM = 60;
  // Markers on a body are about 0.08 m apart. Each limit lies midway between two units, in ratio.
  constexpr double kLeastSpacingCm = 0.8;
  constexpr double kLeastSpacingMm = 25;
  std::erase_if(points, [](const Vec3& point) { return !point.allFinite(); });
  points.resize(std::min(points.size(), kMostPoints), Vec3::Zero());
  Eigen::AlignedBox3d box;
  for (const Vec3& point : points) box.extend(point);
  if (points.size() < kFewestPoints || box.sizes().maxCoeff() < kLargestVolumeM)
    return std::nullopt;
  std::vector<double> spacings;
  for (const Vec3& point : points) {
    double& nearest = spacings.emplace_back(HUGE_VAL);
    for (const Vec3& other : points) {
      if (other != point) nearest = std::min(nearest, (other - point).norm());
    }
  }
  const double spacing = median(spacings);
  if (spacing < kLeastSpacingCm) return std::nullopt;
  return spacing < kLeastSpacingMm ? 0.01 : 0.001;
}

class FeedInput final : public Input {
 public:
  FeedInput(std::string name, FeedOpener open, std::optional<UpAxis> up,
            std::optional<double> unit_m)
      : name_(std::move(name)), open_(std::move(open)), up_(up), unit_m_(unit_m) {
    const double deadline_s = platform::steady_seconds() + kTimeForFirstFramesS;
    std::string trouble = "it sends no frames; is it streaming?";
    while (pace_.rate == 0) {
      if (platform::steady_seconds() > deadline_s) throw std::runtime_error(name_ + ": " + trouble);
      try {
        if (!feed_) feed_ = open_();
        const std::optional<FedFrame> frame = feed_->next();
        if (!frame) continue;
        pace_ = learn_pace(*frame).value_or(pace_);
        trouble = "it sends frames, but too few whose numbers and times rise; is it paused?";
      } catch (const std::invalid_argument& error) {
        trouble = error.what();
      } catch (const std::runtime_error& error) {
        throw std::runtime_error(name_ + ": " + error.what());
      }
    }
    if (pace_.rate < 1 || pace_.rate > 10000) {
      throw std::runtime_error(
          fmt::format("{}: its rate, {:g} Hz, is not from 1 to 10000", name_, pace_.rate));
    }
  }

  double rate() const override { return pace_.rate; }

  void give_timecode(const TimecodeSink& sink, bool drop_frame) override {
    timecode_sink_ = sink;
    drops_frames_ = drop_frame;
    timecode_reader_ = TimecodeReader(pace_.rate * static_cast<double>(pace_.step));
  }

  void start(Sink sink) override {
    thread_ = std::jthread([this, sink = std::move(sink)](const std::stop_token& stop) {
      heard_s_ = dialled_s_ = platform::steady_seconds();
      while (!stop.stop_requested()) listen(sink, stop);
    });
  }

  std::vector<Notice> take_notices() override {
    const std::scoped_lock lock(mutex_);
    return std::exchange(notices_, {});
  }

 private:
  std::optional<FeedPace> learn_pace(const FedFrame& frame) {
    recent_.push_back({frame.number, frame.time_s});
    const std::optional<FeedPace> pace = pace_of(recent_);
    if (pace || recent_.size() > 4 * kFramesForRate) recent_.clear();
    return pace;
  }

  void tell(const std::string& kind, bool stands, const std::string& text) {
    if (std::exchange(told_[kind], stands) == stands) return;
    const std::scoped_lock lock(mutex_);
    notices_.push_back({kind, name_, name_ + " " + text, !stands});
  }

  void listen(const Sink& sink, const std::stop_token& stop) {
    try {
      if (!feed_ || platform::steady_seconds() > std::max(heard_s_, dialled_s_) + kRedialAfterS) {
        feed_.reset();
        feed_ = open_();
        dialled_s_ = platform::steady_seconds();
      }
      if (std::optional<FedFrame> frame = feed_->next()) deliver(std::move(*frame), sink);
      if (platform::steady_seconds() > heard_s_ + kFeedSilenceS)
        tell("source_lost", true, "sends no frames");
    } catch (const std::invalid_argument& error) {
      garbled_s_ = platform::steady_seconds();
      tell("source_garbled", true, std::string("sends packets that are left out: ") + error.what());
    } catch (const std::runtime_error& error) {
      feed_.reset();
      tell("source_lost", true, std::string("is lost, and is tried again: ") + error.what());
      platform::sleep_until_steady(platform::steady_seconds() + 0.5, stop);
    }
  }

  // The server's frames since the anchor. Counting from there, rounding never adds up.
  std::int64_t frames_since_anchor(const FedFrame& frame) {
    if (by_clock_) return std::llround((frame.time_s - anchor_.time_s) * pace_.rate);
    const std::int64_t since = frame.number - anchor_.number;
    if (since % pace_.step != 0) {
      tell("source_uneven", true,
           fmt::format("has begun to send frames between those of the server's {:g} Hz, which are "
                       "moved to the nearest or left out; start the server anew",
                       pace_.rate));
    }
    return (since + pace_.step / 2) / pace_.step;
  }

  // Nothing for a frame that is late, or whose place on the server is taken.
  std::optional<FrameStamp> stamp_of(const FedFrame& frame, double now_s) {
    if (!last_) {
      heard_s_ = now_s;
      last_ = anchor_ = {frame.number, frame.time_s, 0};
      return FrameStamp{};
    }
    const std::int64_t rise = frame.number - last_->number;
    if (rise <= 0 && rise >= -kMostLateFrames * pace_.step) return std::nullopt;
    const double waited = (now_s - std::exchange(heard_s_, now_s)) * pace_.rate;
    const double steps =
        by_clock_ ? (frame.time_s - last_->time_s) * pace_.rate : 1.0 * rise / pace_.step;
    // Its count has jumped, as when a recording loops or the system has started anew.
    const bool cut = steps < 0 || steps > waited + pace_.rate;
    if (cut)
      anchor_ = {frame.number, frame.time_s, last_->index + std::max(1LL, std::llround(waited))};
    const std::int64_t index = anchor_.index + frames_since_anchor(frame);
    const bool is_new = index > last_->index;
    last_ = {frame.number, frame.time_s, index};
    return is_new ? std::optional(FrameStamp{index, cut}) : std::nullopt;
  }

  UpAxis up_axis() {
    if (up_) return *up_;
    // A connection that is made again keeps what the last one said.
    if (const std::optional<UpAxis> up = feed_->up()) stated_up_ = up;
    const UpAxis up = stated_up_.value_or(feed_->usual_up());
    tell("source_axes", !stated_up_,
         stated_up_
             ? "has said which axis is up"
             : fmt::format("does not say which axis is up, so {} is taken; --up overrides it",
                           to_string(up)));
    return up;
  }

  double metres_per_unit(const std::vector<Vec3>& points) {
    if (unit_m_) return *unit_m_;
    if (const std::optional<double> unit = feed_->metres_per_unit()) stated_unit_m_ = unit;
    if (!stated_unit_m_ && !found_unit_m_) {
      found_unit_m_ = smaller_unit_of(points);
      // The notice that stands names another unit.
      if (found_unit_m_) told_.erase("source_unit");
    }
    const double unit = stated_unit_m_.value_or(found_unit_m_.value_or(1));
    tell("source_unit", !stated_unit_m_,
         stated_unit_m_ ? "has said what its unit is"
                        : fmt::format("does not say what its unit is, so by the spacing of its "
                                      "markers it is taken as {:g} mm; --from-unit overrides it",
                                      1000 * unit));
    return unit;
  }

  void pass_on_timecode(const FedFrame& frame, double now_s) {
    const std::optional<Timecode::Digits> before = std::exchange(last_timecode_, frame.timecode);
    if (!timecode_sink_ || !frame.timecode || !before || before == frame.timecode) return;
    const double into_s =
        std::min(frame.subframe / (pace_.rate * static_cast<double>(pace_.step)), 0.05);
    if (const auto timecode =
            timecode_reader_.read({*frame.timecode, drops_frames_, frame.time_s - into_s}))
      timecode_sink_(now_s - into_s, *timecode);
  }

  void deliver(FedFrame frame, const Sink& sink) {
    const double now_s = platform::steady_seconds();
    std::optional<FrameStamp> stamp = stamp_of(frame, now_s);
    if (!stamp) return;
    pass_on_timecode(frame, now_s);
    tell("source_lost", false, "sends frames again");
    if (now_s > garbled_s_ + 2) tell("source_garbled", false, "sends sound packets again");
    if (const std::optional<FeedPace> pace = learn_pace(frame)) {
      const double rate = pace->rate * pace->step / pace_.step;
      const bool differs = std::abs(rate / pace_.rate - 1) > 0.1;
      if (std::exchange(by_clock_, differs) != differs) anchor_ = *last_;
      tell("source_rate", differs,
           differs
               ? fmt::format("now runs at {:.0f} Hz, and the server at {:g}; start the server anew",
                             rate, pace_.rate)
               : "runs at the server's rate again");
    }
    const Mat3 world_from_feed =
        metres_per_unit(frame.points) * world_from_file(up_axis()).toRotationMatrix();
    // With another unit or up axis, every point jumps.
    if (last_axes_ && *last_axes_ != world_from_feed) stamp->cut = true;
    last_axes_ = world_from_feed;
    for (Vec3& point : frame.points) point = world_from_feed * point;
    std::erase_if(frame.points,
                  [](const Vec3& point) { return !(point.norm() < kFarthestPointM); });
    sink(PointFrame{*stamp, std::move(frame.points)}, platform::steady_time(now_s));
  }

  std::string name_;
  FeedOpener open_;
  std::optional<UpAxis> up_, stated_up_;
  // Given, said by the system, and found from its points.
  std::optional<double> unit_m_, stated_unit_m_, found_unit_m_;
  std::optional<Mat3> last_axes_;
  std::unique_ptr<MarkerFeed> feed_;
  FeedPace pace_;
  std::vector<FedFrame> recent_;
  // The latest frame, and the first since a cut or a change of rate.
  std::optional<PlacedFrame> last_;
  PlacedFrame anchor_;
  // The system's rate has changed, so its numbers no longer tell the time.
  bool by_clock_ = false;
  double heard_s_ = 0, dialled_s_ = 0, garbled_s_ = 0;
  TimecodeSink timecode_sink_;
  bool drops_frames_ = false;
  TimecodeReader timecode_reader_;
  std::optional<Timecode::Digits> last_timecode_;
  std::map<std::string, bool> told_;
  std::mutex mutex_;
  std::vector<Notice> notices_;
  std::jthread thread_;
};

}  // namespace

std::unique_ptr<Input> run_feed(const std::string& name, FeedOpener open, std::optional<UpAxis> up,
                                std::optional<double> metres_per_unit) {
  return std::make_unique<FeedInput>(name, std::move(open), up, metres_per_unit);
}

}  // namespace sinew::server
