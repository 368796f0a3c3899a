#pragma once

#include <memory>
#include <string>

#include "vision/blob_detector.hpp"
#include "vision/frame_source.hpp"

namespace sinew {

// A camera's source with a detector of its own. It warns of each kind of bad image once.
class Spotter {
 public:
  Spotter(std::string camera_name, std::unique_ptr<FrameSource> source)
      : name_(std::move(camera_name)), source_(std::move(source)) {}

  const std::string& name() const { return name_; }
  FrameSource& source() { return *source_; }

  // Of the image that the source grabbed last; none if it is damaged or overexposed.
  std::vector<Centroid> centroids();

  std::size_t bad_images() const { return damaged_ + overexposed_; }

 private:
  std::string name_;
  std::unique_ptr<FrameSource> source_;
  BlobDetector detector_;
  std::size_t damaged_ = 0;
  std::size_t overexposed_ = 0;
};

// One source per camera, in the rig's order.
std::vector<Spotter> make_spotters(const Rig& rig, FrameSources sources);

}  // namespace sinew
