#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace sinew::platform {

// Another program, which ends with this object.
class ChildProcess {
 public:
  // Piped, its stdin ends when this process does, and its stdout goes to read_line().
  enum class Streams : bool { kShared, kPiped };
  enum class State : std::uint8_t { kRunning, kSucceeded, kFailed };

  // The program, and its arguments. Throws std::runtime_error.
  ChildProcess(const std::vector<std::string>& words, Streams streams);
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  State state() const;
  // Nothing once it has ended.
  std::optional<std::string> read_line();
  // Asks it to end, and waits until it has.
  void stop();
  // Ends it at once. Any thread may call this.
  void kill();
  // Waits until it has ended, and gives the signal that ended it, or 0.
  int wait();

 private:
  struct Handles;
  std::unique_ptr<Handles> handles_;
};

}  // namespace sinew::platform
