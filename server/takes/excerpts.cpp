#include "server/takes/excerpts.hpp"

#include "core/contact/contact_finder.hpp"
#include "core/retarget/retargeter.hpp"
#include "platform/url.hpp"
#include "proto/body_messages.hpp"
#include "proto/fields.hpp"
#include "proto/stream.hpp"
#include "proto/time_messages.hpp"
#include "server/net/http.hpp"

namespace sinew::server {
namespace {

constexpr std::size_t kMostRestingDressers = 64;
// After a seek, retargeting starts this much earlier, so that feet are planted by the first frame.
constexpr double kRunUpS = 0.5;

std::int64_t cast_frame_at(const std::vector<std::int64_t>& casts, std::int64_t frame) {
  if (casts.empty()) throw HttpError(404, "The take has no frames.");
  const auto later = std::ranges::upper_bound(casts, frame);
  return later == casts.begin() ? casts.front() : *std::prev(later);
}

// The stream says what touches the ground, and not what rests.
FootContact held_where_it_touches(FootContact foot) {
  if (foot.heel) foot.hold = FootHold::kHeel;
  if (foot.toe) foot.hold = foot.heel ? FootHold::kWhole : FootHold::kToe;
  return foot;
}

}  // namespace

// Puts a take's frames, in order, on one character.
class Excerpts::Retargeting {
 public:
  Retargeting(const formats::TakeFile& take, std::shared_ptr<const Character> character)
      : take_(take.path()), character_(std::move(character)) {}

  bool goes_on(const formats::TakeFile& take, const Character& character,
               std::int64_t frame) const {
    return take.path() == take_ && &character == character_.get() && frame == next_;
  }
  void rest_at(std::int64_t frame) { next_ = frame; }

  void set_character(const formats::TakeFile& take, std::int64_t cast_frame, v1::Frame& message) {
    if (cast_frame_ != cast_frame) recast(take, cast_frame);
    const proto::StreamFrame frame = decoder_.decode(message);
    std::vector<PlacedProp> props(std::min(scene_.props.size(), frame.props.size()));
    std::ranges::transform(scene_.props, frame.props, props.begin(), placed_prop);
    std::vector<PoseFrame> sources(frame.actors.size());
    std::vector<Retargeter*> cast(frame.actors.size());
    for (std::size_t i = 0; i < frame.actors.size(); ++i) {
      const proto::StreamFrame::Actor& actor = frame.actors[i];
      message.mutable_actors(i)->clear_character_pose();
      // A played motion has only the pose of its own character.
      const auto& pose = actor.pose ? actor.pose : actor.character_pose;
      if (!pose || (!actor.pose && scene_.find(actor.id)->skeleton.size() > 0)) continue;
      sources[i] = {.stamp = frame.stamp, .pose = *pose, .tracked = actor.tracked};
      std::ranges::transform(actor.feet, sources[i].feet.begin(), held_where_it_touches);
      cast[i] = &retargeters_.at(actor.id);
      cast[i]->share_world(retargeters_.begin()->second.scale());
      cast[i]->begin(sources[i]);
    }
    together_.retarget(cast, props);
    for (std::size_t i = 0; i < cast.size(); ++i) {
      if (cast[i] != nullptr)
        proto::pack(cast[i]->result().pose, *message.mutable_actors(i)->mutable_character_pose());
    }
  }

 private:
  void recast(const formats::TakeFile& take, std::int64_t cast_frame) {
    scene_ = decoder_.decode(take.scene(cast_frame));
    retargeters_.clear();
    for (const proto::StreamScene::Actor& actor : scene_.actors) {
      const double rate = take.header().rate;
      retargeters_.emplace(actor.id, actor.skeleton.size() > 0
                                         ? Retargeter(actor.skeleton, *character_, rate)
                                         : Retargeter(*actor.character, *character_, rate));
    }
    cast_frame_ = cast_frame;
  }

  std::filesystem::path take_;
  std::shared_ptr<const Character> character_;
  std::int64_t next_ = 0;
  std::optional<std::int64_t> cast_frame_;
  proto::StreamDecoder decoder_;
  proto::StreamScene scene_;
  std::map<std::uint32_t, Retargeter> retargeters_;
  SceneRetargeter together_;
};

Excerpts::Excerpts(CharacterCatalog& catalog) : catalog_(catalog) {}

Excerpts::~Excerpts() = default;

std::unique_ptr<Excerpts::Retargeting> Excerpts::dresser_for(const formats::TakeFile& take,
                                                             const std::string& character,
                                                             std::int64_t first) {
  const std::shared_ptr<const Character> worn = catalog_.character(character);
  std::unique_lock lock(mutex_);
  const auto resting = std::ranges::find_if(
      resting_, [&](const auto& dresser) { return dresser->goes_on(take, *worn, first); });
  if (resting != resting_.end()) {
    std::unique_ptr<Retargeting> dresser = std::move(*resting);
    resting_.erase(resting);
    return dresser;
  }
  lock.unlock();
  auto dresser = std::make_unique<Retargeting>(take, worn);
  const std::vector<std::int64_t> casts = take.cast_frames();
  take.read_frames(first - std::lround(kRunUpS * take.header().rate), first,
                   [&](std::int64_t frame, v1::Frame& message) {
                     dresser->set_character(take, cast_frame_at(casts, frame), message);
                   });
  return dresser;
}

std::string Excerpts::cut(const formats::TakeFile& take, const std::string& character,
                          std::int64_t first, std::int64_t count) {
  v1::Excerpt excerpt;
  excerpt.set_take_frames(take.frame_count());
  excerpt.set_rate(take.header().rate);
  excerpt.set_started_unix_s(take.header().started_unix_s);
  if (first >= excerpt.take_frames()) {
    excerpt.set_may_grow(!take.info().finished());
    excerpt.set_take_frames(take.frame_count());
    if (!character.empty()) catalog_.character(character);
    return excerpt.SerializeAsString();
  }
  const std::vector<std::int64_t> casts = take.cast_frames();
  const Timecode start = *start_of(take.header()).timecode;
  std::unique_ptr<Retargeting> dresser =
      character.empty() ? nullptr : dresser_for(take, character, first);
  std::string encoded;
  v1::Frame fresh;
  const auto add = [&](std::int64_t frame, std::string_view stored) {
    // Most of a frame is passed on as it is stored.
    std::string kept;
    fresh.Clear();
    const bool is_sound = dresser ? proto::parse_bytes(stored, fresh)
                                  : proto::for_each_field(stored, [&](const auto& field) {
                                      if (field.number != v1::Frame::kIndexFieldNumber &&
                                          field.number != v1::Frame::kTimecodeFieldNumber)
                                        kept += field.whole;
                                    });
    if (!is_sound) return false;
    fresh.set_index(frame);
    proto::pack(start.after(frame / excerpt.rate()), *fresh.mutable_timecode());
    if (dresser) dresser->set_character(take, cast_frame_at(casts, frame), fresh);
    fresh.AppendToString(&kept);
    proto::append_field(encoded, v1::Excerpt::kFramesFieldNumber, kept);
    excerpt.add_scene_frames(cast_frame_at(casts, frame));
    return true;
  };
  take.read_encoded_frames(first, std::min<std::int64_t>(first + count, excerpt.take_frames()),
                           add);
  excerpt.AppendToString(&encoded);
  if (!dresser) return encoded;
  dresser->rest_at(first + count);
  const std::scoped_lock lock(mutex_);
  resting_.push_back(std::move(dresser));
  if (resting_.size() > kMostRestingDressers) resting_.pop_front();
  return encoded;
}

v1::Scene Excerpts::scene(const formats::TakeFile& take, const std::string& character,
                          std::int64_t frame, bool skins) {
  v1::Scene scene = take.scene(cast_frame_at(take.cast_frames(), frame));
  scene.set_name(take.info().name());
  const std::shared_ptr<const Character> worn =
      character.empty() ? nullptr : catalog_.character(character);
  if (worn) scene.clear_character_scale();
  for (v1::Actor& actor : *scene.mutable_actors()) {
    if (worn) {
      actor.clear_character();
      proto::pack(*worn, *actor.mutable_character());
      proto::pack(worn->skin, *actor.mutable_character()->mutable_skin());
      actor.set_character_file(catalog_.route_of(*worn));
    }
    const std::string& route = actor.character_file();
    if (!catalog_.has(platform::percent_decoded(route.substr(route.rfind('/') + 1))))
      actor.clear_character_file();
    if (!skins) actor.mutable_character()->clear_skin();
  }
  return scene;
}

}  // namespace sinew::server
