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
  // Each folder comes before what is in it.
  const std::vector<std::filesystem::path> made(
      std::filesystem::recursive_directory_iterator(partial_), {});
  const auto place_of = [&](const std::filesystem::path& file) {
    return path_ / file.lexically_relative(partial_);
  };
  for (const auto& file : made) {
    if (exists(place_of(file)) && is_directory(place_of(file)) != is_directory(file)) {
      throw FileError(place_of(file),
                      is_directory(file) ? "is a file, not a folder" : "is a folder, not a file");
    }
  }
  for (const auto& file : made) {
    if (is_directory(file)) {
      create_directory(place_of(file));
    } else {
      move(file, place_of(file));
    }
  }
}

}  // namespace sinew
