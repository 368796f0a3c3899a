#include <spdlog/spdlog.h>

#include <iostream>

#include "cli/cast_options.hpp"
#include "cli/commands.hpp"
#include "cli/take_options.hpp"
#include "formats/actor_file.hpp"
#include "formats/prop_file.hpp"
#include "formats/rig_file.hpp"
#include "server/camera_input.hpp"
#include "server/recording.hpp"
#include "server/stop_signals.hpp"

namespace sinew::cli {
namespace {

struct ServeCall : CastCall {
  std::filesystem::path rig;
  std::filesystem::path play;
  std::vector<std::filesystem::path> subjects;
  std::vector<std::filesystem::path> props;
  std::string listen = Address().text();
  std::string actor;
  std::string up;
};

Address listening_address(const std::string& text) {
  try {
    Address address = parse_address(text);
    if (address.is_loopback()) return address;
  } catch (const std::invalid_argument& error) {
    throw CLI::ValidationError("--listen", error.what());
  }
  throw CLI::ValidationError("--listen", text +
                                             " is not a loopback address, and the server has no "
                                             "access control; use 127.0.0.1 and an SSH tunnel");
}

Show show_of(const ServeCall& call) {
  TakeOptions options{.actor = call.actor, .up = parse_up_axis(call.up)};
  for (const auto& path : call.subjects) options.subjects.push_back(read_actor(path));
  LiveSetup setup{.props = read_props(call.props)};
  setup.wardrobe = wardrobe_of(call);
  if (call.rig.empty()) return show_recording(call.play, options, std::move(setup));
  Rig rig = read_rig(call.rig);
  if (options.up) rig.up = options.up;
  setup.rig = to_y_up(rig);
  setup.actors = options.subjects;
  return {
      .name = call.rig.filename().string(), .setup = std::move(setup), .input = open_cameras(rig)};
}

void run_serve(const ServeCall& call) {
  if (call.rig.empty() == call.play.empty())
    throw CLI::ValidationError("give one of --rig and --play");
  Service service(listening_address(call.listen));
  Show show = show_of(call);
  finish_cast(call, show);
  service.start(std::move(show));
  catch_stop_signals();
  std::cout << service.url() << '\n' << std::flush;
  service.serve_until(stop_was_signalled);
  if (service.frames_dropped() > 0) {
    spdlog::warn("the stages had no time for {} frames", service.frames_dropped());
  }
}

}  // namespace

void add_serve(CLI::App& app) {
  const auto call = std::make_shared<ServeCall>();
  CLI::App& command = *app.add_subcommand("serve", "Capture live, or loop a file, and stream it");
  command.add_option("--rig", call->rig, "Capture with these cameras")->type_name("RIG.toml");
  CLI::Option* play =
      command.add_option("--play", call->play, "Loop a take or a motion in real time")
          ->type_name("FILE");
  command
      .add_option("--subject", call->subjects,
                  "An actor from `sinew subject`; repeat for several. With none, whoever walks in")
      ->type_name("ACTOR.toml")
      ->allow_extra_args(false);
  command.add_option("--actor", call->actor, "Play this actor of a take with several")
      ->type_name("NAME")
      ->needs(play);
  add_prop_option(command, call->props);
  add_cast_options(command, *call);
  add_up_option(command, call->up);
  command.add_option("--listen", call->listen, "A loopback address; port 0 picks a free port")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  command.callback([call] { run_serve(*call); });
}

}  // namespace sinew::cli
