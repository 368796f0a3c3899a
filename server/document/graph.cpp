#include "server/document/graph.hpp"

#include "core/math/rotation.hpp"

namespace sinew::server {
namespace {

constexpr std::size_t kMostGraphSamples = 4000;

using GraphValue = std::function<Sample(const proto::StreamFrame::Actor&)>;

GraphValue marker_places(const proto::StreamScene::Actor& known, const std::string& name) {
  const std::size_t m = std::ranges::find(known.marker_names, name) - known.marker_names.begin();
  if (m == known.marker_names.size()) throw HttpError(404, "The actor has no such marker.");
  return [m](const proto::StreamFrame::Actor& actor) {
    return actor.markers[m] ? Sample(1000 * *actor.markers[m]) : std::nullopt;
  };
}

// The actor's, or where only a character is shown, that one's.
GraphValue joint_angles(const proto::StreamScene::Actor& known, const std::string& name) {
  const bool is_solved = known.skeleton.size() > 0;
  const Character& character = *known.character;
  std::optional<JointIndex> joint = (is_solved ? known.skeleton : character.skeleton).find(name);
  if (!is_solved && character.bones.contains(name)) joint = character.bones.at(name);
  if (!joint) throw HttpError(404, "The actor has no such joint.");
  return [is_solved, j = *joint,
          last = Vec3(0, 0, 0)](const proto::StreamFrame::Actor& actor) mutable {
    const std::optional<Pose>& pose = is_solved ? actor.pose : actor.character_pose;
    if (!pose) return Sample();
    // Past half a turn it goes on, where the shortest rotation would jump.
    const Vec3 near = log_rotation(pose->rotations[j]);
    const Vec3 axis = near.normalized();
    last = near + 2 * kPi * std::round((last - near).dot(axis) / (2 * kPi)) * axis;
    return Sample(last / radians(1));
  };
}

}  // namespace

v1::Graph graph_of(const BakedClip& clip, const HttpRequest& request) {
  const std::size_t actor =
      number_in_query(request, "actor", 0, clip.scene.actors.size() - 1.0).value_or(0);
  const proto::StreamScene::Actor& known = clip.scene.actors[actor];
  const std::optional<std::string> marker = request.query("marker");
  const GraphValue value_in = marker ? marker_places(known, *marker)
                                     : joint_angles(known, request.query("joint").value_or(""));
  const std::size_t first = number_in_query(request, "first", 0, 4e9).value_or(0);
  const std::size_t last = std::min<std::size_t>(
      number_in_query(request, "last", 0, 4e9).value_or(4e9), clip.frames - 1);
  v1::Graph graph;
  graph.set_unit(marker ? "mm" : "degrees");
  for (std::size_t f = first; f <= last; f += (last - first) / kMostGraphSamples + 1) {
    graph.add_frames(f);
    const Vec3 values = value_in(clip.frame(f).actors[actor]).value_or(Vec3::Constant(NAN));
    for (const double value : values) graph.add_values(static_cast<float>(value));
  }
  return graph;
}

}  // namespace sinew::server
