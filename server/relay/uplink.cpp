#include "server/relay/uplink.hpp"

#include <random>
#include <thread>

#include "proto/messages.hpp"
#include "server/relay/nats_link.hpp"
#include "sinew/v1/relay.pb.h"

namespace sinew::server {
namespace {

constexpr std::chrono::milliseconds kPulse{250};
constexpr std::size_t kUplinkBacklog = 16;
constexpr std::size_t kAnsweringThreads = 3;
constexpr std::size_t kMostLongReplies = 64;
constexpr double kTimeForNextPieceS = 90;

std::uint64_t random_id() {
  std::random_device random;
  return (std::uint64_t{random()} << 32U) | random() | 1U;
}

}  // namespace

class Uplink::State {
 public:
  State(const NatsOptions& options, Responder routes, NoticeBoard& board)
      : nats_(options, "ask"), routes_(std::move(routes)), board_(board) {}

  void start() {
    threads_.emplace_back([this](const std::stop_token& stop) { broadcast(stop); });
    while (threads_.size() <= kAnsweringThreads) {
      threads_.emplace_back([this](const std::stop_token& stop) { answer_gateways(stop); });
    }
  }

  void stop() {
    for (std::jthread& thread : threads_) thread.request_stop();
    threads_.clear();
  }

  void post(Topic topic, SharedPacket packet) {
    const std::scoped_lock lock(mutex_);
    topics_[topic] = std::move(packet);
    editions_[topic] = ++last_edition_;
    send_out({});
  }

  void publish(FramePacket frame) {
    const std::scoped_lock lock(mutex_);
    send_out(std::move(frame));
  }

 private:
  struct Outgoing {
    FramePacket frame;
    std::array<std::uint64_t, kTopicCount> editions{};
  };
  struct LongReply {
    std::function<std::string(std::size_t)> more;
    double used_s = 0;
    std::size_t size = 0;
  };

  void send_out(FramePacket frame) {
    const std::optional<Outgoing> dropped = outbox_.push({std::move(frame), editions_});
    if (dropped && dropped->frame.cut) owes_cut_ = true;
    filled_.notify_one();
  }

  void keep_connected(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      const std::optional<std::string> failure = nats_.connect();
      const std::optional<std::string> trouble = failure ? failure : nats_.refusal();
      if (std::exchange(trouble_, trouble) != trouble) {
        board_.post(
            std::array{Notice{"nats_down", "",
                              trouble ? *trouble + "; gateways are cut off, and capture goes on"
                                      : "NATS is connected",
                              !trouble}});
      }
      if (!failure) return;
      platform::sleep_until_steady(platform::steady_seconds() + 0.5, stop);
    }
  }

  void broadcast(const std::stop_token& stop) {
    for (keep_connected(stop); !stop.stop_requested(); keep_connected(stop)) {
      std::unique_lock lock(mutex_);
      const bool has_news =
          filled_.wait_for(lock, stop, kPulse, [this] { return !outbox_.empty(); });
      Outgoing outgoing = has_news ? outbox_.pop() : Outgoing{{}, editions_};
      if (outgoing.frame.packet && std::exchange(owes_cut_, false)) outgoing.frame.cut = true;
      lock.unlock();
      v1::Broadcast message;
      for (const std::uint64_t edition : outgoing.editions) message.add_editions(edition);
      if (outgoing.frame.packet) {
        message.set_frame(outgoing.frame.packet->whole());
        message.set_ready_s(outgoing.frame.packet->made_s());
      }
      message.set_time_s(outgoing.frame.time_s);
      message.set_cut(outgoing.frame.cut);
      nats_.publish(nats_.subject("live"), message.SerializeAsString());
    }
  }

  void forget_old_replies() {
    const std::scoped_lock lock(mutex_);
    std::erase_if(long_replies_, [now_s = platform::steady_seconds()](const auto& kept) {
      return now_s > kept.second.used_s + kTimeForNextPieceS;
    });
  }

  void answer_gateways(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      forget_old_replies();
      const std::optional<NatsLink::Message> message =
          nats_.receive(std::chrono::milliseconds(100));
      v1::Question question;
      if (!message || message->reply_to.empty() || !proto::parse_bytes(message->bytes, question))
        continue;
      v1::Reply reply;
      fill(answer_or_error([&] { return answer(question, reply); }), reply);
      nats_.publish(message->reply_to, reply.SerializeAsString());
    }
  }

  HttpAnswer answer(const v1::Question& question, v1::Reply& reply) {
    if (question.has_request()) {
      const v1::RelayedRequest& request = question.request();
      return routes_({.method = request.method(),
                      .target = request.target(),
                      .token = request.token(),
                      .body = request.body(),
                      .relayed = true});
    }
    std::unique_lock lock(mutex_);
    if (question.has_piece()) {
      const auto found = long_replies_.find(question.piece().id());
      if (found == long_replies_.end()) throw HttpError(410, "That reply is forgotten.");
      found->second.used_s = platform::steady_seconds();
      const auto more = found->second.more;
      // It may hold a temporary file.
      if (question.piece().offset() + kPieceBytes >= found->second.size) long_replies_.erase(found);
      lock.unlock();
      return {200, more(question.piece().offset())};
    }
    if (question.topic() >= kTopicCount || !topics_[question.topic()]) {
      throw HttpError(404, "There is no such topic.");
    }
    const SharedPacket packet = topics_[question.topic()];
    reply.set_edition(editions_[question.topic()]);
    lock.unlock();
    reply.set_age_s(platform::steady_seconds() - packet->made_s());
    return {200, packet->whole()};
  }

  void fill(HttpAnswer answer, v1::Reply& reply) {
    reply.set_status(answer.status);
    reply.set_content_type(answer.content_type);
    reply.set_size(answer.more ? answer.size : answer.body.size());
    reply.set_body(answer.body.substr(0, kPieceBytes));
    if (reply.body().size() == reply.size()) return;
    if (!answer.more) {
      answer.more = [body = std::make_shared<std::string>(std::move(answer.body))](
                        std::size_t offset) { return body->substr(offset, kPieceBytes); };
    }
    reply.set_id(random_id());
    const std::scoped_lock lock(mutex_);
    const double now_s = platform::steady_seconds();
    if (long_replies_.size() >= kMostLongReplies) {
      long_replies_.erase(std::ranges::min_element(
          long_replies_, {}, [](const auto& kept) { return kept.second.used_s; }));
    }
    long_replies_[reply.id()] = {std::move(answer.more), now_s, reply.size()};
  }

  NatsLink nats_;
  Responder routes_;
  NoticeBoard& board_;
  std::optional<std::string> trouble_;
  std::mutex mutex_;
  std::condition_variable_any filled_;
  FreshQueue<Outgoing> outbox_{kUplinkBacklog};
  bool owes_cut_ = false;
  std::array<SharedPacket, kTopicCount> topics_;
  std::array<std::uint64_t, kTopicCount> editions_{};
  // A server that starts anew must not repeat an edition.
  std::uint64_t last_edition_ = random_id() / 2;
  std::map<std::uint64_t, LongReply> long_replies_;
  std::vector<std::jthread> threads_;
};

Uplink::Uplink(const NatsOptions& options, Responder routes, NoticeBoard& board)
    : state_(std::make_unique<State>(options, std::move(routes), board)) {}

Uplink::~Uplink() = default;

void Uplink::start() { state_->start(); }

void Uplink::stop() { state_->stop(); }

void Uplink::post(Topic topic, SharedPacket packet) { state_->post(topic, std::move(packet)); }

void Uplink::publish(FramePacket frame) { state_->publish(std::move(frame)); }

}  // namespace sinew::server
