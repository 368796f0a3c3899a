#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/camera/camera.hpp"
#include "vision/image.hpp"

namespace sinew {

struct VideoFormat {
  int width = 0;
  int height = 0;
  double rate = 0;
  // A live source gives images at its own pace; any other gives the next one when asked.
  bool live = false;
  // What a file says that it holds; 0 if unknown.
  std::int64_t stated_frames = 0;
};

// A camera or a recording of one. One thread at a time may use it.
class FrameSource {
 public:
  virtual ~FrameSource() = default;

  virtual VideoFormat format() const = 0;
  // Moves on to the next image, with as little work as it can. False if there is none.
  virtual bool grab() = 0;
  // The image that was grabbed, valid until the next call; nothing if it is damaged.
  virtual std::optional<ImageView> retrieve() = 0;
  // Goes back to before the first image, or connects again. If that fails, so does grab().
  virtual void restart() = 0;
};

using FrameSources = std::vector<std::unique_ptr<FrameSource>>;

// Opens the source of a camera. A device is asked for images of the size of its lens. Throws
// FileError.
std::unique_ptr<FrameSource> open_video(const Camera& camera);

// One source per camera, each of its lens's size, all of one rate, and all live or all recorded.
// Anything else throws, with a line that names the camera.
FrameSources open_sources(const Rig& rig);

}  // namespace sinew
