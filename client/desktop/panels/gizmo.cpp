#include "client/desktop/panels/gizmo.hpp"

#include "client/desktop/widgets.hpp"
#include "core/math/rotation.hpp"
#include "proto/body_messages.hpp"

namespace sinew::client {
namespace {

constexpr double kRingPixels = 46;
constexpr double kArrowPixels = 78;
constexpr double kGizmoReachPixels = 7;
constexpr int kRingSteps = 64;
// An axis that points at the eye would otherwise go far for a pixel.
constexpr double kShortestGripShare = 0.25;

double metres_per_pixel(const Eye& eye, const Vec3& point) {
  return eye.dragged(point, {1, 0}).norm();
}

}  // namespace

std::pair<Gizmo::Grip, double> Gizmo::show_ring(const Eye& eye, const Vec3& centre,
                                                int axis) const {
  const Vec3 spoke = kRingPixels * metres_per_pixel(eye, centre) * Vec3::Unit((axis + 1) % 3);
  const auto point = [&](double angle) -> Vec3 {
    return centre + about(Vec3::Unit(axis), angle) * spoke;
  };
  constexpr double kStep = 2 * kPi / kRingSteps;
  std::pair<Grip, double> nearest{{true, axis}, HUGE_VAL};
  for (int i = 0; i < kRingSteps; ++i) {
    const auto from = eye.pixel_of(point(i * kStep));
    const auto to = eye.pixel_of(point((i + 1) * kStep));
    if (!from || !to) continue;
    const bool is_behind =
        eye.depth_of(point(i * kStep)) > eye.depth_of(centre) + 0.3 * spoke.norm();
    ImGui::GetBackgroundDrawList()->AddLine(im_point(*from), im_point(*to),
                                            ink(kAxisColours.at(axis), is_behind ? 0.25 : 1),
                                            is_lit(true, axis) ? 4 : 2);
    const Vec2 pace = (*to - *from) / kStep;
    if (is_behind || pace.norm() < kShortestGripShare * kRingPixels) continue;
    if (i % 16 == 8) set_landmark(std::string("Turn about ") + "XYZ"[axis], from);
    const double distance = (*from - as_vec2(ImGui::GetMousePos())).norm();
    if (distance < nearest.second) nearest = {{true, axis, pace}, distance};
  }
  return nearest;
}

std::pair<Gizmo::Grip, double> Gizmo::show_arrow(const Eye& eye, const Vec3& centre,
                                                 int axis) const {
  const double length = kArrowPixels * metres_per_pixel(eye, centre);
  const auto from = eye.pixel_of(centre);
  const auto tip = eye.pixel_of(centre + length * Vec3::Unit(axis));
  if (!from || !tip || (*tip - *from).norm() < kShortestGripShare * kArrowPixels)
    return {{}, HUGE_VAL};
  const Vec2 along = (*tip - *from).normalized();
  const Vec2 across = (is_lit(false, axis) ? 7 : 5) * Vec2(-along.y(), along.x());
  ImDrawList& list = *ImGui::GetBackgroundDrawList();
  list.AddLine(im_point(*from + 12 * along), im_point(*tip), ink(kAxisColours.at(axis), 0.7), 1.5);
  list.AddTriangleFilled(im_point(*tip + 9 * along), im_point(*tip - 5 * along + across),
                         im_point(*tip - 5 * along - across), ink(kAxisColours.at(axis)));
  set_landmark(std::string("Move along ") + "XYZ"[axis], tip);
  return {{false, axis, (*tip - *from) / length},
          (*tip - as_vec2(ImGui::GetMousePos())).norm() - 4};
}

bool Gizmo::work(Session& session, const Eye& eye, const Pick& bone) {
  std::optional<Grip> under_mouse;
  double least = ImGui::GetIO().WantCaptureMouse ? -HUGE_VAL : kGizmoReachPixels;
  for (int axis = 0; axis < 3; ++axis) {
    for (const auto& [grip, distance] :
         {show_ring(eye, bone.position, axis), show_arrow(eye, bone.position, axis)}) {
      if (distance < least) std::tie(under_mouse, least) = std::pair(grip, distance);
    }
  }
  if (!gesture_.is_on()) {
    grip_ = under_mouse;
    if (!grip_ || !ImGui::IsMouseClicked(ImGuiMouseButton_Left)) return false;
    gesture_.begin();
  }
  const Vec3 by = Vec3::Unit(grip_->axis) * gesture_.pixels().dot(grip_->pixels_per_unit) /
                  grip_->pixels_per_unit.squaredNorm();
  v1::Change change;
  const auto fill = [&](auto& asked) {
    asked.set_actor(bone.actor);
    asked.set_joint(bone.name);
    asked.set_frame(session.frame());
    proto::pack(by, *asked.mutable_by());
  };
  grip_->turns ? fill(*change.mutable_turn_bone()) : fill(*change.mutable_move_limb());
  gesture_.follow(session, change);
  return true;
}

}  // namespace sinew::client
