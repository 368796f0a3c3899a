#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/body/motion.hpp"
#include "core/props/prop.hpp"

// Props in a whole take.
namespace sinew::inline core {

struct DefinedProp {
  Prop prop;
  // How far its markers stray from the shape, on average.
  double mean_error_m = 0;
  // It looks the same turned another way, so it may come back from being hidden turned so.
  bool symmetric = false;
};

// Both put the prop's origin amid its markers, and give it the take's axes in the first frame that
// shows them all. Both throw std::runtime_error with the reason if there is no rigid shape.

// Each column of `markers` is one of the prop's markers.
DefinedProp define_prop(const std::string& name, const MarkerTake& markers);
// `points` shows the prop and little else, with no regard to names and order.
DefinedProp discover_prop(const std::string& name, const MarkerTake& points);

// Each prop's frames. It takes no notice of the names in `points`, and blanks those that it uses.
std::vector<std::vector<PropFrame>> track_props(std::span<const Prop> props, MarkerTake& points,
                                                bool live);

// The prop as a body of one joint. Offline it moves evenly through frames where it is not seen.
// It has the clock of `beside`, a motion of the same take.
Motion prop_motion(const PropPerformance& performance, const Motion& beside, bool live);

}  // namespace sinew::inline core
