#include "core/camera/masks.hpp"

#include <algorithm>
#include <cmath>

namespace sinew::inline core {
namespace {

constexpr int kMaskBandRows = 16;
// For a camera that shakes, and a glint that swells.
constexpr double kMaskMarginPx = 3;

}  // namespace

Mask::Mask(std::span<const PixelBox> boxes) {
  for (const PixelBox& box : boxes) {
    const std::size_t last = (box.y + box.height) / kMaskBandRows;
    bands_.resize(std::max(bands_.size(), last + 1));
    for (std::size_t band = box.y / kMaskBandRows; band <= last; ++band) {
      bands_[band].push_back(box);
    }
  }
}

bool Mask::covers(const Vec2& pixel) const {
  // From the corner of the top left pixel, not its centre.
  const double x = pixel.x() + 0.5;
  const double y = pixel.y() + 0.5;
  if (y < 0 || y >= static_cast<double>(bands_.size() * kMaskBandRows)) return false;
  return std::ranges::any_of(bands_[static_cast<int>(y) / kMaskBandRows], [&](const PixelBox& box) {
    return x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
  });
}

void Mask::remove_covered(std::vector<Centroid>& centroids) const {
  std::erase_if(centroids, [&](const Centroid& centroid) { return covers(centroid.pixel); });
}

void MaskLearner::add(std::span<const Centroid> image) {
  if (saw_movement()) return;
  images_ += 1;
  most_in_an_image_ = std::max(most_in_an_image_, image.size());
  for (const Centroid& blob : image) {
    const double radius_px = std::sqrt(blob.area_px * blob.elongation / kPi);
    auto glint = std::ranges::find_if(glints_, [&](const BrightSpot& known) {
      return (known.centre - blob.pixel).norm() < std::max(known.radius_px, kMaskMarginPx);
    });
    if (glint == glints_.end()) glint = glints_.insert(glint, {blob.pixel});
    glint->radius_px = std::max(glint->radius_px, radius_px);
    glint->sightings += 1;
  }
}

bool MaskLearner::saw_movement() const {
  // Glints at the threshold come and go, so there are more places than any image shows.
  return glints_.size() > 3 * most_in_an_image_ + 10;
}

std::vector<PixelBox> MaskLearner::boxes(const Lens& lens) const {
  std::vector<PixelBox> boxes;
  for (const BrightSpot& glint : glints_) {
    if (glint.sightings < std::min<std::size_t>(2, images_)) continue;
    const double reach = glint.radius_px + kMaskMarginPx;
    const auto edge = [](double at, int size) {
      return static_cast<int>(std::clamp<double>(std::round(at), 0, size));
    };
    const int left = edge(glint.centre.x() - reach, lens.width);
    const int top = edge(glint.centre.y() - reach, lens.height);
    boxes.push_back({left, top, edge(glint.centre.x() + reach + 1, lens.width) - left,
                     edge(glint.centre.y() + reach + 1, lens.height) - top});
  }
  return boxes;
}

}  // namespace sinew::inline core
