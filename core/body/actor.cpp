#include "core/body/actor.hpp"

#include <algorithm>

#include "core/body/skeleton_template.hpp"

namespace sinew::inline core {

void free_marked_toes(Actor& actor) {
  for (const Leg& leg : legs_of(actor.skeleton)) {
    const bool marked = std::ranges::count(actor.markers, leg.toes, &WornMarker::bone) > 0;
    actor.skeleton.joints[leg.toes].kind = marked ? JointKind::kHinge : JointKind::kFixed;
  }
}

std::vector<Vec3> marker_positions(const Actor& actor, const Pose& pose) {
  const std::vector<Placement> world = forward_kinematics(actor.skeleton, pose);
  std::vector<Vec3> positions;
  positions.reserve(actor.markers.size());
  for (const WornMarker& marker : actor.markers) {
    positions.push_back(world[marker.bone] * marker.offset);
  }
  return positions;
}

}  // namespace sinew::inline core
