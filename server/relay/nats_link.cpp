#include "server/relay/nats_link.hpp"

#include <algorithm>
#include <thread>

#include "formats/file.hpp"
#include "vision/sources/sources.hpp"

namespace sinew {
namespace {

constexpr int kMostWaitingMessages = 256;
constexpr int kMostWaitingNatsBytes = 16 << 20;

std::optional<NatsLink::Message> take_message(natsStatus status, natsMsg* message) {
  const std::unique_ptr<natsMsg, void (*)(natsMsg*)> owner(message, natsMsg_Destroy);
  if (status != NATS_OK) return std::nullopt;
  const char* const data = natsMsg_GetData(message);
  const char* const reply_to = natsMsg_GetReply(message);
  return NatsLink::Message{data == nullptr ? "" : std::string(data, natsMsg_GetDataLength(message)),
                           reply_to == nullptr ? "" : reply_to};
}

}  // namespace

// The library's own reconnection would keep old frames and send them late, so each session has one
// connection.
struct NatsLink::Session {
  Session() = default;
  ~Session() {
    natsSubscription_Destroy(subscription);
    natsConnection_Destroy(connection);
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  natsConnection* connection = nullptr;
  natsSubscription* subscription = nullptr;
};

NatsLink::NatsLink(const NatsOptions& options, const std::string& listens_at)
    : place_(without_password(options.url)),
      prefix_("sinew." + options.stage + ".v1."),
      listens_at_(prefix_ + listens_at),
      options_(nullptr, natsOptions_Destroy) {
  const auto fits = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_'; };
  if (options.stage.empty() || !std::ranges::all_of(options.stage, fits)) {
    throw std::invalid_argument("a stage's name has only letters, digits, - and _");
  }
  natsOptions* made = nullptr;
  if (natsOptions_Create(&made) != NATS_OK) throw std::runtime_error("NATS cannot be set up");
  options_.reset(made);
  const bool tls = options.url.starts_with("tls://");
  if ((!tls && !options.url.starts_with("nats://")) ||
      natsOptions_SetURL(made, options.url.c_str()) != NATS_OK) {
    throw std::invalid_argument(place_ +
                                " is no NATS URL, such as nats://HOST:4222 or tls://HOST:4222");
  }
  natsOptions_SetAllowReconnect(made, false);
  natsOptions_SetSendAsap(made, true);
  natsOptions_SetTimeout(made, 2000);
  natsOptions_SetWriteDeadline(made, 2000);
  natsOptions_SetPingInterval(made, 2000);
  natsOptions_SetMaxPingsOut(made, 3);
  // It would print each message that a slow reader misses.
  natsOptions_SetErrorHandler(
      made, [](natsConnection*, natsSubscription*, natsStatus, void*) {}, nullptr);
  if (!options.credentials.empty()) {
    std::ignore = read_file(options.credentials, 1U << 20U);
    natsOptions_SetUserCredentialsFromFiles(made, options.credentials.c_str(), nullptr);
  }
  if (!tls && options.trusted_certificates.empty()) return;
  natsOptions_SetSecure(made, true);
  // The library trusts nothing unless told to.
  const std::filesystem::path trusted = options.trusted_certificates.empty()
                                            ? "/etc/ssl/certs/ca-certificates.crt"
                                            : options.trusted_certificates;
  if (natsOptions_LoadCATrustedCertificates(made, trusted.c_str()) != NATS_OK) {
    throw FileError(trusted, "cannot be read as PEM certificates");
  }
}

NatsLink::~NatsLink() = default;

std::shared_ptr<NatsLink::Session> NatsLink::session() const {
  const std::scoped_lock lock(mutex_);
  const bool is_open = session_ && !natsConnection_IsClosed(session_->connection);
  return is_open ? session_ : nullptr;
}

std::optional<std::string> NatsLink::connect() {
  if (session()) return std::nullopt;
  auto made = std::make_shared<Session>();
  natsStatus status = natsConnection_Connect(&made->connection, options_.get());
  if (status == NATS_OK) {
    status =
        natsConnection_SubscribeSync(&made->subscription, made->connection, listens_at_.c_str());
  }
  if (status != NATS_OK)
    return "no connection to " + place_ + " (" + natsStatus_GetText(status) + ")";
  natsSubscription_SetPendingLimits(made->subscription, kMostWaitingMessages,
                                    kMostWaitingNatsBytes);
  const std::scoped_lock lock(mutex_);
  session_.swap(made);
  return std::nullopt;
}

void NatsLink::publish(const std::string& subject, const std::string& bytes) {
  if (const auto open = session()) {
    natsConnection_Publish(open->connection, subject.c_str(), bytes.data(), std::ssize(bytes));
  }
}

std::optional<std::string> NatsLink::request(const std::string& subject, const std::string& bytes,
                                             std::chrono::milliseconds patience) {
  const auto open = session();
  if (!open) return std::nullopt;
  natsMsg* reply = nullptr;
  const natsStatus status = natsConnection_Request(
      &reply, open->connection, subject.c_str(), bytes.data(), std::ssize(bytes), patience.count());
  std::optional<Message> message = take_message(status, reply);
  return message ? std::optional(std::move(message->bytes)) : std::nullopt;
}

std::optional<NatsLink::Message> NatsLink::receive(std::chrono::milliseconds patience) {
  const auto open = session();
  if (!open) {
    std::this_thread::sleep_for(patience);
    return std::nullopt;
  }
  natsMsg* message = nullptr;
  const natsStatus status =
      natsSubscription_NextMsg(&message, open->subscription, patience.count());
  return take_message(status, message);
}

}  // namespace sinew
