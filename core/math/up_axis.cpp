#include "core/math/up_axis.hpp"

#include <cctype>
#include <string>

#include "core/math/rotation.hpp"

namespace sinew::inline core {

std::string_view to_string(UpAxis up) {
  constexpr std::array<std::string_view, 6> kNames{"+Y", "+Z", "+X", "-Y", "-Z", "-X"};
  return kNames.at(static_cast<std::size_t>(up));
}

Vec3 direction(UpAxis up) {
  const std::string_view name = to_string(up);
  return Vec3::Unit(name[1] - 'X') * (name[0] == '+' ? 1 : -1);
}

Quat world_from_file(UpAxis up) {
  if (up == UpAxis::kMinusY) return about(Vec3::UnitX(), kPi);
  if (up == UpAxis::kPlusY) return Quat::Identity();
  return about(direction(up).cross(Vec3::UnitY()), kPi / 2);
}

std::optional<UpAxis> parse_up_axis(std::string_view text) {
  std::string name = text.size() == 1 ? "+" : "";
  for (const unsigned char letter : text) name += static_cast<char>(std::toupper(letter));
  for (const UpAxis up : kUpAxes) {
    if (to_string(up) == name) return up;
  }
  return std::nullopt;
}

}  // namespace sinew::inline core
