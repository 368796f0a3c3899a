#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/body/actor.hpp"
#include "core/text/notice.hpp"

namespace sinew {

struct LabelledFrame {
  FrameStamp stamp;
  // In the order that the actors were added. One who is not found has no marker present.
  std::vector<MarkerFrame> actors;
  // Points that were given no name.
  std::vector<Vec3> strays;
};

// The label stage: shares a frame's points out among known actors.
class StageLabeller {
 public:
  StageLabeller(std::span<const Actor> actors, double rate);
  ~StageLabeller();

  // The result is valid until the next call.
  const LabelledFrame& process(const PointFrame& frame);

  void add_actor(const Actor& actor);
  // A better fit of the same person, with the same markers. Tracking goes on.
  void replace_actor(std::size_t index, const Actor& actor);

  // What began or ended in the last frame.
  std::span<const Notice> notices() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sinew
