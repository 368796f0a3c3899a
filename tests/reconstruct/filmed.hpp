#pragma once

#include <gtest/gtest.h>

#include "core/reconstruct/reconstruct_take.hpp"
#include "core/reconstruct/reconstructor.hpp"
#include "formats/marker_sets.hpp"
#include "sim/cameras/point_score.hpp"
#include "sim/performer.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew::test {

inline constexpr double kSceneRate = 120;

// The first seconds of the routine, in which the performer walks.
inline std::span<const VolumeScene> walk(double seconds) {
  static const std::vector<VolumeScene> scenes = [] {
    const Actor actor = make_actor(built_in_marker_set("CMU"));
    const Motion motion = perform(actor.skeleton, kSceneRate, 1);
    return volume_scenes(record_markers(actor, motion, 0, 1), &motion);
  }();
  return std::span(scenes).subspan(kSceneRate, static_cast<std::size_t>(seconds * kSceneRate));
}

inline Film film_of(std::span<const VolumeScene> scenes, const FilmOptions& options = {},
                    std::size_t cameras = 8) {
  return {build_volume({scenes.begin(), scenes.end()}, {.cameras = cameras}), scenes, kSceneRate,
          options};
}

// A film's footage through the live capture, scored from a time on.
struct LiveRun {
  LiveRun(const Film& film, const Footage& footage, double scored_from_s = 0)
      : LiveRun(film, film.rig(), footage, scored_from_s) {}
  LiveRun(const Film& film, const Rig& rig, const Footage& footage, double scored_from_s = 0)
      : stage(rig, {.rate = film.rate()}), score(film) {
    for (std::size_t image = 0; image < film.image_count(); ++image) {
      const double time_s = film.exposed_s(0, image);
      const std::vector<Vec3>& points = stage.reconstruct(frame_of(footage, image)).points;
      for (const Notice& notice : stage.notices()) notices.emplace_back(time_s, notice);
      if (time_s < scored_from_s) continue;
      std::vector<Sample> columns;
      for (std::size_t i = 0; i < points.size(); ++i) {
        columns.resize(std::max(columns.size(), stage.trajectories()[i] + 1));
        columns[stage.trajectories()[i]] = points[i];
      }
      score.add(time_s - stage.delay_s(), columns);
    }
  }

  bool gave(const std::string& kind) const {
    return std::ranges::any_of(notices,
                               [&](const auto& given) { return given.second.kind == kind; });
  }

  Reconstructor stage;
  PointScore score;
  std::vector<std::pair<double, Notice>> notices;
};

struct OfflineRun {
  OfflineRun(const Film& film, const Footage& footage)
      : points(reconstruct_take(film.rig(), stored(footage), {.rate = film.rate()})), score(film) {
    score.add(points.take);
  }

  TakePoints points;
  PointScore score;
};

inline testing::AssertionResult is_good(const PointScore& score, double error_mm,
                                        double found = 0.99, double ghosts = 0.001) {
  const bool good = score.found_share() > found && 1e3 * score.error_m() < error_mm &&
                    score.ghost_share() < ghosts;
  return testing::AssertionResult(good)
         << "found " << score.found_share() << ", error " << 1e3 * score.error_m() << " mm, ghosts "
         << score.ghost_share();
}

}  // namespace sinew::test
