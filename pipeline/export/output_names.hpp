#pragma once

#include "pipeline/offline/take.hpp"

// An output's name may have a field, which gives each actor and prop a file of its own.
namespace sinew::pipeline {

inline constexpr std::string_view kActorField = "{actor}";

bool has_actor_field(const std::filesystem::path& output);

// Without the field, the name is added to the output's: an actor's if there are several, and a
// prop's always. Both throw FileError if two would share a name.
std::filesystem::path output_for(const std::filesystem::path& output, const Take& take,
                                 const Actor& actor);
std::filesystem::path output_for(const std::filesystem::path& output, const Take& take,
                                 const Prop& prop);

// The files that are written for one take, which are planned as their names become known.
class TakeOutputs {
 public:
  // Plans `output`, unless it has the field, and the take as an input. An output may replace one of
  // `updated`. With `only_lists` nothing is planned.
  TakeOutputs(const std::filesystem::path& take, std::filesystem::path output,
              bool only_lists = false, std::vector<std::filesystem::path> updated = {});

  void add(const std::filesystem::path& path);
  // Adds each actor's, and returns them in the take's order.
  std::vector<std::filesystem::path> add_actors(const Take& take);
  const std::vector<std::string>& all() const { return all_; }

 private:
  void plan(const std::filesystem::path& path) const;

  std::filesystem::path output_;
  bool only_lists_;
  std::vector<std::filesystem::path> updated_;
  std::vector<std::string> all_;
};

}  // namespace sinew::pipeline
