#include "pipeline/offline/run_recipe.hpp"
#include "server/document/work.hpp"
#include "server/inputs/played_file.hpp"
#include "sim/characters.hpp"

namespace sinew::server {
namespace {

class MotionWork final : public DocumentWork {
 public:
  MotionWork(std::filesystem::path path, std::string character, CharacterCatalog& catalog)
      : path_(std::move(path)), character_(std::move(character)), catalog_(catalog) {}

  BakedClip evaluate(const std::string& /*text*/, bool /*rough*/, v1::Document& document) override {
    const auto motion = std::make_shared<Motion>();
    proto::StreamScene::Actor actor{1, path_.stem().string()};
    if (character_.empty() && !formats::is_character_format(path_)) {
      *motion = viewable_bvh(path_, {});
      actor.character = std::make_shared<Character>(sim::stick_figure(motion->skeleton));
    } else {
      actor.character = catalog_.load(character_.empty() ? path_.string() : character_);
      actor.character_file = catalog_.route_of(*actor.character);
      const pipeline::Recipe recipe{
          .take = path_,
          .last_step = pipeline::Step::kRetarget,
          .characters = {{"", character_.empty() ? path_.string() : character_}},
          .physics = !character_.empty()};
      *motion = std::move(pipeline::run_recipe(recipe, hooks_showing(*actor.character))
                              .actors[0]
                              .retargeted.motion);
      add_contacts(document, *motion, feet_of(*actor.character));
    }
    document.set_kind("motion");
    document.set_first_frame(1);
    const auto frame_at = [motion](std::size_t f) {
      return proto::StreamFrame{.stamp = {static_cast<std::int64_t>(f)},
                                .time_s = f / motion->rate,
                                .actors = {{.id = 1,
                                            .tracked = true,
                                            .character_pose = motion->frames[f].pose,
                                            .feet = motion->frames[f].feet}}};
    };
    return {{.name = path_.filename().string(), .rate = motion->rate, .actors = {actor}},
            motion->frames.size(),
            frame_at};
  }

  std::string changed(const std::string& text, const v1::Change& change) override {
    if (!change.has_character())
      throw std::invalid_argument("to change a motion, start its edits first");
    catalog_.load(change.character());
    character_ = change.character();
    return text;
  }

 private:
  std::filesystem::path path_;
  std::string character_;
  CharacterCatalog& catalog_;
};

}  // namespace

std::unique_ptr<DocumentWork> open_motion(const std::filesystem::path& path,
                                          const std::string& character, CharacterCatalog& catalog) {
  return std::make_unique<MotionWork>(path, character, catalog);
}

}  // namespace sinew::server
