#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

#include "core/math/for_each.hpp"
#include "platform/this_process.hpp"

namespace sinew::pipeline {

// Calls `job` with each index below `count`, on every core. Throws what a job threw.
inline void in_parallel(std::size_t count, const core::IndexedJob& job) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    const double started = platform::cpu_seconds();
    for (std::size_t index = next++; index < count; index = next++) job(index);
    return platform::cpu_seconds() - started;
  };
  std::vector<std::future<double>> helpers;
  while (helpers.size() + 1 < std::min<std::size_t>(count, std::thread::hardware_concurrency())) {
    helpers.push_back(std::async(std::launch::async, work));
  }
  work();
  for (std::future<double>& helper : helpers) platform::add_cpu_seconds(helper.get());
}

}  // namespace sinew::pipeline
