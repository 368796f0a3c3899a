#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "core/math/types.hpp"
#include "core/text/letters.hpp"

namespace sinew::inline core {

struct NamedColour {
  std::string_view name;
  // In sRGB.
  std::array<double, 3> rgb;
};

// Those that markers are sold in.
inline constexpr auto kMarkerColours = std::to_array<NamedColour>({{"white", {1, 1, 1}},
                                                                   {"red", {1, 0.1, 0.1}},
                                                                   {"orange", {1, 0.5, 0}},
                                                                   {"yellow", {1, 1, 0}},
                                                                   {"green", {0.1, 1, 0.1}},
                                                                   {"cyan", {0, 1, 1}},
                                                                   {"blue", {0.1, 0.2, 1}},
                                                                   {"pink", {1, 0.1, 0.7}}});

inline std::optional<Vec3> colour_named(std::string_view name) {
  for (const NamedColour& colour : kMarkerColours) {
    if (colour.name == lower_case(name)) return Vec3(colour.rgb.data());
  }
  return std::nullopt;
}

// "auto" for none, and empty for one that has no name.
inline std::string_view name_of_colour(const std::optional<Vec3>& rgb) {
  for (const NamedColour& colour : kMarkerColours) {
    if (rgb && rgb->isApprox(Vec3(colour.rgb.data()), 0.01)) return colour.name;
  }
  return rgb ? "" : "auto";
}

// Too grey to be told by its hue.
inline bool is_colourless(const Vec3& rgb) { return rgb.maxCoeff() - rgb.minCoeff() < 0.15; }

}  // namespace sinew::inline core
