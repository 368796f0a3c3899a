#include "server/access/gate.hpp"

#include <spdlog/spdlog.h>

#include "formats/file.hpp"

namespace sinew::server {

Gate::Gate(const Entrance& entrance, const std::filesystem::path& takes) : scopes_(takes) {
  if (entrance.tokens.empty()) return;
  if (std::error_code ignored; !std::filesystem::exists(entrance.tokens, ignored)) {
    throw formats::FileError(entrance.tokens,
                             "there is no such file; make it with `sinew token add`");
  }
  tokens_.emplace(entrance.tokens).list();
  if (!takes.empty()) identify_named_takes();
}

// Version 1 of the file knew takes by their names alone.
void Gate::identify_named_takes() {
  try {
    tokens_->identify_takes([this](const SharedTake& named) {
      std::optional<SharedTake> take = scopes_.takes().find(named);
      if (!take)
        spdlog::warn("a link was for the take {}, which is not here; share it anew", named.name);
      return take;
    });
  } catch (const formats::FileError& error) {
    spdlog::warn("{}; older links cannot follow their takes through a rename", error.what());
  }
}

Tokens& Gate::tokens() {
  if (!tokens_)
    throw std::invalid_argument("links need tokens: start the server with --tokens FILE");
  return *tokens_;
}

v1::Access Gate::access_of(const HttpRequest& request) {
  if (!tokens_ && request.relayed) throw HttpError(403, "The server has no tokens.");
  if (!tokens_) return full_access();
  try {
    v1::Access access = scopes_.resolve(tokens_->lineage(request.token));
    file_is_broken_ = false;
    if (request.relayed) {
      auto& rights = *access.mutable_rights();
      for (auto right = rights.begin(); right != rights.end();) {
        right = *right == kWatchRight || *right == kReviewRight ? right + 1 : rights.erase(right);
      }
    }
    return access;
  } catch (const formats::FileError& error) {
    // Those who are in stay, as a camera must not drop out of a take for a slip of the pen.
    if (!file_is_broken_.exchange(true)) spdlog::error("{}; nobody new is let in", error.what());
    throw HttpError(503, "The server cannot read its tokens.");
  }
}

void Gate::hiding_causes(const v1::Access& access, const std::function<void()>& work) {
  try {
    work();
  } catch (const HttpError&) {
    throw;
  } catch (const std::runtime_error& error) {
    if (has_right(access, kOperateRight)) throw;
    const std::size_t hash = std::hash<std::string_view>()(error.what());
    if (last_cause_hash_.exchange(hash) != hash) spdlog::warn("{}", error.what());
    throw HttpError(500, "The server cannot use a file that this needs. Its log says why.");
  }
}

HttpAnswer Gate::answer(const HttpRequest& request,
                        const std::function<HttpAnswer(const v1::Access&)>& inside) {
  if (request.path() == "/healthz") return {200, "ok\n"};
  const v1::Access access = access_of(request);
  if (request.path() == kAccessRoute) return answer_with(access, request);
  HttpAnswer answer;
  hiding_causes(access, [&] { answer = inside(access); });
  if (!answer.more || !tokens_) return answer;
  // A download ends with its token.
  answer.more = [this, access, token = request.token, more = answer.more](std::size_t offset) {
    std::string piece;
    hiding_causes(access, [&] {
      tokens_->lineage(token);
      piece = more(offset);
    });
    return piece;
  };
  return answer;
}

}  // namespace sinew::server
