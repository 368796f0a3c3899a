#include "cli/viewer_process.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>

#include "formats/file.hpp"

namespace sinew::cli {

bool has_display() {
  return std::ranges::any_of(std::array{"DISPLAY", "WAYLAND_DISPLAY"}, [](const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr && *value != '\0';
  });
}

ViewerProcess::ViewerProcess(std::string url) {
  std::string program = program_folder() / "sinew-view";
  const std::array<char*, 3> arguments{program.data(), url.data(), nullptr};
  if (posix_spawn(&pid_, program.c_str(), nullptr, nullptr, arguments.data(), environ) == 0) {
    state_ = State::kOpen;
  }
}

ViewerProcess::~ViewerProcess() {
  if (state() != State::kOpen) return;
  // It has nothing to save, and one that hangs must not hold up this program.
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

ViewerProcess::State ViewerProcess::state() {
  int status = 0;
  if (state_ == State::kOpen && waitpid(pid_, &status, WNOHANG) != 0) {
    state_ = status == 0 ? State::kClosed : State::kFailed;
  }
  return state_;
}

}  // namespace sinew::cli
