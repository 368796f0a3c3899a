#include "proto/control.hpp"

#include <google/protobuf/stubs/logging.h>

#include <stdexcept>

#include "core/text/letters.hpp"
#include "proto/json.hpp"
#include "sinew/v1/control.pb.h"

namespace sinew {
namespace {

void parse_control_json(const std::string& json, bool strict, google::protobuf::Message& message) {
  const google::protobuf::LogSilencer one_line_is_enough;
  google::protobuf::util::JsonParseOptions options;
  options.ignore_unknown_fields = !strict;
  const auto status = google::protobuf::util::JsonStringToMessage(json, &message, options);
  if (status.ok()) return;
  const std::string cause(status.message());
  throw std::invalid_argument("this is no " + message.GetTypeName() +
                              " in JSON: " + cause.substr(0, cause.find('\n')));
}

}  // namespace

std::string to_json(const Command& command) {
  const auto& dress = std::get<SetCharacter>(command);
  v1::Command message;
  message.mutable_set_character()->set_actor(as_utf8(dress.actor));
  message.mutable_set_character()->set_character(as_utf8(dress.character));
  message.mutable_set_character()->set_bones(as_utf8(dress.bones));
  return message_as_json(message);
}

std::string to_json(const Answer& answer) {
  v1::Answer message;
  message.set_error(as_utf8(answer.error));
  return message_as_json(message);
}

Command command_from_json(const std::string& json) {
  v1::Command message;
  parse_control_json(json, true, message);
  if (!message.has_set_character()) throw std::invalid_argument("the command is empty");
  const v1::SetCharacter& dress = message.set_character();
  return SetCharacter{dress.actor(), dress.character(), dress.bones()};
}

Answer answer_from_json(const std::string& json) {
  v1::Answer message;
  parse_control_json(json, false, message);
  return {message.error()};
}

}  // namespace sinew
