#pragma once

#include <optional>
#include <vector>

#include "core/camera/camera.hpp"

// The radial part of a lens's distortion: fitting OpenCV's terms, and finding where they fail.
namespace sinew::formats {

// Distances from the principal point, in focal lengths.
struct RadialSample {
  double ideal = 0;
  double distorted = 0;
};

// The distorted distance of the image's farthest corner.
double corner_radius(const Lens& lens);

// Sets k1 to k6, for samples that rise from the centre. Terms that would give a pole or a fold
// among them are not used. Returns the worst error in pixels; infinity if no terms will do.
double fit_radial_terms(const std::vector<RadialSample>& samples, Lens& lens);

// If the terms' denominator passes through zero inside the image, fits them again to the rest of
// the lens's own curve, and returns the worst error of that in pixels.
std::optional<double> remove_radial_pole(Lens& lens);

// The share of the image that no ray reaches, because the distortion turns back before it.
double share_beyond_fold(const Lens& lens);

}  // namespace sinew::formats
