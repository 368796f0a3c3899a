#pragma once

#include <map>
#include <string>
#include <vector>

// Options whose value may be given for one actor, as NAME=VALUE.
namespace sinew::cli {

// The name is empty if there is none. A file that exists may have the sign in its own name.
std::pair<std::string, std::string> actor_and_value(const std::string& word);

// By actor; the value for everybody else is under "". Two for one actor is a wrong call.
using ByActor = std::map<std::string, std::string>;
ByActor by_actor(const std::string& option, const std::vector<std::string>& given);

// Empty if there is none.
std::string value_for(const ByActor& values, const std::string& actor);

}  // namespace sinew::cli
