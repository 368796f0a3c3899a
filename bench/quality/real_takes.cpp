#include <algorithm>
#include <set>

#include "bench/quality/bodies.hpp"
#include "bench/quality/characters.hpp"
#include "bench/quality/motions.hpp"
#include "bench/quality/repairs.hpp"
#include "core/math/statistics.hpp"
#include "pipeline/load_character.hpp"

namespace sinew {
namespace {

// Each marker is fixed to the bone that carries it best, whatever the solve took it to be on.
void add_fit(const std::string& figure, const MarkerTake& markers, const JointPaths& paths,
             Figures& figures) {
  for (std::size_t m = 0; m < markers.names.size(); ++m) {
    std::vector<double> best;
    for (std::size_t j = 0; j < paths[0].size(); ++j) {
      std::vector<Vec3> places;
      for (const std::size_t f : spaced_indices(markers.frame_count, 200)) {
        if (const Sample& seen = markers.at(f, m))
          places.emplace_back(paths[f][j].rotation.transpose() * (*seen - paths[f][j].position));
      }
      const Vec3 middle = std::accumulate(places.begin(), places.end(), Vec3(Vec3::Zero())) /
                          std::max<double>(places.size(), 1);
      std::vector<double> errors;
      for (const Vec3& place : places) errors.push_back(1000 * (place - middle).norm());
      if (j == 0 || mean(errors) < mean(best)) best = errors;
    }
    for (const double error : best) figures.add_error(figure, error);
  }
}

// The speed of an ankle while each marker of its foot moves by under 2 mm in 0.1 s.
void add_slide(const Performance& performance, const JointPaths& paths, Figures& figures) {
  const MarkerTake& markers = performance.markers;
  const std::size_t reach = std::lround(0.05 * markers.rate);
  for (const char* name : {"LeftFoot", "RightFoot"}) {
    const std::optional<JointIndex> foot = performance.actor.skeleton.find(name);
    for (std::size_t f = reach; foot && f + reach + 1 < markers.frame_count; ++f) {
      std::vector<double> moves;
      for (std::size_t m = 0; m < markers.names.size(); ++m) {
        const auto& [before, after] = std::tie(markers.at(f - reach, m), markers.at(f + reach, m));
        if (performance.actor.markers[m].bone == *foot && before && after)
          moves.push_back((*after - *before).norm());
      }
      if (moves.size() < 2 || std::ranges::max(moves) > 0.002) continue;
      figures.add_error(
          "takes.slide_mm_s",
          1000 * markers.rate * (paths[f + 1][*foot].position - paths[f][*foot].position).norm());
    }
  }
}

// The fit of each eighth marker, to a body that was fitted and solved without them.
void add_left_out(const MarkerTake& markers, Figures& figures) {
  std::vector<std::size_t> kept;
  std::vector<std::size_t> left_out;
  for (std::size_t m = 0; m < markers.names.size(); ++m)
    (m % 8 == 7 ? left_out : kept).push_back(m);
  const Performance rest = load_take({.take = select_markers(markers, kept), .up = UpAxis::kPlusY},
                                     "rest.c3d", {.up = UpAxis::kPlusY})
                               .performances.at(0);
  add_fit("takes.left_out_mm", select_markers(markers, left_out),
          paths_of(solve_take(rest.actor, rest.markers).motion), figures);
}

// For a second in the middle of the take, an arm and a leg have no markers.
void add_hidden_limbs(const Performance& performance, const JointPaths& paths, Figures& figures) {
  const Actor& actor = performance.actor;
  MarkerTake markers = performance.markers;
  const std::size_t count = std::lround(markers.rate);
  if (markers.frame_count < 3 * count) return;
  const FrameRange hidden{(markers.frame_count - count) / 2, (markers.frame_count + count) / 2};
  const std::array ends{actor.skeleton.index_of("LeftHand"), actor.skeleton.index_of("RightFoot")};
  for (std::size_t m = 0; m < markers.names.size(); ++m) {
    const auto is_on_limb = [&](JointIndex end) {
      return part_of(actor.skeleton, end) == part_of(actor.skeleton, actor.markers[m].bone);
    };
    if (std::ranges::none_of(ends, is_on_limb)) continue;
    for (std::size_t f = hidden.begin; f < hidden.end; ++f) markers.at(f, m).reset();
  }
  for (const bool live : {false, true}) {
    const JointPaths guessed = paths_of(solve_take(actor, markers, {.live = live}).motion);
    for (std::size_t f = hidden.begin; f < hidden.end; ++f) {
      for (const JointIndex end : ends)
        figures.add_error(live ? "takes.live_hidden_mm" : "takes.hidden_mm",
                          1000 * (guessed[f][end].position - paths[f][end].position).norm());
    }
  }
}

// The names of their figures, and the characters.
using Wearers = std::vector<std::pair<std::string, Character>>;

void measure_take(const std::filesystem::path& path, bool is_whole_body, const Wearers& wearers,
                  Figures& figures) {
  figures.begin_case(path.filename());
  RecipeResult result;
  try {
    result = run_recipe({.take = path}, {.keeps_steps = true});
  } catch (const FileError& error) {
    fmt::print("{}\n", error.what());
  }
  figures.add_score("takes.solved_share", result.actors.empty() ? 0 : 1);
  if (result.actors.empty()) return;
  measure_bodies(result, is_whole_body, figures);
  const Performance& performance = result.take.performances.at(0);
  const Motion& motion = result.actors[0].solved.motion;
  const JointPaths paths = paths_of(motion);
  add_fit("takes.fit_mm", performance.markers, paths, figures);
  add_slide(performance, paths, figures);
  if (!is_whole_body || result.take.labelling) return;
  add_left_out(performance.markers, figures);
  add_hidden_limbs(performance, paths, figures);
  measure_labelling("takes", performance.actor, performance.markers, figures);
  measure_detection("takes", performance.markers, figures);
  measure_cleaning("takes", performance.markers, figures);
  for (const auto& [group, character] : wearers)
    measure_retargeting(group, motion, character, figures);
}

std::set<std::filesystem::path> files_in(const std::filesystem::path& folder) {
  const std::filesystem::directory_iterator files(folder);
  return {begin(files), end(files)};
}

}  // namespace

void measure_real_takes(const std::filesystem::path& data, Figures& figures) {
  const Wearers wearers{{"adult", *load_live_character(data / "characters/ue-male.glb")},
                        {"cartoon", *load_live_character(data / "characters/kaykit-knight.glb")}};
  for (const std::string folder : {"takes", "field"}) {
    for (const std::filesystem::path& path : files_in(data / folder)) {
      if (is_marker_file(path)) measure_take(path, folder == "takes", wearers, figures);
    }
  }
}

void measure_real_motions(const std::filesystem::path& data, Figures& figures) {
  const auto wearer = load_live_character(data / "characters/ue-male.glb");
  for (const std::filesystem::path& path : files_in(data / "bvh")) {
    figures.begin_case(path.filename());
    measure_worn_markers(path, *wearer, figures);
  }
}

}  // namespace sinew
