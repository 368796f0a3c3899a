#pragma once

#include <functional>
#include <optional>

#include "core/props/prop.hpp"
#include "core/retarget/key_reduction.hpp"
#include "core/retarget/reshape.hpp"
#include "core/retarget/retargeter.hpp"
#include "formats/character/character_file.hpp"
#include "pipeline/offline/load_motion.hpp"

namespace sinew::pipeline {

struct RetargetTakeOptions {
  RetargetOptions retarget;
  // Of the result; 0 keeps the source's.
  FrameRate rate;
  // Told the share that is done, now and then.
  std::function<void(double)> progress;
};

struct RetargetedTake {
  // On the character's skeleton, with the contacts that were found.
  Motion motion;
  // The character's world is the source's, lowered by `floor_m` and then scaled.
  double scale = 1;
  double floor_m = 0;
  // Before that, a floor with this tilt was turned level; 0 if it was level.
  double floor_tilt = 0;
  // CPU time of all passes.
  double seconds_per_frame = 0;
  // The source's, in the character's world.
  std::vector<Motion> props;
};

// Gives a solved motion the props of its take, for the hands to keep hold of.
void add_props(std::span<const PropPerformance> props, SourceMotion& source);

// Readies a motion to be fed to the live stage: finds its contacts, and puts its floor at 0.
void ready_for_live(SourceMotion& source);

// The retarget stage over a whole motion of at least one frame, after passes that look ahead: for
// contacts, for the floor, and for where each foot rests.
RetargetedTake retarget_take(SourceMotion source, const Character& target,
                             const RetargetTakeOptions& options = {});

struct SaveMotionOptions {
  std::string clip_name;
  Travel travel = Travel::kOnHips;
  // 0 keeps a key on every frame.
  double tolerance_m = 0;
  formats::ClipFileOptions file;
  // They lose the travel that the character loses.
  std::vector<Motion> props;
};

// BVH and VRM animation have no place for props, so each gets a BVH of its own beside them.
bool holds_props(const std::filesystem::path& output);
std::filesystem::path prop_file_beside(const std::filesystem::path& output,
                                       const std::string& prop);

// Writes a motion of the character as BVH, which has no keys to tell of, or by write_clip().
std::optional<KeySummary> save_motion(const std::filesystem::path& path,
                                      const formats::CharacterFile& file, Motion motion,
                                      const SaveMotionOptions& options = {});

}  // namespace sinew::pipeline
