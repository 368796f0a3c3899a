#pragma once

#include "formats/calibration/rig_file.hpp"
#include "proto/address.hpp"
#include "server/inputs/camera_input.hpp"
#include "sim/cameras/renderer.hpp"
#include "sinew/v1/desk.pb.h"
#include "tests/calibration/volumes.hpp"
#include "tests/service/service.hpp"

namespace sinew::test {

using Scenes = std::vector<VolumeScene>;

// Films whatever is in the volume, with a glint of its own. Its gain goes in steps of 4.
class StudioCamera final : public FrameSource {
 public:
  static constexpr double kRate = 120;
  static inline const Vec2 kGlint{200, 150};

  StudioCamera(const Camera& camera, const std::atomic<const Scenes*>& scenes, std::uint64_t seed)
      : camera_(camera), scenes_(scenes), renderer_(camera.lens.width, camera.lens.height, seed) {}

  VideoFormat format() const override { return {camera_.lens.width, camera_.lens.height, kRate}; }
  bool grab() override { return ++grabbed_ > 0; }
  void restart() override { grabbed_ = 0; }
  std::optional<ImageView> retrieve() override {
    const Scenes& scenes = *scenes_;
    std::vector<Spot> spots = visible_spots(camera_, scenes[grabbed_ % scenes.size()]);
    spots.push_back({kGlint, 4});
    return renderer_.render(spots);
  }
  DeviceDials tune(const CameraTuning& tuning) override {
    if (tuning.exposure_s) dials_.exposure_s->value = *tuning.exposure_s;
    if (tuning.gain) dials_.gain->value = *tuning.gain - *tuning.gain % 4;
    return dials_;
  }

 private:
  Camera camera_;
  const std::atomic<const Scenes*>& scenes_;
  Renderer renderer_;
  std::size_t grabbed_ = 0;
  DeviceDials dials_{Dial{0.001, 0.0001, 0.008}, Dial{16, 0, 100}};
};

// A server in this process, and the desk's routes to it.
class DeskTest : public testing::Test {
 protected:
  DeskTest() { options.takes.folder = scratch / "takes"; }

  // Six cameras in an empty volume.
  void serve_cameras(bool posed) {
    Rig rig = posed ? truth.rig : truth.lenses();
    rig.up = UpAxis::kPlusY;
    scratch.write("rig.toml", "# Stage B\nowner = 'Ann'\n" + rig_text(rig, rig_file));
    FrameSources sources;
    for (const Camera& camera : truth.rig.cameras)
      sources.push_back(std::make_unique<StudioCamera>(camera, in_volume, sources.size()));
    Show show{.name = "studio", .input = run_cameras(rig, std::move(sources))};
    show.rig = show.setup.rig = rig;
    show.rig_file = rig_file;
    serve(std::move(show));
  }

  // The unnamed points of a performer, and of a box that lies beside their path.
  void serve_points() {
    const MarkerTake& worn = SyntheticTake(kRoutineSeconds, 60).markers;
    MarkerTake points{
        worn.rate, {1}, std::vector<std::string>(worn.names.size() + box.size()), worn.frame_count};
    for (std::size_t frame = 0; frame < worn.frame_count; ++frame) {
      std::ranges::copy(worn.frame(frame), std::back_inserter(points.samples));
      std::ranges::copy(box, std::back_inserter(points.samples));
    }
    serve({.name = "points", .input = play_points(std::move(points))});
  }

  void serve(Show show) {
    service_.emplace(options);
    show.setup.casting.common = service_->catalog().character("mannequin");
    service_->start(std::move(show));
    link = parse_watch_url(service_->url() + "?token=");
    tender_ = std::jthread([this](const std::stop_token& ended) {
      service_->serve_until([&] { return ended.stop_requested(); });
    });
  }

  v1::Desk desk(const std::string& query = {}) const {
    const client::HttpReply reply = client::http_request(link, std::string(kDeskRoute) + query);
    if (reply.status != 200) throw std::runtime_error(reply.summary());
    v1::Desk state;
    parse_json(reply.body, state);
    return state;
  }
  v1::Desk desk_when(const std::function<bool(const v1::Desk&)>& holds) const {
    v1::Desk state;
    if (eventually([&] { return holds(state = desk()); })) return state;
    throw std::runtime_error("the desk stayed at " + message_as_json(state));
  }
  v1::Procedure verdict() const {
    return desk_when([](const v1::Desk& now) { return !now.procedure().verdict().empty(); })
        .procedure();
  }
  v1::Answer ask(const std::string& json) const {
    return client::post_command(link, kDeskRoute, json);
  }
  void carry_out(const std::string& json) const {
    const v1::Answer answer = ask(json);
    if (!answer.error().empty()) throw std::runtime_error(json + ": " + answer.error());
  }
  // The wand has been all the way round, and has been seen often enough by each camera.
  bool is_swept(const v1::Desk& state) const {
    const auto saw_enough = [](const v1::ProcedureCamera& camera) { return camera.views() > 400; };
    return state.procedure().collected_s() > waving.size() / StudioCamera::kRate &&
           std::ranges::all_of(state.procedure().cameras(), saw_enough);
  }
  // The truth has its floor where the L-frame lies.
  double worst_camera_residual_m() const {
    const Rig saved = read_rig(rig_file);
    double worst = 0;
    for (std::size_t i = 0; i < saved.cameras.size(); ++i) {
      worst =
          std::max(worst, (saved.cameras[i].position() - truth.rig.cameras[i].position()).norm());
    }
    return worst;
  }
  std::vector<std::string> earlier_rigs() const {
    std::vector<std::string> texts;
    std::error_code ignored;
    for (const auto& file : std::filesystem::directory_iterator(scratch / "earlier", ignored))
      texts.push_back(contents(file));
    return texts;
  }

  Scratch scratch;
  std::filesystem::path rig_file = scratch / "rig.toml";
  WavedVolume truth;
  const Scenes empty{1};
  const Scenes waving = volume_scenes(truth.take);
  const Scenes walking = volume_scenes(SyntheticTake(2, 120).markers);
  const Scenes l_frame{{{{0, 0.007, 0}, {0, 0.007, 0.6}, {0.4, 0.007, 0}}}};
  const std::vector<Vec3> box{{3, 0.4, 3}, {3.31, 0.4, 3}, {3, 0.52, 3.05}, {3.1, 0.43, 3.22}};
  std::atomic<const Scenes*> in_volume = &empty;
  ServiceOptions options{Address{.port = 0}};
  ServerLink link;

 private:
  std::optional<Service> service_;
  std::jthread tender_;
};

}  // namespace sinew::test
