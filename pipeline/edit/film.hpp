#pragma once

#include "core/time/frame_range.hpp"
#include "pipeline/edit/script.hpp"

namespace sinew::pipeline::edits {

// A script with all of its edits applied: what is played and exported.
struct Film {
  // An actor, or a copy of one.
  struct Player {
    std::string name;
    std::size_t role = 0;
    std::optional<Extra> extra;
  };
  // Something that was asked for and could not be quite done.
  struct Shortfall {
    FrameRange frames;
    std::string text;
  };

  Script script;
  std::vector<Player> players;
  // For each role: on its character and in the action's time; and if it has effects, in the film's.
  std::vector<Motion> retargeted, simulated;
  Scenery scenery;
  // One for each frame of the film.
  std::vector<SceneryFrame> frames;
  // By the action's frames.
  std::vector<Shortfall> shortfalls;
  // CPU time of the layers, limits and feet; of retargeting; and of the rest.
  double layering_s = 0;
  double retarget_s = 0;
  double scenery_s = 0;

  double action_s(std::size_t frame) const;
  PoseFrame pose(const Player& player, std::size_t frame) const;
  std::map<std::string, float> morphs(const Player& player, std::size_t frame) const;
  Motion motion(const Player& player) const;
  // In the order of its role's markers; none if it has none.
  std::vector<Sample> markers(const Player& player, std::size_t frame) const;
  // Those of its takes, and its shortfalls.
  std::vector<Finding> findings() const;
  // A pose without physics.
  PoseFrame played(const Player& player, std::size_t frame) const;
};

struct FilmOptions {
  // Both are as for retargeting.
  bool free_arms = false;
  FrameRate sampled_rate;
};

// Throws FileError.
Film make_film(Script script, const FilmOptions& options = {});

}  // namespace sinew::pipeline::edits
