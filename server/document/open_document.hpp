#pragma once

#include <mutex>

#include "server/access/access.hpp"
#include "server/document/work.hpp"

namespace sinew::server {

// A take, a motion or an edit file that a viewer works on: /v1/document, and its frames under
// /v1/takes. Any thread may call it.
class OpenDocument {
 public:
  // `character` may be empty. Throws FileError.
  OpenDocument(std::filesystem::path path, std::string character, CharacterCatalog& catalog);

  // Nothing if the path is none of its own.
  std::optional<HttpAnswer> answer(const HttpRequest& request, const v1::Access& access);

 private:
  void begin(std::unique_ptr<DocumentWork> work);
  void show(const std::string& text, bool rough = false);
  void change(const v1::Change& change);
  void step(std::vector<std::string>& from, std::vector<std::string>& to);
  void save();
  void follow_disk();
  HttpAnswer answer_take(const HttpRequest& request, std::string_view part);

  std::filesystem::path path_;
  std::string character_;
  CharacterCatalog& catalog_;

  // Held for the whole of a change, while frames still flow.
  std::mutex working_;
  std::unique_ptr<DocumentWork> work_;
  v1::Document document_;
  std::string text_;
  // As the file was when it was last read or written; nothing if there was none.
  std::optional<std::string> on_disk_;
  std::vector<std::string> undos_, redos_;
  std::uint32_t gesture_ = 0;
  std::size_t revision_ = 0;

  std::mutex showing_;
  std::shared_ptr<const BakedClip> baked_clip_;
};

}  // namespace sinew::server
