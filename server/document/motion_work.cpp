#include "pipeline/offline/run_recipe.hpp"
#include "platform/text.hpp"
#include "server/document/work.hpp"
#include "server/inputs/played_file.hpp"
#include "sim/characters.hpp"

namespace sinew::server {
namespace {

class MotionWork final : public DocumentWork {
 public:
  MotionWork(const std::filesystem::path& path, const std::string& character,
             CharacterCatalog& catalog)
      : recipe_{.take = path, .last_step = pipeline::Step::kRetarget}, catalog_(catalog) {
    if (!character.empty() || formats::is_character_format(path))
      worn_.emplace(catalog, character.empty() ? path.string() : character, path);
    recipe_.physics = !character.empty();
  }

  BakedClip evaluate(const Draft& draft, bool /*rough*/, v1::Document& document) override {
    document.set_kind("motion");
    document.set_first_frame(first_frame_);
    if (!worn_) return as_stick_figure();
    worn_->set_profiles(draft.profiles);
    recipe_.characters = {{"", worn_->source()}};
    const auto result =
        std::make_shared<pipeline::RecipeResult>(run_recipe(recipe_, worn_->hooks(false)));
    const Motion& motion = result->actors[0].retargeted.motion;
    document.set_first_frame(first_frame_ = motion.start.frame);
    document.set_profile_saves_to(platform::as_utf8(worn_->bone_file().string()));
    add_contacts(document, motion, feet_of(*worn_->shown()));
    return baked_clip_of(result, worn_->shown(), worn_->route());
  }

  std::string changed(const std::string& text, const v1::Change& change) override {
    if (!change.has_character())
      throw std::invalid_argument("to change a motion, start its edits first");
    worn_ = WornCharacter(catalog_, change.character(), recipe_.take);
    recipe_.physics = true;
    return text;
  }

  std::vector<std::string> export_to(const v1::Export& asked) override {
    if (!worn_) throw std::invalid_argument("choose a character to export it on");
    return export_recipe(recipe_, asked, first_frame_, {worn_->hooks(true)});
  }

 private:
  BakedClip as_stick_figure() const {
    const auto motion = std::make_shared<Motion>(viewable_bvh(recipe_.take, {}));
    const proto::StreamScene::Actor actor{
        .id = 1,
        .name = recipe_.take.stem().string(),
        .character = std::make_shared<Character>(sim::stick_figure(motion->skeleton))};
    const auto frame_at = [motion](std::size_t f) {
      return proto::StreamFrame{
          .stamp = {static_cast<std::int64_t>(f)},
          .time_s = f / motion->rate,
          .actors = {{.id = 1, .tracked = true, .character_pose = motion->frames[f].pose}}};
    };
    return {{.name = recipe_.take.filename().string(), .rate = motion->rate, .actors = {actor}},
            motion->frames.size(),
            frame_at};
  }

  pipeline::Recipe recipe_;
  CharacterCatalog& catalog_;
  // Without one, a bare skeleton is shown as it is.
  std::optional<WornCharacter> worn_;
  std::int64_t first_frame_ = 1;
};

}  // namespace

std::unique_ptr<DocumentWork> open_motion(const std::filesystem::path& path,
                                          const std::string& character, CharacterCatalog& catalog) {
  return std::make_unique<MotionWork>(path, character, catalog);
}

}  // namespace sinew::server
