#include "tests/support/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <stdexcept>
#include <thread>
#include <utility>

namespace sinew::test {

std::string program(const std::string& name) { return SINEW_BIN_DIR "/" + name; }

Process::Process(std::vector<std::string> command) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  const auto out = scratch_ / "out";
  const auto err = scratch_ / "err";
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT, 0600);
  const int error =
      posix_spawnp(&pid_, command.at(0).c_str(), &files, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::runtime_error("cannot start " + command[0]);
}

Process::~Process() {
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

std::string Process::first_line() const {
  for (int attempt = 0; attempt < 6000; ++attempt) {
    const std::string out = contents(scratch_ / "out");
    if (const auto end = out.find('\n'); end != std::string::npos) return out.substr(0, end);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  throw std::runtime_error("the program printed no line; it logged: " + contents(scratch_ / "err"));
}

void Process::signal(int number) const {
  if (pid_ != 0) kill(pid_, number);
}

Outcome Process::wait() {
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          contents(scratch_ / "out"), contents(scratch_ / "err")};
}

Outcome run_sinew(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), program("sinew"));
  return Process(std::move(arguments)).wait();
}

}  // namespace sinew::test
