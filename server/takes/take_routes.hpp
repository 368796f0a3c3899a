#pragma once

#include "server/access/access.hpp"
#include "server/access/scopes.hpp"
#include "server/takes/excerpts.hpp"
#include "server/takes/take_download.hpp"

namespace sinew::server {

// /v1/takes, /v1/notes.csv and /v1/characters. Any thread may call it.
class TakeRoutes {
 public:
  // The folder may be empty, for a server without takes.
  TakeRoutes(std::filesystem::path folder, CharacterCatalog& catalog, Scopes& scopes)
      : folder_(std::move(folder)), catalog_(catalog), scopes_(scopes), excerpts_(catalog) {}

  // Nothing if the path is none of these.
  std::optional<HttpAnswer> answer(const HttpRequest& request, const v1::Access& access);

 private:
  std::vector<std::filesystem::path> takes_for(const v1::Access& access) const;
  HttpAnswer list_takes(const HttpRequest& request, const v1::Access& access) const;
  HttpAnswer answer_take(const HttpRequest& request, const v1::Access& access,
                         std::string_view rest);
  HttpAnswer answer_character(const v1::Access& access, std::string_view rest);

  std::filesystem::path folder_;
  CharacterCatalog& catalog_;
  Scopes& scopes_;
  Excerpts excerpts_;
  TakeDownloads downloads_;
};

}  // namespace sinew::server
