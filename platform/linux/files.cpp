#include "platform/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <tuple>

namespace sinew::platform {
namespace {

std::error_code last_error() { return {errno, std::generic_category()}; }

}  // namespace

std::optional<FileId> file_id(const std::filesystem::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileId{status.st_dev, status.st_ino};
}

std::error_code create_new_file(const std::filesystem::path& path, std::filesystem::perms mode) {
  const int file =
      open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, static_cast<mode_t>(mode));
  if (file < 0) return last_error();
  close(file);
  return {};
}

std::error_code create_new_folder(const std::filesystem::path& path, std::filesystem::perms mode) {
  return mkdir(path.c_str(), static_cast<mode_t>(mode)) == 0 ? std::error_code() : last_error();
}

std::FILE* open_nameless_file(const std::filesystem::path& folder) {
  std::string name = folder / "sinew-XXXXXX";
  const int file = mkostemp(name.data(), O_CLOEXEC);
  if (file < 0) return nullptr;
  unlink(name.c_str());
  return fdopen(file, "w+b");
}

std::error_code check_writable_folder(const std::filesystem::path& folder) {
  return access((folder / "").c_str(), W_OK | X_OK) == 0 ? std::error_code() : last_error();
}

std::error_code sync_to_disk(const std::filesystem::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  // A folder may be writable and not readable, and some network disks cannot sync one.
  if (file < 0) return errno == EACCES ? std::error_code() : last_error();
  const std::error_code error =
      fsync(file) == 0 || errno == EINVAL ? std::error_code() : last_error();
  close(file);
  return error;
}

void copy_owner(const std::filesystem::path& from, const std::filesystem::path& to) {
  struct stat status{};
  if (stat(from.c_str(), &status) != 0) return;
  // Only root may give a file away, while any member may give it to a group.
  std::ignore = chown(to.c_str(), static_cast<uid_t>(-1), status.st_gid);
  std::ignore = chown(to.c_str(), status.st_uid, static_cast<gid_t>(-1));
}

FolderLock::FolderLock(const std::filesystem::path& folder)
    : descriptor_(open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
  flock(descriptor_, LOCK_EX);
}

FolderLock::~FolderLock() { close(descriptor_); }

}  // namespace sinew::platform
