#include "calibration/floor/rests.hpp"

#include <algorithm>

#include "core/reconstruct/reconstructor.hpp"

namespace sinew::calibration {
namespace {

// A foot stays down for several times this, to either side of the middle of its step.
constexpr double kRestReachS = 0.08;
constexpr double kRestRad = 0.0012;
constexpr double kMostRests = 1200;

const Exposure& exposure_from(const std::vector<Exposure>& exposures, double time_s) {
  const auto found = std::ranges::lower_bound(exposures, time_s, {}, &Exposure::time_s);
  return found == exposures.end() ? exposures.back() : *found;
}

std::vector<Centroid> resting_blobs(const std::vector<Exposure>& exposures, const Lens& lens,
                                    double time_s) {
  if (exposures.empty()) return {};
  const double reach_px = std::max(0.8, kRestRad * lens.focal.x());
  std::vector<Centroid> blobs = exposure_from(exposures, time_s).centroids;
  for (const double other_s : {time_s - kRestReachS, time_s + kRestReachS}) {
    const std::vector<Centroid>& others = exposure_from(exposures, other_s).centroids;
    std::erase_if(blobs, [&](const Centroid& blob) {
      return std::ranges::none_of(others, [&](const Centroid& other) {
        return (other.pixel - blob.pixel).norm() < reach_px;
      });
    });
  }
  return blobs;
}

std::vector<Vec3> points_of_still_blobs(const Rig& rig, std::vector<std::vector<Centroid>> blobs) {
  // A reconstructor takes some frames to trust a point.
  constexpr int kRepeats = 10;
  ReconstructOptions options;
  options.least_tolerance_px = 2;
  Reconstructor reconstructor(rig, options);
  CentroidFrame frame{{}, std::move(blobs)};
  for (; frame.stamp.index < kRepeats; ++frame.stamp.index) reconstructor.reconstruct(frame);
  return reconstructor.reconstruct(frame).points;
}

}  // namespace

std::vector<Rest> find_rests(const Rig& rig, const Footage& footage) {
  double first_s = INFINITY;
  double last_s = -first_s;
  for (const std::vector<Exposure>& exposures : footage) {
    if (exposures.empty()) continue;
    first_s = std::min(first_s, exposures.front().time_s);
    last_s = std::max(last_s, exposures.back().time_s);
  }
  if (first_s > last_s) return {};
  std::vector<Rest> rests(
      static_cast<std::size_t>(std::min(1 + 10 * (last_s - first_s), kMostRests)));
  for (std::size_t i = 0; i < rests.size(); ++i) {
    const double time_s = std::lerp(first_s, last_s, (i + 0.5) / rests.size());
    for (std::size_t camera = 0; camera < footage.size(); ++camera) {
      rests[i].blobs.push_back(resting_blobs(footage[camera], rig.cameras[camera].lens, time_s));
    }
    rests[i].points = points_of_still_blobs(rig, rests[i].blobs);
  }
  return rests;
}

std::vector<RestingPlace> resting_places(std::span<const Rest> rests) {
  constexpr double kSamePlaceM = 0.015;
  const double one = 1.0 / rests.size();
  std::vector<RestingPlace> places;
  for (const Rest& rest : rests) {
    for (const Vec3& point : rest.points) {
      auto place = std::ranges::find_if(places, [&](const RestingPlace& other) {
        return (other.point - point).squaredNorm() < square(kSamePlaceM);
      });
      if (place == places.end()) place = places.insert(place, {point});
      place->share += one;
      place->point += (point - place->point) * one / place->share;
    }
  }
  std::ranges::stable_sort(places, std::greater(), &RestingPlace::share);
  return places;
}

}  // namespace sinew::calibration
