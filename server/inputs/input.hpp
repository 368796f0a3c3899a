#pragma once

#include <chrono>
#include <functional>

#include "core/text/notice.hpp"
#include "core/time/timecode.hpp"
#include "pipeline/live/live_pipeline.hpp"
#include "server/stream/incoming_route.hpp"

namespace sinew::server {

class CameraBank;

using Clock = std::chrono::steady_clock;

// Where live frames come from: cameras, or a file played in real time. It runs threads of its own
// from start() until it is destroyed.
class Input {
 public:
  // Takes a frame, and when it was captured. It never blocks, and any thread may call it.
  using Sink = std::function<void(pipeline::InputFrame, Clock::time_point)>;

  virtual ~Input() = default;

  virtual double rate() const = 0;
  virtual void start(Sink sink) = 0;
  // What began or ended since the last call. Any thread may call it.
  virtual std::vector<Notice> take_notices() { return {}; }
  // Before start(). An input whose frames have timecode tells when each frame of that began, by the
  // steady clock.
  using TimecodeSink = std::function<void(double time_s, const Timecode&)>;
  virtual void give_timecode(const TimecodeSink& /*sink*/, bool /*drop_frame*/) {}
  // Its frames are centroids or bare points, so the cast is the server's to choose.
  virtual bool names_nobody() const { return true; }
  // What the server must listen on for it. They may outlive it.
  virtual std::vector<IncomingRoute> routes() { return {}; }
  // Null unless it is a rig's cameras.
  virtual std::shared_ptr<CameraBank> cameras() { return nullptr; }
};

}  // namespace sinew::server
