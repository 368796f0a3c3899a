#include "formats/output/partial_file.hpp"

#include "formats/file.hpp"
#include "formats/output/run_files.hpp"
#include "formats/paths.hpp"
#include "platform/files.hpp"

namespace sinew::formats {
namespace {

void check_written(const std::error_code& error, const std::filesystem::path& target) {
  if (error) throw FileError(target, "cannot be written: " + error.message());
}

}  // namespace

PartialFile::PartialFile(const std::filesystem::path& target)
    : target_(target), partial_(real_path(target).parent_path()) {
  using enum std::filesystem::perms;
  check_replaceable(target);
  // While it is written, nobody may read it who may not read the file that it replaces.
  const auto others =
      is_there(target) ? none : group_read | group_write | others_read | others_write;
  check_written(platform::create_new_file(path(), owner_read | owner_write | others), target);
}

void PartialFile::commit() const { move_into_place(path(), target_); }

void move_into_place(const std::filesystem::path& finished, const std::filesystem::path& target) {
  const std::filesystem::path place = real_path(target);
  std::error_code error;
  if (const std::filesystem::file_status before = status(place, error); exists(before)) {
    platform::copy_owner(place, finished);
    // Some disks have no modes.
    permissions(finished, before.permissions(), error);
  }
  if (is_directory(finished, error)) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(finished))
      check_written(platform::sync_to_disk(entry.path()), target);
  }
  check_written(platform::sync_to_disk(finished), target);
  rename(finished, place, error);
  check_written(error, target);
  check_written(platform::sync_to_disk(place.parent_path()), target);
}

}  // namespace sinew::formats
