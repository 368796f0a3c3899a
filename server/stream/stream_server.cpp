#include "server/stream/stream_server.hpp"

#include <fmt/core.h>

#include "core/text/letters.hpp"
#include "proto/address.hpp"
#include "proto/messages.hpp"
#include "server/access/access.hpp"
#include "server/net/page.hpp"
#include "server/stream/subscribers.hpp"

namespace sinew::server {
namespace {

constexpr std::size_t kOutboxFrames = 32;

class Sender final : public Subscriber {
 public:
  Sender(const Credentials& ticket, IncomingRoute::Receiver receiver)
      : Subscriber(ticket), receiver_(std::move(receiver)) {}

  std::optional<Dismissal> receive(std::string_view message, bool /*is_text*/) override {
    std::optional<Dismissal> dismissal = receiver_(message, reply_);
    if (!dismissal && !reply_.empty()) peer().wake();
    return dismissal;
  }

  std::shared_ptr<const std::string> next() override {
    return reply_.empty() ? nullptr : std::make_shared<std::string>(std::exchange(reply_, {}));
  }

 private:
  IncomingRoute::Receiver receiver_;
  std::string reply_;
};

bool names_this_machine(const std::string& host) {
  try {
    return proto::parse_address(host).is_loopback();
  } catch (const std::invalid_argument&) {
    return false;
  }
}

// Whether a page from elsewhere, which must be told that it may read the answer, sent it.
bool check_origin(const HttpRequest& request, const Listening& listening) {
  // A foreign name can be made to resolve to this machine, and its page then sends no Origin.
  if (!listening.guarded && !request.host.empty() && !names_this_machine(request.host)) {
    throw HttpError(403, "Without tokens, this server answers only to a loopback name.");
  }
  const std::string origin = lower_case(request.origin);
  const std::string host = lower_case(request.host);
  if (origin.empty() || origin == "http://" + host || origin == "https://" + host) return false;
  if (std::ranges::count(listening.allowed_origins, origin, lower_case) > 0) return true;
  throw HttpError(403, "A page from another origin may not use this server.");
}

}  // namespace

class StreamServer::State {
 public:
  explicit State(const Listening& listening) : listening_(listening), web_(listening) {}

  WebServer& web() { return web_; }
  void ease_off() { audience_.ease_off(); }
  Metrics& metrics() { return metrics_; }
  bool has_tls() const { return !listening_.certificate.empty(); }

  void start(Responder routes) {
    routes_ = std::move(routes);
    web_.post([this] { audience_.start_rounds(); });
    web_.start([this](const HttpRequest& request) {
      const bool is_foreign = check_origin(request, listening_);
      HttpAnswer answer = answer_or_error([&] { return respond(request); });
      if (is_foreign) answer.allowed_origin = request.origin;
      return answer;
    });
  }

  void add_route(IncomingRoute route) {
    const std::scoped_lock lock(mutex_);
    const std::string path = route.path;
    incoming_[path] = std::move(route);
  }

  void post(Topic topic, SharedPacket packet) {
    if (topic != kSceneTopic) {
      web_.post([this, topic, packet = std::move(packet)] { audience_.post(topic, packet); });
      return;
    }
    const std::scoped_lock lock(mutex_);
    scene_ = std::move(packet);
    send_out({});
  }

  void publish(FramePacket frame) {
    const std::scoped_lock lock(mutex_);
    if (scene_) send_out(std::move(frame));
  }

 private:
  void send_out(FramePacket frame) {
    if (outbox_.empty()) web_.post([this] { deliver(); });
    outbox_.push({scene_, std::move(frame)});
  }

  void deliver() {
    std::unique_lock lock(mutex_);
    FreshQueue<ShownFrame> frames = std::exchange(outbox_, FreshQueue<ShownFrame>(kOutboxFrames));
    lock.unlock();
    while (!frames.empty()) audience_.show(frames.pop());
  }

  v1::Access access_of(const HttpRequest& request) const {
    v1::Access access;
    const HttpRequest question{.target = fmt::format("{}?format=protobuf", kAccessRoute),
                               .token = request.token};
    if (!proto::parse_bytes(whole_body(routes_(question)), access)) {
      throw HttpError(502, "The server did not say what the token allows.");
    }
    return access;
  }

  std::optional<IncomingRoute> route_at(std::string_view path) {
    const std::scoped_lock lock(mutex_);
    const auto found = incoming_.find(path);
    return found == incoming_.end() ? std::nullopt : std::optional(found->second);
  }

  HttpAnswer respond(const HttpRequest& request) {
    const std::optional<IncomingRoute> incoming = route_at(request.path());
    if (request.path() != proto::kControlRoute && request.path() != proto::kDocumentRoute &&
        request.path() != proto::kDeskRoute && !request.path().starts_with(proto::kUploadsRoute))
      require_method(request, "GET");
    if (is_page_route(request.path())) return answer_with_page(request);
    if (request.path() == "/metrics") {
      const v1::Access access = access_of(request);
      require_right(access, kWatchRight);
      require_live(access);
      if (!access.made_by().empty() || !access.all_takes()) {
        throw HttpError(403, "A link is not for the server's metrics.");
      }
      metrics_.set_viewers(audience_.viewer_count());
      return {200, metrics_.text(), "text/plain; version=0.0.4; charset=utf-8"};
    }
    if (request.path() != proto::kWatchRoute && !incoming) return routes_(request);
    if (!request.asks_for_websocket) throw HttpError(426, "This is a WebSocket.");
    const v1::Access access = access_of(request);
    return {.websocket = incoming
                             ? admit_sender(*incoming, request.token, access)
                             : admit_viewer(wishes_of(request, access), request.token, access)};
  }

  HttpAnswer::WebSocket admit_viewer(const ViewerRequest& wishes, const std::string& token,
                                     const v1::Access& access) {
    const auto begin = [=, this](Peer& peer) {
      return audience_.seat({peer, token, access}, wishes);
    };
    return {begin, wishes.json, listening_.limits.message_bytes};
  }

  HttpAnswer::WebSocket admit_sender(const IncomingRoute& route, const std::string& token,
                                     const v1::Access& access) {
    require_right(access, kCameraRight);
    const auto begin = [=, this](Peer& peer) {
      auto sender = std::make_shared<Sender>(Credentials{peer, token, access}, route.admit());
      audience_.add(sender);
      return sender;
    };
    return {begin, false, route.message_bytes, route.silence};
  }

  Listening listening_;
  Responder routes_;
  Metrics metrics_;
  std::mutex mutex_;
  std::map<std::string, IncomingRoute, std::less<>> incoming_;
  SharedPacket scene_;
  FreshQueue<ShownFrame> outbox_{kOutboxFrames};
  Subscribers audience_{web_, routes_};
  // Last, so that its threads end before what they use.
  WebServer web_;
};

StreamServer::StreamServer(const Listening& listening)
    : state_(std::make_unique<State>(listening)) {}

StreamServer::~StreamServer() { stop(); }

void StreamServer::stop() { state_->web().stop(); }

const proto::Address& StreamServer::address() const { return state_->web().address(); }

std::string StreamServer::url() const { return address().watch_url(state_->has_tls()); }

Metrics& StreamServer::metrics() { return state_->metrics(); }

void StreamServer::ease_off() { state_->ease_off(); }

void StreamServer::start(Responder routes) { state_->start(std::move(routes)); }

void StreamServer::add_route(IncomingRoute route) { state_->add_route(std::move(route)); }

void StreamServer::post(Topic topic, SharedPacket packet) {
  state_->post(topic, std::move(packet));
}

void StreamServer::publish(FramePacket frame) { state_->publish(std::move(frame)); }

}  // namespace sinew::server
