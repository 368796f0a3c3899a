#pragma once

#include <cstddef>
#include <functional>

namespace sinew::inline core {

using IndexedJob = std::function<void(std::size_t index)>;

// Calls a job with each index below a count, in any order and perhaps on several threads. That is
// for the caller of an algorithm to choose, and does not change its result.
using ForEach = void (*)(std::size_t count, const IndexedJob& job);

inline void one_by_one(std::size_t count, const IndexedJob& job) {
  for (std::size_t index = 0; index < count; ++index) job(index);
}

}  // namespace sinew::inline core
