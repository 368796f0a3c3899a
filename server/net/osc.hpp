#pragma once

#include <initializer_list>
#include <string>
#include <variant>
#include <vector>

#include "core/math/types.hpp"

namespace sinew::server {

// Open Sound Control, as it is sent.

// To Unity's left-handed axes, or back: the mirror in X.
inline Quat mirrored_for_unity(const Quat& q) { return {q.w(), q.x(), -q.y(), -q.z()}; }
inline Vec3 mirrored_for_unity(const Vec3& v) { return {-v.x(), v.y(), v.z()}; }

// A vector is three floats, and a rotation is four: x, y, z and w.
using OscArgument = std::variant<int, double, std::string, Vec3, Quat>;

std::string osc_message(const std::string& path, std::initializer_list<OscArgument> arguments = {});
// The messages in bundles that each fit one Ethernet packet.
std::vector<std::string> osc_bundles(const std::vector<std::string>& messages);

}  // namespace sinew::server
