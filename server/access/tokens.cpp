#include "server/access/tokens.hpp"

#include <fmt/format.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include "formats/file.hpp"
#include "platform/files.hpp"

namespace sinew::server {
namespace {

// How much of the file may go to the descendants of a token that cannot operate, and of a link.
constexpr std::size_t kTokenQuotaBytes = 128U << 10U;
constexpr std::size_t kLinkQuotaBytes = 32U << 10U;

// The hash, then its parent's, and so on. Empty if the token does not hold.
std::vector<std::string> hashes_of_lineage(const TokenTable& tokens, const std::string& hash) {
  std::vector<std::string> hashes{hash};
  // An edit by hand could make a cycle.
  while (hashes.size() <= tokens.size()) {
    const auto found = tokens.find(hashes.back());
    if (found == tokens.end() || has_expired(found->second.access)) break;
    if (found->second.parent.empty()) return hashes;
    hashes.push_back(found->second.parent);
  }
  return {};
}

TokenTable those_that_hold(const TokenTable& tokens) {
  TokenTable holding;
  for (const auto& [hash, token] : tokens) {
    if (!hashes_of_lineage(tokens, hash).empty()) holding.emplace(hash, token);
  }
  return holding;
}

// Empty if there is none.
std::string hash_with_id(const TokenTable& tokens, const std::string& id) {
  const auto found = tokens.lower_bound(id);
  return found != tokens.end() && token_id(found->first) == id ? found->first : "";
}

bool descends_from(const TokenTable& tokens, const std::string& hash, const std::string& ancestor) {
  return hash != ancestor && std::ranges::count(hashes_of_lineage(tokens, hash), ancestor) > 0;
}

std::string insert_token(TokenTable& tokens, StoredToken& stored) {
  std::string token = new_token();
  while (!hash_with_id(tokens, token_id(hash_of(token))).empty()) token = new_token();
  stored.access.set_id(token_id(hash_of(token)));
  tokens[hash_of(token)] = stored;
  return token;
}

// Half of the file is kept for operators, and no one holder can use up the other half.
void check_quotas(const TokenTable& tokens, const std::string& giver) {
  std::size_t total = 0;
  std::map<std::string, std::size_t> descendants_bytes;
  for (const auto& [hash, token] : tokens) {
    const std::size_t bytes = token_as_toml(hash, token).size();
    total += bytes;
    for (const std::string& ancestor : hashes_of_lineage(tokens, token.parent)) {
      descendants_bytes[ancestor] += bytes;
    }
  }
  const auto is_over = [&](const std::string& hash) {
    const StoredToken& token = tokens.at(hash);
    return !has_right(token.access, kOperateRight) &&
           descendants_bytes[hash] > (token.parent.empty() ? kTokenQuotaBytes : kLinkQuotaBytes);
  };
  if (total > kMostTokenFileBytes / 2 ||
      std::ranges::any_of(hashes_of_lineage(tokens, giver), is_over)) {
    throw HttpError(429,
                    "Too many links have been made. Wait until some expire, or ask the operator.");
  }
}

[[noreturn]] void refuse_token() {
  throw HttpError(401, "The token is unknown, has expired or was revoked.");
}

}  // namespace

std::string hash_of(const std::string& token) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string new_token() {
  std::array<unsigned char, 20> bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1)
    throw std::runtime_error("there is no randomness");
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

void Tokens::read_if_changed() {
  std::string text = formats::read_file(path_, kMostTokenFileBytes);
  if (text == text_) return;
  by_hash_ = read_tokens(path_);
  text_ = std::move(text);
}

void Tokens::update(const std::function<void(TokenTable&)>& change) {
  const std::scoped_lock lock(mutex_);
  const platform::FolderLock others(absolute(path_).parent_path());
  TokenTable tokens;
  if (std::filesystem::exists(path_)) {
    read_if_changed();
    tokens = those_that_hold(by_hash_);
  }
  change(tokens);
  write_tokens(path_, those_that_hold(tokens));
}

std::vector<StoredToken> Tokens::lineage(const std::string& token) {
  if (token.empty()) throw HttpError(401, "This server needs a token.");
  const std::scoped_lock lock(mutex_);
  read_if_changed();
  std::vector<StoredToken> lineage;
  for (const std::string& hash : hashes_of_lineage(by_hash_, hash_of(token))) {
    lineage.push_back(by_hash_.at(hash));
  }
  if (lineage.empty()) refuse_token();
  return lineage;
}

std::vector<StoredToken> Tokens::list() {
  const std::scoped_lock lock(mutex_);
  read_if_changed();
  std::vector<StoredToken> all;
  for (auto& [hash, token] : those_that_hold(by_hash_)) all.push_back(std::move(token));
  return all;
}

std::string Tokens::add(v1::Access& access) {
  StoredToken stored{access};
  std::string token;
  update([&](TokenTable& tokens) { token = insert_token(tokens, stored); });
  access = stored.access;
  return token;
}

std::string Tokens::add_link(StoredToken& link, const v1::Access& giver) {
  std::string token;
  update([&](TokenTable& tokens) {
    link.parent = hash_with_id(tokens, giver.id());
    if (link.parent.empty()) refuse_token();
    token = insert_token(tokens, link);
    if (!has_right(giver, kOperateRight)) check_quotas(tokens, link.parent);
  });
  return token;
}

void Tokens::revoke(const std::string& id) {
  update([&](TokenTable& tokens) {
    if (tokens.erase(hash_with_id(tokens, id)) == 0) {
      throw std::invalid_argument("there is no token with the id " + id);
    }
  });
}

void Tokens::revoke_own(const std::string& id, const v1::Access& giver) {
  update([&](TokenTable& tokens) {
    const std::string hash = hash_with_id(tokens, id);
    if (!descends_from(tokens, hash, hash_with_id(tokens, giver.id()))) {
      throw HttpError(403,
                      "Without the right `operate`, a token revokes only the links made from it.");
    }
    tokens.erase(hash);
  });
}

void Tokens::identify_takes(
    const std::function<std::optional<SharedTake>(const SharedTake&)>& identify) {
  const auto lacks_a_start = [](const StoredToken& token) {
    return std::ranges::any_of(token.takes, [](const auto& take) { return !take.started_unix_s; });
  };
  if (std::ranges::none_of(list(), lacks_a_start)) return;
  update([&](TokenTable& tokens) {
    for (auto& [hash, token] : tokens) {
      for (const SharedTake& take : std::exchange(token.takes, {})) {
        const std::optional<SharedTake> known = take.started_unix_s ? take : identify(take);
        if (known) token.takes.push_back(*known);
      }
    }
  });
}

}  // namespace sinew::server
