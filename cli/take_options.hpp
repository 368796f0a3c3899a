#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/jobs.hpp"
#include "core/math/frame_range.hpp"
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
  bool clean = false;
  std::filesystem::path corrections;
  std::string range;
  // Only read the take, and give the names of the files that would be written.
  bool lists_outputs = false;
};

// Checks of an option's text, which give what is wrong with it. CLI::Range lets NaN through.
std::string check_axis(const std::string& axis);
std::function<std::string(const std::string&)> number_within(double least, double most);

// 29.97 and its kin are short for the broadcast rates.
double exact_rate(double fps);

void add_up_option(CLI::App& command, std::string& up);

void add_subject_option(CLI::App& command, std::vector<std::filesystem::path>& subjects);
void add_range_option(CLI::App& command, std::string& range);
void add_corrections_option(CLI::App& command, TakeCall& call);
// Adds --clean, --corrections and --range.
void add_repair_options(CLI::App& command, TakeCall& call);
void add_prop_option(CLI::App& command, std::vector<std::filesystem::path>& props);

// Adds the take, --actor, --up, --report and the option that it returns, -o.
CLI::Option* add_take_options(CLI::App& command, TakeCall& call, const std::string& outputs);

// Plans the output, unless it has a field, and the report. Every command starts with this.
void plan_outputs(const TakeCall& call);
// Plans a file that output_for() has named.
void plan_named_output(const TakeCall& call, const std::filesystem::path& output);
void make_folder_for(const std::filesystem::path& output);

TakeOptions take_options(const TakeCall& call);

// Prepares the take, cuts it, and logs what was decided about it.
Take load(const TakeCall& call, Findings& findings);

// The output's name with {actor} filled in.
std::filesystem::path output_for(const TakeCall& call, const Take& take, const Actor& actor);
// The same for a prop, whose name is added to the output's if that has no {actor}.
std::filesystem::path output_for(const TakeCall& call, const Take& take, const Prop& prop);
// Plans each actor's, and returns them in the take's order.
std::vector<std::filesystem::path> plan_actor_outputs(const TakeCall& call, const Take& take);

// Lines such as "virtual: PELO, PELA", one per reason.
std::vector<std::string> describe_left_out(const Take& take);

// Numbered as the take numbers them, both ends included.
Json frame_figures(const FrameRange& range, const MarkerTake& take);

// The figures that both reports start and end with.
Json take_figures(const TakeCall& call, const Take& take);
Json left_out_figures(const Take& take);
Json actor_figures(const Performance& performance);

}  // namespace sinew::cli
