#pragma once

namespace sinew::inline core {

struct ReconstructOptions {
  // Frames a second.
  double rate = 120;
  // How far a centroid may be from its point's image. Between these bounds the tolerance follows
  // the errors that the rig shows: a loose one breeds ghosts, and a tight one loses markers.
  double least_tolerance_px = 0.4;
  double most_tolerance_px = 4;
};

}  // namespace sinew::inline core
