#pragma once

#include "core/humanoid/body_joints.hpp"
#include "pipeline/edit/library.hpp"
#include "pipeline/export/export_clip.hpp"
#include "pipeline/offline/run_recipe.hpp"
#include "server/baked_clip.hpp"
#include "sinew/v1/document.pb.h"

namespace sinew::server {

// What a person has done to an open file.
struct Draft {
  std::string text;
  pipeline::edits::DraftProfiles profiles;
};

// A kind of open file. What a person has done to it is a TOML text, which alone is undone and
// saved. Each throws FileError or std::invalid_argument.
class DocumentWork {
 public:
  virtual ~DocumentWork() = default;

  // Empty if there is nothing to save.
  virtual std::filesystem::path saves_to() const { return {}; }
  // While that file does not exist.
  virtual std::string first_text() const { return "version = 1\n"; }

  // Also fills in what is particular to this kind.
  // It names the bone file of its first actor's character in `profile_saves_to`.
  virtual BakedClip evaluate(const Draft& draft, bool rough, v1::Document& document) = 0;
  // The text after a change. A change of how it is shown leaves the text alone.
  virtual std::string changed(const std::string& text, const v1::Change& change) = 0;
  // Of what was last evaluated. Gives the files that it wrote.
  virtual std::vector<std::string> export_to(const v1::Export& asked) = 0;
  // For edits that are to begin with it: the names of its actors, if a clip must choose among them.
  virtual std::vector<std::string> parts() const { return {}; }
};

// `character` may be empty.
std::unique_ptr<DocumentWork> open_take(const std::filesystem::path& path,
                                        const std::string& character, CharacterCatalog& catalog);
std::unique_ptr<DocumentWork> open_motion(const std::filesystem::path& path,
                                          const std::string& character, CharacterCatalog& catalog);
// A file that does not exist starts with `take` as its clip, or with an actor for each of its
// `parts`.
std::unique_ptr<DocumentWork> open_edits(const std::filesystem::path& path,
                                         const std::string& character, CharacterCatalog& catalog,
                                         const std::filesystem::path& take = {},
                                         std::vector<std::string> parts = {});

// The character that all actors of a take or a motion are shown on.
class WornCharacter {
 public:
  // `source` is the file that is open.
  WornCharacter(CharacterCatalog& catalog, const std::string& name,
                const std::filesystem::path& source);

  const std::string& source() const { return source_; }
  const std::filesystem::path& bone_file() const { return bone_file_; }
  const std::shared_ptr<const Character>& shown() const { return shown_; }
  const std::string& route() const { return route_; }

  void set_profiles(const pipeline::edits::DraftProfiles& profiles);
  // With these, a recipe puts every actor on it. Only `for_export` is its file read.
  pipeline::RecipeHooks hooks(bool for_export) const;

 private:
  std::string source_;
  std::filesystem::path bone_file_;
  std::shared_ptr<const Character> shown_;
  std::string route_;
  std::shared_ptr<const CharacterProfile> profile_;
};

// `first_frame` is the file's number of frame 0.
std::vector<std::string> export_recipe(pipeline::Recipe recipe, const v1::Export& asked,
                                       std::int64_t first_frame, pipeline::ExportHooks hooks);
std::optional<pipeline::NumberedRange> range_of(const v1::Export& asked, std::int64_t first_frame);

// As a TOML text, from the folder of the file that it is saved in, so that the two can be moved.
std::string relative_name(const std::filesystem::path& path, const std::filesystem::path& saved_in);

v1::Span& add_span(v1::Lane& lane, const std::string& kind, const FrameRange& frames,
                   const std::string& text);
void add_marker_span(v1::Lane& lane, const char* kind, const std::vector<std::string>& markers,
                     const FrameRange& frames, const std::string& text);
v1::Lane& add_lane(v1::Document& document, const std::string& name);
// The verdict, and a lane of what to check.
void add_findings(v1::Document& document, std::span<const pipeline::Finding> findings,
                  std::size_t frames);
// A lane for each foot.
void add_contacts(v1::Document& document, const Motion& motion, std::span<const FootJoints> feet);

}  // namespace sinew::server
