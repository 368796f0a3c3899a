#include "pipeline/marker_faults.hpp"

#include <fmt/core.h>

namespace sinew::pipeline {

std::string_view name_of(MarkerFault::Kind kind) {
  constexpr std::array kNames{"marker_shifted", "marker_fallen", "marker_missing"};
  return kNames[static_cast<std::size_t>(kind)];
}

std::string describe(const MarkerFault& fault, const Actor& actor) {
  const std::string& name = actor.markers[fault.marker].name;
  if (fault.kind == MarkerFault::Kind::kMissing) {
    return name + " is no longer seen; it may be covered or have fallen off";
  }
  const std::string what =
      fault.kind == MarkerFault::Kind::kFallen
          ? "has fallen off"
          : fmt::format("has shifted by about {:.0f} mm", 1000 * fault.distance_m);
  return fmt::format("{} {}, and is left out of the solve", name, what);
}

Notice as_notice(const MarkerFault& fault, const Actor& actor) {
  const std::string& marker = actor.markers[fault.marker].name;
  return {std::string(name_of(fault.kind)), actor.name + ":" + marker,
          actor.name + ": " + (fault.end ? marker + " is back" : describe(fault, actor)),
          fault.end.has_value()};
}

}  // namespace sinew::pipeline
