#pragma once

#include "pipeline/cameras/camera_board.hpp"
#include "vision/live_camera.hpp"

namespace sinew::pipeline {

bool is_node(const Camera& camera);

// The live cameras of a rig, running: a thread for each that is on this machine, and a board at
// which they and the nodes report. One that cannot be opened is tried again for as long as it
// takes.
class LiveCameras {
 public:
  using Opener =
      std::function<std::unique_ptr<vision::CentroidSource>(const Camera&, std::size_t place)>;

  // The capture's rate is rate_of_rig() of the cameras that open now, or else the rig's. Throws if
  // there is neither.
  explicit LiveCameras(const Rig& rig, const Opener& open = vision::open_centroids);
  ~LiveCameras();
  LiveCameras(const LiveCameras&) = delete;
  LiveCameras& operator=(const LiveCameras&) = delete;

  // It may outlive this, and then has no listener.
  const std::shared_ptr<CameraBoard>& board() const { return board_; }

 private:
  std::shared_ptr<CameraBoard> board_;
  std::vector<vision::LiveCamera> cameras_;
};

}  // namespace sinew::pipeline
