#include "core/reconstruct/paths/path_tracer.hpp"

#include "core/math/statistics.hpp"

namespace sinew::inline core {
namespace {

constexpr std::size_t kFewestSeeds = 3;
constexpr double kLongestBridgeS = 0.2;
// A column whose point swerves by more, in m/s² or in metres, has gone to another marker.
constexpr double kWildestSwerve = 300;
constexpr double kSmallestJumpM = 0.02;

// A blob is taken within this many standard deviations, of a path that is at least this sure.
constexpr double kGateSigmas = 3.5;
constexpr double kWidestSigmaM = 0.03;
constexpr double kLeastGatePx = 0.35;
constexpr double kLeastPathNoisePx = 0.03;
constexpr double kSurePathM = 0.004;
// A point is written if it is this sure. Noisy cameras never are very.
constexpr double kWrittenPathM = 0.009;
constexpr double kWrittenPathMPerPx = 0.01;
constexpr double kOneMarkerM = 0.009;
constexpr std::size_t kFewestSightings = 6;

std::vector<FrameRange> seed_runs(const MarkerTake& take, std::size_t column,
                                  const FrameRange& frames) {
  const double jump_m = kSmallestJumpM + kWildestSwerve / square(take.rate);
  std::vector<FrameRange> runs;
  for (std::size_t f = frames.begin; f < frames.end; ++f) {
    const Sample& point = take.at(f, column);
    if (!point) continue;
    bool goes_on =
        !runs.empty() && static_cast<double>(f - runs.back().end) < kLongestBridgeS * take.rate;
    if (goes_on && runs.back().end == f && runs.back().size() > 1 && take.at(f - 2, column))
      goes_on = (*point - 2 * *take.at(f - 1, column) + *take.at(f - 2, column)).norm() < jump_m;
    if (!goes_on) runs.push_back({f, f});
    runs.back().end = f + 1;
  }
  std::erase_if(runs, [](const FrameRange& run) { return run.size() < kFewestSeeds; });
  return runs;
}

// Two cameras have seen it at about this time, and it has been seen on both sides of it.
bool is_borne_out(const MarkerPath& path, std::span<const BlobImage> images, double time) {
  constexpr double kNearFrames = 2.1;
  constexpr double kBeyondFrames = 0.6;
  const auto time_of = [&](const PathBlob& one) { return images[one.image].time; };
  const auto first = std::ranges::lower_bound(path.sightings, time - kNearFrames, {}, time_of);
  const auto end = std::ranges::upper_bound(path.sightings, time + kNearFrames, {}, time_of);
  if (first == end || time_of(*first) > time + kBeyondFrames ||
      time_of(end[-1]) < time - kBeyondFrames)
    return false;
  return std::any_of(first, end, [&](const PathBlob& one) {
    return images[one.image].pinhole.camera != images[first->image].pinhole.camera;
  });
}

}  // namespace

PathTracer::PathTracer(const MarkerTake& seeds, const FrameRange& frames, std::size_t cameras,
                       double noise_px)
    : noises_px_(cameras, std::max(noise_px, kLeastPathNoisePx)) {
  for (std::size_t column = 0; column < seeds.names.size(); ++column) {
    for (const FrameRange& run : seed_runs(seeds, column, frames))
      paths_.emplace_back(seeds, column, run, band_);
  }
}

double PathTracer::blob_noise_px(const BlobImage& image, const TimedBlob& blob) const {
  return noises_px_[image.pinhole.camera] * (1 + blob.smear_px / 3);
}

void PathTracer::add_claims(const BlobImage& image, std::size_t path) {
  const MarkerPath& own = paths_[path];
  const Pinhole& pinhole = image.pinhole;
  Vec3 local = pinhole.local(own.position(own.instant(image.time)));
  if (local.z() < 0.05) return;
  const double time =
      image.time + std::clamp(image.late_per_px.dot(pinhole.pixel_of(local)), -2.0, 2.0);
  const MarkerPath::Instant instant = own.instant(time);
  const Mat3 covariance = own.covariance(instant);
  local = pinhole.local(own.position(instant));
  const Eigen::Matrix<double, 2, 3> slopes = pinhole.slopes(local) * pinhole.rotation;
  const Eigen::Matrix2d spread = slopes * covariance * slopes.transpose();
  if (!(spread.trace() < square(kWidestSigmaM * pinhole.focal_px / local.z()))) return;
  const Vec2 pixel = pinhole.pixel_of(local);
  const Vec2 velocity = slopes * own.velocity(instant);
  crossings_.push_back({path, pixel.cast<float>(), covariance.trace() < square(kSurePathM)});

  const double least_px = kLeastGatePx + noises_px_[pinhole.camera];
  const double reach_px =
      kGateSigmas * (std::sqrt(spread.trace()) + least_px) + 0.1 * velocity.norm();
  image.index.for_each_near(
      crossings_.back().pixel, static_cast<float>(reach_px), [&](int at, float) {
        const TimedBlob& blob = image.blobs[at];
        const Vec2 miss = blob.pixel.cast<double>() - pixel - (blob.time - time) * velocity;
        const double noise_px = blob_noise_px(image, blob);
        const Eigen::Matrix2d whole =
            spread + square(kLeastGatePx + noise_px) * Eigen::Matrix2d::Identity();
        const double sigmas = miss.dot(whole.inverse() * miss);
        if (sigmas > square(kGateSigmas)) return;
        const double open =
            spread.trace() / (spread.trace() + miss.squaredNorm() + square(noise_px));
        claims_.push_back(
            {sigmas + std::log(whole.determinant()), crossings_.size() - 1, at, open / 2});
      });
}

void PathTracer::give_blobs(std::size_t image) {
  const BlobImage& own = images_[image];
  crossings_.clear();
  claims_.clear();
  for (std::size_t path = 0; path < paths_.size(); ++path) {
    if (own.time >= paths_[path].begin() && own.time <= paths_[path].end()) add_claims(own, path);
  }
  std::ranges::sort(claims_, {}, &Claim::cost);
  std::vector<char> is_taken(own.blobs.size());
  std::erase_if(claims_, [&](const Claim& claim) {
    if (crossings_[claim.crossing].has_blob || is_taken[claim.blob] != 0) return true;
    crossings_[claim.crossing].has_blob = true;
    is_taken[claim.blob] = 1;
    return false;
  });
  for (const Claim& claim : claims_) {
    const TimedBlob& blob = own.blobs[claim.blob];
    double noise_px = blob_noise_px(own, blob);
    // Another marker may be in it too, and pull it aside.
    for (const Crossing& other : crossings_) {
      const float apart_px = (other.pixel - blob.pixel).norm();
      if (other.is_sure && !other.has_blob && apart_px < blob.extent_px)
        noise_px += std::min(apart_px, 0.2F + blob.smear_px);
    }
    paths_[crossings_[claim.crossing].path].sightings.push_back(
        {static_cast<std::uint32_t>(image), static_cast<std::uint32_t>(claim.blob), noise_px,
         claim.trust});
  }
}

void PathTracer::measure_noise() {
  // The paths have taken up some of each error.
  constexpr double kNoisePerMedian = 1.3;
  std::vector<std::vector<float>> errors(noises_px_.size());
  std::vector<float> all;
  for (const MarkerPath& path : paths_) {
    for (const std::size_t i :
         spaced_indices(path.sightings.size(), 1 + path.sightings.size() / 5)) {
      const PathBlob& sighting = path.sightings[i];
      all.push_back(static_cast<float>(path.term(sighting, images_).residual.norm()));
      errors[images_[sighting.image].pinhole.camera].push_back(all.back());
    }
  }
  error_px_ = median(std::move(all));
  for (std::size_t camera = 0; camera < errors.size(); ++camera)
    noises_px_[camera] = std::max(
        kNoisePerMedian * std::max(median(errors[camera]), 0.7 * error_px_), kLeastPathNoisePx);
}

void PathTracer::trace(std::vector<BlobImage> images, int rounds) {
  images_ = std::move(images);
  for (int round = 0; round < rounds; ++round) {
    for (MarkerPath& path : paths_) path.sightings.clear();
    for (std::size_t image = 0; image < images_.size(); ++image) give_blobs(image);
    std::erase_if(paths_,
                  [](const MarkerPath& path) { return path.sightings.size() < kFewestSightings; });
    for (MarkerPath& path : paths_) path.fit(images_, band_);
    measure_noise();
  }
}

void PathTracer::write(const FrameRange& frames, std::vector<std::vector<Sample>>& rows) const {
  // The column of each path whose own was taken.
  std::vector<std::size_t> columns(paths_.size());
  std::ranges::transform(paths_, columns.begin(), &MarkerPath::column);
  std::vector<std::tuple<double, std::size_t, Vec3>> points;
  for (std::size_t f = frames.begin; f < frames.end; ++f) {
    const auto time = static_cast<double>(f);
    points.clear();
    for (std::size_t p = 0; p < paths_.size(); ++p) {
      const MarkerPath& path = paths_[p];
      if (time < path.begin() || time > path.end() || !is_borne_out(path, images_, time)) continue;
      const MarkerPath::Instant instant = path.instant(time);
      const double variance = path.covariance(instant).trace();
      if (variance < square(kWrittenPathM + kWrittenPathMPerPx * error_px_))
        points.emplace_back(variance, p, path.position(instant));
    }
    std::ranges::sort(points, {}, [](const auto& point) { return std::get<0>(point); });
    std::vector<Sample>& row = rows[f];
    std::vector<std::pair<std::size_t, Vec3>> displaced;
    std::vector<Vec3> kept;
    for (const auto& [variance, p, point] : points) {
      if (std::ranges::any_of(
              kept, [at = point](const Vec3& other) { return (other - at).norm() < kOneMarkerM; }))
        continue;
      kept.push_back(point);
      row.resize(std::max(row.size(), columns[p] + 1));
      if (row[columns[p]])
        displaced.emplace_back(p, point);
      else
        row[columns[p]] = point;
    }
    for (const auto& [p, point] : displaced) {
      row.emplace_back();
      columns[p] = std::ranges::find(row, false, &Sample::has_value) - row.begin();
      row[columns[p]] = point;
    }
  }
}

}  // namespace sinew::inline core
