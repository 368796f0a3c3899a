#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "platform/url.hpp"
#include "proto/address.hpp"

namespace sinew::server {

inline constexpr const char* kPlainText = "text/plain; charset=utf-8";
inline constexpr const char* kJsonType = "application/json";
inline constexpr const char* kProtobufType = "application/x-protobuf";
// A long answer is made, sent and relayed in pieces of this size.
inline constexpr std::size_t kPieceBytes = 256U << 10U;

struct HttpRequest {
  // HEAD arrives as GET.
  std::string method = "GET";
  std::string target;
  // From "Authorization: Bearer", or else from the query.
  std::string token;
  std::string body;
  std::string host;
  // Empty unless a browser sent the request for a page.
  std::string origin;
  bool asks_for_websocket = false;
  // It came through a gateway.
  bool relayed = false;
  bool accepts_gzip = false;
  // The length of a PUT's body, which is read only if the answer has `receive`.
  std::size_t put_bytes = 0;

  std::string_view path() const { return std::string_view(target).substr(0, target.find('?')); }
  std::optional<std::string> query(std::string_view key) const {
    return platform::query_value(
        std::string_view(target).substr(std::min(path().size() + 1, target.size())), key);
  }
};

// Ends a request with this status and one line of text.
class HttpError : public std::runtime_error {
 public:
  HttpError(int status, const std::string& line) : std::runtime_error(line), status_(status) {}

  int status() const { return status_; }

 private:
  int status_;
};

// Why a client is sent away. It is told in the WebSocket's closing message.
struct Dismissal {
  // The first 123 bytes are sent.
  std::string reason;
  // Code 1013, try again later, in place of 1008.
  bool for_now = false;
};

// The far end of a WebSocket.
class Peer {
 public:
  virtual ~Peer() = default;

  // Its conversation may have something to send.
  virtual void wake() = 0;
  virtual void dismiss(const Dismissal& dismissal) = 0;
  // TCP's estimate of the round trip to it.
  virtual double round_trip_s() = 0;
};

// The near end. It lives on the network's thread, no longer than its Peer, and never waits or
// throws.
class Conversation {
 public:
  virtual ~Conversation() = default;

  virtual std::optional<Dismissal> receive(std::string_view message, bool is_text) = 0;
  // Asked whenever the socket can take more. Null if there is nothing to send.
  virtual std::shared_ptr<const std::string> next() { return nullptr; }
  // Asked after it: whether another message follows at once.
  virtual bool has_more() const { return false; }
  // Asked before next(): a number to send in a ping, which the client's pong brings back.
  virtual std::optional<std::uint64_t> next_ping() { return std::nullopt; }
  virtual void take_pong(std::uint64_t /*number*/) {}
};

struct HttpAnswer {
  struct WebSocket {
    std::function<std::shared_ptr<Conversation>(Peer&)> begin;
    bool sends_text = false;
    // A larger message, or a longer silence, ends the connection. 0 allows any silence.
    std::size_t message_bytes = 0;
    std::chrono::milliseconds silence{};
  };

  int status = 200;
  std::string body;
  std::string content_type = kPlainText;
  // If set, `body` is the start of `size` bytes, and this gives more from an offset. It may wait.
  std::function<std::string(std::size_t offset)> more;
  std::size_t size = 0;
  // A page of this origin may read it.
  std::string allowed_origin;
  std::optional<WebSocket> websocket;
  // More lines for the header, each with its line end. They never hold a client's text.
  std::string header_lines;
  // For a PUT: it is given the body piece by piece, and this answer is sent after the last. It may
  // wait, and what it throws is sent instead.
  std::function<void(std::string_view piece)> receive;
};

// It may wait, and may throw.
using Responder = std::function<HttpAnswer(const HttpRequest&)>;

// What `answer` gives, or else what it throws as an answer.
HttpAnswer answer_or_error(const std::function<HttpAnswer()>& answer);

// All of a successful answer's bytes. Any other is thrown as an HttpError.
std::string whole_body(HttpAnswer answer);

// These throw an HttpError for what is not allowed.
void require_method(const HttpRequest& request, std::string_view method);
std::optional<double> number_in_query(const HttpRequest& request, std::string_view key,
                                      double least, double most);
std::optional<bool> flag_in_query(const HttpRequest& request, std::string_view key);
// From the first byte until before the second, by a header such as "bytes=100-199". Nothing for one
// that is to be passed over.
std::optional<std::pair<std::size_t, std::size_t>> byte_range_of(std::string_view header,
                                                                 std::size_t size);
// By `format`, which is json or protobuf.
bool wants_json(const HttpRequest& request, bool by_default);

}  // namespace sinew::server
