#include "core/reconstruct/paths/marker_path.hpp"

namespace sinew::inline core {
namespace {

constexpr double kLeastKnotHz = 55;
// In m/s³: the jerk of a marker that has shown none.
constexpr double kCalmJerk = 150;
constexpr double kJerkMemoryS = 0.07;
constexpr double kSeedErrorM = 0.003;
// How far a path reaches past what was seen, in frames.
constexpr double kPathMargin = 2.2;
// Keeps a path where it was along a direction that nothing fixes.
constexpr double kLongestMoveM = 0.2;
// An error of this many times the noise counts half.
constexpr double kHalfWeightErrors = 3;

const Eigen::Vector4d& third_difference() {
  static const Eigen::Vector4d weights(-1, 3, -3, 1);
  return weights;
}

void add_term(std::size_t first, const Eigen::Vector4d& weights, const Mat3& stiffness,
              const Vec3& pull, PathBand& band, Eigen::VectorXd& gradient) {
  for (int i = 0; i < 4; ++i) {
    gradient.segment<3>(3 * (static_cast<Eigen::Index>(first) + i)) += weights[i] * pull;
    for (int k = i; k < 4; ++k) band.block(first + i, k - i) += weights[i] * weights[k] * stiffness;
  }
}

}  // namespace

MarkerPath::MarkerPath(const MarkerTake& take, std::size_t column, const FrameRange& frames,
                       PathBand& band)
    : column_(column),
      rate_(take.rate),
      step_(1 / std::ceil(kLeastKnotHz / rate_)),
      begin_(static_cast<double>(frames.begin)) {
  control_.resize(3 + std::lround(static_cast<double>(frames.size()) / step_),
                  *take.at(frames.begin, column));
  for (std::size_t k = 2; k < control_.size(); ++k) {
    const std::size_t frame = frames.begin + std::lround(static_cast<double>(k - 1) * step_);
    control_[k] = take.at(std::min(frame, frames.end - 1), column).value_or(control_[k - 1]);
  }
  Eigen::VectorXd gradient;
  for (int round = 0; round < 3; ++round) {
    if (round == 2) cover(static_cast<double>(frames.begin), static_cast<double>(frames.end - 1));
    start_equations(band, gradient);
    for (std::size_t f = frames.begin; f < frames.end; ++f) {
      if (!take.at(f, column)) continue;
      const Instant at = instant(static_cast<double>(f));
      add_term(at.first, at.weights, Mat3::Identity() / square(kSeedErrorM),
               (*take.at(f, column) - position(at)) / square(kSeedErrorM), band, gradient);
    }
    band.factor();
    band.solve_in_place(gradient);
    move_by(gradient);
  }
  band.invert(covariance_);
}

MarkerPath::Instant MarkerPath::instant(double time) const {
  const double knots = (time - begin_) / step_;
  const double first = std::clamp(std::floor(knots), 0.0, static_cast<double>(control_.size() - 4));
  const double t = knots - first;
  const double s = 1 - t;
  return {
      static_cast<std::size_t>(first),
      Eigen::Vector4d(s * s * s, 4 - t * t * (6 - 3 * t), 4 - s * s * (6 - 3 * s), t * t * t) / 6,
      Eigen::Vector4d(-s * s, t * (3 * t - 4), s * (4 - 3 * s), t * t) / (2 * step_)};
}

Vec3 MarkerPath::mixed(std::size_t first, const Eigen::Vector4d& weights) const {
  return weights[0] * control_[first] + weights[1] * control_[first + 1] +
         weights[2] * control_[first + 2] + weights[3] * control_[first + 3];
}

Mat3 MarkerPath::covariance(const Instant& instant) const {
  Mat3 half = Mat3::Zero();
  for (int i = 0; i < 4; ++i) {
    for (int k = i; k < 4; ++k)
      half += (k == i ? 0.5 : 1) * instant.weights[i] * instant.weights[k] *
              covariance_[instant.first + i][k - i];
  }
  return half + half.transpose();
}

MarkerPath::Term MarkerPath::term(const PathBlob& sighting,
                                  std::span<const BlobImage> images) const {
  const Pinhole& pinhole = images[sighting.image].pinhole;
  const TimedBlob& blob = images[sighting.image].blobs[sighting.blob];
  Term term{instant(blob.time)};
  term.local = pinhole.local(position(term.instant));
  term.residual = blob.pixel.cast<double>() - pinhole.pixel_of(term.local);
  term.slopes = pinhole.slopes(term.local) * pinhole.rotation;
  term.weight =
      1 / (square(sighting.noise_px) + term.residual.squaredNorm() / square(kHalfWeightErrors));
  return term;
}

// New control points go on at the speed of the last ones.
void MarkerPath::cover(double first_time, double last_time) {
  while (begin_ > first_time - kPathMargin) {
    control_.insert(control_.begin(), Vec3(2 * control_[0] - control_[1]));
    begin_ -= step_;
  }
  while (end() < last_time + kPathMargin)
    control_.insert(control_.end(), Vec3(2 * control_.back() - control_[control_.size() - 2]));
}

void MarkerPath::start_equations(PathBand& band, Eigen::VectorXd& gradient) const {
  const std::size_t count = control_.size() - 3;
  band.reset(control_.size());
  gradient.setZero(3 * std::ssize(control_));
  // The square of the jerk, which fades with the time from where it showed.
  std::vector<double> levels(count);
  const double kept = std::exp(-step_ / rate_ / kJerkMemoryS);
  for (std::size_t k = 0; k < count; ++k)
    levels[k] =
        std::max(mixed(k, third_difference()).squaredNorm(), k > 0 ? kept * levels[k - 1] : 0);
  for (std::size_t k = count; k-- > 0;) {
    if (k + 1 < count) levels[k] = std::max(levels[k], kept * levels[k + 1]);
    const double stiffness = 1 / (square(kCalmJerk * std::pow(step_ / rate_, 3)) + levels[k] / 2);
    add_term(k, third_difference(), stiffness * Mat3::Identity(),
             -stiffness * mixed(k, third_difference()), band, gradient);
  }
  for (std::size_t k = 0; k < control_.size(); ++k)
    band.block(k, 0).diagonal().array() += 1 / square(kLongestMoveM);
}

void MarkerPath::move_by(const Eigen::VectorXd& step) {
  if (!step.allFinite()) return;
  for (std::size_t k = 0; k < control_.size(); ++k)
    control_[k] += step.segment<3>(3 * static_cast<Eigen::Index>(k));
}

Eigen::VectorXd MarkerPath::next_step(std::span<const BlobImage> images, bool trusts,
                                      PathBand& band) const {
  Eigen::VectorXd step;
  start_equations(band, step);
  for (const PathBlob& sighting : sightings) {
    Term one = term(sighting, images);
    if (trusts) one.weight = std::max(one.weight, sighting.trust / square(sighting.noise_px));
    add_term(one.instant.first, one.instant.weights,
             one.weight * one.slopes.transpose() * one.slopes,
             one.weight * one.slopes.transpose() * one.residual, band, step);
  }
  band.factor();
  band.solve_in_place(step);
  return step;
}

void MarkerPath::fit(std::span<const BlobImage> images, PathBand& band) {
  if (!sightings.empty())
    cover(images[sightings.front().image].time, images[sightings.back().image].time);
  // A new blob is far from the path until the path has been drawn to it.
  for (const bool trusts : {true, false}) move_by(next_step(images, trusts, band));
  band.invert(covariance_);
}

}  // namespace sinew::inline core
