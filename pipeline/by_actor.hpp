#pragma once

#include <map>
#include <stdexcept>
#include <string>
#include <vector>

namespace sinew::pipeline {

// Settings that cannot go together, or do not suit their take.
class WrongSettings : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A value may be given for one actor, as NAME=VALUE. The name is empty if there is none. A file
// that exists may have the sign in its own name.
std::pair<std::string, std::string> actor_and_value(const std::string& word);

// The value for everybody else is under "".
using ByActor = std::map<std::string, std::string>;
// Throws WrongSettings, naming `option`, if two are for one actor.
ByActor by_actor(const std::string& option, const std::vector<std::string>& given);

// Empty if there is none.
std::string value_for(const ByActor& values, const std::string& actor);

}  // namespace sinew::pipeline
