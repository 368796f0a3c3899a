#pragma once

#include <future>
#include <thread>

#include "client/socket_client.hpp"
#include "proto/messages.hpp"

namespace sinew::client {

// Work that the drawing must not wait for. One that is dropped runs on, so it owns all that it
// uses.
template <class Result>
class BackgroundTask {
 public:
  bool is_busy() const { return result_.valid(); }

  void start(std::function<Result()> work) {
    std::packaged_task<Result()> task(std::move(work));
    result_ = task.get_future();
    std::thread(std::move(task)).detach();
  }

  // Once, when it is done. It throws what the work threw.
  std::optional<Result> take() {
    if (!is_busy() || result_.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
      return std::nullopt;
    return result_.get();
  }

 private:
  std::future<Result> result_;
};

// Throws ConnectionError, and Refused with the server's reason.
template <class Message>
Message fetch(const proto::ServerLink& server, const std::string& route,
              const std::string& body = {}) {
  const HttpReply reply = http_request(
      server, route + (route.find('?') == std::string::npos ? "?" : "&") + "format=protobuf", body);
  Message message;
  // A change that is not made has the reason in its answer.
  const bool has_message = reply.status == 200 || (reply.status == 400 && !body.empty());
  if (!has_message || !proto::parse_bytes(reply.body, message)) throw Refused(reply.summary());
  return message;
}

}  // namespace sinew::client
