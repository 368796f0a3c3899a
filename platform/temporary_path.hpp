#pragma once

#include <filesystem>

namespace sinew::platform {

// A file or folder that is removed with this object, or when a signal such as Ctrl-C ends the
// program first. The caller makes it.
class TemporaryPath {
 public:
  // A hidden name in `folder` that no other process or thread has.
  explicit TemporaryPath(const std::filesystem::path& folder);
  ~TemporaryPath();
  TemporaryPath(const TemporaryPath&) = delete;
  TemporaryPath& operator=(const TemporaryPath&) = delete;

  const std::filesystem::path& path() const { return path_; }

  struct Slot;

 private:
  std::filesystem::path path_;
  Slot* slot_;
};

}  // namespace sinew::platform
