#pragma once

#include "pipeline/footage.hpp"

namespace sinew {

// What is behind a FootageStream.
class FootageStream::Reel {
 public:
  virtual ~Reel() = default;

  virtual double rate() const = 0;
  virtual std::optional<CameraExposure> next() = 0;
  virtual std::size_t bad_images(std::size_t camera) const = 0;
};

// The options have both of their functions.
std::unique_ptr<FootageStream::Reel> recorded_reel(const Rig& rig, FootageOptions options);
std::unique_ptr<FootageStream::Reel> live_reel(const Rig& rig, FootageOptions options);

}  // namespace sinew
