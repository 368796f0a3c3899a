#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/camera/camera.hpp"
#include "core/camera/centroids.hpp"

namespace sinew::pipeline {

class CameraBoard;

// Lets nodes report at a board for as long as its result is kept. See door_for_nodes().
using NodeDoor = std::function<std::shared_ptr<void>(const std::shared_ptr<CameraBoard>&)>;

struct FootageOptions {
  // How long live cameras are recorded; with 0, until `stop` says so. Recordings are read whole.
  double seconds = 0;
  // Both are optional, and are called on the caller's thread, several times a second.
  std::function<void(double share_done)> progress;
  std::function<bool()> stop;
  // Without it, a rig with nodes is refused.
  NodeDoor admit_nodes;
};

struct CameraExposure {
  // Its place in the rig.
  std::size_t camera = 0;
  Exposure exposure;
};

// What a rig's cameras see, image by image and in bounded memory: from videos, sequences of images,
// files of centroids or live cameras, by each camera's source, and without what its masks cover.
// Recordings keep their own times and need not be of one length; live times start near 0. An image
// that is damaged, overexposed or repeated is left out, and so is a live camera while it fails,
// each with a warning.
class FootageStream {
 public:
  // Throws, as next() does, with a line that names the camera or its file.
  explicit FootageStream(const Rig& rig, FootageOptions options = {});
  ~FootageStream();

  // As rate_of_rig() has it.
  double rate() const;
  // The next image of any camera: by time from recordings, as they arrive from live cameras.
  // Nothing at the end.
  std::optional<CameraExposure> next();
  // Those left out so far.
  std::size_t bad_images(std::size_t camera) const;

  class FootageSource;

 private:
  std::unique_ptr<FootageSource> source_;
};

// The whole of such a stream.
Footage record_footage(const Rig& rig, const FootageOptions& options = {});

// The rig with these sources: one for each camera, or one file of centroids for all, or none to
// keep its own. Any other number throws std::invalid_argument.
Rig with_sources(Rig rig, const std::vector<std::string>& sources);

}  // namespace sinew::pipeline
