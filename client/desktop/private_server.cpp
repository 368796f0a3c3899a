#include "client/desktop/private_server.hpp"

#include <iostream>
#include <vector>

#include "platform/this_process.hpp"

namespace sinew::client {
namespace {

std::vector<std::string> serve_command(const std::filesystem::path& file,
                                       const std::string& character) {
  std::vector<std::string> words{platform::install_prefix() / "bin/sinew", "serve",
                                 "--open=" + file.string(), "--listen=127.0.0.1:0",
                                 "--until-stdin-ends"};
  if (!character.empty()) words.push_back("--character=" + character);
  return words;
}

}  // namespace

PrivateServer::PrivateServer(const std::filesystem::path& file, const std::string& character)
    : process_(serve_command(file, character), platform::ChildProcess::Streams::kPiped) {}

PrivateServer::~PrivateServer() { process_.stop(); }

proto::Address PrivateServer::wait_for_address() {
  std::string last;
  for (std::optional<std::string> line; (line = process_.read_line()); last = *line) {
    if (!last.empty()) std::cerr << last << '\n';
    if (!line->starts_with("ws://")) continue;
    log_ = std::jthread([this] {
      while (const auto later = process_.read_line()) std::cerr << *later << '\n';
    });
    return proto::parse_watch_url(*line);
  }
  // A program that fails says why in its last line, after its name and the word for an error.
  constexpr std::string_view kHead = "sinew: error: ";
  throw std::runtime_error(last.starts_with(kHead) ? last.substr(kHead.size())
                                                   : "the server for the file was killed");
}

}  // namespace sinew::client
