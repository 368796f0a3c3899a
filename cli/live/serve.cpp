#include <spdlog/spdlog.h>

#include <iostream>

#include "cli/commands.hpp"
#include "cli/live/cast_options.hpp"
#include "cli/live/server_options.hpp"
#include "cli/live/settings.hpp"
#include "cli/live/shoot_options.hpp"
#include "cli/options.hpp"
#include "core/camera/posed.hpp"
#include "formats/actor_file.hpp"
#include "formats/calibration/rig_file.hpp"
#include "formats/file.hpp"
#include "formats/marker_rules.hpp"
#include "formats/prop_file.hpp"
#include "formats/take/take_contents.hpp"
#include "formats/text/words.hpp"
#include "pipeline/by_actor.hpp"
#include "pipeline/load_character.hpp"
#include "platform/stop_signals.hpp"
#include "platform/this_process.hpp"
#include "server/inputs/camera_input.hpp"
#include "server/inputs/feeds.hpp"
#include "server/inputs/played_file.hpp"
#include "sim/characters.hpp"

namespace sinew::cli {
namespace {

struct ServeCall : CastCall {
  std::filesystem::path rig;
  std::filesystem::path play;
  std::filesystem::path open;
  std::string natnet;
  std::string qtm;
  std::string from_unit;
  std::vector<std::filesystem::path> subjects;
  std::vector<std::filesystem::path> marker_sets;
  std::vector<std::filesystem::path> props;
  std::string actor;
  std::optional<UpAxis> up;
  std::filesystem::path record;
  double record_memory_mb = 1e-6 * server::RecorderOptions().most_waiting_bytes;
  server::ServiceOptions service;
  bool until_stdin_ends = false;
  bool reason_on_stdout = false;
  bool no_physics = false;
  std::filesystem::path effects;

  int input_count() const {
    return std::ranges::count(std::array{rig.empty(), play.empty(), natnet.empty(), qtm.empty()},
                              false);
  }
};

// One with lenses but no poses is served too, so that it can be calibrated from the desk.
Rig rig_to_serve(const std::filesystem::path& path, std::optional<UpAxis> up) {
  const bool posed = has_poses(formats::read_rig(path, formats::RigNeeds::kSizes));
  Rig rig = formats::read_rig(path, posed ? formats::RigNeeds::kPoses : formats::RigNeeds::kLenses);
  rig.up = up.value_or(posed ? up_axis_of(rig) : rig.up.value_or(UpAxis::kPlusY));
  return rig;
}

// Each drives the rig that is given for it, or else its own skeleton.
pipeline::Casting casting_of_rigs(const ServeCall& call, const std::vector<Actor>& actors) {
  const pipeline::ByActor rigs = pipeline::by_actor("--character", call.characters);
  pipeline::Casting casting;
  for (const Actor& actor : actors) {
    const std::string rig = pipeline::value_for(rigs, actor.name);
    if (!pipeline::is_humanoid(actor.skeleton)) {
      casting.own[actor.name] = std::make_shared<Character>(
          rig.empty() ? sim::stick_figure(actor.skeleton) : pipeline::load_rig(rig).character);
    } else if (!rig.empty()) {
      casting.own[actor.name] = pipeline::load_live_character(rig);
    }
  }
  return casting;
}

server::Show show_of(const ServeCall& call, server::CharacterCatalog& catalog) {
  server::Show show{.name = call.service.takes.folder.filename().string()};
  for (const auto& path : call.subjects) show.setup.actors.push_back(formats::read_actor(path));
  show.setup.body = pipeline::load_body_model({}, call.marker_sets);
  show.setup.props = formats::read_props(call.props);
  const bool are_human =
      std::ranges::all_of(show.setup.actors, pipeline::is_humanoid, &Actor::skeleton);
  show.setup.casting =
      are_human ? casting_of(call, catalog) : casting_of_rigs(call, show.setup.actors);
  if (formats::extension_of(call.play) == ".toml") {
    if (!call.vmc.empty() || !call.vmc_in.empty())
      throw CLI::ValidationError("to send edits by VMC, export them and play that file");
    return server::show_edits(
        call.play, pipeline::value_for(pipeline::by_actor("--character", call.characters), ""),
        catalog);
  }
  if (!call.play.empty()) {
    pipeline::Recipe recipe{.take = call.play,
                            .actor = call.actor,
                            .up = call.up,
                            .subjects = call.subjects,
                            .props = call.props};
    recipe.marker_sets = call.marker_sets;
    return server::show_file(recipe, std::move(show.setup));
  }
  if (!call.rig.empty()) {
    show.name = call.rig.filename().string();
    show.rig = rig_to_serve(call.rig, call.up);
    show.rig_file = call.rig;
    show.setup.rig = to_y_up(show.rig);
    show.input = server::open_cameras(show.rig);
  } else if (call.input_count() > 0) {
    const bool is_qtm = !call.qtm.empty();
    const proto::Address address = is_qtm
                                       ? address_of("--qtm", call.qtm, server::kQtmPort)
                                       : address_of("--natnet", call.natnet, server::kNatNetPort);
    show.name = (is_qtm ? "QTM at " : "Motive at ") + address.text();
    std::optional<double> unit_m;
    if (!call.from_unit.empty()) unit_m = formats::metres_per_unit(show.name, call.from_unit);
    show.input = server::run_feed(
        show.name, std::bind_front(is_qtm ? server::open_qtm : server::open_natnet, address),
        call.up, unit_m);
  }
  return show;
}

server::ServiceOptions service_options(const ServeCall& call) {
  server::ServiceOptions options = call.service;
  options.record = !call.record.empty();
  if (options.record) options.takes.folder = call.record;
  // The working folder may be moved or deleted during a take.
  if (!options.takes.folder.empty()) options.takes.folder = absolute(options.takes.folder);
  options.takes.most_waiting_bytes = std::llround(1e6 * call.record_memory_mb);
  if (call.input_count() > 1 ||
      (call.input_count() == 0 &&
       (options.record || (options.takes.folder.empty() && call.open.empty())))) {
    throw CLI::ValidationError(
        "give one of --rig, --play, --natnet and --qtm, or --takes or --open alone");
  }
  if (!call.actor.empty() && call.play.empty()) throw CLI::ValidationError("--actor is for --play");
  if (!call.from_unit.empty() && call.natnet.empty())
    throw CLI::ValidationError("--from-unit is for --natnet");
  if (!options.nats.url.empty() && options.entrance.tokens.empty()) {
    throw CLI::ValidationError("--nats needs --tokens, as gateways let in no one without a token");
  }
  check_listening(options.entrance.listening());
  check_shoot_options(options, call.input_count() > 0);
  if (!call.characters.empty())
    options.given_characters =
        fmt::format("{} {}", fmt::join(call.characters, " "), fmt::join(call.bones, " "));
  if (call.input_count() == 0 && !options.takes.folder.empty())
    formats::takes_in(options.takes.folder);
  if (!options.characters.empty() && !is_directory(options.characters)) {
    throw CLI::ValidationError("--characters", options.characters.string() + " is no folder");
  }
  return options;
}

void start_service(const ServeCall& call, server::Service& service) {
  server::Show show = show_of(call, service.catalog());
  finish_cast(call, service.catalog(), show);
  if (!call.no_physics) set_up_physics(call.effects, show.setup);
  if (!call.open.empty())
    service.open(call.open,
                 pipeline::value_for(pipeline::by_actor("--character", call.characters), ""));
  platform::catch_stop_signals();
  service.start(std::move(show));
}

void run_serve(const ServeCall& call) {
  std::optional<server::Service> started;
  try {
    start_service(call, started.emplace(service_options(call)));
  } catch (const std::exception& error) {
    if (!call.reason_on_stdout) throw;
    std::cout << formats::on_one_line(error.what()) << '\n';
    throw CLI::RuntimeError();
  }
  server::Service& service = *started;
  std::cout << service.url() << '\n' << std::flush;
  service.serve_until([&] {
    return platform::stop_was_signalled() || (call.until_stdin_ends && platform::stdin_has_ended());
  });
  if (service.frames_dropped() > 0) {
    spdlog::warn("the stages had no time for {} frames", service.frames_dropped());
  }
}

void add_input_options(CLI::App& command, ServeCall& call) {
  command.add_option("--rig", call.rig, "Capture with these cameras")->type_name("RIG.toml");
  command.add_option("--play", call.play, "Loop a take, a motion or an edit file in real time")
      ->type_name("FILE");
  command
      .add_option("--open", call.open,
                  "Serve a take, a motion or an edit file for a viewer to work on")
      ->type_name("FILE");
  command.add_option("--natnet", call.natnet, "Take markers from OptiTrack Motive")
      ->type_name("HOST[:PORT]");
  command.add_option("--from-unit", call.from_unit, "Motive's unit, if it does not say")
      ->check(CLI::IsMember({"m", "cm", "mm"}));
  command.add_option("--qtm", call.qtm, "Take markers from Qualisys QTM")->type_name("HOST[:PORT]");
  add_repeated_option(
      command, "--subject", call.subjects, "ACTOR.toml",
      "An actor from `sinew subject`; repeat for several. With none, whoever walks in");
  add_repeated_option(command, "--marker-set", call.marker_sets, "SET.toml",
                      "A marker set of your own");
  command.add_option("--actor", call.actor, "Play this actor of a take with several")
      ->type_name("NAME");
  add_prop_option(command, call.props);
  add_up_option(command, call.up);
}

void add_recording_options(CLI::App& command, ServeCall& call) {
  command
      .add_option("--takes", call.service.takes.folder,
                  "Serve the takes here, and record here when told to")
      ->type_name("DIR");
  command.add_option("--record", call.record, "The same, and record from the start")
      ->type_name("DIR");
  command
      .add_option("--record-memory", call.record_memory_mb,
                  "How much may wait in memory while no disk takes it")
      ->type_name("MB")
      ->check(CLI::Range(0.01, 1e6).description(""))
      ->capture_default_str();
  command
      .add_option("--characters", call.service.characters,
                  "More characters for viewers to choose from")
      ->type_name("DIR");
}

}  // namespace

void add_serve(CLI::App& command) {
  const auto call = std::make_shared<ServeCall>();
  add_input_options(command, *call);
  add_cast_options(command, *call);
  CLI::Option* no_physics =
      command.add_flag("--no-physics", call->no_physics, "Keep spring bones still");
  add_effects_option(command, call->effects)->excludes(no_physics);
  add_recording_options(command, *call);
  add_shoot_options(command, call->service);
  add_entrance_options(command, call->service.entrance, "Where viewers and nodes connect");
  command
      .add_option("--public-url", call->service.public_url,
                  "What links from `sinew share` start with")
      ->type_name("URL");
  command.add_flag("--until-stdin-ends", call->until_stdin_ends,
                   "Stop when the program at the other end of stdin does");
  command.add_flag("--reason-on-stdout", call->reason_on_stdout,
                   "If it cannot start, print why in place of its URL");
  add_nats_options(command, call->service.nats);
  const auto apply_settings = add_settings_option(
      command,
      {{"--rig", "--play", "--natnet", "--qtm"}, Rivals::value_type{"--takes", "--record"}});
  command.callback([=] {
    apply_settings();
    run_serve(*call);
  });
}

}  // namespace sinew::cli
