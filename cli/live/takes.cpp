#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/live/server_options.hpp"
#include "client/socket_client.hpp"
#include "formats/output/run_files.hpp"
#include "formats/take/take_contents.hpp"
#include "formats/text/words.hpp"
#include "proto/messages.hpp"
#include "server/takes/take_routes.hpp"

namespace sinew::cli {
namespace {

struct TakesCall {
  std::filesystem::path folder;
  std::string server;
  bool json = false;
  std::filesystem::path notes;
};

// A folder is read as a server would serve it.
std::string fetch_of_takes(const TakesCall& call, const std::string& route) {
  if (!call.folder.empty()) {
    server::CharacterCatalog catalog;
    server::Scopes scopes(call.folder);
    server::SolveQueue queue;
    server::Uploads uploads(queue, catalog);
    return server::whole_body(server::TakeRoutes(call.folder, catalog, scopes, queue, uploads)
                                  .answer({.target = route}, server::full_access())
                                  .value());
  }
  const proto::ServerLink server = server_at(call.server);
  client::HttpReply reply = client::http_request(server, route);
  if (reply.status != 200)
    throw std::runtime_error(server.text() + " refuses (" + reply.summary() + ")");
  return std::move(reply.body);
}

std::string state_of(const v1::TakeInfo& take) {
  if (take.unsolved()) return "not solved yet";
  std::vector<std::string> words(take.actors().begin(), take.actors().end());
  if (take.circled()) words.emplace_back("circled");
  if (!take.finished()) words.emplace_back("not finished");
  if (!take.losses().empty()) words.emplace_back("lost frames");
  return fmt::format("{}  {:8.1f} s  {}", take.timecode(), take.frames() / take.rate(),
                     fmt::join(words, ", "));
}

void run_takes(const TakesCall& call) {
  if (!call.notes.empty()) {
    formats::plan_output(call.notes);
    formats::write_file(call.notes, fetch_of_takes(call, "/v1/notes.csv?bom=true"));
    return;
  }
  const std::string json = fetch_of_takes(call, "/v1/takes");
  if (call.json) {
    fmt::print("{}", json);
    return;
  }
  v1::TakeList list;
  proto::parse_json(json, list);
  for (const v1::TakeInfo& take : list.takes()) {
    fmt::print("{:24} {}\n", formats::on_one_line(take.name()),
               formats::on_one_line(take.error().empty() ? state_of(take) : take.error()));
  }
}

}  // namespace

void add_takes(CLI::App& command) {
  const auto call = std::make_shared<TakesCall>();
  command.add_option("folder", call->folder, "A folder of takes; a server's if not given");
  add_server_option(command, call->server);
  command.add_flag("--json", call->json, "Print JSON");
  command.add_option("--notes", call->notes, "Write their marks, notes and circles")
      ->type_name("FILE.csv");
  command.callback([call] { run_takes(*call); });
}

}  // namespace sinew::cli
