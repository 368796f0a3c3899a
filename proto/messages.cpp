#include "proto/messages.hpp"

#include <google/protobuf/stubs/logging.h>
#include <google/protobuf/util/json_util.h>

#include <stdexcept>

namespace sinew::proto {
namespace {

// The caller says what is wrong, in one line.
void silence_protobuf() { static const google::protobuf::LogSilencer for_good; }

}  // namespace

bool parse_bytes(std::string_view bytes, google::protobuf::Message& message) {
  silence_protobuf();
  return message.ParseFromArray(bytes.data(), std::ssize(bytes));
}

std::string message_as_json(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.always_print_primitive_fields = true;
  options.preserve_proto_field_names = true;
  std::string json;
  if (!google::protobuf::util::MessageToJsonString(message, &json, options).ok()) {
    throw std::runtime_error("a message cannot be written as JSON");
  }
  return json;
}

void parse_json(std::string_view json, google::protobuf::Message& message, UnknownFields unknown) {
  silence_protobuf();
  google::protobuf::util::JsonParseOptions options;
  options.ignore_unknown_fields = unknown == UnknownFields::kSkipped;
  const auto status =
      google::protobuf::util::JsonStringToMessage({json.data(), json.size()}, &message, options);
  if (status.ok()) return;
  const std::string cause(status.message());
  throw std::invalid_argument("this is no " + message.GetTypeName() +
                              " in JSON: " + cause.substr(0, cause.find('\n')));
}

}  // namespace sinew::proto
