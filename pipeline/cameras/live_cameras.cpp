#include "pipeline/cameras/live_cameras.hpp"

#include "formats/calibration/rig_file.hpp"

namespace sinew::pipeline {
namespace {

struct FirstTry {
  std::unique_ptr<vision::CentroidSource> source;
  std::string cause = "its node has not connected; start `sinew camera` for it";
};

// All at once, as each may take seconds.
std::vector<FirstTry> try_cameras(const Rig& rig, const LiveCameras::Opener& open) {
  std::vector<FirstTry> tries(rig.cameras.size());
  std::vector<std::jthread> threads;
  for (std::size_t place = 0; place < tries.size(); ++place) {
    if (is_node(rig.cameras[place])) continue;
    threads.emplace_back([&, place] {
      try {
        tries[place].source = open(rig.cameras[place], place);
      } catch (const std::exception& error) {
        tries[place].cause = error.what();
      }
    });
  }
  threads.clear();
  return tries;
}

double rate_of_capture(const Rig& rig, const std::vector<FirstTry>& tries) {
  std::vector<double> rates;
  for (std::size_t place = 0; place < tries.size(); ++place) {
    const std::optional<double> asked = rig.cameras[place].capture.rate;
    if (tries[place].source) {
      rates.push_back(tries[place].source->format().rate);
    } else if (asked && is_node(rig.cameras[place])) {
      rates.push_back(*asked);
    }
  }
  if (!rates.empty()) return rate_of_rig(rates);
  for (const Camera& camera : rig.cameras) {
    if (camera.capture.rate) return *camera.capture.rate;
  }
  const Camera& first = rig.cameras.at(0);
  throw std::runtime_error("camera " + first.name + ": " +
                           (is_node(first) ? "a node needs `rate` in the rig" : tries[0].cause));
}

}  // namespace

bool is_node(const Camera& camera) {
  return formats::kind_of_source(camera.source) == formats::SourceKind::kNode;
}

LiveCameras::LiveCameras(const Rig& rig, const Opener& open) {
  std::vector<FirstTry> tries = try_cameras(rig, open);
  Rig running = rig;
  for (std::size_t place = 0; place < tries.size(); ++place) {
    if (tries[place].source)
      running.cameras[place].capture.rate = tries[place].source->format().rate;
  }
  board_ = std::make_shared<CameraBoard>(running, rate_of_capture(rig, tries));
  for (std::size_t place = 0; place < tries.size(); ++place) {
    const Camera& camera = rig.cameras[place];
    if (!tries[place].source) board_->report(place, CameraLost{tries[place].cause});
    if (is_node(camera)) continue;
    cameras_.emplace_back(
        [open, camera, place] { return open(camera, place); }, std::move(tries[place].source),
        [board = board_, place](CameraEvent event) { board->report(place, std::move(event)); });
  }
}

LiveCameras::~LiveCameras() {
  board_->listen({});
  for (vision::LiveCamera& camera : cameras_) camera.request_stop();
}

}  // namespace sinew::pipeline
