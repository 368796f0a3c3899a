#include "core/cleanup/passes.hpp"
#include "core/math/statistics.hpp"

namespace sinew::inline core::cleanup {
namespace {

// A sinc in a Hann window, from its middle outward, bent so that a parabola passes unchanged. The
// cut-off is in cycles a frame.
std::vector<double> low_pass_taps(double cutoff) {
  std::vector<double> taps(std::lround(1.5 / cutoff) + 1);
  Vec3 moments = Vec3::Zero();
  for (std::size_t i = 0; i < taps.size(); ++i) {
    const double phase = 2 * kPi * cutoff * i;
    taps[i] = (i == 0 ? 1 : std::sin(phase) / phase) * square(std::cos(kPi / 2 * i / taps.size()));
    moments += (i == 0 ? 1 : 2) * taps[i] * Vec3(1, square(i), square(square(i)));
  }
  const double bend = moments[1] / moments[2];
  for (std::size_t i = 0; i < taps.size(); ++i)
    taps[i] *= (1 - bend * square(i)) / (moments[0] - bend * moments[1]);
  return taps;
}

void smooth_stretch(RepairState& bench, std::size_t marker, const FrameRange& seen,
                    const std::vector<double>& taps) {
  std::vector<Vec3> path;
  for (std::size_t f = seen.begin; f < seen.end; ++f) path.push_back(*bench.take.at(f, marker));
  const std::ptrdiff_t last = std::ssize(path) - 1;
  // Mirrored through each end, so that it keeps its pace there.
  const auto at = [&](std::ptrdiff_t i) -> Vec3 {
    if (i < 0) return 2 * path[0] - path[std::min(-i, last)];
    return i > last ? Vec3(2 * path[last] - path[std::max(2 * last - i, 0L)]) : path[i];
  };
  std::vector<Vec3> rest;
  std::vector<double> sizes;
  for (std::ptrdiff_t i = 0; i <= last; ++i) {
    Vec3 smooth = taps[0] * path[i];
    for (std::ptrdiff_t k = 1; k < std::ssize(taps); ++k)
      smooth += taps[k] * (at(i - k) + at(i + k));
    sizes.push_back(rest.emplace_back(path[i] - smooth).norm());
  }
  const double noise = median(sizes) + 1e-9;
  const std::ptrdiff_t reach = std::ssize(taps) / 2 + 1;
  for (std::ptrdiff_t i = 0; i <= last; ++i) {
    double kept = 0;
    for (std::ptrdiff_t k = std::max(i - reach, 0L); k <= std::min(i + reach, last); ++k) {
      if (sizes[k] < 3 * noise) continue;
      const double fade = square(std::cos(kPi / 2 * (k - i) / (reach + 1)));
      kept = std::max(kept, fade * std::min((sizes[k] / noise - 3) / 3, 1.0));
    }
    if (!bench.is_locked(seen.begin + i, marker))
      *bench.take.at(seen.begin + i, marker) -= (1 - kept) * rest[i];
  }
}

}  // namespace

void smooth_markers(RepairState& bench, double cutoff_hz) {
  const std::vector<double> taps = low_pass_taps(cutoff_hz / bench.take.rate);
  for (const std::size_t marker : bench.markers) {
    const auto is_seen = [&](std::size_t f) { return bench.take.at(f, marker).has_value(); };
    for (const FrameRange& seen : ranges_where(bench.all_frames(), is_seen)) {
      if (seen.size() > taps.size()) smooth_stretch(bench, marker, seen, taps);
    }
  }
}

}  // namespace sinew::inline core::cleanup
