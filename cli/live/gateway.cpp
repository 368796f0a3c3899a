#include "server/relay/gateway.hpp"

#include <iostream>
#include <thread>

#include "cli/commands.hpp"
#include "cli/live/server_options.hpp"
#include "cli/live/settings.hpp"
#include "platform/stop_signals.hpp"

namespace sinew::cli {
namespace {

struct GatewayCall {
  server::Listening listening;
  server::NatsOptions nats;
};

void run_gateway(GatewayCall call) {
  if (call.nats.url.empty()) throw CLI::RequiredError("--nats");
  call.listening.guarded = true;
  check_listening(call.listening);
  platform::catch_stop_signals();
  const server::Gateway gateway(call.listening, call.nats);
  std::cout << gateway.url() << '\n' << std::flush;
  while (!platform::stop_was_signalled())
    std::this_thread::sleep_for(std::chrono::milliseconds(25));
}

}  // namespace

void add_gateway(CLI::App& command) {
  const auto call = std::make_shared<GatewayCall>();
  add_nats_options(command, call->nats);
  add_listening_options(command, call->listening, "Where viewers connect");
  const auto apply_settings = add_settings_option(command);
  command.callback([=] {
    apply_settings();
    run_gateway(*call);
  });
}

}  // namespace sinew::cli
