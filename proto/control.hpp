#pragma once

#include <string>
#include <string_view>
#include <variant>

// The messages of sinew/v1/control.proto, as JSON; that file says what each field means.
namespace sinew {

inline constexpr std::string_view kControlRoute = "/v1/control";

struct SetCharacter {
  std::string actor;
  std::string character;
  std::string bones;
};

using Command = std::variant<SetCharacter>;

struct Answer {
  std::string error;
};

std::string to_json(const Command& command);
std::string to_json(const Answer& answer);

// Both throw std::invalid_argument. A command with a field that this version does not know is
// refused, as it would otherwise be half obeyed.
Command command_from_json(const std::string& json);
Answer answer_from_json(const std::string& json);

}  // namespace sinew
