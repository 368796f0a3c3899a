#pragma once

#include <array>
#include <optional>

#include "core/body/markers.hpp"
#include "core/fit/actor_fit.hpp"
#include "core/math/up_axis.hpp"

namespace sinew::inline core {

// What bare points say of which way is up. Costs are negative logs of the odds.
class UpOdds {
 public:
  explicit UpOdds(const MarkerTake& samples);

  // For a body whose feet are among the points, or are not.
  double cost(UpAxis up, bool with_feet) const;
  // The same for one that stands along `upright`, with whichever axis suits it best.
  double cost(const Vec3& upright, bool with_feet) const;
  // The likeliest first.
  std::array<UpAxis, 6> ranked(bool with_feet) const;
  // The share of frames whose lowest point lies where a floor at the origin would put a foot.
  double on_floor(UpAxis up) const { return on_floor_[static_cast<std::size_t>(up)]; }

 private:
  std::array<double, 6> costs_{}, on_floor_{};
  bool walks_ = false;
};

struct FoundUp {
  UpAxis axis = UpAxis::kPlusY;
  // Another that is nearly as likely, if there is one.
  std::optional<UpAxis> rival;
};

// The axis that a fitted actor stands along, and that has the floor at its origin.
FoundUp find_up_axis(const ActorFit& fit, const MarkerTake& samples);

// The same from bare points, for an actor who is not yet found among them.
UpAxis find_up_axis(const MarkerTake& points);

}  // namespace sinew::inline core
