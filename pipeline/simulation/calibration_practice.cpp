#include "pipeline/simulation/calibration_practice.hpp"

#include "core/math/statistics.hpp"
#include "formats/calibration/rig_file.hpp"
#include "pipeline/simulation/film_writer.hpp"
#include "sim/calibration_props.hpp"

namespace sinew::pipeline {
namespace {

constexpr double kPracticeRate = 60;
constexpr double kLeastReachM = 0.6;
constexpr double kMarkerRadiusM = 0.007;

// Nearly all that the take's markers reach.
Eigen::AlignedBox3d volume_of(const SimulatedTake& take) {
  Eigen::AlignedBox3d volume;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double> places;
    for (const std::size_t frame : spaced_indices(take.scenes.size(), 500)) {
      for (const Vec3& marker : take.scenes[frame].markers) places.push_back(marker[axis]);
    }
    volume.min()[axis] = quantile(places, 0.01);
    volume.max()[axis] = quantile(places, 0.99);
  }
  return volume;
}

MarkerTake l_frame_at(const Vec3& corner) {
  MarkerTake frame{kPracticeRate, {1}, {"corner", "long", "short"}, 60};
  for (std::size_t f = 0; f < frame.frame_count; ++f) {
    for (const Vec3& arm : {Vec3(0, 0, 0), Vec3(0, 0, 0.4), Vec3(0.3, 0, 0)})
      frame.samples.emplace_back(corner + arm);
  }
  return frame;
}

}  // namespace

void write_practice(const SimulatedTake& take, const sim::Film& film,
                    const sim::FilmOptions& options, const std::filesystem::path& folder,
                    const std::function<void(double)>& progress) {
  const auto shoot = [&](const char* name, const MarkerTake& markers) {
    sim::FilmOptions steady = options;
    steady.bump.reset();
    const std::vector<sim::VolumeScene> scenes = sim::volume_scenes(markers);
    create_directory(folder / name);
    write_film(sim::Film(film.rig(), scenes, markers.rate, steady), take.up, folder / name,
               progress);
  };
  const Eigen::AlignedBox3d volume = volume_of(take);
  shoot("wand", sim::wave_wand({.centre = volume.center(),
                                .reach = (volume.sizes() / 2).cwiseMax(kLeastReachM),
                                .rate = kPracticeRate,
                                .seed = options.seed}));
  shoot("floor", l_frame_at({volume.center().x(), kMarkerRadiusM, volume.center().z()}));

  Rig lenses = formats::read_rig(folder / "rig.toml");
  for (Camera& camera : lenses.cameras) camera.camera_from_world = {};
  formats::write_rig(folder / "lenses.toml", lenses);
}

std::vector<std::filesystem::path> practice_files(const Rig& rig) {
  std::vector<std::filesystem::path> names{"lenses.toml"};
  for (const char* folder : {"wand", "floor"}) {
    for (const std::filesystem::path& name : film_files(rig)) names.push_back(folder / name);
  }
  return names;
}

}  // namespace sinew::pipeline
