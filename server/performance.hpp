#pragma once

#include <atomic>
#include <functional>

#include "core/fit/range_of_motion.hpp"
#include "server/character_changes.hpp"
#include "server/inputs/input.hpp"
#include "server/metrics.hpp"
#include "server/shoot/timecode_source.hpp"
#include "server/takes/character_catalog.hpp"
#include "server/takes/recorder.hpp"
#include "server/vmc/vmc_inputs.hpp"

namespace sinew::server {

struct BakedClip;

// What a service shows. Make `setup` apart, not in nested braces: if a later field throws, GCC 12
// destroys the members of a nested one twice.
struct Show {
  // For viewers to use as a title.
  std::string name;
  // Its rate is taken from the input.
  pipeline::LiveSetup setup;
  // Null for a service that only has takes.
  std::unique_ptr<Input> input;
  // If set, it sees each frame on the pipeline's thread, with the seconds from its capture until it
  // was ready to send.
  std::function<void(const pipeline::LiveFrame&, double latency_s)> observer;
  VmcInputSetup vmc;
  // The rig in its own axes, as takes keep it.
  Rig rig;
  // If set, this is shown in a loop, and the input only keeps time.
  std::shared_ptr<const BakedClip> baked_clip;
  // Where that was read from, and where the desk saves it; may be empty.
  std::filesystem::path rig_file;
  std::vector<std::unique_ptr<Output>> outputs;
};

// What the pipeline's thread does with a frame.
class LivePerformance {
 public:
  // All of it must outlive the performance.
  struct Services {
    StreamSink& outlet;
    NoticeBoard& board;
    Metrics& metrics;
    CharacterCatalog& catalog;
    CharacterChanges& character_changes;
    const TimecodeSource& timecode;
    // May be null.
    Recorder* recorder;
  };

  // It posts the first scene.
  LivePerformance(Show show, const Services& crew);

  void work(const pipeline::InputFrame& input, Clock::time_point captured);

  // The rest is for the desk, on any thread.
  struct LatestFrame {
    std::vector<pipeline::DrivingActor> cast;
    // Of the last frame.
    PointFrame strays;
    // Those of the stages that are not over.
    std::vector<Notice> notices;
    // For each of the cast. Those of saved actors stay empty.
    std::vector<RangeOfMotion> ranges;
  };
  LatestFrame glimpse() const;
  template <class Frame>
  bool is_given() const {
    return input_kind_ == pipeline::InputFrame(Frame{}).index();
  }
  // Starts the stages anew with another rig or cast, and the characters that are worn. They are
  // made on the caller's thread, and then `commit` is called. If either throws, the old ones run
  // on.
  void restart_with(pipeline::LiveSetup setup, const std::function<void()>& commit);

 private:
  void tell(std::span<const Notice> notices);
  const pipeline::LiveFrame* process(const pipeline::InputFrame& input);
  void recast();

  Show show_;
  Services crew_;
  // Held for a frame, and by the desk for a moment between two.
  mutable std::mutex mutex_;
  std::atomic<std::size_t> input_kind_ = 0;
  std::size_t saved_actors_;
  std::unique_ptr<pipeline::LivePipeline> pipeline_;
  PointFrame strays_;
  std::vector<Notice> standing_;
  VmcInputs vmc_;
  Outputs outputs_;
  std::shared_ptr<const proto::StreamScene> scene_;
  // By the actor's place in the cast.
  std::vector<RangeOfMotion> ranges_;
  std::shared_ptr<const RecordedCast> cast_;
  // While the stages fail: when they last did.
  std::optional<double> failed_s_;
};

}  // namespace sinew::server
