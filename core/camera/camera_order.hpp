#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/camera/centroids.hpp"

// What an operator asks of a running camera, and what it answers, be it here or at a node.
namespace sinew::inline core {

// So that a report fits into one message of a node, beside 1,024 blobs.
inline constexpr std::size_t kMostPreviewBytes = 15000;
inline constexpr int kWidestPreview = 1280;
inline constexpr int kHighestThreshold = 254;

// What is absent stays as it is.
struct CameraTuning {
  std::optional<double> exposure_s;
  std::optional<int> gain;
  // In place of a grey level: it is found for each image.
  static constexpr int kAutomatic = -1;
  std::optional<int> threshold;
  // The name of one of kMarkerColours, or "auto".
  std::optional<std::string> marker_colour;

  bool empty() const { return !exposure_s && !gain && !threshold && !marker_colour; }
  void add(const CameraTuning& later) {
    if (later.exposure_s) exposure_s = later.exposure_s;
    if (later.gain) gain = later.gain;
    if (later.threshold) threshold = later.threshold;
    if (later.marker_colour) marker_colour = later.marker_colour;
  }
};

struct CameraOrder {
  std::uint64_t number = 0;
  CameraTuning tuning;
  // The most pixels across that a preview may have; 0 asks for none.
  int preview_width = 0;
};

// A control as the device reads it back, and its range.
struct Dial {
  double value = 0;
  double least = 0;
  double most = 0;
};

// Each is absent if the source has no such control.
struct DeviceDials {
  std::optional<Dial> exposure_s;
  std::optional<Dial> gain;
};

struct CameraReport {
  // The number of the last order that was carried out.
  std::uint64_t order = 0;
  DeviceDials dials;
  // What was used for the latest image.
  int threshold = 0;
  bool threshold_is_automatic = false;
  // If a preview was asked for: that image as a JPEG, and its blobs in the camera's own pixels.
  std::string jpeg;
  std::vector<Centroid> blobs;
};

}  // namespace sinew::inline core
