#pragma once

#include <string>
#include <vector>

#include "platform/temporary_path.hpp"

namespace sinew::formats {

// A folder whose files appear on commit(), or not at all. Their names are Sinew's choice and not
// the user's, so in a folder that is already there they replace only what an earlier run made.
// Throws FileError.
class OutputFolder {
 public:
  enum class Contents : std::uint8_t {
    // They can be made again from their inputs, so a later run may replace them.
    kDerived,
    // They cannot, so no run does.
    kCaptured
  };

  explicit OutputFolder(const std::filesystem::path& path);

  // Refuses now whatever would stand in the way of these files. If one of them is then not made,
  // an earlier run's is removed, since it would be read with the new ones.
  void plan(const std::vector<std::filesystem::path>& names);
  // Plans another output of the run, which may lie in this folder.
  void plan_other(const std::filesystem::path& output) const;
  // Where to write the files until then.
  const std::filesystem::path& partial() const { return partial_.path(); }
  void commit(Contents contents);

 private:
  std::filesystem::path path_;
  bool existed_;
  platform::TemporaryPath partial_;
  std::vector<std::filesystem::path> planned_;
};

}  // namespace sinew::formats
