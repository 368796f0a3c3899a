#pragma once

#include <array>
#include <span>

#include "core/props/prop.hpp"

namespace sinew::inline core {

// How far a point may be from its marker's place on a prop.
inline constexpr double kPropToleranceM = 0.004;

// Which points are a prop's markers.
struct PropMatch {
  Rigid3 world_from_prop;
  // For each marker, an index into the points.
  std::array<std::optional<std::uint32_t>, Prop::kMostMarkers> points{};
  std::size_t count = 0;
  double mean_error_m = 0;
};

// Gives each marker the nearest point within `reach_m` of where `guess` puts it, and fits the prop
// to those that agree. Its count is 0 unless three do that are not in a line.
PropMatch match_near(const Prop& prop, const Rigid3& guess, std::span<const Vec3> points,
                     double reach_m);

// Appends every way to lay three or more of the markers on points, one of which is `anchor`. It
// takes what it does from `work`, and stops when that runs out.
void match_around(const Prop& prop, std::span<const Vec3> points, std::size_t anchor,
                  std::vector<PropMatch>& matches, std::ptrdiff_t& work);

// The largest distance between two of its markers.
double diameter(const Prop& prop);

// Whether the points are far enough off one line to show a rotation about it.
bool spans_a_plane(std::span<const Vec3> points);

}  // namespace sinew::inline core
