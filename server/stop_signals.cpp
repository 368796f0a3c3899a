#include "server/stop_signals.hpp"

#include <atomic>
#include <csignal>

namespace sinew {
namespace {

std::atomic<bool> stop_signalled = false;

}  // namespace

void catch_stop_signals() {
  struct sigaction action{};
  action.sa_handler = [](int) { stop_signalled = true; };
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

bool stop_was_signalled() { return stop_signalled; }

}  // namespace sinew
