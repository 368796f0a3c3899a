#include "client/desktop/private_server.hpp"

#include <vector>

#include "platform/this_process.hpp"

namespace sinew::client {
namespace {

std::vector<std::string> serve_command(const std::filesystem::path& file,
                                       const std::string& character) {
  std::vector<std::string> words{platform::install_prefix() / "bin/sinew",
                                 "serve",
                                 "--open=" + file.string(),
                                 "--listen=127.0.0.1:0",
                                 "--until-stdin-ends",
                                 "--reason-on-stdout"};
  if (!character.empty()) words.push_back("--character=" + character);
  return words;
}

}  // namespace

PrivateServer::PrivateServer(const std::filesystem::path& file, const std::string& character)
    : process_(serve_command(file, character), platform::ChildProcess::Streams::kPiped) {}

PrivateServer::~PrivateServer() { process_.stop(); }

proto::Address PrivateServer::wait_for_address() {
  const std::optional<std::string> line = process_.read_line();
  if (line && line->starts_with("ws://")) return proto::parse_watch_url(*line);
  throw std::runtime_error(line.value_or("the server for the file ended without a word"));
}

}  // namespace sinew::client
