#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <system_error>

// What std::filesystem lacks.
namespace sinew::platform {

// The same through every link and name that leads to a file.
struct FileId {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;

  auto operator<=>(const FileId&) const = default;
};
std::optional<FileId> file_id(const std::filesystem::path& path);

// An empty file that has its mode from the first instant. It fails if the name is used.
std::error_code create_new_file(const std::filesystem::path& path, std::filesystem::perms mode);

// The same for a folder.
std::error_code create_new_folder(const std::filesystem::path& path, std::filesystem::perms mode);

// A file for reading and writing that has no name, and so goes with the process. Null on failure,
// with the cause in errno.
std::FILE* open_nameless_file(const std::filesystem::path& folder);

// Whether files can be made in it.
std::error_code check_writable_folder(const std::filesystem::path& folder);

// Returns once a file's bytes, or a folder's names, would survive a power cut. It is no failure
// where the system cannot promise that.
std::error_code sync_to_disk(const std::filesystem::path& path);

// The owner and the group, as far as this user may give them.
void copy_owner(const std::filesystem::path& from, const std::filesystem::path& to);

// Waits until no other process holds one on the folder.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  int descriptor_;
};

}  // namespace sinew::platform
