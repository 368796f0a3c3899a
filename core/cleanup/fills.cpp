#include "core/cleanup/fills.hpp"

#include <algorithm>

namespace sinew::inline core::cleanup {
namespace {

constexpr std::size_t kMostNeighbours = 14;
constexpr double kFlattestTriangleM = 0.02;

// The marker in the carrier's frame at one end of a gap.
struct GapEnd {
  Vec3 point;
  // A frame's step into the gap.
  Vec3 step = Vec3::Zero();
};

std::optional<GapEnd> gap_end(const MarkerTake& take, std::size_t marker, const Carrier& carrier,
                              std::ptrdiff_t frame, std::ptrdiff_t outward) {
  const auto local = [&](std::size_t f) -> Sample {
    if (f >= take.frame_count || !take.at(f, marker)) return std::nullopt;
    const std::optional<Rigid3> place = carrier(f);
    return place ? Sample(place->inverse() * *take.at(f, marker)) : std::nullopt;
  };
  const Sample point = local(frame);
  if (!point) return std::nullopt;
  return GapEnd{*point, *point - local(frame + outward).value_or(*point)};
}

}  // namespace

std::optional<Fill> carried_fill(const RepairState& bench, std::size_t marker,
                                 const FrameRange& gap, const Carrier& carrier, FillMethod method,
                                 double drift_m) {
  const auto first = gap_end(bench.take, marker, carrier, gap.begin - 1, -1);
  const auto last = gap_end(bench.take, marker, carrier, gap.end, 1);
  if (!first && !last) return std::nullopt;
  const double span = gap.size() + 1.0;
  const Vec3 start = first.value_or(last.value_or(GapEnd{})).point;
  const Vec3 chord = last.value_or(GapEnd{start}).point - start;
  // On a carrier, the pace at an end is mostly noise, and must fade soon.
  const double memory = method == FillMethod::kSpline ? HUGE_VAL : 0.04 * bench.take.rate;
  Fill fill{method};
  for (std::size_t f = gap.begin; f < gap.end; ++f) {
    const std::optional<Rigid3> place = carrier(f);
    if (!place) return std::nullopt;
    const double t = f - gap.begin + 1.0;
    const auto bend = [&](const Vec3& step, double from_end) -> Vec3 {
      return step * from_end * square(1 - from_end / span) * std::exp(-from_end / memory);
    };
    Vec3 local = start + chord * t / span;
    if (first) local += bend(first->step - chord / span, t);
    if (last) local += bend(last->step + chord / span, span - t);
    fill.points.push_back(*place * local);
  }
  fill.expected_error_m =
      drift_m * std::sqrt(std::min(span / bench.take.rate, 2.0)) * (first && last ? 1 : 2);
  return fill;
}

std::optional<Fill> spline_fill(const RepairState& bench, std::size_t marker,
                                const FrameRange& gap) {
  if (gap.begin == 0 || gap.end == bench.take.frame_count) return std::nullopt;
  auto fill = carried_fill(
      bench, marker, gap, [](std::size_t) { return Rigid3{}; }, FillMethod::kSpline, 0);
  // About what splines miss by on takes of walking and fighting.
  if (fill)
    fill->expected_error_m =
        0.15 * square((gap.size() + 1) / bench.take.rate) + 0.01 * gap.size() / bench.take.rate;
  return fill;
}

Neighbours::Neighbours(const RepairState& bench, std::size_t marker, const FrameRange& gap)
    : take_(&bench.take) {
  const FrameRange needed = bench.around(gap, 1);
  std::vector<std::pair<double, MarkerLink>> ranked;
  for (const MarkerLink& link : bench.links(marker)) {
    double made = 0;
    for (std::size_t f = needed.begin; f < needed.end && std::isfinite(made); ++f) {
      made += !take_->at(f, link.other) ? HUGE_VAL
                                        : static_cast<double>(!bench.is_measured(f, link.other));
    }
    // A filled one is as unsteady as its fill is wrong.
    const double rank = link.deviation_m + 0.015 * link.length_m + 0.005 * made / needed.size();
    if (std::isfinite(made)) ranked.emplace_back(rank, link);
  }
  std::ranges::sort(ranked, {}, &std::pair<double, MarkerLink>::first);
  for (const auto& [rank, link] : ranked) links_.push_back(link);
  links_.resize(std::min(links_.size(), kMostNeighbours));
  const auto stands_clear = [&](const MarkerLink& third) {
    return std::ranges::all_of(
        std::array{needed.begin, (gap.begin + gap.end) / 2, needed.end - 1}, [&](std::size_t f) {
          const Vec3& origin = *take_->at(f, links_[0].other);
          const Vec3 along = (*take_->at(f, links_[1].other) - origin).normalized();
          return (*take_->at(f, third.other) - origin).cross(along).norm() > kFlattestTriangleM;
        });
  };
  const auto third = links_.size() < 3
                         ? links_.end()
                         : std::find_if(links_.begin() + 2, links_.end(), stands_clear);
  if (third == links_.end()) {
    links_.clear();
  } else {
    std::rotate(links_.begin() + 2, third, third + 1);
  }
}

std::optional<Rigid3> Neighbours::world_from_local(std::size_t frame) const {
  const Sample& a = take_->at(frame, links_[0].other);
  const Sample& b = take_->at(frame, links_[1].other);
  const Sample& c = take_->at(frame, links_[2].other);
  if (!a || !b || !c || (*b - *a).cross(*c - *a).norm() < 1e-6) return std::nullopt;
  Mat3 axes;
  axes.col(0) = (*b - *a).normalized();
  axes.col(2) = axes.col(0).cross(*c - *a).normalized();
  axes.col(1) = axes.col(2).cross(axes.col(0));
  return Rigid3{Quat(axes), *a};
}

std::optional<Fill> rigid_fill(const RepairState& bench, std::size_t marker, const FrameRange& gap,
                               const Neighbours& neighbours) {
  if (neighbours.links().empty()) return std::nullopt;
  double drift_m = 0.002;
  for (const MarkerLink& link : std::span(neighbours.links()).first(3)) drift_m += link.deviation_m;
  return carried_fill(bench, marker, gap,
                      std::bind_front(&Neighbours::world_from_local, &neighbours),
                      FillMethod::kRigid, drift_m);
}

}  // namespace sinew::inline core::cleanup
