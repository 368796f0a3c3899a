#include "formats/output/partial_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/file.hpp"
#include "formats/output/run_files.hpp"

namespace sinew {
namespace {

[[noreturn]] void fail_to_write(const std::filesystem::path& target) {
  throw FileError(target, "cannot be written: " + std::generic_category().message(errno));
}

std::optional<struct stat> status_of(const std::filesystem::path& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

void sync_to_disk(const std::filesystem::path& path, const std::filesystem::path& target) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  // A folder may be writable and not readable, and some network disks cannot sync one.
  const bool failed = file < 0 ? errno != EACCES : fsync(file) != 0 && errno != EINVAL;
  const int cause = errno;
  if (file >= 0) close(file);
  errno = cause;
  if (failed) fail_to_write(target);
}

}  // namespace

PartialFile::PartialFile(const std::filesystem::path& target)
    : target_(target), partial_(real_path(target).parent_path()) {
  check_replaceable(target);
  // While it is written, nobody may read it who may not read the file that it replaces.
  const mode_t mode = status_of(target) ? S_IRUSR | S_IWUSR : DEFFILEMODE;
  const int file =
      open(path().c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, mode);
  if (file < 0) fail_to_write(target);
  close(file);
}

void PartialFile::commit() const { move_into_place(path(), target_); }

void move_into_place(const std::filesystem::path& finished, const std::filesystem::path& target) {
  const std::filesystem::path place = real_path(target);
  if (const auto before = status_of(place)) {
    // Only root may give a file away, and some disks have no modes.
    std::ignore = chown(finished.c_str(), static_cast<uid_t>(-1), before->st_gid);
    std::ignore = chown(finished.c_str(), before->st_uid, static_cast<gid_t>(-1));
    chmod(finished.c_str(), before->st_mode & ALLPERMS);
  }
  if (std::error_code error; is_directory(finished, error)) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(finished))
      sync_to_disk(entry.path(), target);
  }
  sync_to_disk(finished, target);
  if (std::rename(finished.c_str(), place.c_str()) != 0) fail_to_write(target);
  sync_to_disk(place.parent_path(), target);
}

}  // namespace sinew
