#include <fmt/core.h>

#include "pipeline/offline/load_motion.hpp"
#include "platform/text.hpp"
#include "server/document/edit_views.hpp"
#include "sim/characters.hpp"

namespace sinew::server {
namespace {

class EditWork final : public DocumentWork {
 public:
  EditWork(std::filesystem::path path, const std::string& character, CharacterCatalog& catalog,
           std::filesystem::path take, std::vector<std::string> parts)
      : path_(std::move(path)),
        take_(std::move(take)),
        parts_(std::move(parts)),
        character_(character.empty() ? "" : catalog.source_of(character)),
        catalog_(catalog),
        library_(character_.empty() ? std::string(sim::kBuiltInCharacters[0]) : character_) {}

  std::filesystem::path saves_to() const override { return path_; }

  std::string first_text() const override {
    std::string text =
        fmt::format("version = {}\nkeep_frame_numbers = true\n", pipeline::edits::kEditsVersion);
    if (take_.empty()) return text;
    for (const std::string& part : parts_.empty() ? std::vector<std::string>{""} : parts_) {
      const auto line = [&](const char* key, const std::string& value) {
        return part.empty() ? "" : fmt::format("{} = {}\n", key, formats::toml_string(value));
      };
      text +=
          fmt::format("\n[[actor]]\n{}{}\n[[clip]]\n{}take = {}\n{}{}speed = 1\n",
                      line("name", actor_name_for(part)),
                      character_.empty() ? "" : "character = " + character_name(character_) + "\n",
                      line("actor", actor_name_for(part)), relative_name(take_, path_),
                      line("part", part), pipeline::is_motion_file(take_) ? "" : "clean = true\n");
    }
    return text;
  }

  BakedClip evaluate(const Draft& draft, bool rough, v1::Document& document) override {
    const formats::TomlFile file(path_, draft.text);
    library_.set_profiles(draft.profiles);
    shown_ = {draft.text, film_of(file, rough)};
    const pipeline::edits::Film& film = *shown_.film;
    describe_edits(film, file.table(), document);
    document.set_profile_saves_to(platform::as_utf8(film.script.roles[0].bone_file.string()));
    return baked_clip_of(shown_.film, catalog_);
  }

  std::string changed(const std::string& text, const v1::Change& change) override {
    if (text != base_.text || !base_.film)
      base_ = {text,
               text == shown_.text ? shown_.film : film_of(formats::TomlFile(path_, text), true)};
    formats::TomlText changing(text);
    if (change.has_character()) {
      set_character(changing, character_name(catalog_.source_of(change.character())));
    } else {
      change_edits(changing, *base_.film, change);
    }
    return changing.text();
  }

  std::vector<std::string> export_to(const v1::Export& asked) override {
    const auto run = [&](const pipeline::Recipe& recipe, const pipeline::RecipeHooks& hooks) {
      return run_edits(recipe, hooks, formats::TomlFile(path_, shown_.text), library_);
    };
    return export_recipe({.take = path_, .last_step = pipeline::Step::kRetarget}, asked,
                         shown_.film->script.first_frame(), {.run = run});
  }

 private:
  struct Version {
    std::string text;
    std::shared_ptr<const pipeline::edits::Film> film;
  };

  // Dots and signs have a meaning in an edit's names.
  static std::string actor_name_for(std::string part) {
    std::ranges::replace_if(
        part, [](char letter) { return letter == '.' || letter == '-' || letter == '+'; }, '_');
    return part;
  }

  // For the first actor, and for those who were captured together with it.
  void set_character(formats::TomlText& text, const std::string& name) const {
    if (!text.at("actor")) text.append("[[actor]]\n");
    const std::vector<pipeline::edits::Role>& roles = base_.film->script.roles;
    for (std::size_t r = 0; r < roles.size(); ++r) {
      if (roles[r].group != 0 || roles[r].character != roles[0].character) continue;
      text.set(fmt::format("actor[{}].character", r), name);
      text.remove(fmt::format("actor[{}].bones", r));
    }
  }

  std::string character_name(const std::string& source) const {
    return pipeline::is_motion_file(source) ? relative_name(source, path_)
                                            : formats::toml_string(source);
  }

  std::shared_ptr<const pipeline::edits::Film> film_of(const formats::TomlFile& file, bool rough) {
    pipeline::edits::Script script = read_script(file, library_);
    for (pipeline::edits::Role& role : script.roles) role.has_physics = role.has_physics && !rough;
    return std::make_shared<pipeline::edits::Film>(make_film(std::move(script)));
  }

  std::filesystem::path path_, take_;
  std::vector<std::string> parts_;
  std::string character_;
  CharacterCatalog& catalog_;
  pipeline::edits::Library library_;
  Version shown_;
  // Each step of a drag starts from the same text.
  Version base_;
};

}  // namespace

std::unique_ptr<DocumentWork> open_edits(const std::filesystem::path& path,
                                         const std::string& character, CharacterCatalog& catalog,
                                         const std::filesystem::path& take,
                                         std::vector<std::string> parts) {
  return std::make_unique<EditWork>(path, character, catalog, take, std::move(parts));
}

}  // namespace sinew::server
