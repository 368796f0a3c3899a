#include "sim/cameras/film.hpp"

#include <algorithm>
#include <cmath>

#include "core/math/random.hpp"
#include "core/math/rotation.hpp"
#include "sim/cameras/renderer.hpp"
#include "vision/blob_detector.hpp"

namespace sinew::sim {
namespace {

std::size_t column_of(const VolumeScene& scene, std::size_t marker) {
  return scene.columns.empty() ? marker : scene.columns[marker];
}

Sample marker_in(const VolumeScene& scene, std::size_t column) {
  const auto at = std::ranges::lower_bound(scene.columns, column);
  const std::size_t marker = scene.columns.empty() ? column : at - scene.columns.begin();
  if (marker >= scene.markers.size() || column_of(scene, marker) != column) return std::nullopt;
  return scene.markers[marker];
}

Camera knocked(Camera camera, double angle, Random& random) {
  const Vec3 shift = 0.005 * degrees(angle) * random.direction();
  camera.camera_from_world =
      Rigid3{about(random.direction(), angle), shift} * camera.camera_from_world;
  return camera;
}

template <class Observe>
std::vector<Exposure> exposures_of(const Film& film, std::size_t camera, Observe observe) {
  std::vector<Exposure> exposures;
  exposures.reserve(film.image_count(camera));
  for (std::size_t image = 0; image < film.image_count(camera); ++image) {
    exposures.push_back({film.stamp_s(camera, image), static_cast<std::int64_t>(image),
                         observe(film.spots(camera, image))});
  }
  return exposures;
}

}  // namespace

Film::Film(Rig rig, std::span<const VolumeScene> scenes, double scene_rate,
           const FilmOptions& options)
    : rig_(std::move(rig)),
      scenes_(scenes),
      scene_rate_(scene_rate),
      options_(options),
      rate_(options.rate > 0 ? options.rate : scene_rate) {
  Random random(options.seed);
  for (std::size_t camera = 0; camera < rig_.cameras.size(); ++camera) {
    const double fraction = random.uniform(-0.5, 0.5);
    const double drift = random.uniform(-options.drift, options.drift);
    const double whole = std::round(random.uniform(-1, 1) * options.stagger_frames);
    Shutter& shutter =
        shutters_.emplace_back(Shutter{camera > 0 ? whole / rate_ : 0, 1 / rate_of(camera)});
    if (camera == 0 || !options.free_running) continue;
    shutter = {(whole + fraction) / rate_, (1 + drift) / rate_of(camera)};
  }
  if (options.bump) {
    bumped_ = knocked(rig_.cameras.at(options.bump->camera), options.bump->angle, random);
  }
  for (const Camera& camera : rig_.cameras) {
    std::vector<Spot>& glints = reflections_.emplace_back(options.reflections);
    for (Spot& glint : glints) {
      glint.pixel = {random.uniform(0.02, 0.98), random.uniform(0.02, 0.98)};
      glint.pixel.array() *= Eigen::Array2d(camera.lens.width, camera.lens.height);
      glint.radius_px = random.uniform(1, 3);
    }
  }
  const bool is_common_clock = has_stamps() && !options.own_clocks;
  for (std::size_t camera = 0; camera < rig_.cameras.size(); ++camera) {
    const double origin_s = options.own_clocks ? random.uniform(1, 10'000) : 0;
    std::vector<double>& stamps = stamps_s_.emplace_back();
    for (std::size_t image = 0; image < image_count(camera); ++image) {
      const double stamp_s =
          is_common_clock ? exposed_s(camera, image) : origin_s + image / rate_of(camera);
      // However they jitter, stamps do not run backward.
      stamps.push_back(std::max(stamp_s + random.normal(options.jitter_s),
                                stamps.empty() ? -1e9 : stamps.back() + 1e-5));
    }
  }
}

const Camera& Film::camera_at(std::size_t camera, double time_s) const {
  const auto& bump = options_.bump;
  return bump && bump->camera == camera && time_s >= bump->time_s ? bumped_ : rig_.cameras[camera];
}

std::size_t Film::image_count(std::size_t camera) const {
  if (scenes_.empty()) return 0;
  return 1 + static_cast<std::size_t>((scenes_.size() - 1) * rate_of(camera) / scene_rate_ + 1e-6);
}

double Film::exposed_s(std::size_t camera, std::size_t image) const {
  const double even_s = static_cast<double>(image) * shutters_[camera].period_s;
  const double swing_s = camera > 0 ? options_.rate_swing * std::sin(kPi * even_s) / kPi : 0;
  return shutters_[camera].first_s + even_s + swing_s;
}

std::ptrdiff_t Film::nearest_scene(double time_s) const {
  return std::lround(time_s * scene_rate_);
}

// Past an end, the path is turned about its last point.
Sample Film::sample(std::size_t column, std::ptrdiff_t scene) const {
  const std::ptrdiff_t last = std::ssize(scenes_) - 1;
  const std::ptrdiff_t end = std::clamp<std::ptrdiff_t>(scene, 0, last);
  Sample at_end = marker_in(scenes_[end], column);
  if (scene == end || !at_end) return at_end;
  const Sample mirrored =
      marker_in(scenes_[std::clamp<std::ptrdiff_t>(2 * end - scene, 0, last)], column);
  return mirrored ? Sample(2 * *at_end - *mirrored) : at_end;
}

// Lagrange's polynomial through those of the four nearest scenes that no gap parts from `seen_in`.
Vec3 Film::position_at(std::size_t column, double time_s, std::ptrdiff_t seen_in) const {
  const double at = time_s * scene_rate_;
  const auto before = static_cast<std::ptrdiff_t>(std::floor(at));
  std::ptrdiff_t first = seen_in;
  std::ptrdiff_t last = seen_in;
  while (first > before - 1 && sample(column, first - 1)) --first;
  while (last < before + 2 && sample(column, last + 1)) ++last;
  first = std::max(first, std::min(last, before + 2) - 3);
  last = std::min(last, first + 3);
  Vec3 position = Vec3::Zero();
  for (std::ptrdiff_t scene = first; scene <= last; ++scene) {
    double weight = 1;
    for (std::ptrdiff_t other = first; other <= last; ++other) {
      if (other != scene) weight *= (at - other) / static_cast<double>(scene - other);
    }
    position += weight * sample(column, scene).value();
  }
  return position;
}

VolumeScene Film::scene_at(double time_s) const {
  const std::ptrdiff_t nearest = nearest_scene(time_s);
  VolumeScene scene = scenes_[std::clamp<std::ptrdiff_t>(nearest, 0, std::ssize(scenes_) - 1)];
  while (scene.columns.size() < scene.markers.size()) scene.columns.push_back(scene.columns.size());
  const bool is_exact = std::abs(time_s * scene_rate_ - nearest) < 1e-6;
  for (std::size_t i = 0; i < scene.markers.size(); ++i) {
    scene.markers[i] = is_exact ? sample(scene.columns[i], nearest).value()
                                : position_at(scene.columns[i], time_s, nearest);
  }
  return scene;
}

void Film::add_shutter(const Camera& camera, double time_s, std::size_t column, Spot& spot) const {
  const auto pixel_at = [&](double later_s) {
    return camera.project(position_at(column, time_s + later_s, nearest_scene(time_s)))
        .value_or(spot.pixel);
  };
  double row_s = 0;
  for (int round = 0; round < 3 && options_.readout_s != 0; ++round) {
    row_s = options_.readout_s * camera.lens.from_middle(spot.pixel).y();
    spot.pixel = pixel_at(row_s);
  }
  if (options_.exposure_s > 0)
    spot.sweep_px =
        pixel_at(row_s + options_.exposure_s / 2) - pixel_at(row_s - options_.exposure_s / 2);
}

std::vector<Spot> Film::spots(std::size_t camera, std::size_t image) const {
  const double time_s = exposed_s(camera, image);
  const Camera& posed = camera_at(camera, time_s);
  const VolumeScene scene = scene_at(time_s);
  std::vector<Spot> spots = visible_spots(posed, scene);
  for (Spot& spot : spots) add_shutter(posed, time_s, scene.columns[spot.marker], spot);
  // Glints belong to the room, so they turn with a camera that is knocked.
  const Camera& first = rig_.cameras[camera];
  for (Spot glint : reflections_[camera]) {
    constexpr double kGlintDistanceM = 6;
    const Vec3 local = kGlintDistanceM * first.lens.to_ideal(glint.pixel).homogeneous();
    if (const auto pixel = posed.project(first.camera_from_world.inverse() * local)) {
      glint.pixel = *pixel;
      spots.push_back(glint);
    }
  }
  return spots;
}

Footage Film::detected_footage() const {
  Footage footage;
  vision::BlobDetector detector;
  for (const Camera& camera : rig_.cameras) {
    Renderer sensor(camera.lens.width, camera.lens.height, footage.size());
    footage.push_back(exposures_of(*this, footage.size(), [&](const std::vector<Spot>& spots) {
      return detector.detect(sensor.render(spots));
    }));
  }
  return footage;
}

Footage Film::ideal_footage(double noise_px) const {
  Random random(options_.seed);
  const auto centres = [&](const std::vector<Spot>& spots) {
    std::vector<Centroid> centroids;
    centroids.reserve(spots.size());
    for (const Spot& spot : spots) {
      centroids.push_back({spot.pixel + Vec2{random.normal(noise_px), random.normal(noise_px)},
                           kPi * square(spot.radius_px + 1)});
    }
    return centroids;
  };
  Footage footage;
  while (footage.size() < rig_.cameras.size()) {
    footage.push_back(exposures_of(*this, footage.size(), centres));
  }
  return footage;
}

}  // namespace sinew::sim
