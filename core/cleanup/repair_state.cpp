#include "core/cleanup/repair_state.hpp"

#include "core/cleanup/fills.hpp"
#include "core/math/statistics.hpp"

namespace sinew::inline core::cleanup {
namespace {

constexpr std::size_t kLinkFrames = 300;
constexpr std::size_t kMostMarkerLinks = 24;
constexpr std::size_t kWitnessLinks = 7;
constexpr double kWorstStrain = 16;

// From quantiles, so that swaps and spikes in a fifth of the frames change little.
MarkerLink link_of(std::size_t other, std::vector<float> lengths) {
  const auto length = static_cast<float>(quantile_in_place<float>(lengths, 0.5));
  for (float& each : lengths) each = std::abs(each - length);
  return {other, length, quantile(std::move(lengths), 0.7)};
}

}  // namespace

RepairState::RepairState(MarkerTake& repaired, std::vector<std::size_t> columns)
    : take(repaired),
      markers(std::move(columns)),
      time_kernel(make_time_kernel(take)),
      filled(take.samples.size()),
      locked_(filled) {}

std::size_t RepairState::frames_in(double seconds) const {
  return std::max(1L, std::lround(seconds * take.rate));
}

FrameRange RepairState::around(const FrameRange& frames, std::size_t margin) const {
  return {frames.begin - std::min(frames.begin, margin),
          std::min(frames.end + margin, take.frame_count)};
}

std::vector<FrameRange> RepairState::gaps_of(std::size_t marker) const {
  return ranges_where(all_frames(), [&](std::size_t frame) {
    return !take.at(frame, marker) && !is_locked(frame, marker);
  });
}

void RepairState::measure_links() {
  links_.assign(take.names.size(), {});
  const MarkerTake samples = select_frames(take, spaced_indices(take.frame_count, kLinkFrames));
  // A column for each axis of each marker, with NaN where it is missing.
  Eigen::ArrayXXf places(samples.frame_count, 3 * take.names.size());
  for (std::size_t f = 0; f < samples.frame_count; ++f) {
    for (const std::size_t m : markers)
      places.block<1, 3>(f, 3 * m) =
          samples.at(f, m).value_or(Vec3::Constant(NAN)).cast<float>().transpose();
  }
  Eigen::ArrayXf apart;
  for (const std::size_t a : markers) {
    for (const std::size_t b : markers) {
      if (b >= a) continue;
      const auto along = [&](int axis) {
        return (places.col(3 * a + axis) - places.col(3 * b + axis)).square();
      };
      apart = along(0) + along(1) + along(2);
      std::vector<float> lengths;
      lengths.reserve(apart.size());
      for (const float squared : apart) {
        if (!std::isnan(squared)) lengths.push_back(std::sqrt(squared));
      }
      if (lengths.size() < 5) continue;
      MarkerLink link = link_of(b, std::move(lengths));
      links_[a].push_back(link);
      link.other = a;
      links_[b].push_back(link);
    }
  }
  for (std::vector<MarkerLink>& own : links_) {
    // In a take with little motion all are steady, and then the near ones say most.
    std::ranges::sort(
        own, {}, [](const MarkerLink& link) { return link.deviation_m + 0.015 * link.length_m; });
    own.resize(std::min(own.size(), kMostMarkerLinks));
  }
}

std::span<const MarkerLink> RepairState::witnesses(std::size_t marker) const {
  return std::span(links_[marker]).first(std::min(kWitnessLinks, links_[marker].size()));
}

std::optional<double> RepairState::strain(std::size_t marker, const Vec3& point, std::size_t frame,
                                          std::size_t except) const {
  double sum = 0;
  double weights = 0;
  int count = 0;
  for (const MarkerLink& link : witnesses(marker)) {
    const Sample& witness = take.at(frame, link.other);
    if (!witness || link.other == except) continue;
    const double residual = (point - *witness).norm() - link.length_m;
    // One across a joint is often far from its usual length, and counts less.
    const double weight = 1 / (1.5 * link.deviation_m + 0.004);
    sum += weight * std::min(square(weight * residual), kWorstStrain);
    weights += weight;
    ++count;
  }
  return count >= 2 ? std::optional(sum / weights) : std::nullopt;
}

void RepairState::lock(std::size_t marker, const FrameRange& frames) {
  for (std::size_t frame = frames.begin; frame < frames.end; ++frame)
    locked_[index(frame, marker)] = true;
}

void RepairState::swap(std::size_t a, std::size_t b, const FrameRange& frames) {
  for (std::size_t frame = frames.begin; frame < frames.end; ++frame) {
    std::swap(take.at(frame, a), take.at(frame, b));
  }
}

}  // namespace sinew::inline core::cleanup
