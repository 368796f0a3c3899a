#pragma once

#include "formats/take/take_file.hpp"
#include "pipeline/live/live_pipeline.hpp"
#include "server/stream/packet.hpp"

namespace sinew::server {

struct RecordedCast {
  SharedPacket scene;
  std::vector<Actor> actors;
  // They were fitted beforehand, and not live.
  bool saved = false;
  std::vector<Prop> props;
};

// What waits to go into a take, in the form that costs the stages least.
struct TakeBacklog {
  // Its frames are still Updates, numbered as they were live.
  formats::TakeRows rows;
  std::vector<std::pair<std::int64_t, std::shared_ptr<const RecordedCast>>> casts;
  std::size_t bytes = 0;
  // By the steady clock; absent while there is nothing.
  std::optional<double> since_s;
};

// An encoded Input. Empty for a finished pose, which has no markers.
std::string encode_input(const pipeline::InputFrame& input);

formats::TakeRows finished_rows(TakeBacklog backlog, double rate);
formats::TakeCast finished_cast(std::int64_t frame, const RecordedCast& cast);

}  // namespace sinew::server
