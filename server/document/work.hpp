#pragma once

#include "core/humanoid/body_joints.hpp"
#include "pipeline/offline/run_recipe.hpp"
#include "server/baked_clip.hpp"
#include "sinew/v1/document.pb.h"

namespace sinew::server {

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
  virtual BakedClip evaluate(const std::string& text, bool rough, v1::Document& document) = 0;
  // The text after a change. A change of how it is shown leaves the text alone.
  virtual std::string changed(const std::string& text, const v1::Change& change) = 0;
};

// `character` may be empty.
std::unique_ptr<DocumentWork> open_take(const std::filesystem::path& path,
                                        const std::string& character, CharacterCatalog& catalog);
std::unique_ptr<DocumentWork> open_motion(const std::filesystem::path& path,
                                          const std::string& character, CharacterCatalog& catalog);
// A file that does not exist starts with `take` as its clip.
std::unique_ptr<DocumentWork> open_edits(const std::filesystem::path& path,
                                         const std::string& character, CharacterCatalog& catalog,
                                         const std::filesystem::path& take = {});

// With these, a recipe puts every actor on this character, and reads no character's file.
pipeline::RecipeHooks hooks_showing(const Character& character);

v1::Span& add_span(v1::Lane& lane, const std::string& kind, const FrameRange& frames,
                   const std::string& text);
v1::Lane& add_lane(v1::Document& document, const std::string& name);
// A lane for each foot.
void add_contacts(v1::Document& document, const Motion& motion, std::span<const FootJoints> feet);

}  // namespace sinew::server
