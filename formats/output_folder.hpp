#pragma once

#include <filesystem>

namespace sinew {

// A folder whose files appear on commit(), or not at all. In a folder that is already there, they
// replace those of the same names and leave the others. Throws FileError.
class OutputFolder {
 public:
  explicit OutputFolder(const std::filesystem::path& path);
  ~OutputFolder();
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;

  // Where to write the files until then.
  const std::filesystem::path& partial() const { return partial_; }
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path partial_;
  bool existed_;
};

}  // namespace sinew
