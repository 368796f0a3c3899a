#include "client/desktop/between.hpp"

#include "core/smooth/pose_blend.hpp"

namespace sinew::client {
namespace {

constexpr double kFramesBehind = 1.5;

void draw_back(const Rigid3& from, Rigid3& to, double share) {
  to = {from.rotation.slerp(share, to.rotation),
        from.translation + share * (to.translation - from.translation)};
}

void draw_back(const proto::StreamFrame::Actor& from, proto::StreamFrame::Actor& to, double share) {
  if (from.id != to.id) return;
  if (from.pose && to.pose) to.pose = blend(*from.pose, *to.pose, share);
  if (from.character_pose && to.character_pose)
    to.character_pose = blend(*from.character_pose, *to.character_pose, share);
  for (std::size_t m = 0; m < to.markers.size(); ++m) {
    if (from.markers[m] && to.markers[m])
      *to.markers[m] += (1 - share) * (*from.markers[m] - *to.markers[m]);
  }
}

void draw_back(const SceneryFrame& from, SceneryFrame& to, double share) {
  for (std::size_t o = 0; o < std::min(from.objects.size(), to.objects.size()); ++o) {
    if (from.objects[o].visible)
      draw_back(from.objects[o].world_from_object, to.objects[o].world_from_object, share);
  }
  if (from.shot && to.shot && from.shot->camera == to.shot->camera)
    draw_back(from.shot->world_from_camera, to.shot->world_from_camera, share);
  for (std::size_t c = 0; c < std::min(from.cloths.size(), to.cloths.size()); ++c) {
    for (std::size_t p = 0; p < to.cloths[c].size(); ++p)
      to.cloths[c][p] += static_cast<float>(1 - share) * (from.cloths[c][p] - to.cloths[c][p]);
  }
}

}  // namespace

proto::StreamFrame frame_between(const proto::StreamFrame& from, proto::StreamFrame to,
                                 double share) {
  for (std::size_t a = 0; a < std::min(from.actors.size(), to.actors.size()); ++a)
    draw_back(from.actors[a], to.actors[a], share);
  for (std::size_t p = 0; p < std::min(from.props.size(), to.props.size()); ++p) {
    if (from.props[p].world_from_prop && to.props[p].world_from_prop)
      draw_back(*from.props[p].world_from_prop, *to.props[p].world_from_prop, share);
  }
  draw_back(from.scenery, to.scenery, share);
  return to;
}

proto::StreamFrame frame_to_show(const FeedState& feed, Clock::time_point now) {
  const auto& recent = feed.recent;
  if (recent.size() < 3) return *feed.frame;
  const auto interval = (recent.back().due - recent.front().due) / (std::ssize(recent) - 1);
  const auto shown = now - std::chrono::round<Clock::duration>(kFramesBehind * interval);
  const auto next = std::ranges::upper_bound(recent, shown, {}, &FeedState::Arrival::due);
  if (next == recent.end()) return *feed.frame;
  if (next == recent.begin()) return *next->frame;
  const FeedState::Arrival& last = *std::prev(next);
  return frame_between(*last.frame, *next->frame,
                       std::chrono::duration<double>(shown - last.due) / (next->due - last.due));
}

}  // namespace sinew::client
