#pragma once

#include <fmt/core.h>

#include <cstdio>
#include <string>
#include <utility>

#include "platform/this_process.hpp"

namespace sinew::cli {

// A line that counts up on stderr and is gone afterwards. It shows only on a terminal.
class Progress {
 public:
  explicit Progress(std::string task) : task_(std::move(task)) { show(0); }
  ~Progress() {
    if (on_terminal_) std::ignore = std::fputs("\r\x1b[K", stderr);
  }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void show(std::string_view task, double share_done) {
    if (task != task_) percent_ = -1;
    task_ = task;
    show(share_done);
  }

  void show(double share_done) {
    const int percent = static_cast<int>(100 * share_done);
    // The cursor goes back to the margin, so that a log line overwrites this one.
    if (on_terminal_ && percent != std::exchange(percent_, percent)) {
      fmt::print(stderr, "\r{} {}%\x1b[K\r", task_, percent);
    }
  }

 private:
  std::string task_;
  bool on_terminal_ = platform::stderr_is_terminal();
  int percent_ = -1;
};

}  // namespace sinew::cli
