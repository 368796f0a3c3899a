#pragma once

#include <filesystem>
#include <vector>

#include "core/body/motion.hpp"
#include "core/camera/camera.hpp"
#include "formats/marker_file.hpp"

// A recorded take as the offline commands want it. All of these throw FileError.
namespace sinew::formats {

inline constexpr std::string_view kTakeExtension = ".sinew";

bool is_take_file(const std::filesystem::path& path);

class TakeFile;
std::vector<Mark> recorded_marks(const TakeFile& take);

// Each actor's markers, each prop's, and then the points without a name; with +Y up. It warns of
// lost frames.
MarkerFile read_take_markers(const std::filesystem::path& path);

// Each camera has the take as its source.
Rig read_take_rig(const std::filesystem::path& path);

// The poses that were shown live, of the actor's own skeleton as it was last fitted. `actor` may be
// empty if there is only one. It has their expressions as morph weights.
Motion read_take_motion(const std::filesystem::path& path, const std::string& actor);

// Gives a motion that was solved from a take the expressions that were recorded for its actor. It
// has the take's rate and frame numbers, and may be a part of it. Another kind of file has none.
void add_take_morphs(const std::filesystem::path& path, const std::string& actor, Motion& motion);

// Where the props were shown live, for those that were ever tracked.
std::vector<PropPerformance> read_take_props(const std::filesystem::path& path);

// The remarks on these takes, and a row for each that is circled.
std::string remarks_as_csv(const std::vector<std::filesystem::path>& takes);

// By name.
std::vector<std::filesystem::path> takes_in(const std::filesystem::path& folder);

}  // namespace sinew::formats
