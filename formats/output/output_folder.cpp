#include "formats/output/output_folder.hpp"

#include <algorithm>

#include "formats/file.hpp"
#include "formats/output/output_record.hpp"
#include "formats/output/partial_file.hpp"
#include "formats/output/run_files.hpp"
#include "formats/paths.hpp"

namespace sinew::formats {
namespace {

void check_is_free(const std::filesystem::path& folder, const std::filesystem::path& name,
                   const OutputRecord& record) {
  for (auto above = name.parent_path(); above.has_relative_path(); above = above.parent_path()) {
    if (is_there(folder / above) && !is_directory(folder / above))
      throw FileError(folder / above, "is a file, not a folder");
  }
  check_replaceable(folder / name);
  if (is_there(folder / name) && !record.has(folder / name)) {
    throw FileError(folder / name,
                    "it would be replaced, and is not as an earlier run made it from its inputs; "
                    "move it away, or choose another folder");
  }
}

}  // namespace

// Either way the partial folder is on the same disk, so that only renaming is left to do.
OutputFolder::OutputFolder(const std::filesystem::path& path)
    : path_(path.has_filename() ? path : path.parent_path()),
      existed_(is_there(path_)),
      partial_(existed_ ? path_ : path_.parent_path()) {
  std::error_code error;
  if (existed_ && !is_directory(path_, error)) throw FileError(path_, "is a file, not a folder");
  remove_all(partial(), error);
  create_directory(partial(), error);
  if (error) throw FileError(path_, "cannot be written: " + error.message());
}

void OutputFolder::plan(const std::vector<std::filesystem::path>& names) {
  const OutputRecord record(path_);
  for (const std::filesystem::path& name : names) {
    plan_output(path_ / name, {.makes_folder = true});
    check_is_free(path_, name, record);
    planned_.push_back(name);
  }
}

void OutputFolder::plan_other(const std::filesystem::path& output) const {
  plan_output(output, {.makes_folder = real_path(output).parent_path() == real_path(path_)});
}

void OutputFolder::commit(Contents contents) {
  std::vector<std::filesystem::path> made;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(partial())) {
    if (!entry.is_directory()) made.push_back(entry.path().lexically_relative(partial()));
  }
  OutputRecord record(path_);
  if (existed_) {
    for (const std::filesystem::path& name : made) check_is_free(path_, name, record);
    for (const std::filesystem::path& name : planned_) {
      if (std::ranges::count(made, name) == 0 && record.has(path_ / name)) remove(path_ / name);
    }
    for (const std::filesystem::path& name : made) {
      create_directories((path_ / name).parent_path());
      move_into_place(partial() / name, path_ / name);
    }
  } else {
    move_into_place(partial(), path_);
  }
  if (contents == Contents::kCaptured) return;
  for (const std::filesystem::path& name : made) record.add(path_ / name);
}

}  // namespace sinew::formats
