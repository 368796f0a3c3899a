#include "server/tokens.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <openssl/rand.h>
#include <openssl/sha.h>
#include <sys/file.h>
#include <unistd.h>

#include "formats/file.hpp"
#include "formats/text/toml_file.hpp"

namespace sinew {
namespace {

constexpr std::int64_t kTokensVersion = 1;
constexpr std::size_t kMostTokenFileBytes = 1U << 20U;
constexpr std::size_t kIdDigits = 8;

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

// The file is replaced when it is written, so the lock is on its folder.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& file)
      : descriptor_(
            open(std::filesystem::absolute(file).parent_path().c_str(), O_RDONLY | O_CLOEXEC)) {
    flock(descriptor_, LOCK_EX);
  }
  ~FolderLock() { close(descriptor_); }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  int descriptor_;
};

std::vector<std::string> texts_at(const TomlFile& file, const toml::node& list) {
  std::vector<std::string> texts;
  if (!list.is_array()) file.fail(list, "this must be a list of texts");
  for (const toml::node& item : *list.as_array()) {
    if (!item.is_string()) file.fail(item, "this must be text in quotes");
    texts.push_back(item.as_string()->get());
  }
  return texts;
}

// A slip in this file must not widen what a token allows, so nothing is skipped.
v1::Access read_access(const TomlFile& file, const toml::table& table) {
  v1::Access access;
  for (const auto& [key, value] : table) {
    if (key == "name" && value.is_string()) {
      access.set_name(value.value_or(""));
    } else if (key == "live" && value.is_boolean()) {
      access.set_live(value.value_or(false));
    } else if (key == "all_takes" && value.is_boolean()) {
      access.set_all_takes(value.value_or(false));
    } else if (key == "expires_unix_s" && value.value<double>() >= 0) {
      access.set_expires_unix_s(value.value_or(1.0));
    } else if (key == "takes") {
      for (const std::string& take : texts_at(file, value)) access.add_takes(take);
    } else if (key == "rights") {
      for (const std::string& right : texts_at(file, value)) {
        if (std::ranges::count(kRights, right) == 0) file.fail(value, "there is no right " + right);
        access.add_rights(right);
      }
    } else if (key != "sha256") {
      file.fail(value, fmt::format("{} is no key of a token, or has the wrong type", key.str()));
    }
  }
  return access;
}

std::string toml_texts(const google::protobuf::RepeatedPtrField<std::string>& texts) {
  std::vector<std::string> quoted;
  for (const std::string& text : texts) quoted.push_back(toml_string(text));
  return fmt::format("[{}]", fmt::join(quoted, ", "));
}

}  // namespace

void Tokens::read_if_changed() {
  std::string text = read_file(path_, kMostTokenFileBytes);
  if (text == text_) return;
  const TomlFile file(path_);
  file.check_version(kTokensVersion, "a file of tokens");
  std::map<std::string, v1::Access> by_hash;
  if (const toml::node* tokens = file.table().get("token")) {
    if (!tokens->is_array_of_tables()) file.fail(*tokens, "each token starts with [[token]]");
    for (const toml::node& entry : *tokens->as_array()) {
      const std::string hash = toml::node_view(entry)["sha256"].value_or("");
      if (hash.size() != 2 * SHA256_DIGEST_LENGTH) file.fail(entry, "sha256 must be 64 digits");
      by_hash[hash] = read_access(file, *entry.as_table());
      by_hash[hash].set_id(hash.substr(0, kIdDigits));
    }
  }
  by_hash_ = std::move(by_hash);
  text_ = std::move(text);
}

void Tokens::write() {
  std::string text =
      fmt::format("# Made by `sinew token` and `sinew share`.\nversion = {}\n", kTokensVersion);
  for (const auto& [hash, access] : std::exchange(by_hash_, {})) {
    if (has_expired(access)) continue;
    text += fmt::format(
        "\n[[token]]\nsha256 = \"{}\"\nname = {}\nrights = {}\nlive = {}\nall_takes = {}\n"
        "takes = {}\nexpires_unix_s = {:.3f}\n",
        hash, toml_string(access.name()), toml_texts(access.rights()), access.live(),
        access.all_takes(), toml_texts(access.takes()), access.expires_unix_s());
  }
  text_.clear();
  if (text.size() > kMostTokenFileBytes) throw FileError(path_, "it is full; revoke some tokens");
  write_file(path_, text);
}

v1::Access Tokens::check(const std::string& token) {
  if (token.empty()) throw HttpError(401, "This server needs a token.");
  const std::scoped_lock lock(mutex_);
  read_if_changed();
  const auto found = by_hash_.find(hash_of(token));
  if (found == by_hash_.end() || has_expired(found->second)) {
    throw HttpError(401, "The token is unknown, has expired or was revoked.");
  }
  return found->second;
}

std::vector<v1::Access> Tokens::list() {
  const std::scoped_lock lock(mutex_);
  read_if_changed();
  std::vector<v1::Access> all;
  for (const auto& [hash, access] : by_hash_) {
    if (!has_expired(access)) all.push_back(access);
  }
  return all;
}

std::string Tokens::add(v1::Access& access) {
  const std::scoped_lock lock(mutex_);
  const FolderLock others(path_);
  if (std::filesystem::exists(path_)) read_if_changed();
  std::string token = new_token();
  access.set_id(hash_of(token).substr(0, kIdDigits));
  by_hash_[hash_of(token)] = access;
  write();
  return token;
}

void Tokens::revoke(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  const FolderLock others(path_);
  read_if_changed();
  if (std::erase_if(by_hash_, [&](const auto& entry) { return entry.second.id() == id; }) == 0) {
    throw std::invalid_argument("there is no token with the id " + id);
  }
  write();
}

}  // namespace sinew
