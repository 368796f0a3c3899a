#pragma once

#include <filesystem>
#include <set>
#include <string>

namespace sinew::formats {

// The files in a folder that Sinew made and nobody has changed since, which a later run may make
// again. They are listed, with their checksums, in the folder's hidden file `.sinew-outputs`.
class OutputRecord {
 public:
  explicit OutputRecord(const std::filesystem::path& folder);

  bool has(const std::filesystem::path& file) const;
  // Throws FileError.
  void add(const std::filesystem::path& file);

 private:
  std::string name_of(const std::filesystem::path& file) const;

  std::filesystem::path folder_;
  // Each is a name and a checksum.
  std::set<std::string> lines_;
};

}  // namespace sinew::formats
