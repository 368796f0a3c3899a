#include "server/takes/take_writer.hpp"

#include "server/takes/take_folder.hpp"

namespace sinew::server {

TakeWriter::TakeWriter(std::filesystem::path folder, std::string name, formats::TakeHeader header,
                       std::filesystem::perms permissions)
    : folder_(std::move(folder)),
      name_(std::move(name)),
      recovery_name_(suffixed_take_name(name_, "-recovered")),
      header_(std::move(header)),
      permissions_(permissions) {}

void TakeWriter::open_new(
    const std::filesystem::path& folder, const std::string& name,
    const std::function<std::unique_ptr<formats::TakeFile>(const std::filesystem::path&)>& fill) {
  prepare_take_folder(folder);
  const std::filesystem::path path = claim_take(folder, name, permissions_);
  try {
    file_ = fill(path);
  } catch (const formats::FileError&) {
    std::error_code ignored;
    std::filesystem::remove(path, ignored);
    throw;
  }
  name_ = path.stem();
}

void TakeWriter::create(const std::optional<formats::TakeCast>& cast) {
  formats::TakeRows start;
  if (cast) start.casts = {*cast};
  if (frames_destroyed_ > 0) start.losses.emplace_back().set_last(frames_destroyed_ - 1);
  open_new(folder_, recoveries_ > 0 ? recovery_name_ : name_, [&](const auto& path) {
    auto file = std::make_unique<formats::TakeFile>(path, header_);
    file->append(start);
    return file;
  });
}

// The old name is not used again: SQLite finds a journal by name, so a program that still has the
// old file open would take the new file's journal for its own.
void TakeWriter::recover_into(const std::filesystem::path& folder) {
  prepare_take_folder(folder);
  std::error_code unknown;
  // A copy that cannot fit would fill the disk for every other take, each time it is tried.
  if (std::filesystem::space(folder, unknown).available < file_->size_bytes()) {
    throw formats::FileError(file_->path(),
                             "it was moved or deleted, and there is no room to copy it");
  }
  open_new(folder, recovery_name_, [&](const auto& path) {
    file_->copy_to(path);
    return std::make_unique<formats::TakeFile>(path);
  });
  ++recoveries_;
}

void TakeWriter::append(const formats::TakeRows& rows,
                        const std::optional<formats::TakeCast>& cast) {
  constexpr int kAttempts = 3;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    try {
      if (has_moved()) recover_into(folder_);
      if (!file_) create(cast);
    } catch (const formats::DamagedDatabase&) {
      file_.reset();
    }
    try {
      if (file_) file_->append(rows);
    } catch (const formats::DamagedDatabase&) {
      if (!has_moved()) file_.reset();
    } catch (const formats::FileError&) {
      if (!has_moved()) throw;
    }
    if (!file_) {
      frames_destroyed_ = frames_written_;
      ++recoveries_;
    } else if (!has_moved()) {
      if (!rows.inputs.empty())
        frames_written_ = std::max(frames_written_, rows.inputs.back().frame + 1);
      return;
    }
  }
  throw formats::FileError(take_path(folder_, name_),
                           "another program keeps moving or overwriting it");
}

}  // namespace sinew::server
