#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/camera/centroids.hpp"
#include "sim/volume.hpp"

namespace sinew::sim {

// A knock that turns a camera about a random axis, and shifts it by 5 mm for each degree.
struct Bump {
  std::size_t camera = 0;
  double time_s = 0;
  double angle = radians(2);
};

// The faults of real cameras. The first camera keeps the scenes' time exactly.
struct FilmOptions {
  // Images a second; 0 for the rate of the scenes.
  double rate = 0;
  // Each other camera exposes up to half a frame early or late, and its period is off by up to the
  // share `drift`.
  bool free_running = false;
  double drift = 100e-6;
  // Each other camera also starts up to this many whole frames early or late.
  int stagger_frames = 0;
  double exposure_s = 0;
  // The standard deviation of the time stamps.
  double jitter_s = 0;
  // Each camera stamps by the clock that drives its shutter, which has any origin.
  bool own_clocks = false;
  // Fixed glints in each camera's image.
  std::size_t reflections = 0;
  std::optional<Bump> bump;
  std::uint64_t seed = 1;
  // From an image's top row to its bottom one.
  double readout_s = 0;
  // That of every second camera; 0 for the same.
  double second_rate = 0;
  // Each other camera's rate swings by this share, every two seconds.
  double rate_swing = 0;
};

// What each camera of a rig sees of the scenes, and when. The scenes must outlive it.
class Film {
 public:
  Film(Rig rig, std::span<const VolumeScene> scenes, double scene_rate,
       const FilmOptions& options = {});

  // As it was before any bump.
  const Rig& rig() const { return rig_; }
  const Camera& camera_at(std::size_t camera, double time_s) const;
  double rate() const { return rate_; }
  double rate_of(std::size_t camera) const {
    return camera % 2 == 1 && options_.second_rate > 0 ? options_.second_rate : rate_;
  }
  std::size_t image_count(std::size_t camera = 0) const;

  // The middle of an exposure, in the scenes' time.
  double exposed_s(std::size_t camera, std::size_t image) const;
  // Without stamps, an image's time is its number over the rate, as in a plain video.
  bool has_stamps() const {
    return options_.jitter_s > 0 || options_.own_clocks || options_.rate_swing > 0;
  }
  double stamp_s(std::size_t camera, std::size_t image) const { return stamps_s_[camera][image]; }

  // Markers move on cubics between the scenes, and keep their speed past both ends.
  VolumeScene scene_at(double time_s) const;
  // The markers, then the reflections.
  std::vector<Spot> spots(std::size_t camera, std::size_t image) const;

  // The centroids that the blob detector finds in the rendered images.
  Footage detected_footage() const;
  // Much quicker: each spot's own centre with Gaussian noise, even where spots touch.
  Footage ideal_footage(double noise_px) const;

 private:
  struct Shutter {
    double first_s = 0;
    double period_s = 0;
  };

  Sample sample(std::size_t column, std::ptrdiff_t scene) const;
  Vec3 position_at(std::size_t column, double time_s, std::ptrdiff_t seen_in) const;
  void add_shutter(const Camera& camera, double time_s, std::size_t column, Spot& spot) const;
  std::ptrdiff_t nearest_scene(double time_s) const;

  Rig rig_;
  std::span<const VolumeScene> scenes_;
  double scene_rate_;
  FilmOptions options_;
  double rate_;
  std::vector<Shutter> shutters_;
  std::vector<std::vector<double>> stamps_s_;
  std::vector<std::vector<Spot>> reflections_;
  Camera bumped_;
};

}  // namespace sinew::sim
