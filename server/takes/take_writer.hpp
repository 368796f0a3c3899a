#pragma once

#include "formats/take/take_file.hpp"

namespace sinew::server {

// Adds rows to a take's file, whatever is done to that file meanwhile. One that is moved, renamed
// or deleted is copied to NAME-recovered, where the take goes on. After one that is overwritten,
// that new file notes the earlier frames as lost. For one thread; every failure is a FileError.
class TakeWriter {
 public:
  // No file is made before the first append(). A name that is taken by then gets a number.
  TakeWriter(std::filesystem::path folder, std::string name, formats::TakeHeader header,
             std::filesystem::perms permissions);

  // A file that has to be made for these rows starts with `cast`.
  void append(const formats::TakeRows& rows, const std::optional<formats::TakeCast>& cast);

  // Null until it is made.
  const formats::TakeFile* file() const { return file_.get(); }
  bool has_moved() const { return file_ && file_->has_moved(); }
  // Copies a file that has moved into `folder`, and goes on there.
  void recover_into(const std::filesystem::path& folder);

  // Of the present file, without its extension.
  const std::string& name() const { return name_; }
  // How many files it has had to leave, and how many frames were destroyed with them.
  int recoveries() const { return recoveries_; }
  std::int64_t frames_destroyed() const { return frames_destroyed_; }

 private:
  void create(const std::optional<formats::TakeCast>& cast);
  void open_new(
      const std::filesystem::path& folder, const std::string& name,
      const std::function<std::unique_ptr<formats::TakeFile>(const std::filesystem::path&)>& fill);

  std::filesystem::path folder_;
  std::string name_;
  std::string recovery_name_;
  formats::TakeHeader header_;
  std::filesystem::perms permissions_;
  std::unique_ptr<formats::TakeFile> file_;
  int recoveries_ = 0;
  std::int64_t frames_written_ = 0;
  std::int64_t frames_destroyed_ = 0;
};

}  // namespace sinew::server
