#pragma once

#include <deque>
#include <string>
#include <vector>

#include "server/net/sockets.hpp"
#include "server/shoot/capture_trigger.hpp"
#include "sinew/v1/takes.pb.h"

namespace sinew::server {

struct OtherRecorderSetup {
  // Where the XML triggers go; any may be a broadcast address.
  std::vector<proto::Address> triggered;
  std::vector<proto::Address> live_link_faces;
};

// Starts and stops them with a take. It never waits, and hears no answer.
class OtherRecorders {
 public:
  // Throws if an address cannot be used.
  explicit OtherRecorders(const OtherRecorderSetup& setup);

  void start(const std::string& take, const v1::Slate& slate, const std::string& timecode);
  void stop(const std::string& take, const std::string& timecode);

 private:
  void send(const CaptureTrigger& trigger);

  std::deque<UdpSocket> triggered_, faces_;
};

// With this process as its sender, and a number that no earlier run has used.
std::string own_trigger_datagram(CaptureTrigger trigger);
bool is_own_trigger(const CaptureTrigger& trigger);

}  // namespace sinew::server
