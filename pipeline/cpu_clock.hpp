#pragma once

#include <ctime>

namespace sinew {

// The CPU time that this thread has used, which other load on the machine does not add to.
inline double cpu_seconds() {
  timespec now{};
  if (clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now) != 0) return 0;
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

}  // namespace sinew
