#pragma once

#include <map>
#include <mutex>

#include "formats/take/take_file.hpp"
#include "server/net/http.hpp"

namespace sinew::server {

// Answers with a take's file, or with a temporary copy that lacks what the caller may not read:
// notes, and the sources and paths in notices. Any thread may call it.
class TakeDownloads {
 public:
  HttpAnswer answer(const formats::TakeFile& take, bool with_notes);

 private:
  class Copy;
  // The take's start and path, when it was written, and whether the copy has its notes.
  using Key = std::tuple<double, std::filesystem::path, std::filesystem::file_time_type, bool>;

  // Downloads of the same take share a copy, which lasts as long as they do.
  std::shared_ptr<Copy> copy_for(const HttpAnswer& original, const Key& key);

  std::timed_mutex copying_;
  std::map<Key, std::weak_ptr<Copy>> copies_;
};

}  // namespace sinew::server
