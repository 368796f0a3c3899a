#pragma once

#include <atomic>

#include "server/access/scopes.hpp"
#include "server/access/tokens.hpp"
#include "server/net/web_server.hpp"

namespace sinew::server {

// Where a server listens, and whom it lets in.
struct Entrance {
  Entrance(proto::Address address = {}) : web(std::move(address)) {}

  Listening web;
  // Empty lets everyone do everything, on loopback only.
  std::filesystem::path tokens;

  Listening listening() const {
    Listening checked = web;
    checked.guarded = !tokens.empty();
    return checked;
  }
};

// Finds what a request may do, and answers /healthz and /v1/access. Any thread may call it.
class Gate {
 public:
  // Throws FileError if the file of tokens cannot be read. `takes` is their folder, if any.
  explicit Gate(const Entrance& entrance, const std::filesystem::path& takes = {});

  // Any other request that is let in goes to `inside`.
  HttpAnswer answer(const HttpRequest& request,
                    const std::function<HttpAnswer(const v1::Access&)>& inside);

  // Throws std::invalid_argument if there are none.
  Tokens& tokens();
  Scopes& scopes() { return scopes_; }

  // Calls `work`. The server's own failures name its paths, so only an operator is told their
  // cause: for anyone else it is logged, and becomes an HttpError of 500.
  void hiding_causes(const v1::Access& access, const std::function<void()>& work);

 private:
  v1::Access access_of(const HttpRequest& request);
  void identify_named_takes();

  std::optional<Tokens> tokens_;
  Scopes scopes_;
  std::atomic<bool> file_is_broken_ = false;
  // So that a client that keeps trying does not fill the log.
  std::atomic<std::size_t> last_cause_hash_ = 0;
};

}  // namespace sinew::server
