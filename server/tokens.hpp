#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <vector>

#include "server/access.hpp"

namespace sinew {

// The tokens in a TOML file, which holds only their hashes. Any thread may call it, and other
// processes may change the file meanwhile. A file that cannot be read or written is a FileError.
class Tokens {
 public:
  explicit Tokens(std::filesystem::path path) : path_(std::move(path)) {}

  // Throws an HttpError of 401 for a token that is missing, unknown or expired.
  v1::Access check(const std::string& token);
  // Those that have not expired.
  std::vector<v1::Access> list();

  // Gives `access` its id, and returns its token. Makes the file if there is none.
  std::string add(v1::Access& access);
  // Throws std::invalid_argument if there is no such token.
  void revoke(const std::string& id);

 private:
  void read_if_changed();
  void write();

  std::filesystem::path path_;
  std::mutex mutex_;
  // What was last read.
  std::string text_;
  std::map<std::string, v1::Access> by_hash_;
};

}  // namespace sinew
