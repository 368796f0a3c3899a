#include "core/solve/take/relabel.hpp"

#include <algorithm>

#include "core/body/skeleton_template.hpp"
#include "core/math/assignment.hpp"

namespace sinew::inline core {
namespace {

// For a body of its template's size. A sample beyond the first may be another's, and a point within
// the second is at a marker's place.
constexpr double kOutOfPlace = 0.04;
constexpr double kAtPlace = 0.022;
// A shorter coincidence is left to the robust loss.
constexpr double kShortestRelabelS = 0.03;

struct Proposal {
  std::size_t marker, frame;
  std::optional<std::size_t> from;
  Vec3 point;
};

void propose(const Actor& body, const PoseFrame& solved, std::span<const Sample> seen,
             std::span<const Vec3> strays, std::size_t frame, std::vector<Proposal>& proposals) {
  const std::vector<Vec3> modelled = marker_positions(body, solved.pose);
  const double size = body_scale(body.skeleton);
  std::vector<std::size_t> open;
  std::vector<Proposal> points;
  for (std::size_t m = 0; m < modelled.size(); ++m) {
    if (seen[m] && (*seen[m] - modelled[m]).norm() < size * kOutOfPlace) continue;
    open.push_back(m);
    if (seen[m]) points.push_back({0, frame, m, *seen[m]});
  }
  for (const Vec3& stray : strays) points.push_back({0, frame, std::nullopt, stray});
  if (open.empty() || points.empty()) return;
  Eigen::MatrixXd costs(open.size(), points.size());
  for (Eigen::Index i = 0; i < costs.rows(); ++i) {
    for (Eigen::Index k = 0; k < costs.cols(); ++k)
      costs(i, k) = std::min(1.0, (points[k].point - modelled[open[i]]).norm());
  }
  const auto chosen = assign(costs, size * kAtPlace);
  for (std::size_t i = 0; i < open.size(); ++i) {
    if (chosen[i]) proposals.emplace_back(points[*chosen[i]]).marker = open[i];
  }
}

}  // namespace

std::optional<RelabelledTake> relabel_by_pose(const Actor& actor, const Motion& motion,
                                              const MarkerTake& markers,
                                              std::span<const std::vector<Vec3>> strays,
                                              std::span<const SettledSamples> settled) {
  // Fingers are too close together.
  const Actor body = body_of(actor);
  std::vector<Proposal> proposals;
  for (std::size_t f = 0; f < markers.frame_count; ++f) {
    if (motion.frames[f].tracked)
      propose(body, motion.frames[f], markers.frame(f),
              f < strays.size() ? strays[f] : std::span<const Vec3>(), f, proposals);
  }
  std::vector<bool> is_settled(settled.empty() ? 0 : markers.samples.size());
  const auto at = [&](std::size_t frame, std::size_t marker) {
    return frame * markers.names.size() + marker;
  };
  for (const auto& [marker, frames] : settled) {
    for (std::size_t f = frames.begin; f < std::min(frames.end, markers.frame_count); ++f)
      is_settled[at(f, marker)] = true;
  }
  std::erase_if(proposals, [&](const Proposal& one) {
    return !settled.empty() && (is_settled[at(one.frame, one.marker)] ||
                                is_settled[at(one.frame, one.from.value_or(one.marker))]);
  });
  std::ranges::stable_sort(proposals, {}, &Proposal::marker);
  std::vector<Relabelling> changes;
  std::vector<Proposal> kept;
  for (auto first = proposals.begin(); first != proposals.end();) {
    auto end = std::adjacent_find(first, proposals.end(), [](const Proposal& a, const Proposal& b) {
      return b.marker != a.marker || b.from != a.from || b.frame != a.frame + 1;
    });
    if (end != proposals.end()) ++end;
    if (static_cast<double>(end - first) > kShortestRelabelS * markers.rate) {
      changes.push_back({first->marker, {first->frame, (end - 1)->frame + 1}, first->from});
      kept.insert(kept.end(), first, end);
    }
    first = end;
  }
  if (changes.empty()) return std::nullopt;
  RelabelledTake relabelled{markers, std::move(changes)};
  for (const Proposal& one : kept) {
    if (one.from) relabelled.markers.at(one.frame, *one.from).reset();
  }
  for (const Proposal& one : kept) relabelled.markers.at(one.frame, one.marker) = one.point;
  return relabelled;
}

}  // namespace sinew::inline core
