#pragma once

#include <CLI/CLI.hpp>

#include "server/access/gate.hpp"
#include "server/relay/nats_options.hpp"

// What the commands that listen, and those that talk to a server, have in common.
namespace sinew::cli {

// Adds --listen, --tls-certificate, --tls-key, --no-tls and --allow-origin.
void add_listening_options(CLI::App& command, server::Listening& listening,
                           const std::string& help);
// Those, and --tokens.
void add_entrance_options(CLI::App& command, server::Entrance& entrance, const std::string& help);
void add_nats_options(CLI::App& command, server::NatsOptions& nats);

// Throws CLI::ValidationError.
void check_listening(const server::Listening& listening);

// Throws CLI::ValidationError.
proto::ServerLink server_at(const std::string& url);
// HOST:PORT, or HOST alone for `usual_port`. Throws CLI::ValidationError.
proto::Address address_of(const char* option, const std::string& text, std::uint16_t usual_port);
void add_server_option(CLI::App& command, std::string& url);

// Throws the server's refusal, and logs its warning.
v1::Answer give_command(const std::string& url, const v1::Command& command);

// From "90s", "30m", "12h" or "7d".
void add_expiry_option(CLI::App& command, double& seconds, const std::string& help);

void print_tokens(const std::vector<v1::Access>& tokens);

}  // namespace sinew::cli
