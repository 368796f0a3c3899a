#include "core/body/markers.hpp"

#include <algorithm>

namespace sinew::inline core {

MarkerTake select_markers(const MarkerTake& take,
                          std::span<const std::optional<std::size_t>> columns) {
  MarkerTake chosen{take.rate, take.start, {}, take.frame_count, {}};
  for (const auto& column : columns) chosen.names.push_back(column ? take.names[*column] : "");
  chosen.samples.reserve(take.frame_count * columns.size());
  for (std::size_t f = 0; f < take.frame_count; ++f) {
    for (const auto& column : columns) {
      chosen.samples.push_back(column ? take.at(f, *column) : std::nullopt);
    }
  }
  return chosen;
}

MarkerTake select_markers(const MarkerTake& take, std::span<const std::size_t> columns) {
  return select_markers(take,
                        std::vector<std::optional<std::size_t>>(columns.begin(), columns.end()));
}

MarkerTake select_frames(const MarkerTake& take, std::span<const std::size_t> frames) {
  MarkerTake chosen{take.rate, take.start, take.names, frames.size(), {}};
  for (const std::size_t f : frames) {
    chosen.samples.insert(chosen.samples.end(), take.frame(f).begin(), take.frame(f).end());
  }
  return chosen;
}

void transform(MarkerTake& take, const Mat3& new_from_old) {
  for (Sample& sample : take.samples) {
    if (sample) sample = Vec3(new_from_old * *sample);
  }
}

std::size_t count_seen(std::span<const Sample> samples) {
  return static_cast<std::size_t>(
      std::ranges::count_if(samples, [](const Sample& sample) { return sample.has_value(); }));
}

std::vector<Vec3> seen_points(std::span<const Sample> samples) {
  std::vector<Vec3> points;
  for (const Sample& sample : samples) {
    if (sample) points.push_back(*sample);
  }
  return points;
}

std::vector<double> seen_shares(const MarkerTake& take) {
  std::vector<double> shares(take.names.size());
  for (std::size_t f = 0; f < take.frame_count; ++f) {
    for (std::size_t m = 0; m < shares.size(); ++m) shares[m] += take.at(f, m) ? 1 : 0;
  }
  for (double& share : shares) share /= std::max(1.0, static_cast<double>(take.frame_count));
  return shares;
}

}  // namespace sinew::inline core
