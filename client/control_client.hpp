#pragma once

#include "client/socket_client.hpp"
#include "proto/messages.hpp"
#include "sinew/v1/control.pb.h"

namespace sinew::client {

// Returns once the server has carried the command out or refused it. Throws ConnectionError.
inline v1::Answer post_command(const proto::ServerLink& server, std::string_view route,
                               const std::string& json) {
  const HttpReply reply = http_request(server, route, json);
  v1::Answer answer;
  try {
    proto::parse_json(reply.body, answer);
  } catch (const std::invalid_argument&) {
    answer.set_error(server.text() + " did not take the command: " + reply.summary());
  }
  return answer;
}

inline v1::Answer send_command(const proto::ServerLink& server, const v1::Command& command) {
  return post_command(server, proto::kControlRoute, proto::message_as_json(command));
}

}  // namespace sinew::client
