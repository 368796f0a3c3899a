#include "core/body/contact.hpp"

namespace sinew::inline core {

std::string name_of(const BodyPlace& place) {
  // By SegmentRole.
  constexpr std::array kWords{"body",     "seat",      "waist",   "back",  "neck",  "head",
                              "shoulder", "upper arm", "forearm", "hand",  "thigh", "knee",
                              "foot",     "toes",      "forearm", "finger"};
  std::string name = std::array{"right ", "", "left "}.at(place.side + 1);
  name += kWords.at(static_cast<std::size_t>(place.role));
  if (place.number > 0) name += ' ' + std::to_string(place.number + 1);
  return name;
}

}  // namespace sinew::inline core
