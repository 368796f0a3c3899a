#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "tests/support/files.hpp"

namespace sinew::test {

struct Outcome {
  // The exit status, or 128 plus the signal that ended the program.
  int status = 0;
  std::string out;
  std::string err;
};

// The path of one of the programs that were just built.
std::string program(const std::string& name);

// A running program. It is killed with this object.
class Process {
 public:
  explicit Process(std::vector<std::string> command);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  // Waits for the first whole line on stdout. Throws if none comes within a minute.
  std::string first_line() const;
  // Its stdout so far.
  std::string output() const { return contents(scratch_ / "out"); }
  std::string errors() const { return contents(scratch_ / "err"); }
  pid_t id() const { return pid_; }
  void signal(int number) const;
  Outcome wait();

 private:
  Scratch scratch_;
  pid_t pid_ = 0;
};

Outcome run_sinew(std::vector<std::string> arguments);

}  // namespace sinew::test
