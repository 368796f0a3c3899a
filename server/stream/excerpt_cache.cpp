#include "server/stream/excerpt_cache.hpp"

#include <fmt/core.h>

#include "formats/text/redact.hpp"
#include "platform/url.hpp"
#include "proto/fields.hpp"
#include "proto/messages.hpp"
#include "sinew/v1/takes.pb.h"

namespace sinew::server {
namespace {

HttpRequest take_request(const ExcerptCache::Source& source, std::string_view part_and_query) {
  return {.target = fmt::format("/v1/takes/{}/{}&format=protobuf&character={}",
                                platform::percent_encoded(source.take), part_and_query,
                                platform::percent_encoded(source.character)),
          .token = source.token};
}

// Gives the contents of those fields, and parses only the rest.
std::vector<std::string_view> take_out(std::string_view message, std::initializer_list<int> numbers,
                                       google::protobuf::Message& rest) {
  std::vector<std::string_view> taken;
  std::string others;
  const bool is_whole = proto::for_each_field(message, [&](const proto::EncodedField& field) {
    if (std::ranges::count(numbers, field.number) > 0) {
      taken.push_back(field.contents);
    } else {
      others += field.whole;
    }
  });
  if (!is_whole || !proto::parse_bytes(others, rest))
    throw HttpError(502, "The server sent no excerpt.");
  return taken;
}

SharedPacket packet_with(int field, std::string_view contents) {
  std::string update;
  proto::append_field(update, field, contents);
  return std::make_shared<Packet>(std::move(update));
}

constexpr auto kIsForgotten = [](const auto& entry) { return entry.second.expired(); };

}  // namespace

void ExcerptCache::admit(const Source& source, Admitted then) {
  web_.offload([this, source, then = std::move(then)] {
    v1::Excerpt excerpt;
    const HttpAnswer answer = answer_or_error([&] {
      // No take has this frame, so the server does nothing but check.
      proto::parse_bytes(whole_body(routes_(take_request(source, "frames?first=4000000000"))),
                         excerpt);
      return HttpAnswer{};
    });
    web_.post([then, answer, excerpt] { then(answer, excerpt); });
  });
}

std::shared_ptr<EncodedExcerpt> ExcerptCache::get(const Source& source, std::int64_t first) {
  const Key key{source.take, source.started_unix_s, source.character, first};
  std::shared_ptr<EncodedExcerpt> encoded = cache_[key].lock();
  // The last of a take may have grown since.
  if (encoded && (!encoded->loaded || encoded->take_frames > first + EncodedExcerpt::kFrames))
    return encoded;
  std::erase_if(cache_, kIsForgotten);
  cache_[key] = encoded = std::make_shared<EncodedExcerpt>(first);
  web_.offload([this, source, first, weak = std::weak_ptr(encoded)] {
    // A viewer who scrubs leaves many behind.
    if (weak.expired()) return;
    web_.post([weak, fetched = fetch(source, first)]() mutable {
      const std::shared_ptr<EncodedExcerpt> wanted = weak.lock();
      if (!wanted) return;
      for (const WebServer::Task& wake : std::exchange(*wanted, std::move(fetched)).waiting) wake();
    });
  });
  return encoded;
}

EncodedExcerpt ExcerptCache::fetch(const Source& source, std::int64_t first) {
  EncodedExcerpt encoded{first, true};
  const HttpAnswer outcome = answer_or_error([&] {
    v1::Excerpt excerpt;
    const std::string part = fmt::format("frames?first={}&count={}&started_unix_s={:.17g}", first,
                                         EncodedExcerpt::kFrames, source.started_unix_s);
    const std::string bytes = whole_body(routes_(take_request(source, part)));
    const auto frames = take_out(bytes, {v1::Excerpt::kFramesFieldNumber}, excerpt);
    if (std::ssize(frames) != excerpt.scene_frames_size() || !(excerpt.rate() > 0)) {
      throw HttpError(502, "The server sent no excerpt.");
    }
    std::map<std::uint32_t, SharedPacket> scenes;
    v1::Frame stamp;
    for (int i = 0; i < std::ssize(frames); ++i) {
      SharedPacket& scene = scenes[excerpt.scene_frames(i)];
      if (!scene) scene = fetch_scene(source, excerpt.scene_frames(i));
      take_out(frames[i], {v1::Frame::kActorsFieldNumber, v1::Frame::kPointsFieldNumber}, stamp);
      encoded.frames[stamp.index()] = {
          scene, {packet_with(v1::Update::kFrameFieldNumber, frames[i]), 0, stamp.cut()}};
    }
    encoded.take_frames = excerpt.take_frames();
    encoded.rate = excerpt.rate();
    return HttpAnswer{};
  });
  if (outcome.status == 200) return encoded;
  // It may have been fetched with another viewer's token, which was then revoked.
  return {first, true, formats::without_places(outcome.body.substr(0, outcome.body.size() - 1)),
          outcome.status == 401 || outcome.status >= 500};
}

SharedPacket ExcerptCache::fetch_scene(const Source& source, std::int64_t frame) {
  const Key key{source.take, source.started_unix_s, source.character, frame};
  std::unique_lock lock(scenes_mutex_);
  std::erase_if(scenes_, kIsForgotten);
  if (SharedPacket known = scenes_[key].lock()) return known;
  lock.unlock();
  const std::string part =
      fmt::format("scene?frame={}&skins=true&started_unix_s={:.17g}", frame, source.started_unix_s);
  SharedPacket scene =
      packet_with(v1::Update::kSceneFieldNumber, whole_body(routes_(take_request(source, part))));
  lock.lock();
  // Two excerpts must not differ in it, or their viewer would be sent the scene again.
  if (SharedPacket known = scenes_[key].lock()) return known;
  scenes_[key] = scene;
  return scene;
}

}  // namespace sinew::server
