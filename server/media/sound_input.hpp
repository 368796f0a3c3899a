#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "formats/media/sound_file.hpp"
#include "server/notice_board.hpp"

namespace sinew::server {

struct SoundBlock {
  formats::SoundFormat format;
  std::vector<float> samples;
  // Of its first sample, by the steady clock.
  double captured_s = 0;
  // It does not go on from the block before.
  bool follows_break = false;

  double seconds() const {
    return static_cast<double>(samples.size()) / format.channels / format.rate;
  }
};

// A sound device, or a file that is played once in real time. It runs a thread of its own from
// start() on, and opens a device again whenever that fails.
class SoundInput {
 public:
  using Listener = std::function<void(const SoundBlock&)>;

  // A file, or a device of ALSA's with the number of its channels after a "#" if that is not 2.
  // Throws if it cannot be opened.
  SoundInput(std::string source, NoticeBoard& board);
  ~SoundInput();

  const std::string& source() const { return source_; }
  // Before start(). It is called on the input's thread.
  void add_listener(Listener listener) { listeners_.push_back(std::move(listener)); }
  void start();

 private:
  class Device;

  void play_file(const std::stop_token& stop);
  void follow_device(const std::stop_token& stop);
  void tell(const std::string& trouble);

  std::string source_;
  NoticeBoard& board_;
  std::optional<formats::SoundReader> file_;
  std::unique_ptr<Device> device_;
  std::vector<Listener> listeners_;
  bool is_lost_ = false;
  std::jthread thread_;
};

}  // namespace sinew::server
