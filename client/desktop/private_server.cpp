#include "client/desktop/private_server.hpp"

#include <vector>

#include "platform/this_process.hpp"

namespace sinew::client {
namespace {

std::vector<std::string> serve_command(std::vector<std::string> options) {
  options.insert(options.begin(), {platform::install_prefix() / "bin/sinew", "serve",
                                   "--until-stdin-ends", "--reason-on-stdout"});
  return options;
}

}  // namespace

PrivateServer::PrivateServer(const std::vector<std::string>& options)
    : process_(serve_command(options), platform::ChildProcess::Streams::kPiped) {}

PrivateServer::~PrivateServer() { process_.stop(); }

proto::Address PrivateServer::wait_for_address() {
  const std::optional<std::string> line = process_.read_line();
  if (line && line->starts_with("ws://")) return proto::parse_watch_url(*line);
  throw std::runtime_error(line.value_or("the server ended without a word"));
}

}  // namespace sinew::client
