#include "pipeline/simulation/simulated_take.hpp"

#include <spdlog/spdlog.h>

#include "core/math/statistics.hpp"
#include "formats/file.hpp"
#include "formats/image_times.hpp"
#include "formats/marker_sets.hpp"
#include "pipeline/offline/solve_take.hpp"
#include "pipeline/offline/take.hpp"
#include "sim/performer.hpp"

namespace sinew::pipeline {
namespace {

SimulatedTake simulated_actors(const Take& take) {
  const MarkerTake& first = take.performances.at(0).markers;
  SimulatedTake staged{first.rate, std::vector<sim::VolumeScene>(first.frame_count),
                       take.up,    take.performances.size(),
                       {},         take.left_out};
  for (const Performance& performance : take.performances) {
    const Motion motion = solve_take(performance.actor, performance.markers).motion;
    const std::vector<sim::VolumeScene> scenes = sim::volume_scenes(performance.markers, &motion);
    for (std::size_t i = 0; i < scenes.size(); ++i) {
      std::ranges::copy(scenes[i].markers, std::back_inserter(staged.scenes[i].markers));
      std::ranges::copy(scenes[i].body, std::back_inserter(staged.scenes[i].body));
      for (const std::size_t column : scenes[i].columns) {
        staged.scenes[i].columns.push_back(staged.names.size() + column);
      }
    }
    std::ranges::copy(performance.markers.names, std::back_inserter(staged.names));
  }
  return staged;
}

SimulatedTake simulated_performer(int finger_markers) {
  constexpr double kRate = 60;
  const Actor actor =
      sim::make_actor(formats::built_in_marker_set("CMU"), {.finger_markers = finger_markers});
  const Motion motion = sim::perform(actor.skeleton, kRate, 1);
  const MarkerTake markers = sim::record_markers(actor, motion, 0, 1);
  return {kRate, sim::volume_scenes(markers, &motion), UpAxis::kPlusY, 1, markers.names};
}

// With no body to go by: whichever of the two usual axes has its lowest points nearer to zero.
UpAxis up_axis_by_floor(const MarkerTake& take) {
  const auto lowest = [&](int axis) {
    std::vector<double> heights;
    for (const Vec3& point : seen_points(take.samples)) heights.push_back(point[axis]);
    return std::abs(quantile(std::move(heights), 0.01));
  };
  return lowest(1) < lowest(2) ? UpAxis::kPlusY : UpAxis::kPlusZ;
}

SimulatedTake simulated_points(const formats::MarkerFile& file, std::optional<UpAxis> up) {
  SimulatedTake staged{.rate = file.take.rate};
  std::vector<std::size_t> columns =
      measured_columns(file.take, file.model_outputs, staged.left_out);
  std::erase_if(staged.left_out, [](const LeftOut& point) { return is_unlabelled(point.name); });
  for (std::size_t column = 0; column < file.take.names.size(); ++column) {
    if (is_unlabelled(file.take.names[column])) columns.push_back(column);
  }
  MarkerTake points = select_markers(file.take, columns);
  staged.up = up ? *up : up_axis_by_floor(points);
  staged.names = points.names;
  transform(points, world_from_file(staged.up).toRotationMatrix());
  staged.scenes = sim::volume_scenes(points);
  return staged;
}

}  // namespace

SimulatedTake simulated_take(const std::filesystem::path& path, std::optional<UpAxis> up,
                             int finger_markers) {
  if (path == sim::kPerformerTake) return simulated_performer(finger_markers);
  const formats::MarkerFile file = formats::read_marker_file(path);
  try {
    return simulated_actors(load_take(file, path, {.up = up, .label = false}));
  } catch (const formats::FileError& error) {
    SimulatedTake staged = simulated_points(file, up);
    const auto is_bare = [](const sim::VolumeScene& scene) { return scene.markers.empty(); };
    if (std::ranges::all_of(staged.scenes, is_bare))
      throw formats::FileError(path, "it has no marker to film");
    spdlog::warn("filming with no body to hide the markers: {}", error.what());
    return staged;
  }
}

MarkerTake filmed_markers(const SimulatedTake& take, const sim::Film& film) {
  MarkerTake markers{.rate = film.rate(), .names = take.names, .frame_count = film.image_count()};
  markers.samples.resize(markers.frame_count * markers.names.size());
  for (std::size_t frame = 0; frame < markers.frame_count; ++frame) {
    const sim::VolumeScene scene = film.scene_at(film.exposed_s(0, frame));
    for (std::size_t i = 0; i < scene.markers.size(); ++i) {
      markers.at(frame, scene.columns[i]) = scene.markers[i];
    }
  }
  transform(markers, world_from_file(take.up).conjugate().toRotationMatrix());
  return markers;
}

}  // namespace sinew::pipeline
