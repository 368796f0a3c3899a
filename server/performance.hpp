#pragma once

#include <functional>

#include "server/dressing_room.hpp"
#include "server/inputs/input.hpp"
#include "server/metrics.hpp"
#include "server/takes/closet.hpp"
#include "server/takes/recorder.hpp"
#include "server/vmc/vmc_links.hpp"

namespace sinew {

struct Programme;

// What a service shows. Make `setup` apart, not in nested braces: if a later field throws, GCC 12
// destroys the members of a nested one twice.
struct Show {
  // For viewers to use as a title.
  std::string name;
  // Its rate is taken from the input.
  LiveSetup setup;
  // Null for a service that only has takes.
  std::unique_ptr<Input> input;
  // If set, it sees each frame on the stage's thread, with the seconds from its capture until it
  // was ready to send.
  std::function<void(const LiveFrame&, double latency_s)> observer;
  VmcSetup vmc;
  // The rig in its own axes, as takes keep it.
  Rig rig;
  // If set, this is shown in a loop, and the input only keeps time.
  std::shared_ptr<const Programme> programme;
};

// What the stage's thread does with a frame.
class LivePerformance {
 public:
  // All of it must outlive the performance.
  struct Crew {
    Outlet& outlet;
    NoticeBoard& board;
    Metrics& metrics;
    Closet& closet;
    DressingRoom& dressing_room;
    // May be null.
    Recorder* recorder;
  };

  // It posts the first scene.
  LivePerformance(Show show, const Crew& crew);

  void work(const InputFrame& input, Clock::time_point captured);

 private:
  const LiveFrame* process(const InputFrame& input);
  void recast();

  Show show_;
  Crew crew_;
  bool actors_were_saved_;
  std::optional<LivePipeline> pipeline_;
  VmcLinks vmc_;
  std::shared_ptr<const RecordedCast> cast_;
  // While the stages fail: when they last did.
  std::optional<double> failed_s_;
};

}  // namespace sinew
