#include "calibration/poses/pairing.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

#include "core/math/statistics.hpp"

namespace sinew::calibration {
namespace {

std::vector<RayPair> ray_pairs(const TrackPair& pair, double offset_s) {
  const bool single = pair.target->reversible || pair.target->points.size() == 1;
  std::vector<RayPair> rays;
  for (const PairedView& view : pair.views(offset_s, single ? 100 : 50)) {
    if (single) {
      // The middle of a target is the same whichever way round it is.
      rays.emplace_back((view.first.front() + view.first.back()) / 2,
                        (view.second.front() + view.second.back()) / 2);
    } else {
      rays.emplace_back(view.first.front(), view.second.front());
      rays.emplace_back(view.first.back(), view.second.back());
    }
  }
  return rays;
}

}  // namespace

EpipolarFit fit_epipolar(std::span<const RayPair> rays) {
  using Vec9 = Eigen::Matrix<double, 9, 1>;
  using Mat9 = Eigen::Matrix<double, 9, 9>;
  if (rays.size() < 24) return {};
  std::vector<double> errors(rays.size());
  double misfit = 1;
  Vec9 entries = Vec9::LinSpaced(1, 2);
  for (int pass = 0; pass < 4; ++pass) {
    Mat9 normal = 1e-13 * Mat9::Identity();
    for (std::size_t i = 0; i < rays.size(); ++i) {
      const Mat3 outer = rays[i].second * rays[i].first.transpose();
      const Vec9 row = Vec9(outer.data()) / std::sqrt(1 + square(errors[i] / misfit));
      normal += row.lazyProduct(row.transpose());
    }
    // Inverse iteration finds the eigenvector of the least eigenvalue.
    const Eigen::LDLT<Mat9> factors(normal);
    for (int i = 0; i < 4; ++i) entries = factors.solve(entries).normalized();
    for (std::size_t i = 0; i < rays.size(); ++i) {
      errors[i] = std::abs(epipolar_error(Mat3(entries.data()), rays[i].first, rays[i].second));
    }
    misfit = quantile(errors, 0.6) + 1e-9;
  }
  return std::isfinite(misfit) ? EpipolarFit{Mat3(entries.data()), misfit} : EpipolarFit{};
}

std::vector<const TargetView*> TrackPair::shared(double offset_s, std::size_t most) const {
  std::vector<const TargetView*> found;
  for (const std::size_t i : spaced_indices(first->views.size(), most)) {
    const TargetView& view = first->views[i];
    if (view_near(*second, view.time_s + offset_s) != nullptr) found.push_back(&view);
  }
  return found;
}

std::vector<PairedView> TrackPair::views(double offset_s, std::size_t most) const {
  const std::vector<const TargetView*> candidates = shared(offset_s, 12 * most);
  std::vector<PairedView> paired;
  for (const std::size_t i : spaced_indices(candidates.size(), most)) {
    const TargetView& view = *candidates[i];
    const auto glimpses = glimpses_at(*second, view.time_s + offset_s);
    PairedView both{view.time_s};
    for (std::size_t point = 0; point < glimpses.size(); ++point) {
      if (!view.pixels[point] || !glimpses[point]) continue;
      both.points.push_back(point);
      both.first.emplace_back(view.pixels[point]->homogeneous());
      both.second.emplace_back(glimpses[point]->pixel.homogeneous());
    }
    if (both.points.size() >= std::min<std::size_t>(glimpses.size(), 4)) {
      paired.push_back(std::move(both));
    }
  }
  return paired;
}

std::vector<double> likely_offsets(const TrackPair& pair, double most_offset_s) {
  // A waved arm moves little enough in this time for the misfit to change smoothly.
  constexpr double kSearchStepS = 0.04;
  const auto misfit_at = [&](double offset) {
    // Any short stretch fits by chance. Of a camera that sees the wand late, most offsets share
    // one.
    const std::size_t looked_at = std::min<std::size_t>(pair.first->views.size(), 400);
    const double shared = static_cast<double>(pair.shared(offset, looked_at).size()) /
                          std::max<double>(looked_at, 1) * pair.first->views.size();
    if (8 * shared < std::min(pair.first->views.size(), pair.second->views.size()))
      return EpipolarFit().misfit;
    return fit_epipolar(ray_pairs(pair, offset)).misfit;
  };
  const int steps = static_cast<int>(std::ceil(most_offset_s / kSearchStepS));
  std::vector<double> misfits;
  for (int i = -steps; i <= steps; ++i) misfits.push_back(misfit_at(i * kSearchStepS));

  std::vector<std::pair<double, double>> dips;
  for (std::size_t i = 0; i < misfits.size(); ++i) {
    const bool lowest = (i == 0 || misfits[i] < misfits[i - 1]) &&
                        (i + 1 == misfits.size() || misfits[i] <= misfits[i + 1]);
    if (lowest) dips.emplace_back(misfits[i], (static_cast<int>(i) - steps) * kSearchStepS);
  }
  std::ranges::sort(dips);
  dips.resize(std::min<std::size_t>(dips.size(), 8));
  for (auto& dip : dips) {
    for (int halving = 1; halving <= 7; ++halving) {
      const double middle = dip.second;
      for (const double side : {-kSearchStepS, kSearchStepS}) {
        const double offset = middle + std::ldexp(side, -halving);
        dip = std::min(dip, {misfit_at(offset), offset});
      }
    }
  }
  std::ranges::sort(dips);
  std::vector<double> offsets;
  for (const auto& [misfit, offset] : dips) {
    if (offsets.size() < 3) offsets.push_back(offset);
  }
  return offsets;
}

}  // namespace sinew::calibration
