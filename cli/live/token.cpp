#include <spdlog/spdlog.h>

#include "cli/commands.hpp"
#include "cli/live/server_options.hpp"

namespace sinew::cli {
namespace {

struct TokenCall {
  std::filesystem::path file;
  std::string name;
  std::vector<std::string> rights;
  // 0 for never.
  double seconds = 0;
  std::string id;
};

void make_token(const TokenCall& call) {
  v1::Access access = server::full_access();
  access.set_name(call.name);
  access.mutable_rights()->Assign(call.rights.begin(), call.rights.end());
  if (call.seconds > 0) access.set_expires_unix_s(server::unix_seconds() + call.seconds);
  fmt::print("{}\n", server::Tokens(call.file).add(access));
  spdlog::info("its id is {}; the token itself is not kept, and cannot be shown again",
               access.id());
}

}  // namespace

void add_token(CLI::App& command) {
  const auto call = std::make_shared<TokenCall>();
  command.require_subcommand(1)->fallthrough();
  command.add_option("--tokens", call->file, "The file; a running server follows it")
      ->type_name("FILE.toml")
      ->required();
  CLI::App& add = *command.add_subcommand("add", "Make a token, and print it");
  add.add_option("name", call->name, "Whom or what it is for")->required();
  add.add_option("--rights", call->rights, "With commas between")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(
          CLI::IsMember(std::vector<std::string>(server::kRights.begin(), server::kRights.end())))
      ->required();
  add_expiry_option(add, call->seconds, "As in 30m, 12h or 7d; never if not given");
  add.callback([call] { make_token(*call); });
  command.add_subcommand("list", "List the tokens and links")->callback([call] {
    std::vector<v1::Access> tokens;
    for (server::StoredToken& token : server::Tokens(call->file).list()) {
      for (const server::SharedTake& take : token.takes) token.access.add_takes(take.name);
      tokens.push_back(token.access);
    }
    print_tokens(tokens);
  });
  CLI::App& revoke = *command.add_subcommand("revoke", "End a token, and the links made from it");
  revoke.add_option("id", call->id, "As `list` shows it")->required();
  revoke.callback([call] { server::Tokens(call->file).revoke(call->id); });
}

}  // namespace sinew::cli
