#pragma once

#include <optional>
#include <span>

#include "core/detect/set_model.hpp"
#include "core/math/for_each.hpp"

namespace sinew::inline core {

enum class Likeness : std::uint8_t {
  // The body may lie otherwise.
  kFaint,
  // It wears another set, which is so much alike that the columns are on the right bones.
  kClose,
  // It wears this set, perhaps with some markers left off and some added.
  kSame
};

// A known marker set among trajectories that have no names.
struct Recognition {
  const SetLayout* layout = nullptr;
  SiteColumns columns;
  // Against the template.
  double size = 1;
  // Columns that move with the same body, but are none of the set's markers.
  std::vector<std::size_t> extras;
  Likeness likeness = Likeness::kFaint;
  // It fits well, and no other set comes near.
  bool unrivalled = false;
};

// The set that is most like what one of the bodies in the take wears; none if no body is like any.
// It may be of any size, in any pose and among other points. `earlier` is an answer to improve on.
std::optional<Recognition> recognise_set(const MarkerTake& take, std::span<const SetLayout> layouts,
                                         const Recognition& earlier = {},
                                         ForEach for_each = one_by_one);

}  // namespace sinew::inline core
