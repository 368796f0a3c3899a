#include "server/baked_clip.hpp"
#include "core/fit/point_names.hpp"

namespace sinew::server {
namespace {

std::vector<std::size_t> stray_columns(const pipeline::Take& take, const MarkerTake& points) {
  std::vector<std::size_t> columns;
  for (std::size_t c = 0; c < points.names.size(); ++c) {
    const auto left = std::ranges::find(take.left_out, points.names[c], &LeftOut::name);
    const auto wears = [&](const pipeline::Performance& performance) {
      return std::ranges::count(performance.columns, std::optional(c)) > 0;
    };
    const bool is_stray = left == take.left_out.end()
                              ? is_unlabelled(points.names[c])
                              : left->reason != LeftOut::Reason::kVirtual &&
                                    left->reason != LeftOut::Reason::kModelOutput;
    if (is_stray && std::ranges::none_of(take.performances, wears)) columns.push_back(c);
  }
  return columns;
}

std::map<std::string, float> expressions_in(const Motion& motion, std::size_t frame) {
  std::map<std::string, float> weights;
  for (std::size_t m = 0; m < motion.frames[frame].morphs.size(); ++m)
    weights[motion.morphs[m]] = motion.frames[frame].morphs[m];
  return weights;
}

proto::StreamFrame frame_of_result(const pipeline::RecipeResult& result, const MarkerTake& strays,
                                   std::size_t f) {
  proto::StreamFrame shown{.stamp = {static_cast<std::int64_t>(f)},
                           .time_s = f / result.actors[0].retargeted.motion.rate};
  if (const auto& start = result.actors[0].retargeted.motion.start.timecode)
    shown.timecode = start->after(shown.time_s);
  if (f < strays.frame_count) shown.points = seen_points(strays.frame(f));
  for (std::size_t a = 0; a < result.actors.size(); ++a) {
    const Motion& worn = result.actors[a].retargeted.motion;
    proto::StreamFrame::Actor& actor = shown.actors.emplace_back(
        proto::StreamFrame::Actor{.id = static_cast<std::uint32_t>(a + 1),
                                  .tracked = worn.frames[f].tracked,
                                  .character_pose = worn.frames[f].pose,
                                  .feet = worn.frames[f].feet,
                                  .expressions = expressions_in(worn, f)});
    const Motion& solved = result.actors[a].solved.motion;
    if (solved.frames.empty()) continue;
    const auto markers = result.take.performances[a].markers.frame(f);
    actor.markers.assign(markers.begin(), markers.end());
    actor.pose = solved.frames[f].pose;
    actor.feet = solved.frames[f].feet;
  }
  for (const PropPerformance& one : result.take.props) shown.props.push_back(one.frames[f]);
  return shown;
}

}  // namespace

MarkerTake shown_points(const pipeline::RecipeResult& result) {
  MarkerTake points = result.cleaned;
  transform(points, result.take.unit_factor * world_from_file(result.take.up).toRotationMatrix());
  return points;
}

BakedClip baked_clip_of(const std::shared_ptr<const pipeline::RecipeResult>& result,
                        const std::shared_ptr<const Character>& character,
                        const std::string& route) {
  const pipeline::Take& take = result->take;
  const Motion& first = result->actors[0].retargeted.motion;
  proto::StreamScene scene{.name = take.path.filename().string(), .rate = first.rate};
  for (const PropPerformance& one : take.props) scene.props.push_back(one.prop);
  for (const pipeline::Performance& performance : take.performances) {
    scene.actors.push_back({static_cast<std::uint32_t>(scene.actors.size() + 1),
                            performance.actor.name, performance.markers.names,
                            performance.actor.skeleton, character, route});
  }
  const MarkerTake points = shown_points(*result);
  const auto strays =
      std::make_shared<const MarkerTake>(select_markers(points, stray_columns(take, points)));
  return {std::move(scene), first.frames.size(),
          [result, strays](std::size_t f) { return frame_of_result(*result, *strays, f); },
          take.media};
}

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
      if (role.markers != nullptr) actor.marker_names = role.markers->names;
      std::ranges::copy(role.props, std::back_inserter(scene.props));
    }
    scene.actors.push_back(std::move(actor));
  }
  const auto frame_at = [film](std::size_t index) {
    proto::StreamFrame frame{.stamp = {static_cast<std::int64_t>(index)},
                             .time_s = index / film->script.rate,
                             .scenery = film->frames[index]};
    if (const auto& start = film->script.start; start && start->timecode)
      frame.timecode = start->timecode->after(frame.time_s);
    for (const pipeline::edits::Film::Player& player : film->players) {
      PoseFrame posed = film->pose(player, index);
      const std::vector<Prop>& props = film->script.roles[player.role].props;
      for (std::size_t p = 0; p < props.size() && !player.extra; ++p)
        frame.props.push_back({posed.props[p], true, std::vector<Sample>(props[p].offsets.size())});
      frame.actors.push_back({.id = static_cast<std::uint32_t>(frame.actors.size() + 1),
                              .tracked = true,
                              .markers = film->markers(player, index),
                              .character_pose = std::move(posed.pose),
                              .feet = posed.feet,
                              .expressions = film->morphs(player, index)});
    }
    return frame;
  };
  return {std::move(scene), film->frames.size(), frame_at, script.media};
}

}  // namespace sinew::server
