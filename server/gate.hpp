#pragma once

#include <atomic>

#include "server/tokens.hpp"
#include "server/web/web_server.hpp"

namespace sinew {

// Where a server listens, and whom it lets in.
struct Entrance {
  Entrance(Address address = {}) : web(std::move(address)) {}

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
  // Throws FileError if the file of tokens cannot be read.
  explicit Gate(const Entrance& entrance);

  // Any other request that is let in goes to `inside`.
  HttpAnswer answer(const HttpRequest& request,
                    const std::function<HttpAnswer(const v1::Access&)>& inside);

  // Throws std::invalid_argument if there are none.
  Tokens& tokens();

 private:
  v1::Access access_of(const HttpRequest& request);

  std::optional<Tokens> tokens_;
  std::atomic<bool> file_is_broken_ = false;
};

}  // namespace sinew
