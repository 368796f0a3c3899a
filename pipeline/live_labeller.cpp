#include "pipeline/live_labeller.hpp"

namespace sinew {

struct LiveLabeller::State {
  State(std::vector<Actor> saved, double rate)
      : actors(std::move(saved)), revisions(actors.size()), labeller(actors, rate) {}

  std::vector<Actor> actors;
  std::vector<std::uint32_t> revisions;
  StageLabeller labeller;
};

LiveLabeller::LiveLabeller(std::vector<Actor> saved, double rate, bool /*real_time*/)
    : state_(std::make_unique<State>(std::move(saved), rate)) {}

LiveLabeller::~LiveLabeller() = default;

const LabelledFrame& LiveLabeller::process(const PointFrame& frame) {
  return state_->labeller.process(frame);
}

const std::vector<Actor>& LiveLabeller::actors() const { return state_->actors; }

std::uint32_t LiveLabeller::revision(std::size_t actor) const { return state_->revisions[actor]; }

std::span<const Notice> LiveLabeller::notices() const { return state_->labeller.notices(); }

}  // namespace sinew
