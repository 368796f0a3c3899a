#include "server/inputs/camera_input.hpp"

#include "core/camera/frame_assembler.hpp"
#include "server/inputs/cameras_in_step.hpp"
#include "server/inputs/ingest.hpp"
#include "vision/spotter.hpp"
#include "vision/steady_time.hpp"

namespace sinew {
namespace {

class LiveCameraInput final : public Input {
 public:
  LiveCameraInput(const Rig& rig, const LiveCameras::Opener& open) : cameras_(rig, open) {}

  double rate() const override { return cameras_.board()->rate(); }
  std::vector<Notice> take_notices() override { return cameras_.board()->take_notices(); }
  std::vector<IncomingRoute> routes() override { return {ingest_route(cameras_.board())}; }

  void start(Sink sink) override {
    CameraBoard& board = *cameras_.board();
    board.listen([deliver = std::move(sink), start_s = steady_seconds(),
                  assembler = FrameAssembler(board.rig().cameras.size(), board.rate())](
                     std::size_t camera, Exposure exposure) mutable {
      auto whole = assembler.add(camera, steady_seconds() - start_s, std::move(exposure.centroids),
                                 exposure.time_s - start_s);
      if (!whole) return;
      // A frame is as old as its first exposure, so decoding and the network count as latency.
      double first_s = whole->time_s;
      for (const auto& time_s : whole->frame.times_s)
        first_s = std::min(first_s, time_s.value_or(first_s));
      deliver(std::move(whole->frame), steady_time(start_s + first_s));
    });
  }

 private:
  LiveCameras cameras_;
};

}  // namespace

std::unique_ptr<Input> run_live_cameras(const Rig& rig, const LiveCameras::Opener& open) {
  return std::make_unique<LiveCameraInput>(rig, open);
}

std::unique_ptr<Input> run_cameras(const Rig& rig, FrameSources recordings) {
  CentroidSources sources;
  for (std::unique_ptr<FrameSource>& recording : recordings) {
    sources.push_back(
        std::make_unique<Spotter>(rig.cameras.at(sources.size()), std::move(recording)));
  }
  return play_in_step(rig, std::move(sources));
}

std::unique_ptr<Input> open_cameras(const Rig& rig) {
  if (rig.cameras.size() < 2) throw std::runtime_error("a rig needs at least two cameras");
  return is_live(rig) ? run_live_cameras(rig, open_centroids)
                      : play_in_step(rig, open_recordings(rig));
}

}  // namespace sinew
