#include "server/gate.hpp"

#include <spdlog/spdlog.h>

#include "formats/file.hpp"

namespace sinew {

Gate::Gate(const Entrance& entrance) {
  if (entrance.tokens.empty()) return;
  if (std::error_code ignored; !std::filesystem::exists(entrance.tokens, ignored)) {
    throw FileError(entrance.tokens, "there is no such file; make it with `sinew token add`");
  }
  tokens_.emplace(entrance.tokens).list();
}

Tokens& Gate::tokens() {
  if (!tokens_)
    throw std::invalid_argument("links need tokens: start the server with --tokens FILE");
  return *tokens_;
}

v1::Access Gate::access_of(const HttpRequest& request) {
  if (!tokens_ && request.relayed) throw HttpError(403, "The stage has no tokens.");
  if (!tokens_) return full_access();
  try {
    v1::Access access = tokens_->check(request.token);
    file_is_broken_ = false;
    if (request.relayed) {
      auto& rights = *access.mutable_rights();
      for (auto right = rights.begin(); right != rights.end();) {
        right = *right == kWatchRight || *right == kReviewRight ? right + 1 : rights.erase(right);
      }
    }
    return access;
  } catch (const FileError& error) {
    // Those who are in stay, as a camera must not drop out of a take for a slip of the pen.
    if (!file_is_broken_.exchange(true)) spdlog::error("{}; nobody new is let in", error.what());
    throw HttpError(503, "The server cannot read its tokens.");
  }
}

HttpAnswer Gate::answer(const HttpRequest& request,
                        const std::function<HttpAnswer(const v1::Access&)>& inside) {
  if (request.path() == "/healthz") return {200, "ok\n"};
  const v1::Access access = access_of(request);
  return request.path() == kAccessRoute ? answer_with(access, request) : inside(access);
}

}  // namespace sinew
