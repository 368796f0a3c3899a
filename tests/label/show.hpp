#pragma once

#include <string_view>

#include "core/label/label_take.hpp"
#include "core/label/labeller.hpp"
#include "sim/performer.hpp"
#include "sim/point_cloud.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew::test {

inline constexpr double kShowRate = 60;
inline constexpr CloudOptions kUndamaged{.hidden = 0, .ghosts = 0};

// For each actor, the markers that were named.
using Answer = std::vector<MarkerTake>;

Actor dressed_in(std::string_view set, const ActorOptions& build);

struct LabelTally {
  double right = 0;
  double named = 0;
  double shown = 0;
  // Names that were given to another actor's marker.
  double traded = 0;

  double f1() const { return 2 * right / (named + shown); }
};

// Synthetic actors, their true markers, and the cloud that a labeller sees of them.
struct Show {
  // One who does the performer's routine from `from_s` on, moved by `shift`.
  void add(std::string_view set, const ActorOptions& build, std::size_t frames,
           const Vec3& shift = Vec3::Zero(), double from_s = 0);
  void add(Actor actor, const Motion& motion);
  void hide(std::size_t actor, std::string_view below_bone, std::size_t first, std::size_t end);
  std::size_t marker(std::string_view name) const;
  void film(const CloudOptions& options = {}) { cloud = make_cloud(truths, options); }

  Answer live(Labeller& labeller);
  Answer live();
  Answer offline() const;
  LabelTally tally(const Answer& answer, std::size_t first = 0, std::size_t end = SIZE_MAX) const;

  std::vector<Actor> actors;
  std::vector<MarkerTake> truths;
  std::vector<PointFrame> cloud;
  // Of the last live run, as in "actor_lost Anna" and "actor_lost Anna over".
  std::vector<std::string> notices;
};

}  // namespace sinew::test
