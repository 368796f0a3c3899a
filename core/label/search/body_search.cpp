#include "core/label/search/body_search.hpp"

#include <numeric>

namespace sinew::inline core {
namespace {

constexpr std::size_t kBodyAnswers = 6;
constexpr std::size_t kMarkersPerDifference = 6;
// No further answer is tried after one with this share named, and a smaller misfit.
constexpr double kGoodShare = 0.75;
constexpr double kGoodMisfit = 0.009;
constexpr float kBodyMargin = 15;
constexpr std::size_t kNarrowing = 3;
constexpr float kBodyHiddenCost = -1;
// With fewer markers named, or a larger mean residual, a match is not worth mending.
constexpr double kPromisingShare = 0.5;
constexpr double kPromisingResidual = 0.03;
// A part is searched thoroughly if it costs this share of what it would if it were all hidden.
constexpr double kPoorPart = 0.35;
constexpr double kOnBody = 0.12;

}  // namespace

void BodySearch::begin(BodyMatcher& matcher, const PointTracks& tracks,
                       std::vector<PointIndex> free, std::size_t attempt, std::size_t width) {
  const BodyPlan& plan = matcher.plan();
  matcher_ = &matcher;
  points_.assign(tracks.points().begin(), tracks.points().end());
  free_ = std::move(free);
  present_.resize(points_.size());
  std::iota(present_.begin(), present_.end(), 0);
  best_ = {};
  beam_.begin(plan.graph, points_, Labels(plan.size(), kNoPoint), free_,
              plan.whole_orders[attempt % plan.whole_orders.size()],
              {.first_width = width,
               .width = width / kNarrowing,
               .answers = kBodyAnswers,
               .difference = 1 + plan.size() / kMarkersPerDifference,
               .margin = kBodyMargin,
               .hidden_cost = kBodyHiddenCost});
  phase_ = Phase::kBeam;
}

void BodySearch::follow(const PointTracks& tracks) {
  for (PointIndex& point : present_) point = tracks.successor(point);
}

void BodySearch::resume(BodyMatcher& matcher, BodyMatch match) {
  matcher_ = &matcher;
  best_ = std::move(match);
  if (matcher.settle(matcher.plan().whole.markers, points_, free_, best_)) {
    matcher.reach(points_, best_);
  }
  phase_ = after_poses();
}

Work BodySearch::step() {
  if (phase_ == Phase::kBeam) {
    const Work work = beam_.step();
    if (beam_.done()) {
      answers_ = beam_.answers();
      next_ = 0;
      phase_ = Phase::kPose;
    }
    return work;
  }
  if (phase_ == Phase::kPose) {
    pose_answer(answers_[next_++]);
    const bool good = !best_.labels.empty() && named_share(best_.labels) >= kGoodShare &&
                      best_.misfit_m(points_) < kGoodMisfit + matcher_->plan().roughness_m / 2;
    if (good || next_ == answers_.size()) phase_ = after_poses();
  } else {
    mend_part(matcher_->plan().parts[next_++]);
    if (next_ == matcher_->plan().parts.size()) phase_ = Phase::kDone;
  }
  return matcher_->take_work();
}

void BodySearch::pose_answer(const Labels& labels) {
  if (named_share(labels) < kPromisingShare) return;
  BodyMatch match{.labels = labels};
  matcher_->find_pose(points_, match);
  if (matcher_->settle(matcher_->plan().whole.markers, points_, free_, match)) {
    matcher_->reach(points_, match);
  }
  if (best_.labels.empty() || matcher_->cost(match) < matcher_->cost(best_)) {
    best_ = std::move(match);
  }
}

BodySearch::Phase BodySearch::after_poses() {
  next_ = 0;
  if (!best_.labels.empty() && named_share(best_.labels) >= kPromisingShare &&
      best_.mean_residual_m(points_) < kPromisingResidual + matcher_->plan().roughness_m / 2) {
    return Phase::kMend;
  }
  best_ = {};
  return Phase::kDone;
}

void BodySearch::mend_part(const RelabelGroup& part) {
  std::vector<char> pinned(points_.size());
  for (std::size_t m = 0; m < best_.labels.size(); ++m) {
    if (best_.labels[m] != kNoPoint && std::ranges::count(part.order, m) == 0) {
      pinned[best_.labels[m]] = 1;
    }
  }
  std::vector<PointIndex> free = free_;
  std::erase_if(free, [&](PointIndex point) { return pinned[point] != 0; });
  double cost = 0;
  for (const std::size_t m : part.order) cost += best_.costs[m];
  const bool poor = cost > kPoorPart * matcher_->residual_cost().hidden() *
                               static_cast<double>(part.order.size());
  using enum BodyMatcher::Effort;
  if (matcher_->improve(part, points_, free, best_, poor ? kThorough : kQuick) <= 0) return;
  best_ = matcher_->improved();
  matcher_->follow(points_, best_);
}

std::size_t BodySearch::unexplained() const {
  return std::ranges::count_if(free_, [&](PointIndex point) {
    const auto is_near = [&](const Vec3& place) {
      return (place - points_[point]).squaredNorm() < square(kOnBody);
    };
    return std::ranges::count(best_.labels, point) == 0 &&
           std::ranges::any_of(best_.modelled, is_near);
  });
}

Labels BodySearch::present_labels() const {
  Labels labels = best_.labels;
  for (PointIndex& point : labels) {
    if (point != kNoPoint) point = present_[point];
  }
  return labels;
}

}  // namespace sinew::inline core
