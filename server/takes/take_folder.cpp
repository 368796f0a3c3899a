#include "server/takes/take_folder.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "formats/corrections/corrections.hpp"
#include "formats/marker_file.hpp"
#include "formats/media/media_list.hpp"
#include "formats/output/run_files.hpp"
#include "formats/take/take_contents.hpp"
#include "formats/take/take_file.hpp"
#include "formats/text/words.hpp"
#include "platform/files.hpp"
#include "platform/glib/user_folders.hpp"
#include "platform/text.hpp"
#include "server/access/tokens.hpp"
#include "server/net/http.hpp"

namespace sinew::server {
namespace {

constexpr std::size_t kLongestTakeName = 200;
constexpr std::string_view kNotInTakeNames = R"(/\:*?"<>|)";

bool is_there(const std::filesystem::path& path) {
  std::error_code ignored;
  return exists(std::filesystem::symlink_status(path, ignored));
}

std::filesystem::path journal_of(std::filesystem::path take) { return take += "-journal"; }

// A name that is made or changed is on the disk only once its folder is synced.
void sync_take_folder(const std::filesystem::path& folder) {
  const std::error_code error = platform::sync_to_disk(folder);
  // One that has been moved away is the recorder's to mend.
  if (error && error != std::errc::no_such_file_or_directory)
    throw formats::FileError(folder, "cannot be synced: " + error.message());
}

bool is_take_name(const std::string& name) {
  return !name.empty() && name.size() <= kLongestTakeName && !name.starts_with('.') &&
         name.find_first_of(kNotInTakeNames) == std::string::npos &&
         formats::on_one_line(platform::as_utf8(name)) == name && formats::trimmed(name) == name;
}

// False if the name is used.
bool claim_file(const std::filesystem::path& path, std::filesystem::perms permissions) {
  if (is_there(journal_of(path))) return false;
  const std::error_code error = platform::create_new_file(path, permissions);
  if (error && error != std::errc::file_exists)
    throw formats::FileError(path, "cannot be made: " + error.message());
  return !error;
}

// The list is right at every step. A file whose new name is used keeps its old one.
void rename_media(std::vector<formats::Medium> media, const std::filesystem::path& from,
                  const std::filesystem::path& to) {
  rename(formats::media_list_beside(from), formats::media_list_beside(to));
  for (formats::Medium& medium : media) {
    const std::filesystem::path old_file = medium.file;
    const std::filesystem::path new_file =
        formats::medium_beside(to, medium.name, medium.is_video());
    if (old_file != formats::medium_beside(from, medium.name, medium.is_video()).lexically_normal())
      continue;
    std::error_code refused;
    create_hard_link(old_file, new_file, refused);
    if (refused) continue;
    medium.file = new_file;
    formats::write_media_list(to, media);
    remove(old_file);
  }
}

}  // namespace

std::filesystem::path take_path(const std::filesystem::path& folder, const std::string& name) {
  if (!is_take_name(name)) {
    throw std::invalid_argument(
        formats::excerpt(name) +
        R"( cannot name a take: use up to 200 bytes, none of / \ : * ? " < > |, and no dot first)");
  }
  return folder / (name + std::string(formats::kTakeExtension));
}

bool is_other_take(const std::filesystem::path& folder, const std::string& name) {
  std::error_code ignored;
  return !folder.empty() && is_take_name(name) && !formats::is_take_file(name) &&
         (formats::is_marker_file(name) || formats::extension_of(name) == ".bvh") &&
         is_regular_file(symlink_status(folder / name, ignored)) &&
         !is_there(take_path(folder, name));
}

std::vector<std::string> other_takes_in(const std::filesystem::path& folder) {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    if (is_other_take(folder, entry.path().filename())) names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

std::filesystem::path take_file_named(const std::filesystem::path& folder,
                                      const std::string& name) {
  if (!is_other_take(folder, name)) return folder / (name + std::string(formats::kTakeExtension));
  if (!platform::check_writable_folder(folder)) return take_path(folder / ".sinew-solved", name);
  return take_path(platform::state_folder() / "sinew/solved" / hash_of(formats::real_path(folder)),
                   name);
}

std::filesystem::path existing_take(const std::filesystem::path& folder, const std::string& name) {
  if (folder.empty()) throw HttpError(404, "This server has no takes; start it with --takes DIR.");
  take_path(folder, name);
  std::filesystem::path path = take_file_named(folder, name);
  std::error_code ignored;
  if (!is_regular_file(std::filesystem::symlink_status(path, ignored))) {
    if (is_other_take(folder, name))
      throw HttpError(404, formats::excerpt(name) + " is not solved yet. Play it once, first.");
    throw HttpError(404, "There is no take named " + formats::excerpt(name) + ".");
  }
  return path;
}

std::string as_take_name(const std::string& text) {
  std::string name = formats::on_one_line(platform::as_utf8(text));
  name = formats::trimmed(formats::first_bytes(name, kLongestTakeName));
  std::ranges::replace_if(
      name, [](char letter) { return kNotInTakeNames.find(letter) != std::string::npos; }, '_');
  if (name.starts_with('.')) name[0] = '_';
  return name.empty() ? "take" : name;
}

std::string suffixed_take_name(const std::string& name, std::string_view suffix) {
  constexpr std::size_t kRoomForNumber = 6;
  return std::string(formats::first_bytes(name, kLongestTakeName - kRoomForNumber - suffix.size()))
      .append(suffix);
}

std::string numbered_take_name(const std::string& name, int number) {
  if (number == 1) return name;
  const std::string suffix = "_" + std::to_string(number);
  return name.size() + suffix.size() <= kLongestTakeName ? name + suffix
                                                         : suffixed_take_name(name, suffix);
}

bool is_take_name_used(const std::filesystem::path& folder, const std::string& name) {
  const std::filesystem::path path = take_path(folder, name);
  return is_there(path) || is_there(journal_of(path)) ||
         is_there(formats::corrections_beside(path)) || is_there(formats::media_list_beside(path));
}

void prepare_take_folder(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> changed;
  for (auto path = absolute(folder); !is_there(path) && path.has_relative_path();) {
    path = path.parent_path();
    changed.push_back(path);
  }
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK | X_OK) != 0)
    error.assign(errno, std::generic_category());
  if (error) throw formats::FileError(folder, "takes cannot be written here: " + error.message());
  for (const std::filesystem::path& parent : changed) sync_take_folder(parent);
}

void settle_journals(const std::filesystem::path& folder) {
  for (const std::filesystem::path& path : formats::takes_in(folder)) {
    try {
      if (is_there(journal_of(path))) std::ignore = formats::TakeFile(path);
    } catch (const formats::FileError& error) {
      spdlog::warn("{}", error.what());
    }
  }
}

std::filesystem::path claim_take(const std::filesystem::path& folder, const std::string& name,
                                 std::filesystem::perms permissions) {
  for (int number = 1;; ++number) {
    std::filesystem::path path = take_path(folder, numbered_take_name(name, number));
    if (claim_file(path, permissions)) return path;
  }
}

void rename_take(const std::filesystem::path& folder, const std::string& from,
                 const std::string& to) {
  if (is_other_take(folder, from))
    throw std::invalid_argument("only a recorded take is renamed here; rename that file itself");
  const std::filesystem::path old_path = existing_take(folder, from);
  const std::filesystem::path new_path = take_path(folder, to);
  const bool has_corrections = is_there(formats::corrections_beside(old_path));
  if (is_there(formats::corrections_beside(new_path))) {
    throw std::invalid_argument("there are already corrections for a take named " + to);
  }
  if (is_there(formats::media_list_beside(new_path)))
    throw std::invalid_argument("there are already media for a take named " + to);
  std::vector<formats::Medium> media = formats::read_media_list(old_path);
  // A journal goes by the old name. Reading settles any, and the lock keeps another server's
  // recorder from being halfway through a commit.
  formats::TakeFile(old_path).while_unchanged([&] {
    if (!claim_file(new_path, std::filesystem::perms::owner_read)) {
      throw std::invalid_argument("there is already a take, or the journal of one, named " + to);
    }
    std::error_code error;
    rename(old_path, new_path, error);
    if (!error) return;
    remove(new_path);
    throw formats::FileError(old_path, "cannot be renamed: " + error.message());
  });
  if (has_corrections)
    rename(formats::corrections_beside(old_path), formats::corrections_beside(new_path));
  if (!media.empty()) rename_media(std::move(media), old_path, new_path);
  sync_take_folder(folder);
}

}  // namespace sinew::server
