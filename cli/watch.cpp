#include <fmt/core.h>

#include <cstdio>

#include "cli/commands.hpp"
#include "client/watch_client.hpp"
#include "proto/stream.hpp"

namespace sinew::cli {
namespace {

struct WatchCall {
  Address address;
  std::optional<std::int64_t> frames;
};

void print_stream(const WatchCall& call) {
  WatchClient client(call.address);
  StreamDecoder decoder;
  // The scene, which comes first, is printed even if no frame is wanted.
  bool has_scene = false;
  std::int64_t frames = 0;
  while (!has_scene || frames != call.frames) {
    const std::optional<std::string> message = client.receive(std::chrono::milliseconds(100));
    if (!message) continue;
    const StreamDecoder::Update update = decoder.decode(*message);
    if (std::holds_alternative<std::monostate>(update)) continue;
    has_scene = true;
    if (std::holds_alternative<StreamFrame>(update)) ++frames;
    fmt::print("{}\n", update_as_json(*message));
    if (std::fflush(stdout) != 0) throw std::runtime_error("cannot write to standard output");
  }
}

void run_watch(const WatchCall& call) {
  try {
    print_stream(call);
  } catch (const StreamEnded&) {
    if (call.frames) throw;
  } catch (const StreamError& error) {
    throw std::runtime_error(call.address.text() + ": " + error.what());
  }
}

}  // namespace

void add_watch(CLI::App& app) {
  const auto call = std::make_shared<WatchCall>();
  CLI::App& command = *app.add_subcommand("watch", "Print a server's stream as JSON lines");
  const auto set_address = [call](const std::string& url) {
    try {
      call->address = parse_watch_url(url);
    } catch (const std::invalid_argument& error) {
      throw CLI::ValidationError(error.what());
    }
  };
  command
      .add_option_function<std::string>("URL", set_address, "ws://HOST:PORT/v1/watch, or HOST:PORT")
      ->required();
  command.add_option("--frames", call->frames, "Stop after the scene and this many frames")
      ->type_name("N")
      ->check(CLI::Range(0, std::numeric_limits<int>::max()).description(""));
  command.callback([call] { run_watch(*call); });
}

}  // namespace sinew::cli
