#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/body/actor.hpp"
#include "core/text/notice.hpp"

namespace sinew::inline core {

// A frame with more points gets no names, which bounds its time.
inline constexpr std::size_t kMostLabelledPoints = 4096;

struct LabelledFrame {
  FrameStamp stamp;
  // In the order that the actors were added. One who is not found has no marker present.
  std::vector<MarkerFrame> actors;
  // For each actor: how far the named points have lately been from where the actor has them.
  std::vector<double> mean_residuals_m;
  // Points that were given no name.
  std::vector<Vec3> strays;
};

// The label stage: shares a frame's points out among known actors.
class Labeller {
 public:
  Labeller(std::span<const Actor> actors, double rate);
  ~Labeller();

  // The result is valid until the next call.
  const LabelledFrame& process(const PointFrame& frame);

  // `roughness_m` is how far the markers may typically be from where the actor has them: 0 for one
  // that was fitted to this person, on any day, and about 0.03 for a marker set of a guessed size.
  void add_actor(const Actor& actor, double roughness_m = 0);
  // A better fit of the same person, with the same markers. Tracking goes on.
  void replace_actor(std::size_t index, const Actor& actor, double roughness_m = 0);
  // Where something else has found this actor's markers in the frame last processed. They are
  // followed from there, with no search.
  void place_actor(std::size_t index, std::span<const Sample> markers);

  // What began or ended in the last frame.
  std::span<const Notice> notices() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sinew::inline core
