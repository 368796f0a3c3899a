#include "server/relay/gateway.hpp"

#include <spdlog/spdlog.h>

#include <atomic>
#include <thread>

#include "platform/text.hpp"
#include "proto/messages.hpp"
#include "server/relay/nats_link.hpp"
#include "server/stream/stream_server.hpp"
#include "server/stream/transport.hpp"
#include "sinew/v1/relay.pb.h"

namespace sinew::server {
namespace {

// The server speaks four times a second.
constexpr double kServerSilenceS = 1.5;
// It may have a character to read.
constexpr std::chrono::seconds kTimeToReply{15};
// Frames that stay this far behind, for this long, are queued on a line that is too slow for them.
constexpr double kMostBehindS = 1;

// Turns the server's times into this machine's, taking the quickest recent message to be on time.
class ServerClock {
 public:
  double to_local(double server_s, double now_s) {
    // Far more than two clocks drift apart.
    constexpr double kMostDrift = 1e-3;
    const double offset_s = now_s - server_s;
    // A clock that went back is that of a machine that has started anew.
    offset_s_ = offset_s_ && server_s >= server_s_
                    ? std::min(offset_s, *offset_s_ + kMostDrift * (server_s - server_s_))
                    : offset_s;
    server_s_ = server_s;
    return server_s + *offset_s_;
  }

 private:
  std::optional<double> offset_s_;
  double server_s_ = 0;
};

Listening guarded(Listening listening) {
  listening.guarded = true;
  return listening;
}

}  // namespace

class Gateway::State {
 public:
  State(Listening listening, const NatsOptions& nats)
      : nats_(nats, "live"), server_(guarded(std::move(listening))) {
    server_.start(std::bind_front(&State::relay, this));
    thread_ = std::jthread([this](const std::stop_token& stop) { follow(stop); });
  }

  std::string url() const { return server_.url(); }

 private:
  v1::Reply ask(const v1::Question& question) {
    v1::Reply reply;
    const auto bytes =
        nats_.request(nats_.subject("ask"), question.SerializeAsString(), kTimeToReply);
    if (!bytes || !proto::parse_bytes(*bytes, reply))
      throw HttpError(503, "The server does not answer.");
    return reply;
  }

  HttpAnswer answer_of(const v1::Reply& reply) {
    const auto more = [this, id = reply.id()](std::size_t offset) {
      v1::Question question;
      question.mutable_piece()->set_id(id);
      question.mutable_piece()->set_offset(offset);
      const v1::Reply piece = ask(question);
      return whole_body({static_cast<int>(piece.status()), piece.body()});
    };
    const bool fits_a_header = reply.content_type().find_first_of("\r\n") == std::string::npos;
    return {static_cast<int>(reply.status()), reply.body(),
            fits_a_header ? reply.content_type() : kPlainText, more,
            std::max<std::size_t>(reply.size(), reply.body().size())};
  }

  HttpAnswer relay(const HttpRequest& request) {
    if (!hears_server_) throw HttpError(503, "This gateway does not hear its server.");
    if (request.path() == "/healthz") return {200, "ok\n"};
    if (request.token.empty()) throw HttpError(401, "This server needs a token.");
    v1::Question question;
    v1::RelayedRequest& relayed = *question.mutable_request();
    relayed.set_method(platform::as_utf8(request.method));
    relayed.set_target(platform::as_utf8(request.target));
    relayed.set_token(platform::as_utf8(request.token));
    relayed.set_body(request.body);
    return answer_of(ask(question));
  }

  void fetch(Topic topic) {
    v1::Question question;
    question.set_topic(topic);
    const v1::Reply reply = ask(question);
    const double made_s = platform::steady_seconds() - reply.age_s();
    post(topic, whole_body(answer_of(reply)), made_s);
    editions_[topic] = reply.edition();
  }

  // A viewer's forms are made of it later, where a failure could not be handled.
  void post(Topic topic, std::string bytes, double made_s) {
    v1::Update update;
    if (!proto::parse_bytes(bytes, update)) throw HttpError(502, "The server sent no update.");
    server_.post(topic, std::make_shared<Packet>(std::move(bytes), made_s));
  }

  void bring_up_to_date(Topic topic, std::uint64_t edition) {
    // One that was fetched may be newer than the broadcasts that still wait.
    constexpr std::uint64_t kMostAhead = 1U << 20U;
    if (edition != 0) {
      if (!editions_[topic] || *editions_[topic] - edition > kMostAhead) fetch(topic);
      return;
    }
    const bool is_stale =
        editions_[topic].value_or(topic == kStatusTopic && was_lost_ ? 1 : 0) != 0;
    editions_[topic] = 0;
    if (is_stale && topic == kStatusTopic)
      post(topic, proto::encode(proto::StreamStatus()), platform::steady_seconds());
    if (is_stale && topic == kReviewTopic)
      server_.post(topic, Transport().packet_at(platform::steady_seconds()));
  }

  void pass_on(const std::string& bytes) {
    v1::Broadcast broadcast;
    if (!proto::parse_bytes(bytes, broadcast) || broadcast.editions_size() < int{kTopicCount})
      return;
    for (std::size_t topic = 0; topic < kTopicCount; ++topic) {
      bring_up_to_date(static_cast<Topic>(topic), broadcast.editions(topic));
    }
    heard_s_ = platform::steady_seconds();
    if (!hears_server_.exchange(true)) {
      spdlog::info("the server is heard");
      server_.metrics().set_notices({});
      told_.clear();
    }
    v1::Update update;
    if (broadcast.editions(kSceneTopic) != editions_[kSceneTopic] ||
        !proto::parse_bytes(broadcast.frame(), update) || !update.has_frame()) {
      return;
    }
    const double made_s =
        broadcast.ready_s() > 0 ? clock_.to_local(broadcast.ready_s(), heard_s_) : heard_s_;
    if (heard_s_ - made_s < kMostBehindS) {
      behind_since_s_.reset();
    } else if (!behind_since_s_) {
      behind_since_s_ = heard_s_;
    } else if (heard_s_ - *behind_since_s_ > kMostBehindS) {
      skip_backlog();
    }
    auto packet = std::make_shared<Packet>(broadcast.frame(), made_s);
    if (broadcast.cut() && !update.frame().cut()) packet = SharedPacket(packet->with_cut());
    server_.publish({packet, broadcast.time_s(), broadcast.cut()});
    server_.metrics().count_relayed_frame();
  }

  // NATS queues megabytes for a slow subscriber, and forgets them only with the connection.
  void skip_backlog() {
    spdlog::warn("frames come too slowly from NATS; skipping to the present");
    nats_.disconnect();
    clock_ = {};
    behind_since_s_.reset();
  }

  void lose_server(const std::string& symptom) {
    const std::string cause = nats_.refusal().value_or(symptom);
    if (std::exchange(told_, cause) != cause) spdlog::warn("{}; trying again", cause);
    const std::array notices{
        Notice{"stage_lost", "", "the gateway has lost its server, and waits for it"}};
    server_.metrics().set_notices(notices);
    if (!hears_server_.exchange(false)) return;
    post(kStatusTopic, proto::encode(proto::StreamStatus{{notices[0]}}),
         platform::steady_seconds());
    editions_[kStatusTopic].reset();
    was_lost_ = true;
  }

  void follow(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      if (const std::optional<std::string> trouble = nats_.connect()) {
        lose_server(*trouble);
        platform::sleep_until_steady(platform::steady_seconds() + 0.3, stop);
        continue;
      }
      try {
        if (const auto message = nats_.receive(std::chrono::milliseconds(100)))
          pass_on(message->bytes);
        if (platform::steady_seconds() > heard_s_ + kServerSilenceS)
          lose_server("the server is silent");
      } catch (const HttpError& error) {
        lose_server(error.what());
      }
    }
  }

  NatsLink nats_;
  std::atomic<bool> hears_server_ = false;
  double heard_s_ = platform::steady_seconds();
  ServerClock clock_;
  std::optional<double> behind_since_s_;
  bool was_lost_ = false;
  std::string told_;
  std::array<std::optional<std::uint64_t>, kTopicCount> editions_;
  StreamServer server_;
  std::jthread thread_;
};

Gateway::Gateway(Listening listening, const NatsOptions& nats)
    : state_(std::make_unique<State>(std::move(listening), nats)) {}

Gateway::~Gateway() = default;

std::string Gateway::url() const { return state_->url(); }

}  // namespace sinew::server
