#pragma once

#include <functional>

#include "calibration/poses/pairing.hpp"

namespace sinew::calibration {

// Where one camera stands as seen from another, by the views that the two share.
struct Link {
  Rigid3 second_from_first;
  // How far the second camera's clock is ahead.
  double offset_s = 0;
  // The share of the views that fit.
  double agreement = 0;
  // How much the scale differs from view to view, as a share of it.
  double scale_spread = 0;
  // What they share lies in a plane, or the cameras stand at one place: it has no depth.
  bool flat = false;
  // It holds only with left and right exchanged in the second camera.
  bool mirrored = false;

  bool good() const { return agreement > 0.7 && scale_spread < 0.03 && !flat; }
  double merit() const { return agreement / (1 + 20 * scale_spread) * (flat ? 0.3 : 1); }
};

// Gives the factor that brings a view's points, in the first camera's frame, to their true scale.
using Ruler = std::function<std::optional<double>(const PairedView&, std::span<const Vec3> points)>;

struct LinkOptions {
  // In ideal coordinates.
  double tolerance = 0.003;
  // If the clocks do not agree, this much is searched to either side.
  double most_offset_s = 5;
};

// Nothing if the cameras share too few views, or no pose fits a fair part of them.
std::optional<Link> link_cameras(const TrackPair& pair, const Ruler& ruler,
                                 const LinkOptions& options);

}  // namespace sinew::calibration
