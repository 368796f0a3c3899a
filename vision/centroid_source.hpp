#pragma once

#include <memory>
#include <vector>

#include "core/camera/spotted_image.hpp"
#include "vision/frame_source.hpp"

namespace sinew::vision {

class Viewfinder;

// What a camera sees, image by image: from images through a detector, or from a file of centroids.
// Its methods are those of FrameSource, but a recording's stamps always have a time and a number.
class CentroidSource {
 public:
  virtual ~CentroidSource() = default;

  virtual VideoFormat format() const = 0;
  virtual bool grab() = 0;
  virtual ImageStamp stamp() const = 0;
  // The image that was grabbed, without what the camera's masks cover. Call it once at most.
  virtual SpottedImage look() = 0;
  virtual void restart() = 0;
  virtual std::vector<std::string> mismatches() const = 0;
  // A source with images carries out its orders from now on, in look().
  virtual void attach(const std::shared_ptr<Viewfinder>& /*viewfinder*/) {}
  // After look(), it offers the image to that viewfinder's recorder.
  virtual void offer_image(double /*captured_s*/) {}
};

using CentroidSources = std::vector<std::unique_ptr<CentroidSource>>;

// Opens any source but a node. `place` is the camera's in its rig. Throws FileError.
std::unique_ptr<CentroidSource> open_centroids(const Camera& camera, std::size_t place);

// Whether the sources are live. Throws if a camera has none, or if only some are recordings.
bool is_live(const Rig& rig);

// A source for each camera of a rig of recordings. It warns of their mismatches.
// What it throws names the camera.
CentroidSources open_recordings(const Rig& rig);

// As rate_of_rig().
double rate_of(const CentroidSources& sources);

}  // namespace sinew::vision
