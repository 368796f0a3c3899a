#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/body/actor.hpp"
#include "core/body/skeleton_template.hpp"

namespace sinew::inline core {

// What a marker's name says of its place. It is evidence, which the motion may overrule.
struct MarkerClue {
  // As if it were on the left; kNoJoint if the name says nothing of a segment.
  JointIndex bone = kNoJoint;
  Vec3 offset = Vec3::Zero();
  // False if the name says only which segment it is on.
  bool exact = false;
  // 1 for the left, -1 for the right, and 0 if it does not say.
  int side = 0;
  // Which finger of that hand, counted in the template's order.
  std::optional<std::size_t> finger;
  // It names a chair, a ball or the like.
  bool is_object = false;

  bool names_segment() const { return bone != kNoJoint; }
};

// One for each name, by the marker names of the skeleton's template and by its joints' own.
std::vector<MarkerClue> read_names(const Skeleton& skeleton, std::span<const std::string> names);

// Whether many of them name parts that people lack.
bool names_an_animal(std::span<const std::string> names);

// The clue of a marker whose place is known.
MarkerClue clue_of(const Skeleton& skeleton, const WornMarker& marker);

// The clue's place, on its side.
WornMarker place_of(const Skeleton& skeleton, const MarkerClue& clue);

// Whether the clue has to be given a side before it has a place.
bool lacks_side(const Skeleton& skeleton, const MarkerClue& clue);

enum class NameAgreement : std::uint8_t { kSilent, kAgrees, kOtherSide, kDisagrees };

// Of a name with the place that its marker turned out to have.
NameAgreement agreement_of(const Skeleton& skeleton, const MarkerClue& clue,
                           const WornMarker& marker);

}  // namespace sinew::inline core
