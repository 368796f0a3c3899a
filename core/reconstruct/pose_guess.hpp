#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/math/random.hpp"
#include "core/reconstruct/view.hpp"

namespace sinew {

// How a camera may have been turned, if its glimpses are of these points, and none is known to be
// of which. Two glimpses are drawn, and each two points that would be as far apart in the image
// give a turn; the one that puts the most points on glimpses wins. The work is bounded, so many
// calls may be needed. The result takes directions in the camera's old frame to its new one.
std::optional<Quat> guess_turn(const View& view, std::span<const Vec3> points, Random& random);

}  // namespace sinew
