#include "server/document/work.hpp"
#include "server/inputs/played_file.hpp"
#include "sim/characters.hpp"
#include "pipeline/offline/run_recipe.hpp"

namespace sinew {
namespace {

class MotionWork final : public DocumentWork {
 public:
  MotionWork(std::filesystem::path path, std::string character, Closet& closet)
      : path_(std::move(path)), character_(std::move(character)), closet_(closet) {}

  Programme evaluate(const std::string& /*text*/, bool /*rough*/, v1::Document& document) override {
    const auto motion = std::make_shared<Motion>();
    StreamScene::Actor actor{1, path_.stem().string()};
    if (character_.empty() && !is_character_format(path_)) {
      *motion = viewable_bvh(path_, {});
      actor.character = std::make_shared<Character>(stick_figure(motion->skeleton));
    } else {
      actor.character = closet_.wear(character_.empty() ? path_.string() : character_);
      actor.character_file = closet_.route_of(*actor.character);
      const Recipe recipe{.take = path_,
                          .last_step = Step::kRetarget,
                          .characters = {{"", character_.empty() ? path_.string() : character_}},
                          .physics = !character_.empty()};
      const auto character = [&](const std::string& /*name*/) {
        return std::make_shared<CharacterFile>(CharacterFile{.character = *actor.character});
      };
      *motion = std::move(run_recipe(recipe, {.character = character}).actors[0].retargeted.motion);
      add_contacts(document, *motion);
    }
    document.set_kind("motion");
    document.set_first_frame(1);
    const auto frame_at = [motion](std::size_t f) {
      return StreamFrame{.stamp = {static_cast<std::int64_t>(f)},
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
    closet_.wear(change.character());
    character_ = change.character();
    return text;
  }

 private:
  std::filesystem::path path_;
  std::string character_;
  Closet& closet_;
};

}  // namespace

std::unique_ptr<DocumentWork> open_motion(const std::filesystem::path& path,
                                          const std::string& character, Closet& closet) {
  return std::make_unique<MotionWork>(path, character, closet);
}

}  // namespace sinew
