#include "pipeline/cameras/camera_delivery.hpp"

#include "core/math/statistics.hpp"
#include "formats/image_times.hpp"

namespace sinew::pipeline {

std::vector<CameraDelivery> measure_delivery(FootageStream& stream, std::size_t cameras) {
  struct Tally {
    formats::ImageTime first, last;
    Spread period_s, blobs;
  };
  std::vector<Tally> tallies(cameras);
  while (const auto image = stream.next()) {
    Tally& tally = tallies.at(image->camera);
    const formats::ImageTime time{image->exposure.number, image->exposure.time_s};
    if (tally.blobs.count() == 0) tally.first = tally.last = time;
    if (time.number == tally.last.number + 1) tally.period_s.add(time.time_s - tally.last.time_s);
    tally.last = time;
    tally.blobs.add(static_cast<double>(image->exposure.centroids.size()));
  }
  double longest_s = 0;
  for (const Tally& tally : tallies) {
    longest_s = std::max(longest_s, tally.last.time_s - tally.first.time_s);
  }
  std::vector<CameraDelivery> deliveries(cameras);
  for (std::size_t i = 0; i < cameras; ++i) {
    const Tally& tally = tallies[i];
    const auto images = static_cast<std::int64_t>(tally.blobs.count());
    if (images == 0) continue;
    deliveries[i] = {static_cast<std::size_t>(images), longest_s > 0 ? (images - 1) / longest_s : 0,
                     tally.last.number - tally.first.number + 1 - images,
                     tally.period_s.deviation(), tally.blobs.mean()};
  }
  return deliveries;
}

}  // namespace sinew::pipeline
