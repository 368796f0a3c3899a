#include "formats/output_folder.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <vector>

#include "formats/file.hpp"

namespace sinew {

OutputFolder::OutputFolder(const std::filesystem::path& path)
    : path_(path.has_filename() ? path : path.parent_path()) {
  std::error_code error;
  existed_ = std::filesystem::exists(path_, error);
  if (existed_ && !std::filesystem::is_directory(path_, error)) {
    throw FileError(path_, "is a file, not a folder");
  }
  // Either way it is on the same file system, so that renaming is all that is left to do.
  partial_ = fmt::format("{}{}.{}.partial", path_.string(), existed_ ? "/" : "", getpid());
  std::filesystem::create_directory(partial_, error);
  if (error) throw FileError(path_, "cannot be written: " + error.message());
}

OutputFolder::~OutputFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(partial_, ignored);
}

void OutputFolder::commit() {
  const auto move = [](const std::filesystem::path& from, const std::filesystem::path& to) {
    std::error_code error;
    std::filesystem::rename(from, to, error);
    if (error) throw FileError(to, "cannot be written: " + error.message());
  };
  if (!existed_) {
    move(partial_, path_);
    return;
  }
  const std::vector<std::filesystem::path> files(std::filesystem::directory_iterator(partial_), {});
  for (const auto& file : files) {
    if (std::filesystem::is_directory(path_ / file.filename())) {
      throw FileError(path_ / file.filename(), "is a folder, not a file");
    }
  }
  for (const auto& file : files) move(file, path_ / file.filename());
}

}  // namespace sinew
