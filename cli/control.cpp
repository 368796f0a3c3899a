#include "cli/commands.hpp"
#include "client/control_client.hpp"

namespace sinew::cli {
namespace {

struct ControlCall {
  std::string server = Address().text();
  SetCharacter dress;
};

// The server has a working folder of its own.
std::string as_the_server_finds_it(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored) ? std::filesystem::absolute(path).string() : path;
}

void give_command(const std::string& server, const Command& command) {
  Address address;
  try {
    address = parse_watch_url(server);
  } catch (const std::invalid_argument& error) {
    throw CLI::ValidationError("--server", error.what());
  }
  const Answer answer = send_command(address, command);
  if (!answer.error.empty()) throw std::runtime_error(answer.error);
}

}  // namespace

void add_control(CLI::App& app) {
  const auto call = std::make_shared<ControlCall>();
  CLI::App& command = *app.add_subcommand("control", "Give a command to a running server");
  command.require_subcommand(1)->fallthrough();
  command.add_option("--server", call->server, "Its URL, or HOST:PORT")
      ->type_name("URL")
      ->capture_default_str();
  CLI::App& dress = *command.add_subcommand("character", "Change the character that actors drive");
  dress
      .add_option("character", call->dress.character,
                  "A file on the server's machine, or a built-in character's name")
      ->required();
  dress.add_option("--actor", call->dress.actor, "For this actor alone")->type_name("NAME");
  dress.add_option("--bones", call->dress.bones, "Overrides the bones that are found")
      ->type_name("BONES.toml");
  dress.callback([call] {
    give_command(call->server,
                 SetCharacter{call->dress.actor, as_the_server_finds_it(call->dress.character),
                              as_the_server_finds_it(call->dress.bones)});
  });
}

}  // namespace sinew::cli
