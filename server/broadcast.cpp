#include "server/broadcast.hpp"

namespace sinew::server {

proto::StreamScene scene_of(const std::string& name, const pipeline::LiveSetup& setup,
                            const pipeline::LivePipeline& pipeline) {
  proto::StreamScene scene{name, setup.rate, pipeline.delay_s(), setup.rig.cameras,
                           {},   setup.props};
  scene.character_scale = pipeline.character_scale();
  for (const auto& [actor, character] : pipeline.cast()) {
    proto::StreamScene::Actor& shown = scene.actors.emplace_back();
    shown.id = scene.actors.size();
    shown.name = actor.name;
    for (const WornMarker& marker : actor.markers) shown.marker_names.push_back(marker.name);
    if (!actor.markers.empty()) shown.skeleton = actor.skeleton;
    shown.character = character;
  }
  return scene;
}

proto::StreamFrame for_viewers(const pipeline::LiveFrame& live, double rate) {
  proto::StreamFrame frame{live.stamp, static_cast<double>(live.stamp.index) / rate};
  frame.points = live.strays;
  frame.props = live.props;
  for (const pipeline::LiveFrame::Performer& performer : live.performers) {
    proto::StreamFrame::Actor& actor = frame.actors.emplace_back();
    actor.id = frame.actors.size();
    actor.markers = performer.markers;
    if (performer.actor) actor.pose = performer.actor->pose;
    if (!performer.character) continue;
    actor.character_pose = performer.character->pose;
    actor.tracked = performer.character->tracked;
    actor.feet = performer.character->feet;
  }
  return frame;
}

}  // namespace sinew::server
