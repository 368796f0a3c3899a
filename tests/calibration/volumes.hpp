#pragma once

#include "calibration/poses/poses.hpp"
#include "calibration/wand_finder.hpp"
#include "sim/calibration_props.hpp"
#include "sim/cameras/film.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew::test {

// A take, and the true cameras that film it.
struct WavedVolume {
  MarkerTake take;
  Rig rig;

  explicit WavedVolume(const WandSweep& sweep = {}, std::size_t cameras = 6)
      : take(wave_wand(sweep)), rig(build_volume(volume_scenes(take), {.cameras = cameras})) {}

  Footage film(const FilmOptions& options = {}, double noise_px = 0.1) const {
    const std::vector<VolumeScene> scenes = volume_scenes(take);
    return Film(rig, scenes, take.rate, options).ideal_footage(noise_px);
  }

  Rig lenses() const {
    Rig unposed = rig;
    for (Camera& camera : unposed.cameras) camera.camera_from_world = {};
    return unposed;
  }
};

inline calibration::Target usual_wand() { return calibration::wand_target(WandSweep().places_m); }

inline std::vector<calibration::TargetTrack> tracks_of(const Rig& rig, const Footage& footage,
                                                       const calibration::Target& target) {
  std::vector<calibration::TargetTrack> tracks(footage.size());
  for (std::size_t i = 0; i < footage.size(); ++i) {
    tracks[i] = find_wand(footage[i], rig.cameras[i].lens, target);
  }
  return tracks;
}

inline calibration::PoseResult calibrate_from(const Rig& lenses, const Footage& footage,
                                              const calibration::Target& target = usual_wand(),
                                              const calibration::PoseOptions& options = {}) {
  return calibrate_poses(lenses, tracks_of(lenses, footage, target), target, options);
}

inline double camera_distance(const Rig& rig, std::size_t a, std::size_t b) {
  return (rig.cameras.at(a).position() - rig.cameras.at(b).position()).norm();
}

// The largest error of a distance between two cameras: in metres, or as a share of it.
inline double worst_distance_error(const Rig& found, const Rig& truth, bool as_share = false) {
  double worst = 0;
  for (std::size_t a = 0; a < truth.cameras.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      const double distance = camera_distance(truth, a, b);
      const double error = std::abs(camera_distance(found, a, b) - distance);
      worst = std::max(worst, as_share ? error / distance : error);
    }
  }
  return worst;
}

// Each as "kind camera".
inline std::vector<std::string> findings(const std::vector<Notice>& notices) {
  std::vector<std::string> words(notices.size());
  std::ranges::transform(notices, words.begin(), [](const Notice& notice) {
    return notice.subject.empty() ? notice.kind : notice.kind + " " + notice.subject;
  });
  return words;
}

}  // namespace sinew::test
