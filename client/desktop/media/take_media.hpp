#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "client/desktop/background_task.hpp"
#include "client/desktop/media/plate.hpp"
#include "client/desktop/media/sound_player.hpp"
#include "media/video_reader.hpp"

namespace sinew::client {

// The sounds and videos of the take that is played, and which of them the user has chosen. Nothing
// here waits for the server.
class TakeMedia {
 public:
  // With no name, the first of its kind.
  struct Choice {
    std::string sound, video;
    bool is_muted = false;
    bool shows_video = true;
    bool looks_through = false;
  };

  explicit TakeMedia(proto::ServerLink server) : server_(std::move(server)) {}

  Choice choice;

  // The list is fetched again when either changes. An empty name is no take.
  void tend(const std::string& take, double edition);
  const v1::MediaList& list() const { return list_; }
  // Both are null if there is none.
  const v1::Medium* sound() const { return chosen(false, choice.sound); }
  const v1::Medium* video() const {
    return choice.shows_video ? chosen(true, choice.video) : nullptr;
  }

  // As SoundPlayer::follow().
  void play_sound(std::optional<double> take_s);
  RemoteSound open_sound() const { return {server_, route_of(*sound()), *sound()}; }
  // The last picture that has come. That of this time is asked for.
  std::optional<Reference> reference_at(double take_s);
  // The list, or the picture that was last asked for, is on its way.
  bool is_loading() const { return list_task_.is_busy() || picture_task_.is_busy(); }
  std::string trouble() const {
    return player_ && trouble_.empty() && !choice.is_muted ? player_->trouble() : trouble_;
  }

 private:
  const v1::Medium* chosen(bool is_video, const std::string& name) const;
  std::string route_of(const v1::Medium& medium) const;

  proto::ServerLink server_;
  // The take and the edition that were last asked for, and the take that the list is of.
  std::pair<std::string, double> asked_;
  std::string take_;
  BackgroundTask<v1::MediaList> list_task_;
  v1::MediaList list_;
  std::string trouble_;
  // The bytes of the medium's message, while its player or its reader is open.
  std::string played_, read_;
  std::optional<SoundPlayer> player_;
  std::shared_ptr<std::optional<media::VideoReader>> reader_;
  BackgroundTask<std::shared_ptr<const media::RgbImage>> picture_task_;
  std::optional<double> pictured_s_;
  std::shared_ptr<const media::RgbImage> image_;
};

}  // namespace sinew::client
