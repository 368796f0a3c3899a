#include "client/desktop/director.hpp"

#include <algorithm>
#include <utility>

#include "sinew/v1/document.pb.h"

namespace sinew::client {
namespace {

// Long enough that the floor does not sway with each step, and short enough to keep a runner in
// view.
constexpr double kFollowLagS = 0.3;
// Hips within this height of the target do not move it up or down.
constexpr double kFreeHeightM = 0.8;
// So that several actors start in view, the eye is this much farther than they are apart.
constexpr double kRoomAroundM = 2;

}  // namespace

MarkerMarks marker_marks(const FeedState& feed, const v1::Document* document) {
  MarkerMarks marks;
  for (const Notice& notice : feed.notices) {
    if (notice.kind.starts_with("marker_")) marks[notice.subject] = kDoubtedColour;
  }
  if (document == nullptr || !feed.frame) return marks;
  const auto frame = static_cast<double>(feed.frame->stamp.index);
  for (const v1::Lane& lane : document->lanes()) {
    for (const v1::Span& span : lane.spans()) {
      if (frame < span.first_frame() || frame > span.last_frame()) continue;
      for (const std::string& name : span.markers())
        marks.emplace(name, span.kind() == "doubt" ? kDoubtedColour : kRepairedColour);
    }
  }
  return marks;
}

void Director::jump() {
  painter_.jump();
  on_subject_ = false;
}

void Director::follow(const Picture& picture, double elapsed_s) {
  Vec3 goal = picture.subjects.center();
  goal.y() = std::clamp(Orbit().target.y(), goal.y() - kFreeHeightM / 2, goal.y() + kFreeHeightM);
  if (!std::exchange(has_framed_, true))
    orbit.distance_m =
        std::max({orbit.distance_m, picture.subjects.sizes().maxCoeff() + kRoomAroundM,
                  2.7 * picture.tallest_m});
  const double share = std::exchange(on_subject_, true) ? -std::expm1(-elapsed_s / kFollowLagS) : 1;
  orbit.target += share * (goal - orbit.target);
}

Picture Director::direct(const FeedState& feed, const Viewport& viewport, Looks& looks,
                         double elapsed_s) {
  Picture picture;
  if (feed.frame) {
    if (std::exchange(jumps_, feed.jumps) != feed.jumps) jump();
    if (std::abs(feed.frame->stamp.index - std::exchange(index_, feed.frame->stamp.index)) >
        feed.scene->rate)
      painter_.jump();
    if (!faces_actor_) face_actor(*feed.scene, *feed.frame);
    Toggles shown = toggles;
    shown.on_actor = reference && reference->through;
    if (shown.on_actor) shown.side_by_side = shown.cameras = false;
    picture = painter_.paint({*feed.scene, *feed.frame, shown, orbit, marks, looks});
    if (toggles.trails && toggles.markers) {
      for (std::size_t i = 1; i < feed.recent.size(); ++i)
        add_trails(picture, *feed.recent[i - 1].frame, *feed.recent[i].frame,
                   static_cast<double>(i) / feed.recent.size());
    }
    if (toggles.follow && !picture.subjects.isEmpty()) follow(picture, elapsed_s);
  }
  picture.eye = orbit.eye_in(viewport);
  picture.centre = orbit.target;
  if (feed.frame && feed.frame->scenery.shot && toggles.shot) {
    const Shot& shot = *feed.frame->scenery.shot;
    picture.eye = {shot.world_from_camera,
                   2 * std::tan(std::clamp(shot.field_of_view, 0.01, 3.0) / 2), 0.05, viewport};
  }
  if (reference) picture.plate = plate_of(*reference, picture.eye);
  return picture;
}

void Director::reset_view() {
  orbit = {};
  view_ = ViewFrom::kAslant;
  toggles.follow = toggles.shot = true;
  faces_actor_ = on_subject_ = has_framed_ = false;
}

void Director::look_from(ViewFrom view) {
  view_ = view;
  toggles.shot = faces_actor_ = false;
}

void Director::face_actor(const proto::StreamScene& scene, const proto::StreamFrame& frame) {
  for (const proto::StreamFrame::Actor& actor : frame.actors) {
    if (!actor.character_pose) continue;
    // The hips' sideways axis gives the heading even when the actor bends over.
    const Vec3 left =
        hips_of(*scene.find(actor.id)->character, *actor.character_pose).rotation * Vec3::UnitX();
    const std::array yaws{Orbit().yaw, 0.0, kPi / 2, 0.0};
    const std::array pitches{orbit.pitch, 0.0, 0.0, kPi / 2};
    orbit.yaw = yaws.at(static_cast<std::size_t>(view_)) + std::atan2(-left.z(), left.x());
    orbit.pitch = pitches.at(static_cast<std::size_t>(view_));
    faces_actor_ = true;
    return;
  }
}

}  // namespace sinew::client
