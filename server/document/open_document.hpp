#pragma once

#include <mutex>

#include "server/access/access.hpp"
#include "server/document/profiles.hpp"
#include "server/document/work.hpp"
#include "server/media/media_routes.hpp"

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
  // All that is undone and saved: the work's text, and the bone files whose profiles were changed.
  struct State {
    std::string text;
    BoneTexts bones;

    bool operator==(const State&) const = default;
  };

  void begin(std::unique_ptr<DocumentWork> work);
  // With those that a later state changes, as they first were.
  BoneTexts bone_texts(const State& state) const;
  bool is_saved() const;
  void show(const State& state, bool rough = false);
  State changed(State state, const v1::Change& change);
  void change(const v1::Change& change);
  void step(std::vector<State>& from, std::vector<State>& to);
  void save_file(const std::filesystem::path& path, const std::string& text,
                 std::optional<std::string>& on_disk);
  void save();
  void export_to(const v1::Export& asked);
  void follow_disk();
  std::shared_ptr<const BakedClip> shown_clip();
  HttpAnswer answer_take(const HttpRequest& request, std::string_view part);

  std::filesystem::path path_;
  std::string character_;
  CharacterCatalog& catalog_;

  // Held for the whole of a change, while frames still flow.
  std::mutex working_;
  std::unique_ptr<DocumentWork> work_;
  v1::Document document_;
  State state_;
  // As the file was when it was last read or written; nothing if there was none.
  std::optional<std::string> on_disk_;
  std::map<std::filesystem::path, std::optional<std::string>> bones_on_disk_;
  BoneTexts first_bones_;
  // Read again only when their texts change, so that a work can tell.
  std::pair<BoneTexts, pipeline::edits::DraftProfiles> profiles_;
  std::vector<State> undos_, redos_;
  std::uint32_t gesture_ = 0;
  std::size_t revision_ = 0;

  MediaRoutes media_;
  std::mutex showing_;
  std::shared_ptr<const BakedClip> baked_clip_;
};

}  // namespace sinew::server
