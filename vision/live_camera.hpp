#pragma once

#include <functional>
#include <thread>

#include "core/camera/camera_event.hpp"
#include "vision/centroid_source.hpp"

namespace sinew::vision {

// A thread that reads a live source, finds the blobs in its fresh images, and opens it again
// whenever it fails. Images are stamped by the steady clock.
class LiveCamera {
 public:
  // Throws the cause if it cannot.
  using Opener = std::function<std::unique_ptr<CentroidSource>()>;
  // Called on the camera's thread.
  using Listener = std::function<void(CameraEvent)>;

  // `opened` is used first, if there is one.
  LiveCamera(Opener open, std::unique_ptr<CentroidSource> opened, Listener listener);

  // The destructor does this too, and then waits for as long as a source that hangs takes to fail.
  void request_stop() { thread_.request_stop(); }

 private:
  std::jthread thread_;
};

}  // namespace sinew::vision
