#include "client/desktop/media/take_media.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "platform/url.hpp"

namespace sinew::client {
namespace {

constexpr int kLongestShownSide = 1920;

std::string media_route(const std::string& take) {
  return "/v1/takes/" + platform::percent_encoded(take) + "/media";
}

media::ByteSource remote_bytes(const proto::ServerLink& server, const std::string& route,
                               std::size_t size) {
  return {size, [server, route](std::size_t offset) {
            HttpReply reply = http_request(server, fmt::format("{}?offset={}", route, offset));
            if (reply.status != 200) throw Refused(reply.summary());
            return std::move(reply.body);
          }};
}

// It changes when the medium must be opened anew.
std::string identity_of(const std::string& take, const v1::Medium* medium) {
  if (medium == nullptr) return "";
  return fmt::format("{}/{} {} {} {}", take, medium->name(), medium->bytes(), medium->start_s(),
                     medium->pace());
}

}  // namespace

const v1::Medium* TakeMedia::chosen(bool is_video, const std::string& name) const {
  const v1::Medium* found = nullptr;
  for (const v1::Medium& medium : list_.media()) {
    const bool is_usable = medium.pace() > 0 && (is_video || medium.sample_rate() > 0);
    if (medium.is_video() == is_video && is_usable && (found == nullptr || medium.name() == name))
      found = &medium;
  }
  return found;
}

std::string TakeMedia::route_of(const v1::Medium& medium) const {
  return media_route(take_) + "/" + platform::percent_encoded(medium.name());
}

void TakeMedia::tend(const std::string& take, double edition) {
  try {
    if (auto list = list_task_.take())
      std::tie(list_, take_, trouble_) = std::tuple(std::move(*list), asked_.first, "");
  } catch (const ConnectionError& error) {
    list_.Clear();
    trouble_ = std::string("The take's sound and video cannot be had: ") + error.what();
  }
  if (list_task_.is_busy() || asked_ == std::pair(take, edition)) return;
  asked_ = {take, edition};
  if (edition != 0) {
    list_task_.start(
        [server = server_, take] { return fetch<v1::MediaList>(server, media_route(take)); });
  } else {
    list_.Clear();
    trouble_.clear();
  }
}

void TakeMedia::play_sound(std::optional<double> take_s) {
  const std::string wanted = identity_of(take_, sound());
  if (std::exchange(played_, wanted) != wanted) player_.reset();
  if (choice.is_muted) take_s.reset();
  if (!player_ && take_s && sound() != nullptr) player_.emplace(open_sound());
  if (player_) player_->follow(take_s);
}

std::optional<Reference> TakeMedia::reference_at(double take_s) {
  const v1::Medium* const medium = video();
  const std::string wanted = identity_of(take_, medium);
  if (std::exchange(read_, wanted) != wanted) {
    reader_ = std::make_shared<std::optional<media::VideoReader>>();
    picture_task_ = {};
    pictured_s_.reset();
    image_.reset();
  }
  if (medium == nullptr) return std::nullopt;
  try {
    if (auto image = picture_task_.take()) image_ = std::move(*image);
  } catch (const std::runtime_error& error) {
    trouble_ = std::string("The video is not shown: ") + error.what();
  }
  const double time_s = (take_s - medium->start_s()) / medium->pace();
  if (!picture_task_.is_busy() && std::exchange(pictured_s_, time_s) != time_s) {
    picture_task_.start([reader = reader_, name = medium->name(), time_s,
                         bytes = remote_bytes(server_, route_of(*medium), medium->bytes())] {
      if (!*reader) reader->emplace(name, bytes, 0, kLongestShownSide);
      return (*reader)->at(time_s);
    });
  }
  // A held picture would pass for one of this moment.
  constexpr double kLongestHoldS = 0.1;
  if (!image_ || time_s < -kLongestHoldS || time_s > medium->seconds() + kLongestHoldS)
    return std::nullopt;
  return Reference{
      image_, choice.looks_through && medium->has_camera() ? std::optional(*medium) : std::nullopt};
}

}  // namespace sinew::client
