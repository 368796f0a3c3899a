#include "core/label/stage_labeller.hpp"

#include "core/label/labeller.hpp"

namespace sinew {

struct StageLabeller::State {
  double rate = 0;
  std::vector<std::unique_ptr<Labeller>> labellers;
  std::vector<Notice> notices;
  LabelledFrame out;
};

StageLabeller::StageLabeller(std::span<const Actor> actors, double rate)
    : state_(std::make_unique<State>()) {
  state_->rate = rate;
  for (const Actor& actor : actors) add_actor(actor);
}

StageLabeller::~StageLabeller() = default;

const LabelledFrame& StageLabeller::process(const PointFrame& frame) {
  LabelledFrame& out = state_->out;
  PointFrame left = frame;
  out.stamp = frame.stamp;
  out.actors.clear();
  out.mean_misses_m.clear();
  for (const auto& labeller : state_->labellers) {
    out.actors.push_back(labeller->process(left));
    out.mean_misses_m.push_back(labeller->mean_miss_m());
    left.points = labeller->strays();
  }
  out.strays = left.points;
  return out;
}

void StageLabeller::add_actor(const Actor& actor, double /*roughness_m*/) {
  state_->labellers.push_back(std::make_unique<Labeller>(actor, state_->rate));
}

void StageLabeller::replace_actor(std::size_t index, const Actor& actor, double /*roughness_m*/) {
  state_->labellers[index] = std::make_unique<Labeller>(actor, state_->rate);
}

void StageLabeller::place_actor(std::size_t index, std::span<const Sample> markers) {
  state_->labellers[index]->place(markers);
}

std::span<const Notice> StageLabeller::notices() const { return state_->notices; }

}  // namespace sinew
