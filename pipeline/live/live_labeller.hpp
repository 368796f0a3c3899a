#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/label/labeller.hpp"
#include "pipeline/body_model.hpp"

namespace sinew::pipeline {

// Names points live: those of the saved actors, or with none saved, of whoever walks in.
class LiveLabeller {
 public:
  // `real_time` says that no frame may wait for a slow fit. Without it, a replay is exact.
  // With `strangers`, whoever walks in is named beside the saved actors.
  LiveLabeller(std::vector<Actor> saved, double rate, bool real_time, bool strangers = false,
               std::shared_ptr<const BodyModel> body = load_body_model());
  // Waits for any fit that is under way.
  ~LiveLabeller();

  // The result is valid until the next call. Its actors are those of actors(), in order.
  const LabelledFrame& process(const PointFrame& frame);

  // The list only grows, and an actor keeps its name and its markers.
  const std::vector<Actor>& actors() const;
  // Rises whenever that actor is fitted anew.
  std::uint32_t revision(std::size_t actor) const;
  // The set that they were recognised by; empty for a saved actor or a learned set.
  std::string marker_set(std::size_t actor) const;

  // What began or ended in the last frame.
  std::span<const Notice> notices() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sinew::pipeline
