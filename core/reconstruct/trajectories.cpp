#include "core/reconstruct/trajectories.hpp"

#include <algorithm>
#include <limits>

#include "core/math/assignment.hpp"

namespace sinew::inline core {
namespace {

constexpr std::size_t kNoNumber = std::numeric_limits<std::size_t>::max();
// A marker is looked for this many frames after it was seen, and its speed holds for this long.
constexpr double kCoastFrames = 3.5;
constexpr double kBallisticS = 0.06;
constexpr double kFirstResidualM = 0.004;
constexpr double kLeastRadiusM = 0.008;
constexpr double kMostRadiusM = 0.04;
constexpr double kRestingMS = 0.2;
constexpr double kFastestMarkerMS = 14;
// How far a marker may be from where it is due, or its neighbours from their distances.
constexpr double kRecognisedM = 0.03;
// A trajectory of so few frames was a ghost, and its number is free again after this time.
constexpr std::size_t kGhostFrames = 2;
constexpr double kGhostKeptS = 0.25;

}  // namespace

Vec3 Trajectories::Path::ahead(double time) const {
  const double gap = time - seen_at;
  return position + gap * (velocity + 0.7 * acceleration);
}

std::span<const ExpectedPoint> Trajectories::expect(double time) {
  expected_.clear();
  expected_numbers_.clear();
  for (std::size_t number = 0; number < paths_.size(); ++number) {
    const Path& path = paths_[number];
    const double gap = time - path.seen_at;
    if (gap > kCoastFrames || (path.seen_at < last_time_ && path.run < 3)) continue;
    const double radius_m = std::min(kLeastRadiusM + 3 * path.residual_m * gap, kMostRadiusM);
    expected_.push_back({path.ahead(time), radius_m, path.proven,
                         path.run > 1 && path.velocity.norm() * rate_ < kRestingMS});
    expected_numbers_.push_back(number);
  }
  return expected_;
}

// Those that are near and move alike are likely on the same limb.
void Trajectories::choose_neighbours(std::size_t number) {
  constexpr double kAheadS = 0.15;
  Path& path = paths_[number];
  nearest_.clear();
  for (std::size_t other = 0; other < paths_.size(); ++other) {
    const Path& that = paths_[other];
    if (other == number || that.seen_at != last_time_) continue;
    const double parting =
        path.run > 1 && that.run > 1 ? (that.velocity - path.velocity).norm() : 0;
    nearest_.emplace_back((that.position - path.position).norm() + kAheadS * rate_ * parting,
                          other);
  }
  const std::size_t count = std::min(nearest_.size(), Bearings{}.neighbours.size());
  std::ranges::partial_sort(nearest_, nearest_.begin() + static_cast<std::ptrdiff_t>(count));
  path.neighbours.clear();
  for (const auto& [distance, other] : std::span(nearest_).first(count)) {
    path.neighbours.push_back({other, paths_[other].birth, path.position - paths_[other].position});
  }
}

Trajectories::Bearings Trajectories::bearings_of(const Path& path, double time,
                                                 std::span<FoundPoint* const> points) const {
  constexpr double kTurnRate = 8;
  Bearings bearings;
  double weights = 0;
  for (const auto& [number, birth, apart] : path.neighbours) {
    if (point_of_[number] == kNoNumber || paths_[number].birth != birth) continue;
    const Vec3& position = points[point_of_[number]]->match.position();
    bearings.neighbours[bearings.count++] = {position, apart.norm()};
    const double weight = 1 / (apart.squaredNorm() + 1e-6);
    bearings.carried += weight * (position + apart);
    bearings.reach_m += weight * apart.norm();
    weights += weight;
  }
  if (bearings.count == 0) return bearings;
  bearings.carried /= weights;
  const double rotation = std::min(kTurnRate * (time - path.seen_at) / rate_, 2.0);
  bearings.reach_m = kRecognisedM + rotation * bearings.reach_m / weights;
  return bearings;
}

// Under 1 if a point may be this missing marker.
double Trajectories::unlikeness(const Path& path, const Bearings& bearings, double time,
                                const Vec3& at) const {
  const double gap = time - path.seen_at;
  const bool is_recent = gap <= std::max(kBallisticS * rate_, 1.5);
  double least = 2;
  if (is_recent && path.run > 1) {
    least = (at - path.ahead(time)).norm() / (kRecognisedM + 0.5 * gap * path.velocity.norm());
  } else if (bearings.count < 2) {
    const bool may_be_fast = is_recent && path.seen_at == last_time_;
    const double reach_m = kRecognisedM + (may_be_fast ? gap / rate_ * kFastestMarkerMS : 0);
    least = (at - path.position).norm() / reach_m;
  }
  if (bearings.count == 0) return least;
  const double strayed = (at - bearings.carried).norm() / bearings.reach_m;
  if (strayed > 1 || bearings.count < 2) return least;
  std::array<double, 5> changes{};
  changes.fill(std::numeric_limits<double>::infinity());
  for (std::size_t i = 0; i < bearings.count; ++i) {
    const auto& [position, distance] = bearings.neighbours[i];
    changes[i] = std::abs((at - position).norm() - distance);
  }
  // The others may be on another limb.
  std::ranges::sort(changes);
  const double change =
      bearings.count > 2 ? (changes[0] + changes[1] + changes[2]) / 3 : changes[0] + changes[1];
  const double staleness = 0.2 * gap / (gap + rate_) + (path.total <= kGhostFrames ? 0.2 : 0);
  return std::min(least, change / kRecognisedM + 0.4 * strayed + staleness);
}

void Trajectories::recognise(double time, std::span<FoundPoint* const> points) {
  std::vector<std::size_t> missing;
  std::vector<double> costs;
  for (std::size_t number = 0; number < paths_.size(); ++number) {
    if (point_of_[number] != kNoNumber) continue;
    const Bearings bearings = bearings_of(paths_[number], time, points);
    const std::size_t first = costs.size();
    for (const std::size_t point : strangers_) {
      costs.push_back(
          square(unlikeness(paths_[number], bearings, time, points[point]->match.position())));
    }
    if (std::ranges::min(std::span(costs).subspan(first)) < 1) {
      missing.push_back(number);
    } else {
      costs.resize(first);
    }
  }
  if (missing.empty()) return;
  const auto chosen = assign(
      Eigen::Map<Eigen::MatrixXd>(costs.data(), std::ssize(strangers_), std::ssize(missing)), 1);
  for (std::size_t i = 0; i < strangers_.size(); ++i) {
    if (!chosen[i]) continue;
    numbers_[strangers_[i]] = missing[*chosen[i]];
    point_of_[missing[*chosen[i]]] = strangers_[i];
  }
}

std::size_t Trajectories::free_number(double time) {
  std::size_t oldest = kNoNumber;
  for (std::size_t number = 0; number < paths_.size(); ++number) {
    const Path& path = paths_[number];
    if (point_of_[number] != kNoNumber) continue;
    if (path.total <= kGhostFrames && time - path.seen_at > kGhostKeptS * rate_) return number;
    if (oldest == kNoNumber || path.seen_at < paths_[oldest].seen_at) oldest = number;
  }
  if (paths_.size() >= most_points_ + most_points_ / 2 + 8) return oldest;
  paths_.emplace_back();
  point_of_.push_back(kNoNumber);
  return paths_.size() - 1;
}

void Trajectories::extend(Path& path, double time, FoundPoint& point) {
  const Vec3& position = point.match.position();
  const double gap = time - path.seen_at;
  if (path.total == 0 || gap > kCoastFrames) {
    path.velocity = path.acceleration = Vec3::Zero();
    path.residual_m = kFirstResidualM;
    path.run = 0;
  } else {
    const Vec3 velocity = (position - path.position) / gap;
    if (path.run > 1) {
      path.residual_m = std::max(0.8 * path.residual_m, (position - path.ahead(time)).norm() / 1.5);
      path.acceleration = (velocity - path.velocity) / gap;
    }
    path.velocity = velocity;
    point.velocity = velocity + path.acceleration / 2;
  }
  path.position = position;
  path.seen_at = time;
  path.run += 1;
  path.total += 1;
  path.proven |= point.match.rays().size() > 2;
}

std::span<const std::size_t> Trajectories::update(double time,
                                                  std::span<FoundPoint* const> points) {
  most_points_ = std::max(most_points_, points.size());
  numbers_.assign(points.size(), kNoNumber);
  point_of_.assign(paths_.size(), kNoNumber);
  strangers_.clear();
  for (std::size_t point = 0; point < points.size(); ++point) {
    const std::optional<std::size_t> expected = points[point]->expected;
    if (expected && point_of_[expected_numbers_[*expected]] == kNoNumber) {
      numbers_[point] = expected_numbers_[*expected];
      point_of_[numbers_[point]] = point;
    } else {
      strangers_.push_back(point);
    }
  }
  for (std::size_t number = 0; number < paths_.size(); ++number) {
    if (point_of_[number] == kNoNumber && paths_[number].seen_at == last_time_) {
      choose_neighbours(number);
    }
  }
  if (!strangers_.empty()) recognise(time, points);
  for (const std::size_t point : strangers_) {
    if (numbers_[point] != kNoNumber) continue;
    numbers_[point] = free_number(time);
    point_of_[numbers_[point]] = point;
    paths_[numbers_[point]] = {.birth = ++births_};
  }
  for (std::size_t point = 0; point < points.size(); ++point) {
    extend(paths_[numbers_[point]], time, *points[point]);
  }
  last_time_ = time;
  return numbers_;
}

}  // namespace sinew::inline core
