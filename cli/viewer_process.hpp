#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>

namespace sinew::cli {

bool has_display();

// The sinew-view that stands beside this program, showing a stream. It ends with this object.
class ViewerProcess {
 public:
  enum class State : std::uint8_t { kOpen, kClosed, kFailed };

  explicit ViewerProcess(std::string url);
  ~ViewerProcess();
  ViewerProcess(const ViewerProcess&) = delete;
  ViewerProcess& operator=(const ViewerProcess&) = delete;

  State state();

 private:
  pid_t pid_ = 0;
  State state_ = State::kFailed;
};

}  // namespace sinew::cli
