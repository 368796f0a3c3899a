#include "server/inputs/played_file.hpp"

#include <spdlog/spdlog.h>

#include "core/body/motion_axes.hpp"
#include "core/fit/standing.hpp"
#include "core/math/statistics.hpp"
#include "formats/bvh.hpp"
#include "formats/corrections.hpp"
#include "formats/file.hpp"
#include "formats/paths.hpp"
#include "pipeline/offline/clean_take.hpp"
#include "pipeline/offline/retarget_take.hpp"
#include "pipeline/offline/take_props.hpp"
#include "server/inputs/playback.hpp"
#include "server/programme.hpp"
#include "sim/characters.hpp"

namespace sinew {
namespace {

// A figure outside this range was not written in centimetres.
constexpr double kSmallestFigureM = 0.9;
constexpr double kLargestFigureM = 2.8;
constexpr double kUsualFigureM = 1.7;

// The longest side of the box round the joints, in a frame where the figure is stretched out.
double figure_size(const MarkerTake& joints) {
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
    if (factor * size_m >= kSmallestFigureM && factor * size_m <= kLargestFigureM) return factor;
  }
  return size_m > 0 ? kUsualFigureM / size_m : 1;
}

Show show_motion(const std::filesystem::path& path, const TakeOptions& options, LiveSetup setup) {
  if (!options.subjects.empty() || !options.actor.empty()) {
    throw FileError(path, "it is a finished motion, so --subject and --actor do not apply");
  }
  setup.actors = {{.name = path.stem().string()}};
  Wardrobe& wardrobe = setup.wardrobe;
  wardrobe.common = wardrobe.character_of(setup.actors[0].name);
  if (!wardrobe.common && !is_character_file(path)) {
    Motion motion = viewable_bvh(path, options.up);
    wardrobe.common = std::make_shared<Character>(stick_figure(motion.skeleton));
    return {.setup = std::move(setup), .input = play_motion(std::move(motion))};
  }
  HumanoidHints hints;
  if (options.up) hints.up = direction(*options.up);
  SourceMotion source = load_motion(path, {}, hints);
  for (const std::string& guess : source.guesses) spdlog::info("{}: {}", path.string(), guess);
  if (!wardrobe.common) wardrobe.common = std::make_shared<Character>(source.performer);
  ready_for_live(source);
  setup.performer = std::make_shared<Character>(std::move(source.performer));
  return {.setup = std::move(setup), .input = play_motion(std::move(source.motion))};
}

Show show_points(MarkerTake points, const TakeOptions& options, LiveSetup setup) {
  const UpAxis up = options.up ? *options.up : find_up_axis(points);
  transform(points, world_from_file(up).toRotationMatrix());
  setup.actors = options.subjects;
  return {.setup = std::move(setup), .input = play_points(std::move(points))};
}

Show show_markers(const std::filesystem::path& path, const TakeOptions& options, LiveSetup setup) {
  MarkerFile file = read_marker_file(path);
  if (file.take.frame_count == 0) throw FileError(path, "it has no frames");
  if (!is_labelled(file.take)) {
    TakeOptions upright = options;
    if (!upright.up) upright.up = file.up;
    return show_points(std::move(file.take), upright, std::move(setup));
  }
  if (is_there(corrections_beside(path))) clean_take(file, path, {.take = options});
  MarkerTake points = setup.props.empty() && file.props.empty() ? MarkerTake() : file.take;
  // A prop in the hand must not be fitted as a part of the actor.
  const std::vector<PropPerformance> props = find_sure_props(setup.props, file, true);
  for (std::size_t p = setup.props.size(); p < props.size(); ++p)
    setup.props.push_back(props[p].prop);
  file.props.clear();
  Take take = load_take(std::move(file), path, options);
  MarkerTake strays = points_off_actors(std::move(points), take);
  std::vector<MarkerTake> markers;
  for (Performance& performance : take.performances) {
    setup.actors.push_back(std::move(performance.actor));
    markers.push_back(std::move(performance.markers));
  }
  return {.setup = std::move(setup), .input = play_markers(std::move(markers), std::move(strays))};
}

}  // namespace

Motion viewable_bvh(const std::filesystem::path& path, std::optional<UpAxis> up) {
  const std::string name = path.string();
  Motion motion = read_bvh(path);
  if (motion.frames.empty()) throw FileError(path, "it has no frames");
  const double size = figure_size(sampled_joints(motion));
  if (const double factor = viewing_factor(size); factor != 1) {
    spdlog::warn(
        "{}: in centimetres its figure is {:.3g} m tall, so it is shown {:.3g} times as large",
        name, size, factor);
    scale_motion(motion, factor);
  }
  if (!up) up = find_up_axis(sampled_joints(motion));
  if (up == UpAxis::kPlusY) return motion;
  spdlog::info("{}: shown with {} as up; --up chooses another axis", name, to_string(*up));
  turn_motion(motion, world_from_file(*up));
  return motion;
}

Show show_edits(const std::filesystem::path& path, const std::string& character, Closet& closet) {
  edits::Library library(character.empty() ? std::string(kBuiltInCharacters[0]) : character);
  const auto film = std::make_shared<edits::Film>(make_film(read_script(TomlFile(path), library)));
  for (const auto& [frames, text] : film->shortfalls)
    spdlog::warn("from {:.2f} s, {}", frames.begin / film->script.rate, text);
  Show show{.name = path.filename().string()};
  show.programme = std::make_shared<Programme>(programme_of(film, closet));
  show.input = play_points({.rate = film->script.rate, .frame_count = film->frames.size()});
  return show;
}

Show show_file(const std::filesystem::path& path, const TakeOptions& options, LiveSetup setup) {
  if (!is_motion_file(path) && !is_marker_file(path)) {
    throw FileError(path,
                    "only takes (C3D, TRC, CSV, TSV, .sinew), motions (BVH, glTF, FBX) and edits "
                    "(TOML) can be played");
  }
  try {
    Show show = is_motion_file(path) ? show_motion(path, options, std::move(setup))
                                     : show_markers(path, options, std::move(setup));
    show.name = path.filename().string();
    return show;
  } catch (const std::invalid_argument& error) {
    throw FileError(path, error.what());
  }
}

}  // namespace sinew
