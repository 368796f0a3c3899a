#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/camera/camera.hpp"
#include "core/camera/camera_order.hpp"
#include "vision/image.hpp"

namespace sinew::vision {

struct VideoFormat {
  int width = 0;
  int height = 0;
  double rate = 0;
  // A live source gives images at its own pace; any other gives the next one when asked.
  bool live = false;
  // What a file says that it holds; 0 if unknown.
  std::int64_t stated_frames = 0;
  // Its images may be coded as changes to earlier ones, so a still scene can repeat exactly.
  bool predicted = false;
  // Its grey levels run from 16 for black to 235 for white, as in most video.
  bool has_limited_range = false;
};

// What a source knows of when an image was taken.
struct ImageStamp {
  std::optional<double> time_s;
  // Counts the camera's images, those that were lost too.
  std::optional<std::int64_t> number;
  // The time is by this machine's steady clock, and not by one of the source's own.
  bool steady = false;
};

// A camera or a recording of one. One thread at a time may use it.
class FrameSource {
 public:
  virtual ~FrameSource() = default;

  virtual VideoFormat format() const = 0;
  // Moves on to the next image, with as little work as it can. False if there is none. A live
  // source gives up within seconds, and may throw the cause.
  virtual bool grab() = 0;
  // Of the image that was grabbed.
  virtual ImageStamp stamp() const { return {}; }
  // The image that was grabbed, valid until the next call; nothing if it is damaged.
  virtual std::optional<ImageView> retrieve() = 0;
  // The same in colour; nothing if the source has none, either.
  virtual std::optional<ColourView> retrieve_colour() { return std::nullopt; }
  // Its bytes, if it is a JPEG of just that image.
  virtual std::span<const std::uint8_t> jpeg() const { return {}; }
  // Goes back to before the first image, or connects again. Throws if it cannot.
  virtual void restart() = 0;
  // A sentence for each setting of the rig that the source did not take.
  virtual std::vector<std::string> mismatches() const { return {}; }
  // Sets the exposure and the gain that it names, while images flow, and reads both back.
  virtual DeviceDials tune(const CameraTuning& /*tuning*/) { return {}; }
};

using FrameSources = std::vector<std::unique_ptr<FrameSource>>;

// Opens the source of a camera. A device is asked for its settings, and for images of the size of
// its lens unless that is 0. Throws FileError.
std::unique_ptr<FrameSource> open_video(const Camera& camera);

// The same, but images of another size than the lens's, or an AVI that is cut short, throw too.
std::unique_ptr<FrameSource> open_checked_video(const Camera& camera);

}  // namespace sinew::vision
