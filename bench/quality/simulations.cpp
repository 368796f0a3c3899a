#include <algorithm>

#include "bench/quality/figures.hpp"
#include "bench/quality/repairs.hpp"
#include "core/reconstruct/reconstruct_take.hpp"
#include "formats/marker_sets.hpp"
#include "pipeline/offline/solve_take.hpp"
#include "pipeline/offline/take.hpp"
#include "sim/cameras/film.hpp"
#include "sim/performer.hpp"
#include "sim/point_cloud.hpp"
#include "sim/skinned_performer.hpp"

namespace sinew {
namespace {

void add_joint_errors(const std::string& name, const Motion& truth, const Motion& solved,
                      Figures& figures) {
  for (std::size_t f = 0; f < truth.frames.size(); ++f) {
    const std::vector<Placement> real = forward_kinematics(truth.skeleton, truth.frames[f].pose);
    const std::vector<Placement> found = forward_kinematics(solved.skeleton, solved.frames[f].pose);
    for (const std::string side : {"Left", "Right"}) {
      for (const char* joint : {"UpLeg", "Leg", "Foot", "Arm", "ForeArm", "Hand"}) {
        figures.add_error(name, 1000 * (real[truth.skeleton.index_of(side + joint)].position -
                                        found[solved.skeleton.index_of(side + joint)].position)
                                           .norm());
      }
    }
  }
}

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

void measure_simulations(Figures& figures) {
  for (const char* set : {"CMU", "Vicon 53"}) {
    figures.begin_case(set);
    const SkinnedTake take = perform_under_skin(without_aliases(built_in_marker_set(set)));
    const Performance fitted =
        load_take({.take = take.markers, .up = UpAxis::kPlusY}, "skin.c3d").performances.at(0);
    for (const bool live : {false, true}) {
      add_joint_errors(live ? "skin.live_joint_mm" : "skin.joint_mm", take.truth,
                       solve_take(fitted.actor, fitted.markers, {.live = live}).motion, figures);
    }
    measure_labelling("skin", fitted.actor, fitted.markers, figures);
    measure_cleaning("skin", fitted.markers, figures);
  }
}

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

}  // namespace sinew
