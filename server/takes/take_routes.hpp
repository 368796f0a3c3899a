#pragma once

#include "server/access/access.hpp"
#include "server/access/scopes.hpp"
#include "server/media/media_routes.hpp"
#include "server/takes/excerpts.hpp"
#include "server/takes/other_takes.hpp"
#include "server/takes/take_download.hpp"
#include "server/uploads/uploads.hpp"

namespace sinew::server {

// /v1/takes, /v1/notes.csv and /v1/characters. Any thread may call it.
class TakeRoutes {
 public:
  // The folder may be empty, for a server without takes.
  TakeRoutes(const std::filesystem::path& folder, CharacterCatalog& catalog, Scopes& scopes,
             SolveQueue& queue, Uploads& uploads)
      : folder_(folder),
        catalog_(catalog),
        scopes_(scopes),
        uploads_(uploads),
        others_(folder, queue),
        excerpts_(catalog) {}

  // Nothing if the path is none of these.
  std::optional<HttpAnswer> answer(const HttpRequest& request, const v1::Access& access);

 private:
  std::vector<std::filesystem::path> takes_for(const v1::Access& access) const;
  std::filesystem::path file_to_play(const std::string& name, const v1::Access& access);
  HttpAnswer answer_notes(const HttpRequest& request, const v1::Access& access) const;
  HttpAnswer list_takes(const HttpRequest& request, const v1::Access& access) const;
  HttpAnswer answer_take(const HttpRequest& request, const v1::Access& access,
                         std::string_view rest);
  HttpAnswer answer_character(const v1::Access& access, std::string_view rest);

  std::filesystem::path folder_;
  CharacterCatalog& catalog_;
  Scopes& scopes_;
  Uploads& uploads_;
  OtherTakes others_;
  Excerpts excerpts_;
  TakeDownloads downloads_;
  MediaRoutes media_;
};

}  // namespace sinew::server
