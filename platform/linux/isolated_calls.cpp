#include "platform/isolated_calls.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <iostream>
#include <map>
#include <memory>
#include <thread>

namespace sinew::platform {
namespace {

// A child leaves its result in a file in memory, where a pipe would fill up and block it.
class RunningCall {
 public:
  explicit RunningCall(std::size_t index) : index_(index), file_(memfd_create("sinew", 0)) {
    if (file_ < 0) throw std::system_error(errno, std::generic_category(), "no memory for a job");
  }
  ~RunningCall() { close(file_); }
  RunningCall(const RunningCall&) = delete;
  RunningCall& operator=(const RunningCall&) = delete;

  std::size_t index() const { return index_; }

  [[noreturn]] void run_as_child(const std::function<std::string(std::size_t)>& call) const {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    const int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    const std::string result = call(index_);
    std::ignore = write(file_, result.data(), result.size());
    _exit(0);
  }

  std::string result() const {
    std::string text(lseek(file_, 0, SEEK_END), '\0');
    text.resize(std::max<ssize_t>(pread(file_, text.data(), text.size(), 0), 0));
    return text;
  }

 private:
  std::size_t index_;
  int file_;
};

}  // namespace

void call_isolated(std::size_t count, const std::function<std::string(std::size_t)>& call,
                   const std::function<void(std::size_t, const CallOutcome&)>& done) {
  std::map<pid_t, std::unique_ptr<RunningCall>> children;
  for (std::size_t next = 0; next < count || !children.empty();) {
    if (next < count && children.size() < std::max(1U, std::thread::hardware_concurrency())) {
      auto running = std::make_unique<RunningCall>(next++);
      std::cout.flush();
      const pid_t child = fork();
      if (child == 0) running->run_as_child(call);
      if (child < 0)
        throw std::system_error(errno, std::generic_category(), "no process for a job");
      children[child] = std::move(running);
      continue;
    }
    int status = 0;
    if (const auto ended = children.extract(wait(&status)))
      done(ended.mapped()->index(), {ended.mapped()->result(), WTERMSIG(status)});
  }
}

}  // namespace sinew::platform
