#include "server/inputs/camera_input.hpp"

#include "core/camera/frame_assembler.hpp"
#include "platform/steady_time.hpp"
#include "server/desk/camera_bank.hpp"
#include "server/inputs/cameras_in_step.hpp"
#include "server/inputs/ingest.hpp"
#include "vision/blob_stream.hpp"

namespace sinew::server {
namespace {

class LiveCameraInput final : public Input {
 public:
  LiveCameraInput(const Rig& rig, const pipeline::LiveCameras::Opener& open,
                  Viewfinders viewfinders)
      : cameras_(rig, open), viewfinders_(std::move(viewfinders)) {}

  double rate() const override { return cameras_.board()->rate(); }
  std::vector<Notice> take_notices() override { return cameras_.board()->take_notices(); }
  std::vector<IncomingRoute> routes() override {
    return {ingest_route(cameras_.board(), viewfinders_)};
  }

  void start(Sink sink) override {
    pipeline::CameraBoard& board = *cameras_.board();
    FrameAssembler first(board.rig().cameras.size(), board.rate());
    first.set_rates(board.rates());
    board.listen([deliver = std::move(sink), start_s = platform::steady_seconds(),
                  assembler = std::move(first)](std::size_t camera, Exposure exposure) mutable {
      auto whole = assembler.add(camera, platform::steady_seconds() - start_s,
                                 std::move(exposure.centroids), exposure.time_s - start_s);
      if (!whole) return;
      // A frame is as old as its first exposure, so decoding and the network count as latency.
      double first_s = whole->time_s;
      for (const auto& time_s : whole->frame.times_s)
        first_s = std::min(first_s, time_s.value_or(first_s));
      deliver(std::move(whole->frame), platform::steady_time(start_s + first_s));
    });
  }

 private:
  pipeline::LiveCameras cameras_;
  Viewfinders viewfinders_;
};

// Cameras that were opened without masks, whose frames go through the desk's bank.
class BankedCameras final : public Input {
 public:
  BankedCameras(std::shared_ptr<CameraBank> bank, std::unique_ptr<Input> input)
      : bank_(std::move(bank)), input_(std::move(input)) {}

  double rate() const override { return input_->rate(); }
  std::vector<Notice> take_notices() override { return input_->take_notices(); }
  std::vector<IncomingRoute> routes() override { return input_->routes(); }
  std::shared_ptr<CameraBank> cameras() override { return bank_; }

  void start(Sink sink) override {
    input_->start(
        [this, deliver = std::move(sink)](pipeline::InputFrame frame, Clock::time_point captured) {
          bank_->pass(std::get<CentroidFrame>(frame));
          deliver(std::move(frame), captured);
        });
  }

 private:
  std::shared_ptr<CameraBank> bank_;
  std::unique_ptr<Input> input_;
};

std::unique_ptr<Input> play_banked(const Rig& rig, vision::CentroidSources unmasked) {
  const auto bank = std::make_shared<CameraBank>(rig);
  for (std::size_t i = 0; i < unmasked.size(); ++i) unmasked[i]->attach(bank->viewfinders().at(i));
  return std::make_unique<BankedCameras>(bank, play_in_step(rig, std::move(unmasked)));
}

}  // namespace

std::unique_ptr<Input> run_live_cameras(const Rig& rig, const pipeline::LiveCameras::Opener& open) {
  const auto bank = std::make_shared<CameraBank>(rig);
  const auto open_attached = [open, bank](const Camera& camera, std::size_t place) {
    std::unique_ptr<vision::CentroidSource> source = open(camera, place);
    source->attach(bank->viewfinders()[place]);
    return source;
  };
  return std::make_unique<BankedCameras>(
      bank,
      std::make_unique<LiveCameraInput>(without_masks(rig), open_attached, bank->viewfinders()));
}

std::unique_ptr<Input> run_cameras(const Rig& rig, vision::FrameSources recordings) {
  const Rig unmasked = without_masks(rig);
  vision::CentroidSources sources;
  for (std::unique_ptr<vision::FrameSource>& recording : recordings) {
    sources.push_back(std::make_unique<vision::BlobStream>(unmasked.cameras.at(sources.size()),
                                                           std::move(recording)));
  }
  return play_banked(rig, std::move(sources));
}

std::unique_ptr<Input> open_cameras(const Rig& rig) {
  if (rig.cameras.size() < 2) throw std::runtime_error("a rig needs at least two cameras");
  return vision::is_live(rig) ? run_live_cameras(rig, vision::open_centroids)
                              : play_banked(rig, vision::open_recordings(without_masks(rig)));
}

}  // namespace sinew::server
