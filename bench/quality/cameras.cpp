#include <algorithm>

#include "bench/bench_main.hpp"
#include "bench/quality/figures.hpp"
#include "core/camera/marker_colours.hpp"
#include "formats/calibration/rig_file.hpp"
#include "formats/marker_sets.hpp"
#include "pipeline/cameras/point_verdict.hpp"
#include "pipeline/cameras/video_points.hpp"
#include "pipeline/simulation/film_writer.hpp"
#include "pipeline/simulation/simulated_take.hpp"
#include "sim/performer.hpp"
#include "sim/point_cloud.hpp"

namespace sinew {
namespace {

// A point within 10 mm of a marker has found it, and any other is a ghost.
void add_point_errors(const std::string& group, const Film& film, const MarkerTake& points,
                      Figures& figures) {
  double markers = 0;
  double found = 0;
  for (std::size_t f = 0; f < std::min(points.frame_count, film.image_count()); ++f) {
    std::vector<Vec3> left = seen_points(points.frame(f));
    const double count = left.size();
    for (const Vec3& marker : film.scene_at(film.exposed_s(0, f)).markers) {
      const auto distance = [&](const Vec3& point) { return (point - marker).norm(); };
      const auto nearest = std::ranges::min_element(left, {}, distance);
      markers += 1;
      if (nearest == left.end() || distance(*nearest) > 0.01) continue;
      found += 1;
      figures.add_error(group + ".point_mm", 1000 * distance(*nearest));
      left.erase(nearest);
    }
    figures.add_error(group + ".ghost_share", left.size() / std::max(count, 1.0));
  }
  figures.add_score(group + ".found_share", found / markers);
}

}  // namespace

void measure_cameras(Figures& figures) {
  const std::vector<std::tuple<std::string, VolumeOptions, FilmOptions>> stages{
      {"synchronised", {8}, {.rate = 60}},
      {"free_running",
       {6},
       {.rate = 60, .free_running = true, .exposure_s = 4e-3, .jitter_s = 1e-3, .reflections = 5}},
      {"webcams",
       {6, 1280, 720},
       {.rate = 30, .free_running = true, .exposure_s = 8e-3, .readout_s = 0.03}}};
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    figures.begin_case("seed " + std::to_string(seed));
    const Actor actor = make_actor(without_aliases(built_in_marker_set("CMU")), {.seed = seed});
    Motion motion = perform(actor.skeleton, 120, seed);
    motion.frames.resize(720);
    const std::vector<VolumeScene> scenes =
        volume_scenes(record_markers(actor, motion, 0, seed), &motion);
    for (auto [group, volume, faults] : stages) {
      volume.seed = faults.seed = seed;
      const Film film(build_volume(scenes, volume), scenes, 120, faults);
      const Footage footage = film.detected_footage();
      const TakePoints points =
          reconstruct_take(film.rig(), stored(footage), {.rate = film.rate()});
      add_point_errors(group, film, points.take, figures);
    }
  }
}

void measure_videos(const std::filesystem::path& data, Figures& figures) {
  const SimulatedTake take = simulated_take(data / "takes/cmu-85_02-jump-twist.c3d");
  const std::size_t count = std::lround(3.5 * take.rate);
  const auto first = take.scenes.begin() + (take.scenes.size() - count) / 2;
  const std::vector<VolumeScene> scenes(first, first + count);
  const FilmOptions sharp{.rate = 30, .free_running = true};
  const FilmOptions rolling{
      .rate = 30, .free_running = true, .exposure_s = 8e-3, .readout_s = 0.03};
  FilmOptions staggered = rolling;
  staggered.stagger_frames = 15;
  const RoomOptions room{.shirt = {0.72, 0.72, 0.7}};
  const std::vector<std::tuple<std::string, std::size_t, FilmOptions, FilmLook>> stages{
      {"rolling", 6, rolling, {}},
      {"lit", 6, sharp, {room}},
      {"lit_green", 6, sharp, {RoomOptions{colour_named("green").value(), room.shirt}}},
      {"phones", 4, staggered, {room, true, 0.01}}};
  figures.begin_case("the twist");
  for (const auto& [group, cameras, faults, look] : stages) {
    const Film film(build_volume(scenes, {cameras, 1280, 720}), scenes, take.rate, faults);
    const BenchFolder folder;
    write_film(film, UpAxis::kPlusY, folder.path(), [](double) {}, look);
    const TakePoints points =
        reconstruct_videos(read_rig(folder.path() / "rig.toml"), [](double) {}).points;
    add_point_errors(group, film, points.take, figures);
    fmt::print("{}: {}\n", group, verdict_on(judge_points(points)));
  }
}

}  // namespace sinew
