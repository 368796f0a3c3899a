#include <spdlog/spdlog.h>

#include "cli/commands.hpp"
#include "cli/live/server_options.hpp"
#include "platform/text.hpp"

namespace sinew::cli {
namespace {

struct ShareCall {
  std::string server;
  std::string name;
  std::vector<std::string> takes;
  std::vector<std::string> characters;
  bool live = false;
  bool all_takes = false;
  bool all_characters = false;
  bool review = false;
  double seconds = 86400;
  std::string revoke;
  bool list = false;
};

void make_link(const ShareCall& call) {
  v1::Command command;
  v1::Share& share = *command.mutable_share();
  share.set_name(platform::as_utf8(call.name));
  for (const std::string& take : call.takes) share.add_takes(platform::as_utf8(take));
  share.set_live(call.live || (call.takes.empty() && !call.all_takes));
  share.set_all_takes(call.all_takes);
  for (const std::string& name : call.characters) share.add_characters(platform::as_utf8(name));
  share.set_all_characters(call.all_characters);
  share.set_review(call.review);
  share.set_seconds(call.seconds);
  const v1::Answer answer = give_command(call.server, command);
  if (answer.tokens().empty()) throw std::runtime_error("the server made no token");
  const proto::ServerLink server = server_at(call.server);
  const std::string own_url = (server.tls ? "https://" : "http://") + server.text() + server.prefix;
  if (answer.link().empty() && server.is_loopback()) {
    spdlog::warn("the link works on this machine only; start the server with --public-url");
  }
  fmt::print("{}\n", answer.link().empty()
                         ? server::link_to(own_url, answer.token(), answer.tokens(0))
                         : answer.link());
  spdlog::info("`sinew share --revoke {}` ends it early", answer.tokens(0).id());
}

void run_share(const ShareCall& call) {
  if (!call.list && call.revoke.empty()) {
    make_link(call);
    return;
  }
  v1::Command command;
  if (call.list) {
    command.mutable_list_tokens();
  } else {
    command.mutable_revoke()->set_id(platform::as_utf8(call.revoke));
  }
  const v1::Answer answer = give_command(call.server, command);
  print_tokens({answer.tokens().begin(), answer.tokens().end()});
}

}  // namespace

void add_share(CLI::App& command) {
  const auto call = std::make_shared<ShareCall>();
  command.add_option("takes", call->takes, "The takes that it is for; with none, the live capture");
  command.add_flag("--live", call->live, "The live capture too");
  command.add_flag("--all-takes", call->all_takes, "Every take, later ones too");
  command
      .add_option(
          "--character", call->characters,
          "A character beside those in the takes or in the live capture; repeat for several")
      ->type_name("NAME")
      ->allow_extra_args(false);
  command.add_flag("--all-characters", call->all_characters, "Every character on the server");
  command.add_flag("--review", call->review, "It may leave notes and circle takes");
  command.add_option("--name", call->name, "Whom it is for")->type_name("NAME");
  add_expiry_option(command, call->seconds, "As in 30m, 12h or 7d; a day if not given");
  CLI::Option* list = command.add_flag("--list", call->list, "List the server's links and tokens");
  command
      .add_option("--revoke", call->revoke,
                  "End a link and those made from it, and send away their users")
      ->type_name("ID")
      ->excludes(list);
  add_server_option(command, call->server);
  command.callback([call] { run_share(*call); });
}

}  // namespace sinew::cli
