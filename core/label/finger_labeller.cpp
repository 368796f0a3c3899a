#include "core/label/finger_labeller.hpp"

#include <algorithm>
#include <map>

#include "core/ik/losses.hpp"

namespace sinew::inline core {
namespace {

constexpr Eigen::Index kFingerTablePoses = 256;
constexpr double kFingerTableSpread = 1.3;
constexpr std::size_t kOptionsPerFinger = 5;
constexpr std::size_t kJudgedHands = 4;
constexpr std::size_t kMostPointsAtHand = 32;

// In metres: how far a point is from its marker in a solved hand, and in the table's nearest pose.
constexpr double kSolvedFingerSigma = 0.004;
constexpr double kTabledFingerSigma = 0.009;
// How far a marker moves on its hand: at once, in a second, and at most.
constexpr double kFingerStep = 0.005;
constexpr double kFingerSpeed = 0.15;
constexpr double kWidestFingerStep = 0.03;

// Costs are negative log likelihoods. Those of a marker without a point, of leaving a sure track,
// and at most of a jump.
constexpr double kHiddenFinger = 7;
constexpr double kBrokenFingerTrack = 2;
constexpr double kFingerJump = 2.5;
// A hand that costs this much more than usual is in doubt.
constexpr double kOddHand = 6;
// The table is asked this often when there is doubt, and when there is none.
constexpr double kDoubtfulSearchS = 0.03;
constexpr double kCalmSearchS = 0.5;
// What a claim is worth to its marker: too much for a body to take it lightly.
constexpr double kFingerClaim = 5;

double cost_of_hidden(const Labels& labels) {
  return kHiddenFinger * static_cast<double>(labels.size() - count_named(labels));
}

}  // namespace

FingerLabeller::FingerLabeller(HandModel hand, int actor)
    : hand_(std::move(hand)),
      actor_(actor),
      tables_(hand_.finger_count),
      seen_(hand_.markers.size()) {
  for (std::size_t m = 0; m < hand_.markers.size(); ++m)
    tables_[hand_.bones[hand_.markers[m].bone].finger].markers.push_back(m);
  for (FingerTable& table : tables_) {
    table.places.resize(kFingerTablePoses, 3 * std::ssize(table.markers));
    table.surprises.resize(kFingerTablePoses);
  }
  Random random(1);
  for (Eigen::Index row = 0; row < kFingerTablePoses; ++row) {
    hand_.pose(table_angles_.emplace_back(hand_.random_angles(random, kFingerTableSpread)));
    for (std::size_t finger = 0; finger < tables_.size(); ++finger) {
      FingerTable& table = tables_[finger];
      table.surprises[row] = static_cast<float>(hand_.surprise(table_angles_.back(), finger) / 2);
      Eigen::Index column = 0;
      for (const std::size_t m : table.markers) {
        for (const double along : hand_.modelled()[m])
          table.places(row, column++) = static_cast<float>(along);
        reach_m_ = std::max(reach_m_, hand_.modelled()[m].norm() + kWidestFingerStep);
      }
    }
  }
  forget();
}

void FingerLabeller::forget() {
  labels_.assign(hand_.markers.size(), kNoPoint);
  carried_ = labels_;
  best_ = {labels_, hand_.usual_angles()};
  hand_.pose(best_.angles);
  last_ = hand_.modelled();
  hidden_s_.assign(labels_.size(), 1);
  has_past_ = false;
}

void FingerLabeller::carry(SharedFrame& frame) {
  for (std::size_t m = 0; m < labels_.size(); ++m) {
    const PointIndex point = frame.tracks.successor(labels_[m]);
    carried_[m] = point != kNoPoint && frame.tracks[point].sure ? point : kNoPoint;
    if (carried_[m] != kNoPoint && !frame.claims[point].held())
      frame.claims[point] = {actor_, static_cast<int>(hand_.markers[m].index), kFingerClaim};
  }
}

void FingerLabeller::gather_points(const Placement& hand, const SharedFrame& frame) {
  near_.clear();
  local_.clear();
  frame.tracks.slabs().near(hand.position, reach_m_, [&](PointIndex point, double /*squared*/) {
    const PointClaim& claim = frame.claims[point];
    const bool is_own = claim.actor == actor_ && std::ranges::count(hand_.markers, claim.marker,
                                                                    &HandModel::Marker::index) > 0;
    if ((claim.held() && !is_own) || near_.size() == kMostPointsAtHand) return;
    near_.push_back(point);
    local_.push_back(hand.to_local(frame.points()[point]));
  });
}

void FingerLabeller::assign_nearest(std::span<const Vec3> expected, double sigma_m,
                                    Labels& labels) {
  assignment_.begin(near_.size());
  for (std::size_t m = 0; m < expected.size(); ++m) {
    assignment_.add_claimant();
    const double sigma = std::min(sigma_m + kFingerSpeed * hidden_s_[m], kWidestFingerStep / 2);
    for (PointIndex p = 0; p < std::ssize(near_); ++p) {
      const double squared = (local_[p] - expected[m]).squaredNorm();
      if (squared > square(5 * sigma) && near_[p] != carried_[m]) continue;
      assignment_.offer(p, kHiddenFinger - 2.5 * CauchyLoss{1.5 * sigma}.surprise(squared) -
                               std::log(sigma / sigma_m) +
                               (near_[p] == carried_[m] ? kBrokenFingerTrack : 0));
    }
  }
  labels = assignment_.solve();
}

void FingerLabeller::judge(Guess& guess, double sigma_m) {
  double history = 0;
  for (std::size_t m = 0; m < seen_.size(); ++m) {
    const PointIndex p = guess.labels[m];
    seen_[m] = p == kNoPoint ? Sample() : local_[p];
    if (carried_[m] != kNoPoint && (p == kNoPoint || near_[p] != carried_[m]))
      history += kBrokenFingerTrack * confidence_;
    if (p == kNoPoint) {
      history += kHiddenFinger;
    } else if (has_past_ && near_[p] != carried_[m]) {
      const double step =
          std::min(kFingerStep + kFingerSpeed * (hidden_s_[m] + seconds_), kWidestFingerStep);
      history += confidence_ *
                 std::min(kFingerJump, (local_[p] - last_[m]).squaredNorm() / square(2 * step));
    }
  }
  if (sigma_m > kSolvedFingerSigma)
    hand_.solve(seen_, guess.angles, {.max_steps = 2, .sigma_m = sigma_m});
  guess.cost =
      history + hand_.solve(seen_, guess.angles,
                            {.max_steps = 3, .small_step = 0.12, .sigma_m = kSolvedFingerSigma});
}

// The best few ways to give the finger's markers points, each with the pose that suits it best.
std::vector<FingerLabeller::FingerOption> FingerLabeller::options_of(
    const FingerTable& table) const {
  using Column = Eigen::Array<float, kFingerTablePoses, 1>;
  Column costs = table.surprises;
  Eigen::Array<PointIndex, kFingerTablePoses, Eigen::Dynamic> chosen(kFingerTablePoses,
                                                                     table.markers.size());
  for (Eigen::Index i = 0; i < chosen.cols(); ++i) {
    Column least = Column::Constant(kHiddenFinger);
    chosen.col(i) = kNoPoint;
    for (PointIndex p = 0; p < std::ssize(local_); ++p) {
      const Eigen::Vector3f at = local_[p].cast<float>();
      const Column cost = ((table.places.col(3 * i) - at.x()).square() +
                           (table.places.col(3 * i + 1) - at.y()).square() +
                           (table.places.col(3 * i + 2) - at.z()).square()) *
                          static_cast<float>(0.5 / square(kTabledFingerSigma));
      for (Eigen::Index row = 0; row < kFingerTablePoses; ++row)
        chosen(row, i) = cost[row] < least[row] ? p : chosen(row, i);
      least = least.min(cost);
    }
    costs += least;
  }
  std::vector<FingerOption> options;
  for (Eigen::Index row = 0;
       options.size() < kOptionsPerFinger && costs.minCoeff(&row) < HUGE_VALF;) {
    const Labels labels(chosen.row(row).begin(), chosen.row(row).end());
    const auto is_repeated = [&](PointIndex p) {
      return p != kNoPoint && std::ranges::count(labels, p) > 1;
    };
    if (std::ranges::none_of(labels, is_repeated)) options.push_back({labels, row, costs[row]});
    for (Eigen::Index other = 0; other < kFingerTablePoses; ++other) {
      if ((chosen.row(other) == chosen.row(row)).all()) costs[other] = HUGE_VALF;
    }
  }
  options.push_back({Labels(table.markers.size(), kNoPoint), 0,
                     kHiddenFinger * static_cast<double>(table.markers.size())});
  return options;
}

void FingerLabeller::choose(std::size_t finger, const FingerOption& option, Guess& guess) const {
  guess.cost += option.cost;
  for (std::size_t i = 0; i < option.labels.size(); ++i)
    guess.labels[tables_[finger].markers[i]] = option.labels[i];
  for (const HandModel::Bone& bone : hand_.bones) {
    for (Eigen::Index a = bone.first_angle; a < bone.end_angle && bone.finger == finger; ++a)
      guess.angles[a] = table_angles_[option.pose][a];
  }
}

// A beam search over the fingers, whose best few answers are solved and judged.
void FingerLabeller::search() {
  constexpr std::size_t kWidth = 24;
  std::vector<Guess> beam{{Labels(labels_.size(), kNoPoint), hand_.usual_angles()}};
  for (std::size_t finger = 0; finger < tables_.size(); ++finger) {
    const FingerTable& table = tables_[finger];
    if (table.markers.empty()) continue;
    std::vector<Guess> grown;
    for (const FingerOption& option : options_of(table)) {
      for (const Guess& before : beam) {
        const auto is_taken = [&](PointIndex p) {
          return p != kNoPoint && std::ranges::count(before.labels, p) > 0;
        };
        if (std::ranges::any_of(option.labels, is_taken)) continue;
        choose(finger, option, grown.emplace_back(before));
      }
    }
    std::ranges::stable_sort(grown, {}, &Guess::cost);
    grown.resize(std::min(grown.size(), kWidth));
    beam = std::move(grown);
  }
  beam.resize(std::min(beam.size(), kJudgedHands));
  const Labels followed = best_.labels;
  for (Guess& guess : beam) {
    if (guess.labels == followed && has_past_ &&
        best_.cost < usual_cost_ + cost_of_hidden(followed) + kOddHand)
      continue;
    judge(guess, kTabledFingerSigma);
    if (guess.cost < best_.cost) best_ = std::move(guess);
  }
  since_search_s_ = 0;
}

bool FingerLabeller::is_in_doubt() const {
  const std::size_t named = count_named(best_.labels);
  return (named < labels_.size() && named < near_.size()) ||
         best_.cost - cost_of_hidden(best_.labels) > usual_cost_ + kOddHand;
}

void FingerLabeller::label(const std::vector<Placement>& world, SharedFrame& frame) {
  seconds_ = frame.seconds;
  since_search_s_ += seconds_;
  gather_points(world[hand_.hand], frame);
  assign_nearest(last_, kFingerStep + kFingerSpeed * seconds_, best_.labels);
  judge(best_, kSolvedFingerSigma);
  if (!has_past_ || since_search_s_ > (is_in_doubt() ? kDoubtfulSearchS : kCalmSearchS)) search();

  const double hidden = cost_of_hidden(best_.labels);
  confidence_ = best_.cost - hidden > usual_cost_ + kOddHand ? 0.5 : 0.9;
  usual_cost_ += (best_.cost - hidden - usual_cost_) * (has_past_ ? seconds_ / (seconds_ + 1) : 1);
  has_past_ = true;
  hand_.pose(best_.angles);
  for (const PointIndex point : near_) frame.claims[point] = {};
  for (std::size_t m = 0; m < labels_.size(); ++m) {
    const PointIndex p = best_.labels[m];
    labels_[m] = p == kNoPoint ? kNoPoint : near_[p];
    last_[m] = p == kNoPoint ? hand_.modelled()[m] : local_[p];
    hidden_s_[m] = p == kNoPoint ? hidden_s_[m] + seconds_ : 0;
    if (p != kNoPoint)
      frame.claims[near_[p]] = {actor_, static_cast<int>(hand_.markers[m].index), kFingerClaim};
  }
}

}  // namespace sinew::inline core
