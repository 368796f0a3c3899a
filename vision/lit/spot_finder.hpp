#pragma once

#include <span>

#include "core/camera/masks.hpp"
#include "vision/lit/spot_gauge.hpp"
#include "vision/runs.hpp"

namespace sinew::vision {

// Finds markers in the images of a lit room, as spots that are brighter than what surrounds them.
// The room has such spots too. So it learns the background, and a spot that has not moved counts
// only if it is like those that have, and is linked to them as a planted foot is by the leg.
class SpotFinder {
 public:
  SpotFinder(int width, int height, std::span<const PixelBox> masks);

  // Valid until the next call.
  const std::vector<Centroid>& find(const ImageView& image);

  // Of the last image: the spots that the background lacks, and the sum of their prominences.
  std::pair<int, int> new_spots() const;
  bool has_seen_motion() const { return !anchors_.empty(); }

 private:
  void measure_peaks(const ImageView& image);
  void sift_still_spots();
  void learn_from_new_spots();
  void keep_strongest();
  void keep_linked();
  bool is_as_bright(int peak, int prominence) const;
  bool is_like_a_marker(const LitSpot& spot) const;

  int radius_;
  Mask mask_;
  SpotGauge gauge_;
  std::vector<std::uint8_t> background_;
  std::vector<std::uint8_t> contrast_;
  std::vector<PixelRun> runs_;
  int images_ = 0;
  // Where spots are looked for whether they have moved or not.
  PixelBox whole_;
  PixelBox open_;
  // The last spots that moved, and the medians of such.
  std::vector<Vec2> anchors_;
  double usual_peak_ = 0;
  double usual_area_px_ = 0;
  double usual_prominence_ = 0;
  // Of the last image's spots, by row.
  std::vector<Vec2> places_before_;
  // Those that were far from anyone when the whole image was searched, by row.
  std::vector<Vec2> room_;
  std::vector<LitSpot> spots_;
  std::vector<Centroid> kept_;
};

}  // namespace sinew::vision
