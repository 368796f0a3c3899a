#pragma once

#include <mutex>
#include <set>

#include "server/access/token_file.hpp"

namespace sinew::server {

// The names under /v1/characters of a scene's characters and models.
std::set<std::string> characters_in(const v1::Scene& scene);

// Which take each file of a folder holds, read again only when the file changes. Any thread may
// call it. A take that cannot be read is left out.
class TakeIndex {
 public:
  // The folder may be empty, for a server without takes.
  explicit TakeIndex(std::filesystem::path folder) : folder_(std::move(folder)) {}

  std::vector<std::string> names() const;
  // The take that has this name at present. Throws an HttpError of 404, or a FileError.
  SharedTake identify(const std::string& name);
  // 0 if there is no such take.
  double started_unix_s(const std::string& name);
  // That take, under its present name.
  std::optional<SharedTake> find(const SharedTake& shared);
  // Those that it was recorded with.
  std::set<std::string> characters(const std::string& name);

 private:
  struct Entry {
    SharedTake take;
    std::filesystem::file_time_type written;
    // By the frame at which each scene begins. Scenes are megabytes, so each is read once.
    std::map<std::int64_t, std::set<std::string>> characters;
    bool has_all_scenes = false;
  };

  std::optional<Entry> entry(const std::string& name);

  std::filesystem::path folder_;
  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
};

}  // namespace sinew::server
