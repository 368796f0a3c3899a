#include "pipeline/by_actor.hpp"

#include <filesystem>

namespace sinew::pipeline {

std::pair<std::string, std::string> actor_and_value(const std::string& word) {
  std::error_code unreadable;
  const std::size_t sign = word.find('=');
  if (sign == std::string::npos || std::filesystem::exists(word, unreadable)) return {"", word};
  return {word.substr(0, sign), word.substr(sign + 1)};
}

ByActor by_actor(const std::string& option, const std::vector<std::string>& given) {
  ByActor values;
  for (const std::string& word : given) {
    const auto [actor, value] = actor_and_value(word);
    if (!values.emplace(actor, value).second) {
      throw WrongSettings(option + ": two are given for " + (actor.empty() ? "all" : actor));
    }
  }
  return values;
}

std::string value_for(const ByActor& values, const std::string& actor) {
  const auto found = values.contains(actor) ? values.find(actor) : values.find("");
  return found == values.end() ? "" : found->second;
}

}  // namespace sinew::pipeline
