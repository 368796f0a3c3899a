#include "server/access/token_file.hpp"

#include <fmt/format.h>

#include "formats/file.hpp"
#include "formats/paths.hpp"
#include "formats/text/toml_file.hpp"
#include "platform/files.hpp"
#include "server/access/access.hpp"

namespace sinew::server {
namespace {

constexpr std::int64_t kTokensVersion = 2;
constexpr std::size_t kHashDigits = 64;
constexpr std::size_t kIdDigits = 8;

std::vector<std::string> texts_at(const formats::TomlFile& file, const toml::node& list) {
  std::vector<std::string> texts;
  if (!list.is_array()) file.fail(list, "this must be a list of texts");
  for (const toml::node& item : *list.as_array()) {
    if (!item.is_string()) file.fail(item, "this must be text in quotes");
    texts.push_back(item.as_string()->get());
  }
  return texts;
}

SharedTake read_shared_take(const formats::TomlFile& file, const toml::node& item) {
  if (item.is_string()) {
    // A bare name was shared no later than the file was written.
    const auto written = std::chrono::file_clock::to_sys(last_write_time(file.path()));
    return {item.value_or(""),
            {},
            0,
            std::chrono::duration<double>(written.time_since_epoch()).count()};
  }
  const toml::node_view take(item);
  if (!take["name"].is_string() ||
      take["started_unix_s"].is_number() == take["shared_before_unix_s"].is_number()) {
    file.fail(item, "a take has a name, and either started_unix_s or shared_before_unix_s");
  }
  return {take["name"].value_or(""), take["started_unix_s"].value<double>(),
          take["inode"].value_or(std::int64_t{0}), take["shared_before_unix_s"].value_or(0.0)};
}

// False if the key is none of an Access, or its value has the wrong type.
bool read_access_key(const formats::TomlFile& file, std::string_view key, const toml::node& value,
                     v1::Access& access) {
  if (key == "name" && value.is_string()) {
    access.set_name(value.value_or(""));
  } else if (key == "live" && value.is_boolean()) {
    access.set_live(value.value_or(false));
  } else if (key == "all_takes" && value.is_boolean()) {
    access.set_all_takes(value.value_or(false));
  } else if (key == "all_characters" && value.is_boolean()) {
    access.set_all_characters(value.value_or(false));
  } else if (key == "expires_unix_s" && value.value<double>() >= 0) {
    access.set_expires_unix_s(value.value_or(1.0));
  } else if (key == "characters") {
    for (const std::string& name : texts_at(file, value)) access.add_characters(name);
  } else if (key == "rights") {
    for (const std::string& right : texts_at(file, value)) {
      if (std::ranges::count(kRights, right) == 0) file.fail(value, "there is no right " + right);
      access.add_rights(right);
    }
  } else {
    return false;
  }
  return true;
}

// A slip in this file must not widen what a token allows, so nothing is skipped.
StoredToken read_token(const formats::TomlFile& file, const toml::table& table) {
  StoredToken token;
  for (const auto& [key, value] : table) {
    if (key == "parent" && value.is_string()) {
      token.parent = value.value_or("");
    } else if (key == "takes" && value.is_array()) {
      for (const toml::node& item : *value.as_array()) {
        token.takes.push_back(read_shared_take(file, item));
      }
    } else if (key != "sha256" && !read_access_key(file, key.str(), value, token.access)) {
      file.fail(value, fmt::format("{} is no key of a token, or has the wrong type", key.str()));
    }
  }
  return token;
}

// Version 1 does not say which tokens are links, so any that could be one is taken for one.
bool could_be_link(const v1::Access& access) {
  return !access.live() || !access.all_takes() ||
         (access.expires_unix_s() != 0 && !has_right(access, kOperateRight) &&
          !has_right(access, kCameraRight));
}

std::string toml_texts(const google::protobuf::RepeatedPtrField<std::string>& texts) {
  std::vector<std::string> quoted;
  for (const std::string& text : texts) quoted.push_back(formats::toml_string(text));
  return fmt::format("[{}]", fmt::join(quoted, ", "));
}

// Seventeen digits bring a double back exactly.
std::string toml_take(const SharedTake& take) {
  if (!take.started_unix_s) {
    return fmt::format("{{ name = {}, shared_before_unix_s = {:.17g} }}",
                       formats::toml_string(take.name), take.shared_before_unix_s);
  }
  return fmt::format("{{ name = {}, started_unix_s = {:.17g}, inode = {} }}",
                     formats::toml_string(take.name), *take.started_unix_s, take.inode);
}

}  // namespace

std::string token_id(const std::string& hash) { return hash.substr(0, kIdDigits); }

TokenTable read_tokens(const std::filesystem::path& path) {
  const formats::TomlFile file(path);
  const bool is_version_1 = file.table()["version"].value<std::int64_t>() == 1;
  if (!is_version_1) file.check_version(kTokensVersion, "a file of tokens");
  TokenTable tokens;
  const toml::node* entries = file.table().get("token");
  if (entries == nullptr) return tokens;
  if (!entries->is_array_of_tables()) file.fail(*entries, "each token starts with [[token]]");
  for (const toml::node& entry : *entries->as_array()) {
    const std::string hash = toml::node_view(entry)["sha256"].value_or("");
    if (hash.size() != kHashDigits) file.fail(entry, "sha256 must be 64 digits");
    StoredToken& token = tokens[hash] = read_token(file, *entry.as_table());
    token.access.set_id(token_id(hash));
    token.access.set_made_by(token_id(token.parent));
    if (is_version_1) token.access.set_all_characters(!could_be_link(token.access));
  }
  return tokens;
}

std::string token_as_toml(const std::string& hash, const StoredToken& token) {
  const v1::Access& access = token.access;
  std::vector<std::string> takes;
  for (const SharedTake& take : token.takes) takes.push_back(toml_take(take));
  return fmt::format(
      "\n[[token]]\nsha256 = \"{}\"\nname = {}\nrights = {}\nlive = {}\nall_takes = {}\n"
      "takes = [{}]\nall_characters = {}\ncharacters = {}\nexpires_unix_s = {:.3f}\n{}",
      hash, formats::toml_string(access.name()), toml_texts(access.rights()), access.live(),
      access.all_takes(), fmt::join(takes, ", "), access.all_characters(),
      toml_texts(access.characters()), access.expires_unix_s(),
      token.parent.empty() ? "" : "parent = " + formats::toml_string(token.parent) + "\n");
}

void write_tokens(const std::filesystem::path& path, const TokenTable& tokens) {
  std::string text =
      fmt::format("# Made by `sinew token` and `sinew share`.\nversion = {}\n", kTokensVersion);
  for (const auto& [hash, token] : tokens) text += token_as_toml(hash, token);
  if (text.size() > kMostTokenFileBytes)
    throw formats::FileError(path, "it is full; revoke some tokens");
  const bool is_new = !formats::is_there(path);
  formats::write_file(path, text);
  if (!is_new) return;
  // A file that root makes must be readable for the server's user.
  platform::copy_owner(absolute(path).parent_path(), path);
  std::error_code has_no_modes;
  permissions(path, std::filesystem::perms::owner_read | std::filesystem::perms::owner_write,
              has_no_modes);
}

}  // namespace sinew::server
