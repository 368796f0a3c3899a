#pragma once

#include <nlohmann/json.hpp>

#include <filesystem>
#include <map>
#include <set>
#include <span>

#include "pipeline/batch/delivery_file.hpp"

namespace sinew::pipeline {

// What each clip of a delivery was last made from, and the files that were made. It is kept beside
// the delivery file.
class Ledger {
 public:
  explicit Ledger(const std::filesystem::path& batch);

  // Taken before the work, so that an input that changes meanwhile is seen to have.
  std::string digest(const BatchClip& clip, const std::string& version);
  // Its result, if it was made from the same and its files are still there.
  std::optional<JobResult> recall(const BatchClip& clip, const std::string& digest);
  void note(const BatchClip& clip, const std::string& digest, const JobResult& result);

  struct Leftover {
    std::filesystem::path path;
    // Somebody has changed it since it was made.
    bool is_changed = false;
  };
  // Files that earlier runs made, and that none of these clips makes or reads.
  std::vector<Leftover> leftovers(std::span<const BatchClip> clips);

  void save();

 private:
  using Json = nlohmann::ordered_json;

  const std::string& file_digest(const std::filesystem::path& path);
  // From the delivery's folder, so that a copy of that folder never speaks of the original's files.
  std::string own_name(const std::filesystem::path& path) const;

  std::filesystem::path path_;
  Json book_;
  std::size_t unsaved_ = 0;
  std::map<std::filesystem::path, std::string> digests_;
};

}  // namespace sinew::pipeline
