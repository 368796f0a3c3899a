#include "server/baked_clip.hpp"

namespace sinew::server {

BakedClip baked_clip_of(const std::shared_ptr<const pipeline::edits::Film>& film,
                        CharacterCatalog& catalog) {
  const pipeline::edits::Script& script = film->script;
  proto::StreamScene scene{
      .name = script.path.filename().string(), .rate = script.rate, .scenery = film->scenery};
  for (Scenery::Object& object : scene.scenery.objects) {
    if (object.kind == ObjectKind::kModel)
      object.model_file = catalog.offer_model(object.model_file);
  }
  for (const pipeline::edits::Film::Player& player : film->players) {
    proto::StreamScene::Actor actor{static_cast<std::uint32_t>(scene.actors.size() + 1),
                                    player.name};
    if (player.extra) {
      actor.character = scene.actors[player.role].character;
      actor.character_file = scene.actors[player.role].character_file;
    } else {
      // Viewers fetch its looks once, however large the crowd.
      const pipeline::edits::Role& role = script.roles[player.role];
      const Character& character = role.file->character;
      actor.character = std::make_shared<Character>(character.name, character.skeleton,
                                                    character.parts, character.bones);
      actor.character_file = catalog.offer_character(role.character, role.bones);
    }
    scene.actors.push_back(std::move(actor));
  }
  const auto frame_at = [film](std::size_t index) {
    proto::StreamFrame frame{.stamp = {static_cast<std::int64_t>(index)},
                             .time_s = index / film->script.rate,
                             .scenery = film->frames[index]};
    for (const pipeline::edits::Film::Player& player : film->players) {
      PoseFrame posed = film->pose(player, index);
      frame.actors.push_back({.id = static_cast<std::uint32_t>(frame.actors.size() + 1),
                              .tracked = true,
                              .character_pose = std::move(posed.pose),
                              .feet = posed.feet,
                              .expressions = film->morphs(player, index)});
    }
    return frame;
  };
  return {std::move(scene), film->frames.size(), frame_at};
}

}  // namespace sinew::server
