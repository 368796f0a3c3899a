#include "core/solve/take/hidden_joints.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "core/body/skeleton_template.hpp"
#include "core/curves/cubic.hpp"
#include "core/math/rotation.hpp"
#include "core/math/statistics.hpp"

namespace sinew::inline core {
namespace {

// Gaussian process regression, with one kernel on how the body moves and one on time.

// Smoothing bridges a shorter gap as well.
constexpr double kShortestGuessS = 0.12;
// Examples are this far apart, and come from this long before and after the gap.
constexpr double kExampleStepS = 0.04;
constexpr double kExampleReachS = 30;
// Those within this time of the gap are always used, and besides them this many for each second.
constexpr double kEdgeS = 0.4;
constexpr double kAlikePerSecond = 150;
constexpr double kMostAlike = 250;
// An example has at least this share of its markers.
constexpr float kExampleConfidence = 0.6F;
// A velocity counts as the movement in this time. A feature's spread counts as at least the second.
constexpr double kFeatureVelocityS = 0.1;
constexpr double kLeastSpread = 0.05;
// The kernels: the pose's length against the median distance between examples, the time's length
// and variance against the pose's, and the variance of the noise.
constexpr double kPoseLength = 2.5;
constexpr double kTimeLengthS = 0.35;
constexpr double kTimeVariance = 0.03;
constexpr double kExampleNoise = 3e-4;

class GapRegression {
 public:
  GapRegression(Motion& motion, FrameRange gap, std::vector<JointIndex> hidden)
      : motion_(motion),
        gap_(gap),
        hidden_(std::move(hidden)),
        step_(std::max<std::size_t>(1, std::lround(kExampleStepS * motion.rate))) {
    for (JointIndex j = 1; j < motion.skeleton.size(); ++j) {
      const auto is_hidden = [&](const PoseFrame& frame) { return frame.confidence[j] == 0; };
      if (motion.skeleton[j].kind != JointKind::kFixed &&
          role_of(motion.skeleton, j) != SegmentRole::kFinger &&
          std::ranges::none_of(std::span(motion.frames).subspan(gap.begin, gap.size()), is_hidden))
        visible_.push_back(j);
    }
  }

  void fill() {
    std::vector<std::size_t> frames = examples();
    if (frames.size() < 4) return;
    // Every few frames, from the one before the gap to the one after it.
    const std::size_t pieces = gap_.size() / step_ + 1;
    const double first = static_cast<double>(gap_.begin) - 1;
    const double piece = static_cast<double>(gap_.size() + 1) / static_cast<double>(pieces);
    std::vector<std::size_t> queries;
    for (std::size_t i = 0; i <= pieces; ++i)
      queries.push_back(within_take(first + piece * static_cast<double>(i)));

    Eigen::MatrixXd known = features_at(frames);
    Eigen::MatrixXd asked = features_at(queries);
    const Eigen::VectorXd centre = known.rowwise().mean();
    known.colwise() -= centre;
    asked.colwise() -= centre;
    const Eigen::VectorXd scales =
        (known.array().square().rowwise().mean().sqrt() + kLeastSpread).inverse();
    const double length = kPoseLength * (scales.asDiagonal() * known).norm() *
                              std::sqrt(2.0 / static_cast<double>(known.cols())) +
                          0.3;
    known = scales.asDiagonal() * known / length;
    asked = scales.asDiagonal() * asked / length;
    keep_most_alike(asked, known, frames);

    Eigen::MatrixXd covariance = kernel(known, frames, known, frames);
    covariance.diagonal().array() += kExampleNoise;
    const Eigen::LLT<Eigen::MatrixXd> factor(covariance);
    const Eigen::MatrixXd across = kernel(asked, queries, known, frames);
    for (const JointIndex j : hidden_) {
      const Quat usual = mean_rotation(j, frames);
      Eigen::MatrixXd rotations(std::ssize(frames), 3);
      for (Eigen::Index i = 0; i < rotations.rows(); ++i)
        rotations.row(i) = log_rotation(rotation_at(frames[i], j) * usual.conjugate());
      write(j, usual, across * factor.solve(rotations), queries);
    }
  }

 private:
  Quat& rotation_at(std::size_t frame, JointIndex j) const {
    return motion_.frames[frame].pose.rotations[j];
  }

  std::size_t within_take(double frame) const {
    return std::lround(std::clamp(frame, 0.0, static_cast<double>(motion_.frames.size() - 1)));
  }

  std::size_t frames_from_gap(std::size_t frame) const {
    return frame < gap_.begin ? gap_.begin - frame : frame + 1 - gap_.end;
  }

  std::vector<std::size_t> examples() const {
    std::vector<std::size_t> frames;
    const auto reach = static_cast<std::size_t>(kExampleReachS * motion_.rate);
    // They lie closer together next to the gap, where they give its speed.
    for (std::size_t away = 0; away < reach; away += away < 2 * step_ ? (step_ + 1) / 2 : step_) {
      for (const std::size_t f : {gap_.begin - 1 - away, gap_.end + away}) {
        const auto is_seen = [&](JointIndex j) {
          return motion_.frames[f].confidence[j] > (away < 2 * step_ ? 0 : kExampleConfidence);
        };
        if (f < motion_.frames.size() && std::ranges::all_of(hidden_, is_seen)) frames.push_back(f);
      }
    }
    return frames;
  }

  // A column for each frame. None depends on where the actor is, or which way they face.
  Eigen::MatrixXd features_at(std::span<const std::size_t> frames) const {
    Eigen::MatrixXd features(10 + 6 * std::ssize(visible_), std::ssize(frames));
    const auto step = static_cast<double>(step_);
    for (Eigen::Index i = 0; i < features.cols(); ++i) {
      const std::size_t from = within_take(static_cast<double>(frames[i]) - step);
      const std::size_t to = within_take(static_cast<double>(frames[i]) + step);
      const Pose& before = motion_.frames[from].pose;
      const Pose& now = motion_.frames[frames[i]].pose;
      const Pose& after = motion_.frames[to].pose;
      const double ahead = kFeatureVelocityS * motion_.rate / static_cast<double>(to - from);
      const auto turning = [&](JointIndex j) -> Vec3 {
        return ahead * small_rotation_vector(before.rotations[j].conjugate() * after.rotations[j]);
      };
      const Quat root_from_world = now.rotations[0].conjugate();
      features.col(i).head<10>() << root_from_world * Vec3::UnitY(), now.root_position.y(),
          ahead * (root_from_world * (after.root_position - before.root_position)), turning(0);
      for (Eigen::Index v = 0; v < std::ssize(visible_); ++v) {
        features.col(i).segment<6>(10 + 6 * v) << small_rotation_vector(now.rotations[visible_[v]]),
            turning(visible_[v]);
      }
    }
    return features;
  }

  static Eigen::MatrixXd squared_distances(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) {
    Eigen::MatrixXd squares = -2 * a.transpose() * b;
    squares.colwise() += a.colwise().squaredNorm().transpose();
    squares.rowwise() += b.colwise().squaredNorm();
    return squares.cwiseMax(0);
  }

  // Each query in turn takes the nearest example that is left, so that all have some.
  void keep_most_alike(const Eigen::MatrixXd& asked, Eigen::MatrixXd& known,
                       std::vector<std::size_t>& frames) const {
    const double seconds = static_cast<double>(gap_.size()) / motion_.rate;
    const auto alike = static_cast<std::size_t>(std::min(kMostAlike, kAlikePerSecond * seconds));
    const std::vector<std::size_t> turns = spaced_indices(asked.cols(), alike);
    Eigen::MatrixXd distances = squared_distances(known, asked(Eigen::all, turns));
    std::vector<Eigen::Index> kept;
    const auto keep = [&](Eigen::Index i) {
      kept.push_back(i);
      distances.row(i).setConstant(HUGE_VAL);
    };
    for (Eigen::Index i = 0; i < known.cols(); ++i) {
      if (static_cast<double>(frames_from_gap(frames[i])) < kEdgeS * motion_.rate) keep(i);
    }
    for (std::size_t n = 0; n < alike && kept.size() < frames.size(); ++n) {
      Eigen::Index nearest = 0;
      distances.col(static_cast<Eigen::Index>(n % turns.size())).minCoeff(&nearest);
      keep(nearest);
    }
    std::vector<std::size_t> chosen;
    chosen.reserve(kept.size());
    for (const Eigen::Index i : kept) chosen.push_back(frames[i]);
    known = known(Eigen::all, kept).eval();
    frames = chosen;
  }

  // Both are Matern kernels.
  Eigen::MatrixXd kernel(const Eigen::MatrixXd& a, std::span<const std::size_t> a_frames,
                         const Eigen::MatrixXd& b, std::span<const std::size_t> b_frames) const {
    const auto matern = [](double apart) {
      return (1 + apart + square(apart) / 3) * std::exp(-apart);
    };
    Eigen::MatrixXd values = squared_distances(a, b);
    const double per_frame = std::sqrt(5.0) / (kTimeLengthS * motion_.rate);
    for (Eigen::Index k = 0; k < values.cols(); ++k) {
      for (Eigen::Index i = 0; i < values.rows(); ++i) {
        const double frames = static_cast<double>(a_frames[i]) - static_cast<double>(b_frames[k]);
        values(i, k) = matern(std::sqrt(5 * values(i, k))) +
                       kTimeVariance * matern(std::min(40.0, per_frame * std::abs(frames)));
      }
    }
    return values;
  }

  Quat mean_rotation(JointIndex j, std::span<const std::size_t> frames) const {
    Eigen::Vector4d sum = Eigen::Vector4d::Zero();
    for (const std::size_t f : frames)
      sum += std::copysign(1.0, rotation_at(f, j).w()) * rotation_at(f, j).coeffs();
    return Quat(sum.normalized());
  }

  void write(JointIndex j, const Quat& usual, const Eigen::MatrixXd& predicted,
             std::span<const std::size_t> queries) const {
    Eigen::Index i = 0;
    for (std::size_t f = gap_.begin; f < gap_.end; ++f) {
      while (i + 2 < predicted.rows() && queries[i + 1] <= f) ++i;
      const double share = static_cast<double>(f - queries[i]) /
                           std::max(1.0, static_cast<double>(queries[i + 1] - queries[i]));
      const Vec3 turn = (1 - share) * predicted.row(i) + share * predicted.row(i + 1);
      Quat& rotation = rotation_at(f, j) = exp_rotation(turn) * usual;
      motion_.skeleton[j].limits.clamp(rotation);
    }
  }

  Motion& motion_;
  FrameRange gap_;
  std::vector<JointIndex> hidden_, visible_;
  std::size_t step_;
};

}  // namespace

void predict_hidden_joints(Motion& motion) {
  const Skeleton body = without_fingers(motion.skeleton);
  // Joints that are hidden together share the work.
  std::map<std::pair<std::size_t, std::size_t>, std::vector<JointIndex>> gaps;
  for (JointIndex j = 1; j < body.size(); ++j) {
    const auto is_hidden = [&](std::size_t f) {
      return motion.frames[f].tracked && motion.frames[f].confidence[j] == 0;
    };
    for (const FrameRange& gap : ranges_where(motion.frames.size(), is_hidden)) {
      if (static_cast<double>(gap.size()) >= kShortestGuessS * motion.rate)
        gaps[{gap.begin, gap.end}].push_back(j);
    }
  }
  for (const auto& [gap, joints] : gaps)
    GapRegression(motion, {gap.first, gap.second}, joints).fill();
}

}  // namespace sinew::inline core
