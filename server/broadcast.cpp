#include "server/broadcast.hpp"

namespace sinew {

StreamScene scene_of(const std::string& name, const LiveSetup& setup,
                     const LivePipeline& pipeline) {
  StreamScene scene{name, setup.rate, pipeline.delay_s(), setup.rig.cameras, {}, setup.props};
  for (const auto& [actor, character] : pipeline.cast()) {
    StreamScene::Actor& shown = scene.actors.emplace_back();
    shown.id = scene.actors.size();
    shown.name = actor.name;
    for (const WornMarker& marker : actor.markers) shown.marker_names.push_back(marker.name);
    if (!actor.markers.empty()) shown.skeleton = actor.skeleton;
    shown.character = character;
  }
  return scene;
}

StreamFrame for_viewers(const LiveFrame& live, double rate) {
  StreamFrame frame{live.stamp, static_cast<double>(live.stamp.index) / rate};
  frame.points = live.strays;
  frame.props = live.props;
  for (const LiveFrame::Performer& performer : live.performers) {
    StreamFrame::Actor& actor = frame.actors.emplace_back();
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

}  // namespace sinew
