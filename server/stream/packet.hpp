#pragma once

#include <array>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "platform/steady_time.hpp"
#include "proto/stream.hpp"

namespace sinew::server {

// An Update as all viewers share it. Each form is made once, and only if it is wanted.
class Packet {
 public:
  explicit Packet(std::string bytes, double made_s = platform::steady_seconds()) : made_s_(made_s) {
    forms_[0] = std::move(bytes);
  }
  // For one that is slow to encode: that falls to the first who needs it.
  explicit Packet(std::function<std::string()> encode) : encode_(std::move(encode)) {}

  // By the steady clock.
  double made_s() const { return made_s_; }

  // Any thread may call this.
  const std::string& whole() {
    if (encode_) std::call_once(encoded_, [this] { forms_[0] = encode_(); });
    return forms_[0];
  }

  // For the network's thread. A lean one is without markers or skins.
  const std::string& form(bool lean, bool json) {
    if (!lean && !json) return whole();
    std::string& made = forms_[(lean ? 1 : 0) + (json ? 2 : 0)];
    if (made.empty())
      made = json ? proto::update_as_json(form(lean, false)) : proto::lean_update(whole());
    return made;
  }

  // The same frame, saying that the source jumped. For the network's thread.
  const std::shared_ptr<Packet>& with_cut() {
    if (!with_cut_) with_cut_ = std::make_shared<Packet>(proto::update_with_cut(whole()), made_s_);
    return with_cut_;
  }

  // These are for the network's thread too. The same live frame, with the time since it was made in
  // its latency; null while that time is too short to count.
  std::shared_ptr<Packet> delayed_until(double now_s);
  // The same status, without the paths and addresses in its notices.
  const std::shared_ptr<Packet>& redacted();

 private:
  double made_s_ = platform::steady_seconds();
  std::function<std::string()> encode_;
  std::once_flag encoded_;
  std::array<std::string, 4> forms_;
  std::shared_ptr<Packet> with_cut_, delayed_, redacted_;
  double delay_s_ = 0;
};

using SharedPacket = std::shared_ptr<Packet>;

// What holds until it is replaced. The numbers are those of relay.proto.
enum Topic : std::uint8_t { kSceneTopic, kStatusTopic, kRemarksTopic, kReviewTopic };
inline constexpr std::size_t kTopicCount = 4;

struct FramePacket {
  SharedPacket packet;
  // By a clock that runs in real time.
  double time_s = 0;
  bool cut = false;
};

// Where a server's news goes. No call waits, and any thread may make it.
class StreamSink {
 public:
  virtual ~StreamSink() = default;

  // A scene is that of the frames that are published after it.
  virtual void post(Topic topic, SharedPacket packet) = 0;
  virtual void publish(FramePacket frame) = 0;
};

}  // namespace sinew::server
