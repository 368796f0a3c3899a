#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <vector>

#include "sinew/v1/control.pb.h"

// The TOML file of tokens. Every failure is a FileError.
namespace sinew::server {

inline constexpr std::size_t kMostTokenFileBytes = 1U << 20U;

// A take that a link is for.
struct SharedTake {
  // The one that it had when it was shared.
  std::string name;
  // Identifies it under any name. Version 1 of the file did not have it.
  std::optional<double> started_unix_s;
  // Tells it from its copies.
  std::int64_t inode = 0;
  // Without a start: a take that began after this cannot be the one that was meant.
  double shared_before_unix_s = 0;
};

struct StoredToken {
  // Without its takes.
  v1::Access access;
  std::vector<SharedTake> takes;
  // The hash of the token that made it; may be empty.
  std::string parent;
};

// By their hashes.
using TokenTable = std::map<std::string, StoredToken>;

std::string token_id(const std::string& hash);

TokenTable read_tokens(const std::filesystem::path& path);

// The token's entry in the file.
std::string token_as_toml(const std::string& hash, const StoredToken& token);

// A new file is readable by its owner alone, and one that is replaced keeps its owner and mode.
void write_tokens(const std::filesystem::path& path, const TokenTable& tokens);

}  // namespace sinew::server
