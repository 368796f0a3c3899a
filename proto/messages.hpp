#pragma once

#include <google/protobuf/message.h>

#include <string>
#include <string_view>

// Any message, to and from its two forms.
namespace sinew::proto {

// False if the bytes are no such message.
bool parse_bytes(std::string_view bytes, google::protobuf::Message& message);

// One line, with the fields named as in the .proto file, and present even when they are zero.
std::string message_as_json(const google::protobuf::Message& message);

enum class UnknownFields : bool { kSkipped, kRefused };

// Throws std::invalid_argument.
void parse_json(std::string_view json, google::protobuf::Message& message,
                UnknownFields unknown = UnknownFields::kSkipped);

}  // namespace sinew::proto
