#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/math/types.hpp"

namespace sinew::inline core {

// The axis of a file or a rig that points away from the floor.
enum class UpAxis : std::uint8_t { kPlusY, kPlusZ, kPlusX, kMinusY, kMinusZ, kMinusX };

inline constexpr std::array kUpAxes{UpAxis::kPlusY,  UpAxis::kPlusZ,  UpAxis::kPlusX,
                                    UpAxis::kMinusY, UpAxis::kMinusZ, UpAxis::kMinusX};

Vec3 direction(UpAxis up);

// The quarter or half turn that makes `up` the world's +Y.
Quat world_from_file(UpAxis up);

// "+Y", "-Z" and so on. Parsing takes either letter case, and no sign for "+".
std::string_view to_string(UpAxis up);
std::optional<UpAxis> parse_up_axis(std::string_view text);

}  // namespace sinew::inline core
