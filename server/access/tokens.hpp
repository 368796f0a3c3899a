#pragma once

#include <functional>
#include <mutex>

#include "server/access/access.hpp"
#include "server/access/token_file.hpp"

namespace sinew::server {

// SHA-256, in hexadecimal.
std::string hash_of(const std::string& token);
// 40 digits that nobody can guess.
std::string new_token();

// The tokens in a file, which holds only their hashes. A token holds until it or any of its
// ancestors expires or is revoked. Any thread may call it, and other processes may change the file
// meanwhile. A file that cannot be read or written is a FileError.
class Tokens {
 public:
  explicit Tokens(std::filesystem::path path) : path_(std::move(path)) {}

  // The token, then the one that made it, and so on. Throws an HttpError of 401 if it is missing or
  // does not hold.
  std::vector<StoredToken> lineage(const std::string& token);
  // Those that hold.
  std::vector<StoredToken> list();

  // Gives `access` its id, and returns its token. Makes the file if there is none.
  std::string add(v1::Access& access);
  // The same for a link that `giver` makes. Unless that may operate, there is a quota, past which
  // this throws an HttpError of 429.
  std::string add_link(StoredToken& link, const v1::Access& giver);

  // Throws std::invalid_argument if there is no such token.
  void revoke(const std::string& id);
  // Throws an HttpError of 403 unless `giver` is an ancestor of that token.
  void revoke_own(const std::string& id, const v1::Access& giver);

  // Replaces each take that has no start by what `identify` gives, or else drops it.
  void identify_takes(const std::function<std::optional<SharedTake>(const SharedTake&)>& identify);

 private:
  void read_if_changed();
  // Reads the file, and writes what `change` makes of it, while other writers wait.
  void update(const std::function<void(TokenTable&)>& change);

  std::filesystem::path path_;
  std::mutex mutex_;
  // What was last read.
  std::string text_;
  TokenTable by_hash_;
};

}  // namespace sinew::server
