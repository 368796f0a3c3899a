#include "pipeline/export/output_names.hpp"

#include <algorithm>

#include "formats/file.hpp"
#include "formats/output/run_files.hpp"
#include "formats/paths.hpp"

namespace sinew::pipeline {
namespace {

// With `apart`, the output's name tells whose it is even if it has no field for that.
std::filesystem::path output_named(const std::filesystem::path& output, const Take& take,
                                   const std::string& whose, bool apart) {
  const std::string part = formats::as_file_name(whose);
  const auto actors = std::ranges::count(take.performances, part, [](const Performance& one) {
    return formats::as_file_name(one.actor.name);
  });
  const auto props = std::ranges::count(take.props, part, [](const PropPerformance& one) {
    return formats::as_file_name(one.prop.name);
  });
  if (actors + props > 1) {
    throw formats::FileError(take.path, "two actors or props would share the file name " + part +
                                            "; rename one, or write each actor with --actor");
  }
  std::string name = output.string();
  if (apart && !has_actor_field(output))
    name.insert(name.size() - output.extension().string().size(), "-" + std::string(kActorField));
  for (auto at = name.find(kActorField); at != std::string::npos; at = name.find(kActorField)) {
    name.replace(at, kActorField.size(), part);
  }
  return name;
}

}  // namespace

bool has_actor_field(const std::filesystem::path& output) {
  return output.string().find(kActorField) != std::string::npos;
}

std::filesystem::path output_for(const std::filesystem::path& output, const Take& take,
                                 const Actor& actor) {
  // Nobody's performance is dropped for want of a field in the name.
  return output_named(output, take, actor.name, take.performances.size() > 1);
}

std::filesystem::path output_for(const std::filesystem::path& output, const Take& take,
                                 const Prop& prop) {
  return output_named(output, take, prop.name, true);
}

TakeOutputs::TakeOutputs(const std::filesystem::path& take, std::filesystem::path output,
                         bool only_lists, std::vector<std::filesystem::path> updated)
    : output_(std::move(output)), only_lists_(only_lists), updated_(std::move(updated)) {
  if (only_lists) return;
  plan(has_actor_field(output_) ? "" : output_);
  formats::plan_input(take);
}

void TakeOutputs::add(const std::filesystem::path& path) {
  if (!only_lists_ && path != output_) plan(path);
  all_.push_back(path);
}

std::vector<std::filesystem::path> TakeOutputs::add_actors(const Take& take) {
  std::vector<std::filesystem::path> paths;
  for (const Performance& performance : take.performances)
    add(paths.emplace_back(output_for(output_, take, performance.actor)));
  return paths;
}

void TakeOutputs::plan(const std::filesystem::path& path) const {
  const auto earlier = std::ranges::find(updated_, formats::real_path(path), formats::real_path);
  formats::plan_output(path,
                       {.updates = earlier == updated_.end() ? std::filesystem::path() : *earlier});
}

}  // namespace sinew::pipeline
