#include <fmt/core.h>

#include "pipeline/offline/load_motion.hpp"
#include "server/document/edit_views.hpp"
#include "sim/characters.hpp"

namespace sinew::server {
namespace {

class EditWork final : public DocumentWork {
 public:
  EditWork(std::filesystem::path path, std::string character, CharacterCatalog& catalog,
           std::filesystem::path take)
      : path_(std::move(path)),
        take_(std::move(take)),
        character_(std::move(character)),
        catalog_(catalog),
        library_(character_.empty() ? std::string(sim::kBuiltInCharacters[0]) : character_) {}

  std::filesystem::path saves_to() const override { return path_; }

  std::string first_text() const override {
    const std::string character = pipeline::is_motion_file(character_)
                                      ? std::filesystem::absolute(character_).string()
                                      : character_;
    return fmt::format(
        "version = {}\n\n[[actor]]\n{}\n[[clip]]\ntake = {}\n{}speed = 1\n",
        pipeline::edits::kEditsVersion,
        character.empty() ? "" : "character = " + formats::toml_string(character) + "\n",
        formats::toml_string(take_.filename().string()),
        pipeline::is_motion_file(take_) ? "" : "clean = true\n");
  }

  BakedClip evaluate(const std::string& text, bool rough, v1::Document& document) override {
    const formats::TomlFile file(path_, text);
    pipeline::edits::Script script = read_script(file, library_);
    for (pipeline::edits::Role& role : script.roles) role.has_physics = role.has_physics && !rough;
    const auto film = std::make_shared<pipeline::edits::Film>(make_film(std::move(script)));
    describe_edits(*film, file.table(), document);
    return baked_clip_of(film, catalog_);
  }

  std::string changed(const std::string& text, const v1::Change& change) override {
    if (text != read_text_) script_ = read_script(formats::TomlFile(path_, text), library_);
    read_text_ = text;
    formats::TomlText changing(text);
    change_edits(changing, script_, change);
    return changing.text();
  }

 private:
  std::filesystem::path path_, take_;
  std::string character_;
  CharacterCatalog& catalog_;
  pipeline::edits::Library library_;
  // Each step of a drag starts from the same text.
  std::string read_text_;
  pipeline::edits::Script script_;
};

}  // namespace

std::unique_ptr<DocumentWork> open_edits(const std::filesystem::path& path,
                                         const std::string& character, CharacterCatalog& catalog,
                                         const std::filesystem::path& take) {
  return std::make_unique<EditWork>(path, character, catalog, take);
}

}  // namespace sinew::server
