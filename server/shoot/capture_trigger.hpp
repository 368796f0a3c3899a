#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sinew::server {

// The datagram of XML by which Vicon's, OptiTrack's and Qualisys's programs start and stop each
// other.
struct CaptureTrigger {
  enum class Kind : std::uint8_t { kStart, kStop, kComplete };

  Kind kind = Kind::kStart;
  std::string name;
  std::string description;
  std::string timecode;
  // Until it is to be obeyed.
  double delay_s = 0;
  // Who sent it, where that is stated.
  std::string host;
  std::string process;
  std::int64_t packet_id = 0;
};

// Nothing for any other datagram. One whose XML is broken, as by a quote in a name, still counts.
std::optional<CaptureTrigger> read_capture_trigger(std::string_view datagram);
// With the fields of all three makers.
std::string capture_trigger_datagram(const CaptureTrigger& trigger);

}  // namespace sinew::server
