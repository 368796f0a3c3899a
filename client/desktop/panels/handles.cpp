#include "client/desktop/panels/handles.hpp"

#include "proto/body_messages.hpp"

namespace sinew::client {
namespace {

constexpr double kPickPixels = 11;

const Pick* under_mouse(std::span<const Pick> picks, const Eye& eye) {
  const Pick* nearest = nullptr;
  double least = ImGui::GetIO().WantCaptureMouse ? 0 : kPickPixels;
  for (const Pick& pick : picks) {
    const std::optional<Vec2> pixel = eye.pixel_of(pick.position);
    if (!pixel) continue;
    if (!pick.name.empty()) set_landmark("At " + pick.name, pixel);
    const double distance = (*pixel - as_vec2(ImGui::GetMousePos())).norm();
    if (distance < least) std::tie(nearest, least) = std::pair(&pick, distance);
  }
  return nearest;
}

void ring(const Eye& eye, const Vec3& point, const Vec3& colour, float alpha = 1) {
  if (const auto pixel = eye.pixel_of(point))
    ImGui::GetBackgroundDrawList()->AddCircle(im_point(*pixel), 9, ink(colour, alpha), 24, 2);
}

void move_eye(Director& director, const Picture& picture) {
  const ImGuiIO& input = ImGui::GetIO();
  if (input.WantCaptureMouse) return;
  const Vec2 drag = as_vec2(input.MouseDelta) / picture.eye.viewport.size.y();
  const auto held = [&](int button) {
    return ImGui::IsMouseDragging(button, 2) && !drag.isZero() && drag.allFinite();
  };
  const bool left = held(ImGuiMouseButton_Left);
  const bool pans =
      held(ImGuiMouseButton_Right) || held(ImGuiMouseButton_Middle) || (left && input.KeyShift);
  if (left || pans || input.MouseWheel != 0) director.toggles.shot = false;
  director.orbit.zoom(input.MouseWheel);
  if (pans) {
    director.orbit.pan(drag);
    director.toggles.follow = false;
  } else if (left) {
    director.orbit.rotate(drag);
  }
}

}  // namespace

bool Handles::pose_bones(Session& session, const Picture& picture) {
  if (session.document() == nullptr || session.document()->kind() != "edits") return false;
  for (const Pick& joint : picture.joints) {
    if (const auto pixel = picture.eye.pixel_of(joint.position))
      ImGui::GetBackgroundDrawList()->AddCircleFilled(im_point(*pixel), 2, ink(kTextColour, 0.55));
  }
  const auto shown = std::ranges::find_if(picture.joints, [&](const Pick& joint) {
    return bone && joint.actor == bone->actor && joint.name == bone->name;
  });
  if (shown != picture.joints.end() && !gesture_.is_on() &&
      gizmo_.work(session, picture.eye, *shown))
    return true;
  return drag_limbs(session, picture);
}

bool Handles::drag_limbs(Session& session, const Picture& picture) {
  const std::span limbs(picture.limbs);
  const Pick* limb = under_mouse(limbs, picture.eye);
  for (const Pick& each : limbs)
    ring(picture.eye, each.position, kWaitingColour, &each == limb ? 1 : 0.45);
  if (limb != nullptr && ImGui::IsMouseClicked(ImGuiMouseButton_Left)) {
    std::tie(limb_, eye_) = std::pair(*limb, picture.eye);
    bone = *limb;
    picked.reset();
    gesture_.begin();
  }
  if (!gesture_.is_on()) return false;
  const Vec3 by = eye_.dragged(limb_.position, gesture_.pixels());
  ring(picture.eye, limb_.position + by, kTextColour);
  v1::Change change;
  v1::MoveLimb& move = *change.mutable_move_limb();
  move.set_actor(limb_.actor);
  move.set_joint(limb_.name);
  move.set_frame(session.frame());
  proto::pack(by, *move.mutable_by());
  gesture_.follow(session, change);
  return true;
}

void Handles::pick(const Picture& picture) {
  const ImGuiIO& input = ImGui::GetIO();
  const Pick* marker = under_mouse(picture.markers, picture.eye);
  const Pick* joint = under_mouse(picture.joints, picture.eye);
  const auto distance = [&](const Pick* one) {
    return one == nullptr ? HUGE_VAL
                          : (*picture.eye.pixel_of(one->position) - as_vec2(input.MousePos)).norm();
  };
  (distance(joint) < distance(marker) ? marker : joint) = nullptr;
  if (const Pick* either = marker != nullptr ? marker : joint)
    ImGui::SetTooltip("%s", either->name.empty() ? "no name" : either->name.c_str());
  if (!input.WantCaptureMouse && ImGui::IsMouseReleased(ImGuiMouseButton_Left) &&
      input.MouseDragMaxDistanceSqr[ImGuiMouseButton_Left] < 9) {
    picked = marker != nullptr ? std::optional(*marker) : std::nullopt;
    bone = joint != nullptr ? std::optional(*joint) : std::nullopt;
    if (!input.KeyCtrl) points.clear();
    if (marker != nullptr && std::ranges::count(points, marker->position) == 0 &&
        (marker->name.empty() || input.KeyCtrl))
      points.push_back(marker->position);
  }
  for (const Pick& each : picture.joints) {
    if (bone && each.actor == bone->actor && each.name == bone->name)
      ring(picture.eye, each.position, kAccentColour);
  }
  for (const Vec3& point : points) ring(picture.eye, point, kAccentColour);
  for (const Pick& each : picture.markers) {
    if (picked && !each.name.empty() && each.name == picked->name)
      ring(picture.eye, each.position, kAccentColour);
  }
}

void Handles::work(Session& session, const Picture& picture, Director& director) {
  const ImGuiIO& input = ImGui::GetIO();
  // GLFW numbers the letter keys as ASCII does the capitals.
  const auto pressed = [&](int key) {
    return !input.WantTextInput && !input.KeyCtrl && ImGui::IsKeyPressed(key, false);
  };
  if (pressed('F')) director.toggles.follow = !director.toggles.follow;
  if (pressed('C')) director.toggles.shot = !director.toggles.shot;
  if (pressed('R')) director.reset_view();
  for (const ViewFrom view : {ViewFrom::kFront, ViewFrom::kSide, ViewFrom::kTop}) {
    if (pressed('0' + static_cast<int>(view))) director.look_from(view);
  }
  if (pose_bones(session, picture)) return;
  pick(picture);
  move_eye(director, picture);
}

}  // namespace sinew::client
