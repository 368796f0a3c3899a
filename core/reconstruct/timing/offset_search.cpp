#include "core/reconstruct/timing/offset_search.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace sinew::inline core {
namespace {

// Before the first vote, and after each that fails.
constexpr double kFirstRestFrames = 16;
constexpr double kRestBetweenVotesS = 0.05;
// In a short stretch, markers that move side by side can outvote an offset that is beyond its
// reach. So a shift of more than this many frames waits for a longer one, and is then checked
// again.
constexpr double kLargeShift = 1.5;
constexpr double kStretchForLargeS = 0.35;
// Two cameras need no vote once they have shared so many points of so many rays, each of which
// moved by so many tolerances in a frame: a fraction of a frame would have parted them.
constexpr int kPointsOfProof = 30;
constexpr std::size_t kRaysOfProof = 5;
constexpr double kTolerancesOfProof = 4;

}  // namespace

OffsetSearch::OffsetSearch(std::size_t cameras, double rate, std::ptrdiff_t work)
    : rate_(rate),
      work_(work),
      groups_(cameras),
      group_names_(cameras),
      was_in_step_(cameras),
      failures_(cameras),
      shared_(Eigen::MatrixXi::Zero(cameras, cameras)),
      rest_frames_(kFirstRestFrames) {
  std::iota(groups_.begin(), groups_.end(), 0);
}

bool OffsetSearch::is_done() const {
  return std::ranges::adjacent_find(groups_, std::not_equal_to{}) == groups_.end();
}

void OffsetSearch::suspect(std::size_t camera) {
  if (is_done()) rest_frames_ = kFirstRestFrames;
  shared_.setZero();
  if (std::ranges::count(groups_, groups_[camera]) > 1) groups_[camera] = group_names_++;
}

void OffsetSearch::learn(std::span<FoundPoint* const> points, const CameraWatch& watch,
                         double tolerance_px) {
  if (is_done() || checks_again_) return;
  for (const FoundPoint* point : points) {
    if (!point->velocity || point->match.rays().size() < kRaysOfProof) continue;
    std::optional<std::size_t> first;
    for (const Match::Ray& ray : point->match.rays()) {
      const double step_px = ray.px_per_m * point->velocity->cross(ray.observation->ray).norm();
      if (step_px < kTolerancesOfProof * (tolerance_px + ray.observation->slack_px) ||
          !watch.is_sound(ray.camera))
        continue;
      if (first && ++shared_(*first, ray.camera) == kPointsOfProof) merge(*first, ray.camera);
      first = ray.camera;
    }
  }
}

void OffsetSearch::merge(std::size_t kept, std::size_t moved) {
  if (vote_ && groups_[kept] != groups_[moved]) {
    const std::array pair{groups_[first_], groups_[second_]};
    if (std::ranges::is_permutation(pair, std::array{groups_[kept], groups_[moved]})) vote_.reset();
  }
  std::ranges::replace(groups_, std::size_t{groups_[moved]}, std::size_t{groups_[kept]});
  if (2 * std::ranges::count(groups_, groups_[kept]) <= std::ssize(groups_)) return;
  for (std::size_t camera = 0; camera < groups_.size(); ++camera) {
    if (groups_[camera] == groups_[kept]) was_in_step_[camera] = 1;
  }
}

// The next camera that is not in the largest group, and the nearest that it has not failed with.
bool OffsetSearch::choose_pair(std::span<const ImageTracks> tracks, std::span<const View> views) {
  const auto sees = [&](std::size_t camera) {
    return tracks[camera].images().size() > 8 && !tracks[camera].images().back().dots.empty();
  };
  const auto size_of = [&](std::size_t group) { return std::ranges::count(groups_, group); };
  const std::size_t largest = std::ranges::max(groups_, {}, size_of);
  for (std::size_t tried = 0; tried < groups_.size(); ++tried) {
    second_ = (second_ + 1) % groups_.size();
    if (groups_[second_] == largest || !sees(second_)) continue;
    std::vector<std::pair<double, std::size_t>> partners;
    for (std::size_t other = 0; other < groups_.size(); ++other) {
      if (groups_[other] == groups_[second_] || !sees(other)) continue;
      partners.emplace_back((views[other].position() - views[second_].position()).norm(), other);
    }
    if (partners.empty()) continue;
    std::ranges::sort(partners);
    // Near ones share the most markers, so they come up most often.
    const std::size_t turn = failures_[second_];
    first_ = partners[(turn % 2 == 0 ? turn / 2 % 2 : turn / 2 + 1) % partners.size()].second;
    return true;
  }
  return false;
}

// `frames` is what the second camera's offset lacks. The group that agrees with less is moved.
ClockShift OffsetSearch::join(double frames, const CameraWatch& watch) {
  const auto standing = [&](std::size_t member) {
    double sum = 0;
    for (std::size_t camera = 0; camera < groups_.size(); ++camera) {
      if (groups_[camera] == groups_[member]) sum += 1 + watch.agreement(camera);
    }
    return sum;
  };
  const bool moves_first = standing(first_) < standing(second_);
  const std::size_t moved = groups_[moves_first ? first_ : second_];
  ClockShift shift{moves_first ? first_ : second_, moves_first ? second_ : first_,
                   moves_first ? -frames : frames};
  shift.slipped = true;
  for (std::size_t camera = 0; camera < groups_.size(); ++camera) {
    if (groups_[camera] != moved) continue;
    shift.cameras.push_back(camera);
    shift.slipped = shift.slipped && was_in_step_[camera] != 0;
  }
  shift.slipped = shift.slipped && shift.cameras.size() == 1;
  merge(moves_first ? second_ : first_, moves_first ? first_ : second_);
  return shift;
}

std::optional<ClockShift> OffsetSearch::search(std::span<const ImageTracks> tracks,
                                               std::span<const View> views,
                                               const CameraWatch& watch,
                                               const ClockFilter& clocks) {
  if (is_done() || --rest_frames_ > 0) return std::nullopt;
  const auto side = [&](std::size_t camera) {
    return OffsetVote::Side{tracks[camera], views[camera]};
  };
  if (!vote_) {
    if (!choose_pair(tracks, views)) return std::nullopt;
    vote_.emplace(side(first_), side(second_), rate_);
    is_short_ = static_cast<double>(tracks[first_].images().size()) < kStretchForLargeS * rate_;
  }
  const bool both_agree = watch.is_sound(first_) && watch.is_sound(second_);
  const bool is_calm = both_agree && !checks_again_;
  if (!vote_->count(side(first_), side(second_), is_calm ? work_ / 2 : 2 * work_)) return {};
  const std::optional<OffsetVote::Winner> winner = vote_->winner(both_agree ? 0.2 : 0.12);
  vote_.reset();
  const double frames =
      winner ? winner->offset - clocks.offset(second_) + clocks.offset(first_) : 0;
  if (!winner || (is_short_ && std::abs(frames) > kLargeShift)) {
    failures_[second_] += 1;
    rest_frames_ = kRestBetweenVotesS * rate_;
    return std::nullopt;
  }
  ClockShift shift = join(frames, watch);
  checks_again_ =
      checks_again_ || (std::abs(frames) > kLargeShift + 3 * winner->sigma && !shift.slipped);
  if (is_done() && std::exchange(checks_again_, false)) {
    std::ranges::fill(was_in_step_, 0);
    for (std::size_t& group : groups_) group = group_names_++;
  }
  shift.sigma = winner->sigma;
  // Where the points are sound, they tell a small error better than a vote does.
  const double allowed =
      both_agree ? 0.4 * std::max(1.0, rate_ / 120) + 4 * shift.sigma : 3 * shift.sigma;
  const bool is_news = std::abs(shift.frames) > allowed;
  if (!is_news && (both_agree || !clocks.is_free_running())) return std::nullopt;
  if (!is_news) shift.cameras.clear();
  return shift;
}

}  // namespace sinew::inline core
