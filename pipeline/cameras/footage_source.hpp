#pragma once

#include "pipeline/cameras/footage.hpp"

namespace sinew::pipeline {

// What is behind a FootageStream.
class FootageStream::FootageSource {
 public:
  virtual ~FootageSource() = default;

  virtual double rate() const = 0;
  virtual std::optional<CameraExposure> next() = 0;
  virtual std::size_t bad_images(std::size_t camera) const = 0;
};

// The options have both of their functions.
std::unique_ptr<FootageStream::FootageSource> recorded_footage(const Rig& rig,
                                                               FootageOptions options);
std::unique_ptr<FootageStream::FootageSource> live_footage(const Rig& rig, FootageOptions options);

}  // namespace sinew::pipeline
