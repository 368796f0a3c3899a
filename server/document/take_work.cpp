#include <sstream>
#include "formats/corrections/corrections.hpp"

#include "formats/output/run_files.hpp"
#include "formats/paths.hpp"
#include "pipeline/export/deliver_media.hpp"
#include "platform/text.hpp"
#include "server/document/take_views.hpp"
#include "server/document/work.hpp"

namespace sinew::server {
namespace {

// The part of a text of corrections that labelling depends on.
std::string subjects_and_props(const std::string& text) {
  const formats::TomlText file(text);
  std::ostringstream part;
  part << file.at("subject") << file.at("prop");
  return part.str();
}

class TakeWork final : public DocumentWork {
 public:
  TakeWork(const std::filesystem::path& path, const std::string& character,
           CharacterCatalog& catalog)
      : recipe_{.take = path,
                .last_step = pipeline::Step::kRetarget,
                .clean = pipeline::WhenToClean::kAlways,
                .physics = true},
        catalog_(catalog),
        worn_(catalog, character, path) {}

  std::filesystem::path saves_to() const override {
    return formats::corrections_beside(recipe_.take);
  }

  BakedClip evaluate(const Draft& draft, bool /*rough*/, v1::Document& document) override {
    // For its message, which names the line.
    std::ignore = formats::TomlFile(saves_to(), draft.text);
    pipeline::Recipe recipe = recipe_;
    recipe.corrections_text = draft.text;
    recipe.characters = {{"", worn_.source()}};
    std::shared_ptr<const pipeline::Take> prepared = prepared_;
    if (!prepared ||
        subjects_and_props(draft.text) != subjects_and_props(*recipe_.corrections_text))
      prepared = std::make_shared<pipeline::Take>(pipeline::prepare_take(recipe));
    worn_.set_profiles(draft.profiles);
    pipeline::RecipeHooks hooks = worn_.hooks(false);
    hooks.prepared = prepared.get();
    if (recipe_.corrections_text == draft.text && solved_as_ == recipe.clean)
      hooks.solved = shown_.result.get();
    const auto result = std::make_shared<const pipeline::RecipeResult>(run_recipe(recipe, hooks));
    shown_ = {result, shown_points(*result)};
    prepared_ = prepared;
    solved_as_ = recipe.clean;
    recipe_ = std::move(recipe);

    describe_take(shown_, document);
    document.set_cleaned(recipe_.clean == pipeline::WhenToClean::kAlways);
    document.set_profile_saves_to(platform::as_utf8(worn_.bone_file().string()));
    return baked_clip_of(result, worn_.shown(), worn_.route());
  }

  std::string changed(const std::string& text, const v1::Change& change) override {
    if (change.has_character()) {
      worn_ = WornCharacter(catalog_, change.character(), recipe_.take);
      return text;
    }
    if (change.has_cleaned()) {
      recipe_.clean =
          change.cleaned() ? pipeline::WhenToClean::kAlways : pipeline::WhenToClean::kNever;
      return text;
    }
    formats::TomlText changing(text);
    change_corrections(changing, saves_to(), shown_, change);
    recipe_.clean = pipeline::WhenToClean::kAlways;
    return changing.text();
  }

  std::vector<std::string> export_to(const v1::Export& asked) override {
    if (formats::is_marker_output(asked.path())) return export_markers(asked);
    pipeline::RecipeHooks hooks = worn_.hooks(true);
    hooks.prepared = prepared_.get();
    if (!asked.has_first_frame()) hooks.solved = shown_.result.get();
    return export_recipe(recipe_, asked, shown_.points.start.frame, {hooks});
  }

  std::vector<std::string> parts() const override {
    std::vector<std::string> names;
    for (const pipeline::ActorResult& actor : shown_.result->actors) names.push_back(actor.name);
    return names.size() > 1 ? names : std::vector<std::string>();
  }

 private:
  std::vector<std::string> export_markers(const v1::Export& asked) const {
    formats::plan_output(asked.path());
    formats::plan_input(recipe_.take);
    if (!asked.replace() && formats::is_there(asked.path()))
      throw formats::FileError(asked.path(), "it is there already");
    pipeline::Recipe recipe = recipe_;
    recipe.last_step = pipeline::Step::kClean;
    formats::MarkerFile file = run_recipe(recipe, {.prepared = prepared_.get()}).take.file;
    const MarkerTake& take = file.take;
    const FrameRange frames =
        frames_of(range_of(asked, take.start.frame).value_or(pipeline::NumberedRange()), take.start,
                  take.rate, take.frame_count, recipe.take);
    pipeline::cut(file, frames);
    for (const auto& path : pipeline::media_outputs(prepared_->media, asked.path()))
      formats::plan_output(path);
    formats::write_marker_file(asked.path(), file);
    pipeline::deliver_media(media_after(prepared_->media, frames.begin / take.rate), asked.path(),
                            take.start, take.frame_count / take.rate);
    return {asked.path()};
  }

  // As it was last evaluated, but for `clean`.
  pipeline::Recipe recipe_;
  pipeline::WhenToClean solved_as_ = pipeline::WhenToClean::kAlways;
  CharacterCatalog& catalog_;
  WornCharacter worn_;
  std::shared_ptr<const pipeline::Take> prepared_;
  ShownTake shown_;
};

}  // namespace

std::unique_ptr<DocumentWork> open_take(const std::filesystem::path& path,
                                        const std::string& character, CharacterCatalog& catalog) {
  return std::make_unique<TakeWork>(path, character, catalog);
}

}  // namespace sinew::server
