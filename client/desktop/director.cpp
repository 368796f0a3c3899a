#include "client/desktop/director.hpp"

#include <algorithm>
#include <utility>

namespace sinew::view {
namespace {

// Long enough that the floor does not sway with each step, and short enough to keep a runner in
// view.
constexpr double kFollowLagS = 0.3;
// Hips within this height of the target do not move it up or down.
constexpr double kFreeHeightM = 0.8;
// So that several actors start in view, the eye is this much farther than they are apart.
constexpr double kRoomAroundM = 2;

}  // namespace

Picture Director::direct(const FeedState& feed, double elapsed_s) {
  if (!feed.frame) return {};
  if (std::exchange(jumps_, feed.jumps) != feed.jumps) {
    painter_.jump();
    on_subject_ = false;
  }
  if (!faces_actor_) face_actor(*feed.scene, *feed.frame);
  Picture picture = painter_.paint(*feed.scene, *feed.frame, toggles, orbit);
  if (toggles.follow && !picture.subjects.isEmpty()) {
    Vec3 goal = picture.subjects.center();
    goal.y() = std::clamp(Orbit().target.y(), goal.y() - kFreeHeightM / 2, goal.y() + kFreeHeightM);
    const double across_m = picture.subjects.sizes().maxCoeff() + kRoomAroundM;
    if (!on_subject_) orbit.distance_m = std::max(orbit.distance_m, across_m);
    const double share =
        std::exchange(on_subject_, true) ? -std::expm1(-elapsed_s / kFollowLagS) : 1;
    orbit.target += share * (goal - orbit.target);
  }
  return picture;
}

void Director::reset_view() {
  orbit = {};
  toggles.follow = true;
  faces_actor_ = on_subject_ = false;
}

void Director::face_actor(const StreamScene& scene, const StreamFrame& frame) {
  for (const StreamFrame::Actor& actor : frame.actors) {
    if (!actor.character_pose) continue;
    // The hips' sideways axis gives the heading even when the actor bends over.
    const Vec3 left =
        hips_of(*scene.find(actor.id)->character, *actor.character_pose).rotation * Vec3::UnitX();
    orbit.yaw = Orbit().yaw + std::atan2(-left.z(), left.x());
    faces_actor_ = true;
    return;
  }
}

}  // namespace sinew::view
