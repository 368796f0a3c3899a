#pragma once

#include <vector>

#include "pipeline/cameras/footage.hpp"

namespace sinew::pipeline {

// What a camera really gave.
struct CameraDelivery {
  std::size_t images = 0;
  // Good images a second, over the time that any camera ran.
  double rate = 0;
  // Holes in its numbers, bad images too.
  std::int64_t lost_images = 0;
  // The standard deviation of the time from one image to the next.
  double jitter_s = 0;
  double blobs_per_image = 0;
};

// Reads the stream to its end.
std::vector<CameraDelivery> measure_delivery(FootageStream& stream, std::size_t cameras);

}  // namespace sinew::pipeline
