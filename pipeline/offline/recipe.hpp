#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/math/up_axis.hpp"
#include "formats/text/toml_file.hpp"
#include "pipeline/by_actor.hpp"
#include "pipeline/offline/reframe.hpp"

namespace sinew::pipeline {

// In the order in which they are done. kFit finds the actors and the props.
enum class Step : std::uint8_t { kLabel, kClean, kFit, kSolve, kRetarget };

enum class WhenToClean : std::uint8_t { kIfCorrected, kAlways, kNever };

// What to do with a take. A command's flags, a batch's entry, an edit's clip and a viewer's request
// each become one, so they give the same numbers.
struct Recipe {
  // Markers; or for kRetarget, also a finished motion or an edit file.
  std::filesystem::path take;
  // With kFit, further takes of the same actors. With kRetarget, finished motions that were shot
  // together with `take`, each of another actor.
  std::vector<std::filesystem::path> more_takes;
  // With kLabel, any names that the points have are replaced.
  Step last_step = Step::kSolve;
  // The one actor wanted; empty for all.
  std::string actor;
  // Found if not given.
  std::optional<UpAxis> up;
  std::optional<NumberedRange> range;

  // Reverse one level axis, for a file whose axes are left-handed.
  bool mirror = false;
  // A skeleton other than the human one, and marker sets beside the built-in ones.
  std::filesystem::path skeleton_template;
  std::vector<std::filesystem::path> marker_sets;
  // Files of saved actors and of props.
  std::vector<std::filesystem::path> subjects, props;
  // Keep only the saved actors' choice of markers and bones, and fit the rest to this take.
  bool refit = false;

  WhenToClean clean = WhenToClean::kIfCorrected;
  // Either takes the place of the file beside the take.
  std::filesystem::path corrections;
  std::optional<std::string> corrections_text;
  double longest_gap_s = 10;
  // The cutoff of a low-pass filter on the markers; 0 for none.
  double marker_cutoff_hz = 0;

  // Label and solve from the past alone.
  bool live = false;
  bool smooth = true;
  bool lock_feet = true;
  // The height of the floor along the up axis, in metres. Found if not given.
  std::optional<double> floor_m;

  // Of a finished motion: which clip, and its bone file.
  std::string clip;
  std::filesystem::path source_bones;

  // Files, or the names of built-in characters.
  ByActor characters, bones;
  // 0 keeps the take's.
  FrameRate rate;
  bool free_arms = false;
  // Bake the spring bones. An effects file adds its own, and implies it.
  bool physics = false;
  std::filesystem::path effects;
  // A body on a treadmill travels instead, at the belt's speed.
  bool leaves_belt = false;
};

// The corrections that it follows, if there are any. Throws FileError.
std::optional<formats::TomlFile> corrections_of(const Recipe& recipe);

// Throws WrongSettings for what does not suit its kind of take.
void check_recipe(const Recipe& recipe);

}  // namespace sinew::pipeline
