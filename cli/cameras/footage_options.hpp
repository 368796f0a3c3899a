#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>
#include <string>
#include <vector>

#include "cli/progress.hpp"
#include "pipeline/cameras/footage.hpp"
#include "server/access/gate.hpp"

namespace sinew::cli {

// What the commands share that look through a rig's cameras, calibrated or not.
struct FootageCall {
  std::filesystem::path rig;
  std::vector<std::string> videos;
  double seconds = 0;
  server::Entrance entrance;

  // For live cameras, Ctrl-C ends the footage and not the program.
  pipeline::FootageOptions options(const Rig& cameras, Progress& progress) const;
};

// Adds --seconds, and where nodes send to.
void add_live_options(CLI::App& command, FootageCall& call, const std::string& seconds_help);

// Adds --rig and the videos.
void add_rig_and_videos(CLI::App& command, FootageCall& call);

}  // namespace sinew::cli
