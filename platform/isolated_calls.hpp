#pragma once

#include <functional>
#include <string>

namespace sinew::platform {

// What a call returned, unless its process was ended by `signal`.
struct CallOutcome {
  std::string result;
  int signal = 0;
};

// Makes each of `count` calls in a process of its own, as many at once as there are cores, so that
// none can bring the others down. What they print is dropped. `done` hears of each as it ends, in
// this process. No other thread may be running.
void call_isolated(std::size_t count, const std::function<std::string(std::size_t)>& call,
                   const std::function<void(std::size_t, const CallOutcome&)>& done);

}  // namespace sinew::platform
