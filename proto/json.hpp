#pragma once

#include <google/protobuf/util/json_util.h>

#include <stdexcept>
#include <string>

namespace sinew {

// One line, with the fields named as in the .proto file, and present even when they are zero.
inline std::string message_as_json(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.always_print_primitive_fields = true;
  options.preserve_proto_field_names = true;
  std::string json;
  if (!google::protobuf::util::MessageToJsonString(message, &json, options).ok()) {
    throw std::runtime_error("a message cannot be written as JSON");
  }
  return json;
}

}  // namespace sinew
