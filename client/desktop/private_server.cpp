#include "client/desktop/private_server.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <iostream>
#include <system_error>
#include <vector>

#include "formats/file.hpp"

namespace sinew::view {
namespace {

// Nothing once the other end is closed.
std::optional<std::string> read_line(int socket) {
  std::string line;
  for (char letter = 0; read(socket, &letter, 1) == 1; line += letter) {
    if (letter == '\n') return line;
  }
  return std::nullopt;
}

}  // namespace

PrivateServer::PrivateServer(const std::filesystem::path& file, const std::string& character) {
  std::error_code absent;
  const std::filesystem::path beside = program_folder() / "sinew";
  std::vector<std::string> words{exists(beside, absent) ? beside.string() : "sinew", "serve",
                                 "--open=" + file.string(), "--listen=127.0.0.1:0",
                                 "--until-stdin-ends"};
  if (!character.empty()) words.push_back("--character=" + character);
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot start a server");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_adddup2(&actions, ends[1], stream);
  const int failure =
      posix_spawnp(&pid_, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  socket_ = ends[0];
  if (failure == 0) return;
  close(socket_);
  throw std::runtime_error("cannot run sinew; put it beside sinew-view, or on the PATH");
}

PrivateServer::~PrivateServer() {
  kill(pid_, SIGTERM);
  waitpid(pid_, nullptr, 0);
  log_ = {};
  close(socket_);
}

Address PrivateServer::wait_for_address() {
  constexpr std::string_view kError = "sinew: error: ";
  while (const auto line = read_line(socket_)) {
    if (line->starts_with(kError)) throw std::runtime_error(line->substr(kError.size()));
    if (line->starts_with("ws://")) {
      log_ = std::jthread([this] {
        while (const auto later = read_line(socket_)) std::cerr << *later << '\n';
      });
      return parse_watch_url(*line);
    }
    std::cerr << *line << '\n';
  }
  throw std::runtime_error("the server for the file was killed");
}

}  // namespace sinew::view
