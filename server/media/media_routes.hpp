#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/media/media_list.hpp"
#include "server/net/http.hpp"

namespace sinew::server {

// A take's /media and what is below it. Any thread may call it.
class MediaRoutes {
 public:
  // `rest` is what follows "/media". Throws an HttpError, or a FileError.
  HttpAnswer answer(const HttpRequest& request, std::string_view rest,
                    std::span<const formats::Medium> media);

 private:
  std::string peaks_of(const std::filesystem::path& path);

  std::mutex mutex_;
  std::map<std::filesystem::path, std::pair<std::filesystem::file_time_type, std::string>> peaks_;
};

// Those of a take's media that are plain files in its own folder, as a list may name any file.
std::vector<formats::Medium> media_to_serve(const std::filesystem::path& take);
// As in TakeInfo.
double media_edition(const std::filesystem::path& take);

}  // namespace sinew::server
