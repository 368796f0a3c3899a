#pragma once

#include <filesystem>
#include <set>
#include <string>

// The files that this run of a command reads and writes, so that no output replaces an input or
// another output. A command plans its outputs first of all. From then on each file that is opened
// for reading counts as an input, whichever reader opens it, so a clash is refused before anything
// is written. Files are compared by what they are, whatever links and paths lead to them.
//
// All of these throw FileError.
namespace sinew::formats {

struct OutputPlan {
  // What it is made from, for a message.
  std::string source;
  // An input that this is a new version of, and so may replace.
  std::filesystem::path updates;
  // Whether the run makes its folder. If not, that must be there and be writable.
  bool makes_folder = false;
};

// Does nothing for an empty path.
void plan_output(const std::filesystem::path& path, const OutputPlan& plan = {});
// For a process that takes over a planned output, and will plan it again.
void unplan_output(const std::filesystem::path& path);

// For a file that another process of the run will read, which need not be there yet.
void plan_input(const std::filesystem::path& path);
// For readers. It does nothing in a program that plans no output, such as a server.
void note_input(const std::filesystem::path& path);

// For a writer that reads the file that it replaces, to keep the comments in it.
void note_update(const std::filesystem::path& path);

// The paths that have been noted since the last call.
std::set<std::filesystem::path> take_noted_inputs();

// Forgets all files, for a program that goes on after a run.
void end_run();

// For writers: refuses an input, a recorded take, and whatever is no plain file.
void check_replaceable(const std::filesystem::path& path);

// Absolute, and with its symbolic links followed as far as it exists.
std::filesystem::path real_path(const std::filesystem::path& path);

}  // namespace sinew::formats
