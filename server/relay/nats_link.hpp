#pragma once

#include <nats/nats.h>

#include <memory>
#include <mutex>
#include <optional>

#include "server/relay/nats_options.hpp"

namespace sinew::server {

// One server's subjects at a NATS server. It connects, and connects again, by itself. Any thread
// may call it.
class NatsLink {
 public:
  struct Message {
    std::string bytes;
    std::string reply_to;
  };

  // Listens at "live" or "ask". Throws for options that can never work.
  NatsLink(const NatsOptions& options, const std::string& listens_at);
  ~NatsLink();

  // Waits for up to a few seconds. Returns why there is no connection, or nothing if there is one.
  std::optional<std::string> connect();
  // Drops the connection, and all that waits in it.
  void disconnect();
  // What NATS has lately not permitted, if anything. There may be a connection all the same.
  std::optional<std::string> refusal();

  std::string subject(const std::string& leaf) const { return prefix_ + leaf; }

  // With no connection, these do nothing. Of messages that are not received, only so many wait.
  void publish(const std::string& subject, const std::string& bytes);
  std::optional<std::string> request(const std::string& subject, const std::string& bytes,
                                     std::chrono::milliseconds patience);
  std::optional<Message> receive(std::chrono::milliseconds patience);

 private:
  struct Session;
  std::shared_ptr<Session> session() const;
  // Whether the connection was closed for a refusal.
  bool note_refusal();

  std::string place_;
  std::string prefix_;
  std::string listens_at_;
  std::unique_ptr<natsOptions, void (*)(natsOptions*)> options_;
  mutable std::mutex mutex_;
  std::shared_ptr<Session> session_;
  std::optional<std::string> refusal_;
  double refused_s_ = 0;
};

}  // namespace sinew::server
