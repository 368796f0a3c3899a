#include "cli/live/demo_audience.hpp"

#include <stdexcept>

namespace sinew::cli {

class CaptureLog::Tap final : public server::Input {
 public:
  Tap(std::unique_ptr<server::Input> cameras, CaptureLog& log)
      : cameras_(std::move(cameras)), log_(&log) {}

  double rate() const override { return cameras_->rate(); }
  void start(Sink sink) override {
    cameras_->start([log = log_, sink = std::move(sink)](pipeline::InputFrame frame,
                                                         server::Clock::time_point time) {
      log->times_[std::get<CentroidFrame>(frame).stamp.index % log->times_.size()] = time;
      sink(std::move(frame), time);
    });
  }
  std::vector<Notice> take_notices() override { return cameras_->take_notices(); }
  std::shared_ptr<server::CameraBank> cameras() override { return cameras_->cameras(); }

 private:
  std::unique_ptr<server::Input> cameras_;
  CaptureLog* log_;
};

std::unique_ptr<server::Input> CaptureLog::tap(std::unique_ptr<server::Input> cameras) {
  return std::make_unique<Tap>(std::move(cameras), *this);
}

void DemoAudience::watch() {
  const std::optional<std::string> message = client_.receive(std::chrono::milliseconds(200));
  if (!message) return;
  const proto::StreamDecoder::Update update = decoder_.decode(*message);
  if (const auto* scene = std::get_if<proto::StreamScene>(&update)) {
    smoothing_delay_s_ = scene->smoothing_delay_s;
    if (!scorecard_) scorecard_.emplace(*capture_, smoothing_delay_s_);
  }
  if (const auto* frame = std::get_if<proto::StreamFrame>(&update))
    judge(*frame, server::Clock::now());
}

void DemoAudience::judge(const proto::StreamFrame& frame, server::Clock::time_point received) {
  constexpr std::size_t kLatenciesKept = 100'000;
  last_captured_ = log_->captured(frame.stamp.index);
  if (frames_ == 0) first_captured_ = last_captured_;
  latencies_s_.resize(std::min(frames_ + 1, kLatenciesKept));
  latencies_s_[frames_++ % kLatenciesKept] =
      std::chrono::duration<float>(received - last_captured_).count();
  const proto::StreamFrame::Actor& actor = frame.actors.at(0);
  scorecard_->add(frame.stamp.index, actor.markers, frame.points,
                  actor.tracked ? actor.pose : std::nullopt);
}

report::Json DemoAudience::figures() const {
  if (frames_ < 2 || scorecard_->means().tracked_share.mean() == 0) {
    throw std::runtime_error("the performer was never tracked, in " + std::to_string(frames_) +
                             " frames");
  }
  const pipeline::TruthScore::Means& means = scorecard_->means();
  const double seconds = std::chrono::duration<double>(last_captured_ - first_captured_).count();
  return {{"camera_count", capture_->rig.cameras.size()},
          {"camera_rate", capture_->motion.rate.hz()},
          {"frames", frames_},
          {"rate", (frames_ - 1) / seconds},
          {"median_latency_ms", 1000 * median(latencies_s_)},
          {"p99_latency_ms", 1000 * quantile(latencies_s_, 0.99)},
          {"smoothing_delay_ms", 1000 * smoothing_delay_s_},
          {"tracked_share", means.tracked_share.mean()},
          {"found_share", means.found_share.mean()},
          {"point_error_mm", 1000 * means.point_error_m.mean()},
          {"ghost_share", means.ghost_share.mean()},
          {"wrong_label_share", means.wrong_label_share.mean()},
          {"joint_error_mm", 1000 * means.joint_error_m.mean()}};
}

}  // namespace sinew::cli
