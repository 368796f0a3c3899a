#include "proto/stream.hpp"

#include <algorithm>

#include "core/humanoid/body_joints.hpp"
#include "platform/text.hpp"
#include "proto/body_messages.hpp"
#include "proto/fields.hpp"
#include "proto/messages.hpp"
#include "proto/scenery_messages.hpp"
#include "proto/time_messages.hpp"
#include "sinew/v1/watch.pb.h"

namespace sinew::proto {
namespace {

void pack_foot(const FootContact& foot, v1::FootContact& message) {
  message.set_heel(foot.heel);
  message.set_toe(foot.toe);
}

void pack_feet(const FootContacts& feet, v1::ActorFrame& message) {
  pack_foot(feet[0], *message.mutable_left_foot());
  pack_foot(feet[1], *message.mutable_right_foot());
  std::size_t count = feet.size();
  while (count > 0 && !feet[count - 1].any()) --count;
  for (const FootContact& foot : std::span(feet).first(count)) pack_foot(foot, *message.add_feet());
}

FootContacts unpack_feet(const v1::ActorFrame& message) {
  const auto unpack_foot = [](const v1::FootContact& foot) {
    return FootContact{foot.heel(), foot.toe()};
  };
  FootContacts feet{unpack_foot(message.left_foot()), unpack_foot(message.right_foot())};
  if (message.feet_size() > std::ssize(feet)) throw StreamError("an actor has too many feet");
  std::ranges::transform(message.feet(), feet.begin(), unpack_foot);
  return feet;
}

std::vector<JointIndex> ankles_of(const StreamScene::Actor& actor) {
  std::vector<JointIndex> ankles = actor.ankles;
  if (!ankles.empty()) return ankles;
  for (const FootJoints& foot : feet_of(actor.skeleton)) ankles.push_back(foot.ankle);
  return ankles;
}

using MarkerMessages = google::protobuf::RepeatedPtrField<v1::Marker>;

void pack_markers(std::span<const Sample> markers, MarkerMessages& messages) {
  for (std::size_t index = 0; index < markers.size(); ++index) {
    if (!markers[index]) continue;
    v1::Marker& marker = *messages.Add();
    marker.set_index(index);
    pack(*markers[index], *marker.mutable_position());
  }
}

std::vector<Sample> unpack_markers(const MarkerMessages& messages, std::size_t names) {
  std::vector<Sample> markers(names);
  for (const v1::Marker& marker : messages) {
    if (marker.index() >= names) throw StreamError("a marker has no name");
    markers[marker.index()] = unpack(marker.position());
  }
  return markers;
}

void pack_actor_frame(const StreamFrame::Actor& actor, v1::ActorFrame& message) {
  message.set_id(actor.id);
  message.set_tracked(actor.tracked);
  pack_markers(actor.markers, *message.mutable_markers());
  if (actor.pose) pack(*actor.pose, *message.mutable_pose());
  if (actor.character_pose) pack(*actor.character_pose, *message.mutable_character_pose());
  pack_feet(actor.feet, message);
  for (const auto& [name, weight] : actor.expressions) {
    (*message.mutable_expressions())[platform::as_utf8(name)] = weight;
  }
}

StreamFrame::Actor unpack_actor_frame(const v1::ActorFrame& message, const StreamScene& scene) {
  const StreamScene::Actor* known = scene.find(message.id());
  if (known == nullptr) throw StreamError("a frame has an actor that the scene has not");
  StreamFrame::Actor actor{.id = message.id(), .tracked = message.tracked()};
  actor.markers = unpack_markers(message.markers(), known->marker_names.size());
  if (message.has_pose()) actor.pose = unpack(message.pose(), known->skeleton);
  if (message.has_character_pose()) {
    actor.character_pose = unpack(message.character_pose(), known->character->skeleton);
  }
  actor.feet = unpack_feet(message);
  actor.expressions.insert(message.expressions().begin(), message.expressions().end());
  return actor;
}

void pack_prop(const Prop& prop, v1::Prop& message) {
  message.set_name(platform::as_utf8(prop.name));
  for (const std::string& name : prop.marker_names)
    message.add_marker_names(platform::as_utf8(name));
  for (const Vec3& offset : prop.offsets) pack(offset, *message.add_marker_offsets());
}

Prop unpack_prop(const v1::Prop& message) {
  Prop prop{message.name(), {message.marker_names().begin(), message.marker_names().end()}};
  for (const v1::Vector3& offset : message.marker_offsets()) prop.offsets.push_back(unpack(offset));
  if (prop.offsets.size() != prop.marker_names.size()) throw StreamError("a marker has no name");
  return prop;
}

StreamScene unpack_scene(const v1::Scene& message) {
  if (message.version() != kStreamVersion) {
    throw StreamError("the stream is of version " + std::to_string(message.version()) +
                      ", and this program reads version " + std::to_string(kStreamVersion));
  }
  StreamScene scene{message.name(), message.rate(), message.smoothing_delay_s()};
  for (const v1::Camera& camera : message.cameras()) scene.cameras.push_back(unpack(camera));
  for (const v1::Actor& actor : message.actors()) {
    scene.actors.push_back({actor.id(),
                            actor.name(),
                            {actor.marker_names().begin(), actor.marker_names().end()},
                            unpack(actor.skeleton()),
                            std::make_shared<Character>(unpack(actor.character())),
                            actor.character_file(),
                            {actor.ankles().begin(), actor.ankles().end()}});
    StreamScene::Actor& added = scene.actors.back();
    added.ankles = ankles_of(added);
    const auto is_joint = [&](JointIndex ankle) { return ankle < added.skeleton.size(); };
    if (added.ankles.size() > kMostFeet || !std::ranges::all_of(added.ankles, is_joint))
      throw StreamError("an actor's feet do not fit its skeleton");
  }
  for (const v1::Prop& prop : message.props()) scene.props.push_back(unpack_prop(prop));
  scene.scenery = unpack(message.scenery());
  scene.character_scale = message.character_scale();
  return scene;
}

StreamFrame unpack_frame(const v1::Frame& message, const StreamScene& scene,
                         const std::vector<std::uint32_t>& prop_ids) {
  StreamFrame frame{{message.index(), message.cut()}, message.time_s(), message.latency_s()};
  for (const v1::ActorFrame& actor : message.actors()) {
    frame.actors.push_back(unpack_actor_frame(actor, scene));
  }
  for (const v1::Vector3& point : message.points()) frame.points.push_back(unpack(point));
  frame.props.resize(prop_ids.size());
  for (const v1::PropFrame& prop : message.props()) {
    const auto known = std::ranges::find(prop_ids, prop.id());
    if (known == prop_ids.end()) throw StreamError("a frame has a prop that the scene has not");
    const std::size_t index = known - prop_ids.begin();
    frame.props[index] = {Rigid3{unpack(prop.rotation()), unpack(prop.position())}, prop.tracked(),
                          unpack_markers(prop.markers(), scene.props[index].offsets.size())};
  }
  frame.scenery = unpack(message.scenery(), scene.scenery);
  frame.time_of_day_s = message.time_of_day_s();
  frame.timecode = unpack(message.timecode());
  return frame;
}

StreamStatus unpack_status(const v1::Status& message) {
  StreamStatus status{.recording = message.recording()};
  for (const v1::Notice& notice : message.notices()) {
    status.notices.push_back({notice.kind(), notice.subject(), notice.text(), false,
                              notice.is_info() ? Severity::kInfo : Severity::kWarning});
  }
  return status;
}

// The numbers of the fields that lead to one, from an Update.
using FieldPath = std::vector<int>;

std::string without_fields(std::string_view message, std::span<const FieldPath> left_out,
                           FieldPath& path) {
  std::string kept;
  const bool is_whole = for_each_field(message, [&](const EncodedField& field) {
    path.push_back(field.number);
    const auto below = std::ranges::find_if(left_out, [&](const FieldPath& one) {
      return std::ranges::mismatch(path, one).in1 == path.end();
    });
    if (below == left_out.end()) {
      kept += field.whole;
    } else if (below->size() > path.size()) {
      append_field(kept, field.number, without_fields(field.contents, left_out, path));
    }
    path.pop_back();
  });
  if (!is_whole) throw StreamError("a message is not a Sinew update");
  return kept;
}

v1::Update parse_update(std::string_view bytes) {
  v1::Update update;
  if (!parse_bytes(bytes, update)) throw StreamError("a message is not a Sinew update");
  return update;
}

}  // namespace

const StreamScene::Actor* StreamScene::find(std::uint32_t id) const {
  const auto found = std::ranges::find(actors, id, &Actor::id);
  return found == actors.end() ? nullptr : &*found;
}

std::string encode(const StreamScene& scene, bool with_skins) {
  v1::Update update;
  v1::Scene& message = *update.mutable_scene();
  message.set_version(kStreamVersion);
  message.set_name(platform::as_utf8(scene.name));
  message.set_rate(scene.rate);
  message.set_rate_numerator(scene.rate.numerator());
  message.set_rate_denominator(scene.rate.denominator());
  message.set_smoothing_delay_s(scene.smoothing_delay_s);
  message.set_character_scale(scene.character_scale);
  for (const Camera& camera : scene.cameras) pack(camera, *message.add_cameras());
  for (const StreamScene::Actor& actor : scene.actors) {
    v1::Actor& packed = *message.add_actors();
    packed.set_id(actor.id);
    packed.set_name(platform::as_utf8(actor.name));
    packed.set_character_file(actor.character_file);
    for (const std::string& name : actor.marker_names)
      packed.add_marker_names(platform::as_utf8(name));
    if (actor.skeleton.size() > 0) pack(actor.skeleton, *packed.mutable_skeleton());
    for (const JointIndex ankle : ankles_of(actor)) packed.add_ankles(ankle);
    pack(*actor.character, *packed.mutable_character());
    if (with_skins) pack(actor.character->skin, *packed.mutable_character()->mutable_skin());
  }
  for (const Prop& prop : scene.props) {
    v1::Prop& packed = *message.add_props();
    packed.set_id(message.props_size());
    pack_prop(prop, packed);
  }
  if (!scene.scenery.objects.empty() || !scene.scenery.cloths.empty())
    pack(scene.scenery, *message.mutable_scenery());
  return update.SerializeAsString();
}

std::string encode(const StreamFrame& frame) {
  google::protobuf::Arena arena;
  v1::Update& update = *google::protobuf::Arena::CreateMessage<v1::Update>(&arena);
  v1::Frame& message = *update.mutable_frame();
  message.set_index(static_cast<std::uint32_t>(frame.stamp.index));
  message.set_time_s(frame.time_s);
  message.set_latency_s(frame.latency_s);
  message.set_cut(frame.stamp.cut);
  for (const StreamFrame::Actor& actor : frame.actors) {
    pack_actor_frame(actor, *message.add_actors());
  }
  for (const Vec3& point : frame.points) pack(point, *message.add_points());
  for (std::size_t index = 0; index < frame.props.size(); ++index) {
    const PropFrame& prop = frame.props[index];
    if (!prop.world_from_prop) continue;
    v1::PropFrame& packed = *message.add_props();
    packed.set_id(index + 1);
    packed.set_tracked(prop.tracked);
    pack_markers(prop.markers, *packed.mutable_markers());
    pack(prop.world_from_prop->translation, *packed.mutable_position());
    pack(prop.world_from_prop->rotation, *packed.mutable_rotation());
  }
  if (!frame.scenery.empty()) pack(frame.scenery, *message.mutable_scenery());
  message.set_time_of_day_s(frame.time_of_day_s);
  if (frame.timecode) pack(*frame.timecode, *message.mutable_timecode());
  return update.SerializeAsString();
}

std::string encode(const StreamStatus& status) {
  v1::Update update;
  v1::Status& message = *update.mutable_status();
  message.set_recording(status.recording);
  for (const Notice& notice : status.notices) {
    v1::Notice& packed = *message.add_notices();
    packed.set_kind(notice.kind);
    packed.set_subject(platform::as_utf8(notice.subject));
    packed.set_text(platform::as_utf8(notice.text));
    packed.set_is_info(notice.severity == Severity::kInfo);
  }
  return update.SerializeAsString();
}

std::string update_as_json(std::string_view update) {
  return message_as_json(parse_update(update));
}

std::string lean_update(std::string_view update) {
  using v1::Frame;
  using v1::Update;
  static const std::vector<FieldPath> left_out{
      {Update::kFrameFieldNumber, Frame::kPointsFieldNumber},
      {Update::kFrameFieldNumber, Frame::kActorsFieldNumber, v1::ActorFrame::kMarkersFieldNumber},
      {Update::kFrameFieldNumber, Frame::kPropsFieldNumber, v1::PropFrame::kMarkersFieldNumber},
      {Update::kSceneFieldNumber, v1::Scene::kActorsFieldNumber, v1::Actor::kCharacterFieldNumber,
       v1::Character::kSkinFieldNumber}};
  FieldPath path;
  return without_fields(update, left_out, path);
}

std::string update_with_cut(std::string_view update) {
  v1::Frame cut;
  cut.set_cut(true);
  std::string changed;
  for_each_field(update, [&](const EncodedField& field) {
    if (field.number == v1::Update::kFrameFieldNumber)
      append_field(changed, field.number, std::string(field.contents) + cut.SerializeAsString());
  });
  return changed;
}

StreamDecoder::Update StreamDecoder::decode(std::string_view update) {
  const v1::Update message = parse_update(update);
  if (message.has_scene()) return decode(message.scene());
  if (message.has_status()) return unpack_status(message.status());
  if (message.has_frame()) return decode(message.frame());
  return {};
}

StreamScene StreamDecoder::decode(const v1::Scene& scene) {
  scene_ = unpack_scene(scene);
  prop_ids_.clear();
  for (const v1::Prop& prop : scene.props()) prop_ids_.push_back(prop.id());
  return *scene_;
}

StreamFrame StreamDecoder::decode(const v1::Frame& frame) const {
  if (!scene_) throw StreamError("a frame came before the scene");
  return unpack_frame(frame, *scene_, prop_ids_);
}

}  // namespace sinew::proto
