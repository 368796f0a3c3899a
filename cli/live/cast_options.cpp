#include "cli/live/cast_options.hpp"

#include <fmt/format.h>

#include <set>

#include "cli/live/server_options.hpp"
#include "cli/options.hpp"
#include "core/physics/secondary_motion.hpp"
#include "pipeline/by_actor.hpp"
#include "pipeline/spring_effects.hpp"
#include "server/inputs/feeds.hpp"
#include "server/outputs/osc_outputs.hpp"
#include "sim/characters.hpp"

namespace sinew::cli {
namespace {

std::vector<server::ActorPeer> peers_of(const char* option, const std::vector<std::string>& given,
                                        std::uint16_t usual_port = 0) {
  std::vector<server::ActorPeer> peers;
  for (const std::string& word : given) {
    const auto [actor, place] = pipeline::actor_and_value(word);
    peers.push_back({actor, address_of(option, place, usual_port)});
    if (peers.back().address.port == 0)
      throw CLI::ValidationError(option, "give a port too, as in 127.0.0.1:39539");
  }
  return peers;
}

std::vector<std::unique_ptr<server::Output>> outputs_of(const CastCall& call) {
  constexpr std::uint16_t kVrchatPort = 9000;
  std::vector<std::unique_ptr<server::Output>> outputs;
  if (!call.vmc.empty())
    outputs.push_back(server::open_vmc_output(peers_of("--vmc", call.vmc), call.vmc_normalised));
  if (!call.vrchat.empty())
    outputs.push_back(server::open_vrchat_output(peers_of("--vrchat", call.vrchat, kVrchatPort),
                                                 call.vrchat_trackers));
  if (call.qtm_out.empty()) return outputs;
  server::QtmOutputSetup qtm = call.qtm_setup;
  qtm.address = address_of("--qtm-out", call.qtm_out, server::kQtmPort);
  qtm.characters = call.qtm_skeleton == "character";
  try {
    outputs.push_back(server::open_qtm_output(qtm));
  } catch (const std::invalid_argument& error) {
    throw CLI::ValidationError(error.what());
  }
  return outputs;
}

void check_actor_names(const CastCall& call, const std::vector<Actor>& actors) {
  std::vector<std::string> names(actors.size());
  std::ranges::transform(actors, names.begin(), &Actor::name);
  for (const auto* given : {&call.characters, &call.bones, &call.vmc, &call.vmc_in, &call.vrchat}) {
    for (const std::string& word : *given) {
      const std::string actor = pipeline::actor_and_value(word).first;
      if (actor.empty() || names.empty() || std::ranges::count(names, actor) > 0) continue;
      throw CLI::ValidationError(
          word, fmt::format("there is no actor named {}, only {}", actor, fmt::join(names, ", ")));
    }
  }
}

}  // namespace

void add_cast_options(CLI::App& command, CastCall& call) {
  CLI::Option* character = add_repeated_option(
      command, "--character", call.characters, "[NAME=]FILE",
      fmt::format("A glTF, GLB, VRM or FBX file, or one of {}; NAME= for one actor",
                  fmt::join(sim::kBuiltInCharacters, ", ")));
  add_repeated_option(command, "--bones", call.bones, "[NAME=]FILE.toml",
                      "Overrides what is guessed of the character's bones")
      ->needs(character);
  CLI::Option* vmc = add_repeated_option(command, "--vmc", call.vmc, "[NAME=]HOST:PORT",
                                         "Send an actor's character there by the VMC protocol");
  add_repeated_option(command, "--vmc-in", call.vmc_in, "[NAME=]HOST:PORT",
                      "Listen there for an actor's face and fingers");
  add_repeated_option(command, "--vmc-from", call.vmc_from, "HOST",
                      "Who may send to --vmc-in, or `any`. Any address but loopback needs it");
  command
      .add_flag("--vmc-normalised", call.vmc_normalised, "Send no bone axes of a VRM 1.0 character")
      ->needs(vmc);
  add_repeated_option(command, "--vrchat", call.vrchat, "[NAME=]HOST[:PORT]",
                      "Send an actor there as VRChat's OSC trackers");
  command.add_option("--vrchat-trackers", call.vrchat_trackers, "Only these")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(std::vector<std::string>(server::kVrchatTrackers.begin(),
                                                     server::kVrchatTrackers.end())));
  command
      .add_option("--qtm-out", call.qtm_out,
                  "Serve Qualisys's real-time protocol, for its plug-ins")
      ->type_name("HOST:PORT");
  add_repeated_option(command, "--qtm-allow", call.qtm_setup.allowed, "ADDRESS[/BITS]",
                      "Who may connect to that. Any address but loopback needs it");
  command
      .add_option("--qtm-skeleton", call.qtm_skeleton, "Whose it sends; the actor's if not given")
      ->check(CLI::IsMember({"actor", "character"}));
  command
      .add_option("--qtm-discovery", call.qtm_setup.discovery_port,
                  "Where it answers a search for servers; 0 for nowhere")
      ->type_name("PORT")
      ->capture_default_str();
}

pipeline::Casting casting_of(const CastCall& call, server::CharacterCatalog& catalog) {
  const pipeline::ByActor bones = pipeline::by_actor("--bones", call.bones);
  pipeline::Casting casting;
  for (const auto& [actor, name] : pipeline::by_actor("--character", call.characters)) {
    (actor.empty() ? casting.common : casting.own[actor]) =
        catalog.load(name, pipeline::value_for(bones, actor));
  }
  return casting;
}

void finish_cast(const CastCall& call, server::CharacterCatalog& catalog, server::Show& show) {
  check_actor_names(call, show.setup.actors);
  std::shared_ptr<const Character>& common = show.setup.casting.common;
  if (!common) common = catalog.character(std::string(sim::kBuiltInCharacters[0]));
  show.vmc = {peers_of("--vmc-in", call.vmc_in), call.vmc_from, call.vmc_normalised};
  show.outputs = outputs_of(call);
  if (common->bones.empty() && !(call.vmc.empty() && call.vmc_in.empty())) {
    throw CLI::ValidationError("to play a BVH file with VMC, give a --character");
  }
}

void set_up_physics(const std::filesystem::path& effects, pipeline::LiveSetup& setup) {
  setup.effects = pipeline::spring_effects(true, effects);
  std::set<std::string> actors;
  for (const Actor& actor : setup.actors) actors.insert(actor.name);
  for (const ChainEffect& chain : setup.effects->springs) {
    if (setup.actors.empty()) actors.insert(chain.actor);
    if (!chain.actor.empty() && !actors.contains(chain.actor)) {
      chain.fail("there is no actor named " + chain.actor);
    }
  }
  for (const std::string& actor : actors) {
    std::ignore = SecondaryMotion(*setup.casting.character_of(actor), setup.effects->of(actor));
  }
}

}  // namespace sinew::cli
