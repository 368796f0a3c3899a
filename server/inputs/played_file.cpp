#include "server/inputs/played_file.hpp"

#include <spdlog/spdlog.h>

#include "core/body/motion_axes.hpp"
#include "core/fit/up_odds.hpp"
#include "core/math/statistics.hpp"
#include "formats/bvh/bvh.hpp"
#include "formats/corrections/corrections.hpp"
#include "formats/file.hpp"
#include "formats/paths.hpp"
#include "pipeline/offline/retarget_take.hpp"
#include "pipeline/offline/run_recipe.hpp"
#include "pipeline/offline/take_props.hpp"
#include "server/baked_clip.hpp"
#include "server/inputs/playback.hpp"
#include "sim/characters.hpp"

namespace sinew::server {
namespace {

// A body outside this range was not written in centimetres.
constexpr double kSmallestBodyM = 0.9;
constexpr double kLargestBodyM = 2.8;
constexpr double kUsualBodyM = 1.7;

// The longest side of the box round the joints, in a frame where the body is stretched out.
double body_size(const MarkerTake& joints) {
  std::vector<double> sizes;
  for (std::size_t frame = 0; frame < joints.frame_count; ++frame) {
    Eigen::AlignedBox3d box;
    for (const Vec3& point : seen_points(joints.frame(frame))) box.extend(point);
    sizes.push_back(box.sizes().maxCoeff());
  }
  return quantile(sizes, 0.8);
}

double viewing_factor(double size_m) {
  // From centimetres, millimetres and metres. Other units are too near each other to tell apart.
  for (const double factor : {1.0, 0.1, 100.0}) {
    if (factor * size_m >= kSmallestBodyM && factor * size_m <= kLargestBodyM) return factor;
  }
  return size_m > 0 ? kUsualBodyM / size_m : 1;
}

Show show_motion(const pipeline::Recipe& recipe, pipeline::LiveSetup setup) {
  const std::filesystem::path& path = recipe.take;
  if (!recipe.subjects.empty() || !recipe.actor.empty()) {
    throw formats::FileError(path,
                             "it is a finished motion, so --subject and --actor do not apply");
  }
  setup.actors = {{.name = path.stem().string()}};
  pipeline::Casting& casting = setup.casting;
  casting.common = casting.character_of(setup.actors[0].name);
  if (!casting.common && !is_character_file(path)) {
    Motion motion = viewable_bvh(path, recipe.up);
    casting.common = std::make_shared<Character>(sim::stick_figure(motion.skeleton));
    return {.setup = std::move(setup), .input = play_motion(std::move(motion))};
  }
  HumanoidHints hints;
  if (recipe.up) hints.up = direction(*recipe.up);
  pipeline::SourceMotion source = pipeline::load_motion(path, {}, hints);
  for (const std::string& guess : source.guesses) spdlog::info("{}: {}", path.string(), guess);
  if (!casting.common) casting.common = std::make_shared<Character>(source.performer);
  pipeline::ready_for_live(source);
  setup.performer = std::make_shared<Character>(std::move(source.performer));
  return {.setup = std::move(setup), .input = play_motion(std::move(source.motion))};
}

Show show_points(formats::MarkerFile file, std::optional<UpAxis> up, pipeline::LiveSetup setup) {
  if (!up) up = file.up ? *file.up : find_up_axis(file.take);
  transform(file.take, world_from_file(*up).toRotationMatrix());
  return {.setup = std::move(setup), .input = play_points(std::move(file.take))};
}

Show show_markers(pipeline::Recipe recipe, pipeline::LiveSetup setup) {
  pipeline::Take read = pipeline::read_take(recipe.take);
  const bool is_labelled = pipeline::is_labelled(read.file.take);
  // Corrections go by the names that offline labelling gives, so the live labeller cannot have
  // them.
  if (!is_labelled && !formats::is_there(formats::corrections_beside(recipe.take)))
    return show_points(std::move(read.file), recipe.up, std::move(setup));
  recipe.last_step = pipeline::Step::kFit;
  // The live stages find props again, among the points that are no actor's.
  const bool has_props = !setup.props.empty() || !read.file.props.empty();
  pipeline::RecipeResult result = pipeline::run_recipe(
      recipe, {.prepared = is_labelled ? &read : nullptr, .keeps_steps = has_props});
  pipeline::Take& take = result.take;
  MarkerTake strays = pipeline::points_off_actors(std::move(result.cleaned), take);
  setup.props.clear();
  for (const PropPerformance& one : take.props) setup.props.push_back(one.prop);
  setup.actors.clear();
  std::vector<MarkerTake> markers;
  for (pipeline::Performance& performance : take.performances) {
    setup.actors.push_back(std::move(performance.actor));
    markers.push_back(std::move(performance.markers));
  }
  return {.setup = std::move(setup), .input = play_markers(std::move(markers), std::move(strays))};
}

}  // namespace

Motion viewable_bvh(const std::filesystem::path& path, std::optional<UpAxis> up) {
  const std::string name = path.string();
  Motion motion = formats::extension_of(path) == ".bvh" ? formats::read_bvh(path)
                                                        : pipeline::read_skeleton_motions(path)[0];
  if (motion.frames.empty()) throw formats::FileError(path, "it has no frames");
  const double size = body_size(sampled_joints(motion));
  if (const double factor = viewing_factor(size); factor != 1) {
    spdlog::warn(
        "{}: in centimetres its figure is {:.3g} m tall, so it is shown {:.3g} times as large",
        name, size, factor);
    scale_motion(motion, factor);
  }
  if (!up) up = find_up_axis(sampled_joints(motion));
  if (up == UpAxis::kPlusY) return motion;
  spdlog::info("{}: shown with {} as up; --up chooses another axis", name, to_string(*up));
  rotate_motion(motion, world_from_file(*up));
  return motion;
}

Show show_edits(const std::filesystem::path& path, const std::string& character,
                CharacterCatalog& catalog) {
  pipeline::edits::Library library(character.empty() ? std::string(sim::kBuiltInCharacters[0])
                                                     : character);
  const auto film = std::make_shared<pipeline::edits::Film>(
      make_film(read_script(formats::TomlFile(path), library)));
  for (const auto& [frames, text] : film->shortfalls)
    spdlog::warn("from {:.2f} s, {}", frames.begin / film->script.rate, text);
  Show show{.name = path.filename().string()};
  show.baked_clip = std::make_shared<BakedClip>(baked_clip_of(film, catalog));
  show.input = play_points({.rate = film->script.rate, .frame_count = film->frames.size()});
  return show;
}

Show show_file(const pipeline::Recipe& recipe, pipeline::LiveSetup setup) {
  const std::filesystem::path& path = recipe.take;
  if (!pipeline::is_motion_file(path) && !formats::is_marker_file(path)) {
    throw formats::FileError(
        path,
        "only takes (C3D, TRC, CSV, TSV, .sinew), motions (BVH, glTF, FBX) and edits "
        "(TOML) can be played");
  }
  try {
    Show show = pipeline::is_motion_file(path) ? show_motion(recipe, std::move(setup))
                                               : show_markers(recipe, std::move(setup));
    show.name = path.filename().string();
    return show;
  } catch (const std::invalid_argument& error) {
    throw formats::FileError(path, error.what());
  }
}

}  // namespace sinew::server
