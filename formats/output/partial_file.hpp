#pragma once

#include "platform/temporary_path.hpp"

// All of these throw FileError.
namespace sinew::formats {

// An empty file that takes the place of `target` on commit(), and is otherwise removed. It has the
// mode and owner of the file that it replaces. A symbolic link stays, and its file is replaced.
class PartialFile {
 public:
  explicit PartialFile(const std::filesystem::path& target);

  // Where to write until then.
  const std::filesystem::path& path() const { return partial_.path(); }
  const std::filesystem::path& target() const { return target_; }
  void commit() const;

 private:
  std::filesystem::path target_;
  platform::TemporaryPath partial_;
};

// Renames a finished file or folder so that it survives a power cut. It takes the mode and owner of
// a file that it replaces.
void move_into_place(const std::filesystem::path& finished, const std::filesystem::path& target);

}  // namespace sinew::formats
