#pragma once

#include <list>
#include <mutex>
#include <optional>

#include "server/net/http.hpp"
#include "server/takes/character_catalog.hpp"
#include "server/uploads/solve_queue.hpp"
#include "sinew/v1/control.pb.h"

namespace sinew::server {

// /v1/uploads, as uploads.proto has it. Each upload has a new folder that only this user can read,
// which goes with it or with the server. Any thread may call it.
class Uploads {
 public:
  Uploads(SolveQueue& queue, CharacterCatalog& catalog) : queue_(queue), catalog_(catalog) {}
  ~Uploads();
  Uploads(const Uploads&) = delete;
  Uploads& operator=(const Uploads&) = delete;

  // Nothing if the path is none of its own.
  std::optional<HttpAnswer> answer(const HttpRequest& request, const v1::Access& access);

  // The take file of the upload that is played under this name, if there is one.
  std::optional<std::filesystem::path> take_file(const std::string& name);

 private:
  struct Part;
  struct Upload;

  std::shared_ptr<Upload> find(std::string_view id);
  std::shared_ptr<Upload> make();
  v1::Upload describe(const Upload& upload);
  HttpAnswer receive(const std::shared_ptr<Upload>& upload, bool is_take,
                     const HttpRequest& request);
  void start(Upload& upload, const HttpRequest& request);
  void remove(const std::shared_ptr<Upload>& upload);
  HttpAnswer answer_upload(const HttpRequest& request, std::string_view rest);

  SolveQueue& queue_;
  CharacterCatalog& catalog_;
  std::mutex mutex_;
  // The oldest first.
  std::list<std::shared_ptr<Upload>> uploads_;
};

}  // namespace sinew::server
