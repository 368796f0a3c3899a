#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "sinew/v1/uploads.pb.h"

namespace sinew::server {

// The limits of a job's process.
inline constexpr std::size_t kSolveJobMemoryBytes = 3'000'000'000;
inline constexpr std::size_t kSolveJobFileBytes = 2'000'000'000;
inline constexpr unsigned kSolveJobSeconds = 900;

// A take that a server has a process of its own solve, so that no file can slow or crash its
// stages.
struct SolveJob {
  // Markers, or a finished motion.
  std::filesystem::path take;
  // A file or a built-in one, and where viewers get it.
  std::string character;
  std::string character_route;
  // The take file to make, and what it is known by.
  std::filesystem::path solved;
  double started_unix_s = 0;
  // A folder for its exports; empty for none. With one, `delivery` is a v1::Delivery as JSON.
  std::filesystem::path results;
  std::string delivery = "{}";
  // Where to write the character for viewers; empty if the server has it.
  std::filesystem::path character_glb;
};

// The command that runs it, which prints each of its news as a line of JSON.
std::vector<std::string> command_for(const SolveJob& job);

// In that command's process, which it puts under the limits. The last news has the state "done" or
// "failed".
void run_solve_job(const SolveJob& job, const std::function<void(const v1::Upload&)>& tell);

}  // namespace sinew::server
