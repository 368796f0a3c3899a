#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/report.hpp"
#include "pipeline/take.hpp"

// What the commands that read a take and write a file per actor have in common.
namespace sinew::cli {

struct TakeCall {
  std::filesystem::path take;
  std::filesystem::path output;
  std::filesystem::path report;
  std::vector<std::filesystem::path> subjects;
  std::vector<std::filesystem::path> props;
  bool refit = false;
  bool live = false;
  std::string actor;
  std::string up;
};

void add_up_option(CLI::App& command, std::string& up);

void add_prop_option(CLI::App& command, std::vector<std::filesystem::path>& props);

// Adds the take, -o, --actor, --up and --report. The output must have this extension.
void add_take_options(CLI::App& command, TakeCall& call, const std::string& extension);

// Refuses an output whose folder is missing, before any slow work is done for it.
void check_folder(const std::filesystem::path& output);

// Loads the take, and logs what was decided about it.
Take load(const TakeCall& call);

// The output's name with {actor} filled in.
std::filesystem::path output_for(const TakeCall& call, const Take& take, const Actor& actor);
// The same for a prop, whose name is added to the output's if that has no {actor}.
std::filesystem::path output_for(const TakeCall& call, const Take& take, const Prop& prop);

// Lines such as "virtual: PELO, PELA", one per reason.
std::vector<std::string> describe_left_out(const Take& take);

// The figures that both reports start and end with.
Json take_figures(const TakeCall& call, const Take& take);
Json left_out_figures(const Take& take);
Json actor_figures(const Performance& performance);

}  // namespace sinew::cli
