#include "platform/this_process.hpp"

#include <poll.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <ctime>
#include <fstream>
#include <tuple>

namespace sinew::platform {

std::filesystem::path install_prefix() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
}

void replace_program(const std::filesystem::path& program, char** arguments) {
  execv(program.c_str(), arguments);
  throw std::system_error(errno, std::generic_category(), "cannot run " + program.string());
}

bool run_to_end(const std::vector<std::string>& words) {
  std::vector<std::string> own = words;
  std::vector<char*> arguments;
  for (std::string& word : own) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  pid_t child = 0;
  if (posix_spawn(&child, arguments[0], nullptr, nullptr, arguments.data(), environ) != 0)
    return false;
  int status = -1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return status == 0;
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

long process_id() { return getpid(); }

namespace {

thread_local double helpers_seconds = 0;

}  // namespace

void add_cpu_seconds(double of_helper) { helpers_seconds += of_helper; }

double cpu_seconds() {
  timespec now{};
  if (clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now) != 0) return 0;
  return helpers_seconds + static_cast<double>(now.tv_sec) +
         1e-9 * static_cast<double>(now.tv_nsec);
}

double resident_bytes() {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

void lower_priority(int steps) { std::ignore = nice(steps); }

void limit_this_process(std::size_t memory_bytes, std::size_t file_bytes, unsigned seconds) {
  std::ignore = nice(19);
  // The sixth is the pages of data that it has so far, which under a sanitizer are very many.
  std::array<std::size_t, 6> pages{};
  std::ifstream sizes("/proc/self/statm");
  for (std::size_t& count : pages) sizes >> count;
  const auto limit = [](auto resource, rlim_t most) {
    const rlimit both{most, most};
    setrlimit(resource, &both);
  };
  limit(RLIMIT_DATA, pages.back() * sysconf(_SC_PAGESIZE) + memory_bytes);
  limit(RLIMIT_FSIZE, file_bytes);
  limit(RLIMIT_CORE, 0);
  alarm(seconds);
  // It must not outlive a server that is killed.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void allow_descriptors(std::size_t count) {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = std::clamp<rlim_t>(count, limit.rlim_cur, limit.rlim_max);
  setrlimit(RLIMIT_NOFILE, &limit);
}

bool has_display() {
  return std::ranges::any_of(std::array{"DISPLAY", "WAYLAND_DISPLAY"}, [](const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr && *value != '\0';
  });
}

bool stderr_is_terminal() { return isatty(STDERR_FILENO) != 0; }

bool stdin_has_ended() {
  pollfd input{STDIN_FILENO, POLLRDHUP, 0};
  return poll(&input, 1, 0) > 0;
}

bool has_unread_output() {
  struct stat status{};
  if (fstat(STDOUT_FILENO, &status) != 0) return false;
  if (!S_ISFIFO(status.st_mode) && !S_ISSOCK(status.st_mode)) return false;
  // Once the reader has gone, the next write ends the program.
  pollfd closed{.fd = STDOUT_FILENO};
  int bytes = 0;
  return poll(&closed, 1, 0) == 0 &&
         ioctl(STDOUT_FILENO, S_ISFIFO(status.st_mode) ? FIONREAD : TIOCOUTQ, &bytes) == 0 &&
         bytes > 0;
}

}  // namespace sinew::platform
