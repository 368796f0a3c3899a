#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>

#include "server/inputs/qtm_packets.hpp"
#include "server/outputs/qtm/qtm_scene.hpp"

namespace sinew::server {

// What one client of the QTM protocol has asked for, and the packets that it gets. It can change
// nothing on the server.
class QtmDialogue {
 public:
  // `host` is the client's address, the only one that frames are sent to.
  explicit QtmDialogue(std::string host) : host_(std::move(host)) {}

  static std::string greeting();
  // The event that has clients read the parameters again.
  static std::string change_of_scene();

  // Empty if it has no answer. `latest` may be null.
  std::string answer(const qtm::Packet& packet, const QtmScene& scene,
                     const proto::StreamFrame* latest);
  // Empty unless this frame is due.
  std::string stream(const QtmScene& scene, const proto::StreamFrame& frame);
  // Where frames go, if not down the connection.
  std::optional<std::uint16_t> udp_port() const { return udp_port_; }

 private:
  std::string set_version(std::span<const std::string> words);
  std::string start_streaming(std::span<const std::string> words);

  std::string host_;
  int minor_ = 1;
  // None while it is not streaming.
  std::set<std::string> components_;
  // At most one of these is not 0.
  double wanted_rate_ = 0;
  double divisor_ = 0;
  std::optional<std::int64_t> last_turn_;
  std::optional<std::uint16_t> udp_port_;
};

}  // namespace sinew::server
