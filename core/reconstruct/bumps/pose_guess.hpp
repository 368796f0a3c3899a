#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/math/random.hpp"
#include "core/reconstruct/view.hpp"

namespace sinew::inline core {

// How a camera may have been turned, if its observations are of these points, and none is known to
// be of which. Two observations are drawn, and each two points that would be as far apart in the
// image give a rotation; the one that puts the most points on observations wins. The work is
// bounded, so many calls may be needed. The result takes directions in the camera's old frame to
// its new one.
std::optional<Quat> guess_rotation(const View& view, std::span<const Vec3> points, Random& random);

}  // namespace sinew::inline core
