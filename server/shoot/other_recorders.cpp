#include "server/shoot/other_recorders.hpp"

#include <atomic>
#include <cmath>

#include "platform/this_process.hpp"
#include "server/access/access.hpp"
#include "server/net/osc.hpp"

namespace sinew::server {

std::string own_trigger_datagram(CaptureTrigger trigger) {
  // Receivers pass over a number that they have had.
  static std::atomic<std::int64_t> packets = std::llround(std::fmod(10 * unix_seconds(), 2e9));
  trigger.host = platform::host_name();
  trigger.process = std::to_string(platform::process_id());
  trigger.packet_id = ++packets;
  return capture_trigger_datagram(trigger);
}

bool is_own_trigger(const CaptureTrigger& trigger) {
  return trigger.process == std::to_string(platform::process_id()) &&
         trigger.host == platform::host_name();
}

OtherRecorders::OtherRecorders(const OtherRecorderSetup& setup) {
  for (const proto::Address& address : setup.triggered)
    triggered_.emplace_back(address, UdpSocket::Role::kSend);
  for (const proto::Address& address : setup.live_link_faces)
    faces_.emplace_back(address, UdpSocket::Role::kSend);
}

void OtherRecorders::send(const CaptureTrigger& trigger) {
  const std::string datagram = own_trigger_datagram(trigger);
  for (const UdpSocket& socket : triggered_) socket.send(datagram);
}

void OtherRecorders::start(const std::string& take, const v1::Slate& slate,
                           const std::string& timecode) {
  send({CaptureTrigger::Kind::kStart, take, slate.description(), timecode});
  for (const UdpSocket& face : faces_)
    face.send(osc_message("/RecordStart", {slate.scene(), static_cast<int>(slate.take())}));
}

void OtherRecorders::stop(const std::string& take, const std::string& timecode) {
  send({CaptureTrigger::Kind::kStop, take, {}, timecode});
  for (const UdpSocket& face : faces_) face.send(osc_message("/RecordStop"));
}

}  // namespace sinew::server
