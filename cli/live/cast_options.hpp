#pragma once

#include <CLI/CLI.hpp>

#include "server/outputs/qtm/qtm_server.hpp"
#include "server/service.hpp"

// The options of a live session that say what the actors drive.
namespace sinew::cli {

struct CastCall {
  std::vector<std::string> characters;
  std::vector<std::string> bones;
  std::vector<std::string> vmc;
  std::vector<std::string> vmc_in;
  std::vector<std::string> vmc_from;
  bool vmc_normalised = false;
  std::vector<std::string> vrchat;
  std::vector<std::string> vrchat_trackers;
  std::string qtm_out;
  std::string qtm_skeleton;
  server::QtmOutputSetup qtm_setup;
};

void add_cast_options(CLI::App& command, CastCall& call);

// Reads the characters. With none given for everybody, `common` is null.
pipeline::Casting casting_of(const CastCall& call, server::CharacterCatalog& catalog);

// Adds the outputs and the VMC inputs, and the built-in character for whoever has none. A NAME=
// that is none of the show's actors is a wrong call, unless those are still to walk in.
void finish_cast(const CastCall& call, server::CharacterCatalog& catalog, server::Show& show);

// `effects` may be empty. It refuses a chain that the character of its actor lacks.
void set_up_physics(const std::filesystem::path& effects, pipeline::LiveSetup& setup);

}  // namespace sinew::cli
