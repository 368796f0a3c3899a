#pragma once

#include <memory>
#include <optional>
#include <string>

#include "client/desktop/media/remote_sound.hpp"

namespace sinew::client {

// Plays a sound on the default device, in step with a take, on a thread of its own.
class SoundPlayer {
 public:
  explicit SoundPlayer(RemoteSound sound);
  ~SoundPlayer();
  SoundPlayer(const SoundPlayer&) = delete;
  SoundPlayer& operator=(const SoundPlayer&) = delete;

  // The take's time at this moment, while it plays at its own speed.
  void follow(std::optional<double> take_s);
  // Why it is silent; empty if there is no reason.
  std::string trouble() const;

 private:
  // The thread shares it, as that may be waiting for a server.
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace sinew::client
