#include "client/desktop/private_server.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>
#include <utility>

namespace sinew::view {
namespace {

constexpr int kCouldNotRun = 127;

// The one beside this program, or else the one on the PATH.
std::string server_program() {
  std::error_code ignored;
  const auto beside = std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
  return std::filesystem::exists(beside / "sinew", ignored) ? beside / "sinew" : "sinew";
}

}  // namespace

PrivateServer::PrivateServer(const std::filesystem::path& file) {
  const std::string program = server_program();
  const std::string play = "--play=" + file.string();
  const pid_t viewer = getpid();
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) == 0) pid_ = fork();
  if (ends[1] == 0 || pid_ < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot start a server");
  }
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() == viewer && dup2(ends[1], STDOUT_FILENO) >= 0) {
      execlp(program.c_str(), "sinew", "serve", play.c_str(), "--listen=127.0.0.1:0", nullptr);
    }
    _exit(kCouldNotRun);
  }
  close(ends[1]);
  output_ = ends[0];
}

PrivateServer::~PrivateServer() {
  if (pid_ > 0) {
    kill(pid_, SIGTERM);
    waitpid(pid_, nullptr, 0);
  }
  close(output_);
}

std::optional<Address> PrivateServer::wait_for_address() {
  std::string line;
  for (char letter = 0; read(output_, &letter, 1) == 1; line += letter) {
    if (letter == '\n') return parse_watch_url(line);
  }
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  if (!WIFEXITED(status)) throw std::runtime_error("the server for the file was killed");
  if (WEXITSTATUS(status) == kCouldNotRun) {
    throw std::runtime_error("cannot run sinew; put it beside sinew-view, or on the PATH");
  }
  return std::nullopt;
}

}  // namespace sinew::view
