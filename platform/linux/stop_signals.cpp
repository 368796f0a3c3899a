#include "platform/stop_signals.hpp"

#include <atomic>
#include <csignal>

namespace sinew::platform {
namespace {

std::atomic<int> stop_signals = 0;

}  // namespace

void catch_stop_signals() {
  struct sigaction action{};
  action.sa_handler = [](int) { ++stop_signals; };
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // A closed terminal must not cut a recording short. Under nohup it changes nothing.
  struct sigaction hangup{};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
}

bool stop_was_signalled() { return stop_signals > 0; }

int stop_signal_count() { return stop_signals; }

}  // namespace sinew::platform
