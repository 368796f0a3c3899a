#include "server/relay/nats_link.hpp"

#include <algorithm>
#include <cstring>
#include <thread>

#include "core/text/letters.hpp"
#include "formats/file.hpp"
#include "formats/text/redact.hpp"
#include "platform/steady_time.hpp"
#include "platform/url.hpp"
#include "proto/address.hpp"
#include "server/relay/nats_tls.hpp"

namespace sinew::server {
namespace {

constexpr int kMostWaitingMessages = 256;
constexpr int kMostWaitingNatsBytes = 16 << 20;
constexpr int kNatsTimeoutMs = 2000;
// Longer than a gateway waits for a reply, so that a refusal that keeps coming stands all the time.
constexpr double kRefusalStandsS = 20;

// NATS keeps a connection open after it has refused a subject. Closing it ends the requests that
// wait in vain, and the next connection gets any permissions that were mended meanwhile. Other
// errors are of messages that a slow reader missed.
void close_if_refused(natsConnection* connection, natsSubscription* /*subscription*/,
                      natsStatus error, void* /*closure*/) {
  if (error == NATS_NOT_PERMITTED) natsConnection_Close(connection);
}

// Such as: Permissions Violation for Publish to "sinew.stage.v1.live".
std::optional<std::string> violation_on(natsConnection* connection) {
  const char* text = nullptr;
  natsConnection_GetLastError(connection, &text);
  if (text == nullptr || std::strstr(text, "Permissions Violation") == nullptr) return std::nullopt;
  // Each connection has an inbox of its own, which would make one refusal look like many.
  const char* const inbox = std::strstr(text, "_INBOX.");
  return inbox == nullptr ? text : std::string(text, inbox) + "_INBOX.>\"";
}

std::string connection_failure(natsStatus status) {
  // Only this one's detail is wanted, and others may quote the URL.
  const std::string detail = status == NATS_SSL_ERROR ? nats_GetLastError(nullptr) : "";
  const std::size_t start = detail.find("SSL handshake");
  return start == std::string::npos ? natsStatus_GetText(status) : detail.substr(start);
}

// As libnats reads it: the host follows the last @, and a password may have any letters.
bool is_loopback_nats(std::string_view url) {
  url.remove_prefix(url.find("://") + 3);
  url.remove_prefix(url.rfind('@') + 1);
  const std::optional<platform::Url> parts = platform::split_url("//" + std::string(url));
  return parts && proto::Address{lower_case(parts->host)}.is_loopback();
}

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
    : place_(formats::redacted_url(options.url)),
      prefix_("sinew." + options.server_name + ".v1."),
      listens_at_(prefix_ + listens_at),
      options_(nullptr, natsOptions_Destroy) {
  const auto fits = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_'; };
  if (options.server_name.empty() || !std::ranges::all_of(options.server_name, fits)) {
    throw std::invalid_argument("--stage has only letters, digits, - and _");
  }
  natsOptions* made = nullptr;
  if (natsOptions_Create(&made) != NATS_OK) throw std::runtime_error("NATS cannot be set up");
  options_.reset(made);
  const bool tls = options.url.starts_with("tls://");
  if ((!tls && !options.url.starts_with("nats://")) ||
      natsOptions_SetURL(made, options.url.c_str()) != NATS_OK) {
    throw std::invalid_argument("--nats needs a URL such as nats://HOST:4222 or tls://HOST:4222");
  }
  natsOptions_SetAllowReconnect(made, false);
  natsOptions_SetSendAsap(made, true);
  natsOptions_SetTimeout(made, kNatsTimeoutMs);
  natsOptions_SetWriteDeadline(made, 2000);
  natsOptions_SetPingInterval(made, 2000);
  natsOptions_SetMaxPingsOut(made, 3);
  natsOptions_SetErrorHandler(made, close_if_refused, nullptr);
  if (!options.credentials.empty()) {
    std::ignore = formats::read_file(options.credentials, 1U << 20U);
    natsOptions_SetUserCredentialsFromFiles(made, options.credentials.c_str(), nullptr);
  }
  if (!options.trusted_certificates.empty()) {
    trust_only(*made, options.trusted_certificates);
  } else if (tls) {
    natsOptions_SetSecure(made, true);
  } else if (!options.allows_no_tls && !is_loopback_nats(options.url)) {
    throw std::invalid_argument(fmt::format(
        "{} is not loopback, and would get tokens and takes unencrypted; use tls://, or on a "
        "network that you trust give --nats-no-tls",
        place_));
  }
}

NatsLink::~NatsLink() = default;

std::shared_ptr<NatsLink::Session> NatsLink::session() const {
  const std::scoped_lock lock(mutex_);
  const bool is_open = session_ && !natsConnection_IsClosed(session_->connection);
  return is_open ? session_ : nullptr;
}

bool NatsLink::note_refusal() {
  const std::scoped_lock lock(mutex_);
  if (!session_ || !natsConnection_IsClosed(session_->connection)) return false;
  const std::optional<std::string> violation = violation_on(session_->connection);
  if (!violation) return false;
  refusal_ = "NATS refuses this user: " + *violation + "; it needs " + prefix_ + "> and _INBOX.>";
  refused_s_ = platform::steady_seconds();
  return true;
}

std::optional<std::string> NatsLink::refusal() {
  note_refusal();
  const std::scoped_lock lock(mutex_);
  return platform::steady_seconds() < refused_s_ + kRefusalStandsS ? refusal_ : std::nullopt;
}

void NatsLink::disconnect() {
  std::shared_ptr<Session> old;
  const std::scoped_lock lock(mutex_);
  session_.swap(old);
}

std::optional<std::string> NatsLink::connect() {
  if (session()) return std::nullopt;
  // The caller pauses before it tries again.
  if (note_refusal()) {
    disconnect();
    return refusal();
  }
  auto made = std::make_shared<Session>();
  natsStatus status = natsConnection_Connect(&made->connection, options_.get());
  if (status == NATS_OK) {
    status =
        natsConnection_SubscribeSync(&made->subscription, made->connection, listens_at_.c_str());
  }
  if (status != NATS_OK)
    return "no connection to NATS: " + place_ + ": " + connection_failure(status);
  natsSubscription_SetPendingLimits(made->subscription, kMostWaitingMessages,
                                    kMostWaitingNatsBytes);
  // A refusal of the subscription comes before the answer to this.
  natsConnection_FlushTimeout(made->connection, kNatsTimeoutMs);
  const bool is_refused = violation_on(made->connection).has_value();
  if (is_refused) natsConnection_Close(made->connection);
  std::unique_lock lock(mutex_);
  session_.swap(made);
  lock.unlock();
  if (!is_refused) return std::nullopt;
  note_refusal();
  disconnect();
  return refusal();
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

}  // namespace sinew::server
