#pragma once

#include <functional>
#include <memory>
#include <string>

#include "server/input.hpp"
#include "server/notice_board.hpp"
#include "server/stage_thread.hpp"
#include "server/vmc/vmc_links.hpp"
#include "server/web_server.hpp"

namespace sinew {

// What a service shows. Make `setup` apart, not in nested braces: if a later field throws, GCC 12
// destroys the members of a nested one twice.
struct Show {
  // For viewers to use as a title.
  std::string name;
  // Its rate is taken from the input.
  LiveSetup setup;
  std::unique_ptr<Input> input;
  // If set, it sees each frame on the stage's thread, with the seconds from its capture until it
  // was ready to send.
  std::function<void(const LiveFrame&, double latency_s)> observer;
  VmcSetup vmc;
};

// The live service: frames from an input go through the stages and out to every viewer.
class Service {
 public:
  // Takes the port at once, so make this before any slow work. Throws as WebServer does.
  explicit Service(const Address& address = {}) : web_(address) {}

  std::string url() const { return web_.address().watch_url(); }

  // Call it once. Frames flow from when it returns.
  void start(Show show);

  // Passes on notices, and throws what a stage threw.
  void tend();

  // Tends and asks `done` a few times a second, on this thread. Then the input and the stage are
  // stopped, so the observer is not called again.
  void serve_until(const std::function<bool()>& done);

  // Frames that the stage had no time for, once serve_until() has returned.
  std::size_t frames_dropped() const { return frames_dropped_; }

 private:
  class Performance;

  // In this order, each is stopped before the one that it feeds.
  WebServer web_;
  NoticeBoard board_;
  std::unique_ptr<StageThread> stage_;
  std::unique_ptr<Input> input_;
  std::size_t frames_dropped_ = 0;
};

}  // namespace sinew
