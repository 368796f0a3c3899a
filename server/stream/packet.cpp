#include "server/stream/packet.hpp"

#include <cmath>

#include "formats/text/redact.hpp"
#include "proto/messages.hpp"
#include "sinew/v1/watch.pb.h"

namespace sinew::server {

std::shared_ptr<Packet> Packet::delayed_until(double now_s) {
  // Viewers that are equally late share one encoding.
  constexpr double kStepS = 0.02;
  const double delay_s = kStepS * std::floor((now_s - made_s_) / kStepS);
  if (std::exchange(delay_s_, delay_s) == delay_s) return delayed_;
  v1::Update update;
  // A frame without a latency was not captured.
  if (!proto::parse_bytes(whole(), update) || update.frame().latency_s() == 0) return nullptr;
  update.mutable_frame()->set_latency_s(update.frame().latency_s() + delay_s);
  return delayed_ = std::make_shared<Packet>(update.SerializeAsString());
}

const std::shared_ptr<Packet>& Packet::redacted() {
  if (redacted_) return redacted_;
  v1::Update update;
  proto::parse_bytes(whole(), update);
  for (v1::Notice& notice : *update.mutable_status()->mutable_notices()) {
    notice.set_text(formats::without_places(notice.text()));
  }
  return redacted_ = std::make_shared<Packet>(update.SerializeAsString());
}

}  // namespace sinew::server
