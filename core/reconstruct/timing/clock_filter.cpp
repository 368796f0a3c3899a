#include "core/reconstruct/timing/clock_filter.hpp"

#include <algorithm>
#include <cmath>

namespace sinew::inline core {
namespace {

// Standard deviations, in frames: of an offset that is not known, or was until one camera slipped;
// of a drift that is not known; and of what each wanders by in a frame.
constexpr double kUnknownOffset = 0.3;
constexpr double kSlippedOffset = 0.02;
constexpr double kUnknownDrift = 1.5e-4;
constexpr double kOffsetWander = 1e-4;
constexpr double kDriftWander = 1e-7;
// An update costs the cube of the cameras, so large rigs gather more frames for each.
constexpr Eigen::Index kCamerasPerFrame = 4;

bool shows_an_offset(const LatenessEvidence::Sums& sums) {
  constexpr double kLeastRays = 30;
  constexpr double kLeastExplained = 0.25;
  constexpr double kLeastOffset = 0.015;
  return sums.rays > kLeastRays && std::abs(sums.product) > kLeastOffset * sums.motion_squared &&
         square(sums.product) >
             (kLeastExplained + 10 / sums.rays) * sums.motion_squared * sums.residual_squared;
}

}  // namespace

ClockFilter::ClockFilter(std::size_t cameras)
    : count_(static_cast<Eigen::Index>(cameras)),
      clocks_(cameras),
      evidence_(cameras),
      state_(Eigen::VectorXd::Zero(2 * count_)),
      covariance_(Eigen::MatrixXd::Zero(2 * count_, 2 * count_)),
      normal_(Eigen::MatrixXd::Zero(count_, count_)),
      gradient_(Eigen::VectorXd::Zero(count_)) {}

void ClockFilter::start_free_running(double sigma) {
  free_running_ = true;
  covariance_.diagonal().head(count_).setConstant(square(sigma));
  covariance_.diagonal().tail(count_).setConstant(square(kUnknownDrift));
  keep_to_first_camera();
}

double ClockFilter::sigma(std::size_t camera) const {
  if (!free_running_) return 0;
  return std::clamp(std::sqrt(variance(camera) + clocks_[camera].unsteadiness), kOffsetWander,
                    kUnknownOffset);
}

void ClockFilter::advance(double frames) {
  state_.head(count_) += frames * state_.tail(count_);
  frames_passed_ += free_running_ ? frames : 0;
}

void ClockFilter::keep_to_first_camera() {
  for (const Eigen::Index first : {Eigen::Index{0}, count_}) {
    const double kept = first == 0 ? first_offset_ : 0;
    state_.segment(first, count_).array() -= state_[first] - kept;
    for (Eigen::Index i = first + count_ - 1; i >= first; --i) {
      covariance_.col(i) -= covariance_.col(first);
    }
    for (Eigen::Index i = first + count_ - 1; i >= first; --i) {
      covariance_.row(i) -= covariance_.row(first);
    }
  }
  for (Eigen::Index a = 0; a < count_; ++a) {
    double least = 1e9;
    for (Eigen::Index b = 0; b < count_; ++b) {
      const double between = covariance_(a, a) + covariance_(b, b) - 2 * covariance_(b, a);
      if (b != a) least = std::min(least, between);
    }
    clocks_[a].variance = std::max(least, square(kOffsetWander));
  }
}

void ClockFilter::look_for_offsets(double rate) {
  const double kept = 1 - 1 / std::max(rate, 10.0);
  bool is_shown = false;
  for (std::size_t camera = 0; camera < clocks_.size(); ++camera) {
    LatenessEvidence::Sums& leaning = clocks_[camera].leaning;
    using Sums = LatenessEvidence::Sums;
    for (const auto sum :
         {&Sums::rays, &Sums::motion_squared, &Sums::residual_squared, &Sums::product}) {
      leaning.*sum = kept * leaning.*sum + evidence_.sums(camera).*sum;
    }
    is_shown = is_shown || shows_an_offset(leaning);
  }
  if (is_shown) start_free_running(kUnknownOffset);
}

// A lateness that persists, and explains much of the residuals, was not foreseen.
void ClockFilter::allow_for_surprise(std::size_t camera, double noise_px) {
  constexpr double kTellingSquare = square(0.3);
  constexpr double kFramesToDrift = 300;
  constexpr double kSoundNoisePx = 0.4;
  const LatenessEvidence::Sums& sums = evidence_.sums(camera);
  if (!(sums.motion_squared > 0)) return;
  const double lateness = sums.product / sums.motion_squared;
  // The square of the lateness that would explain all of the residuals.
  const double whole = sums.residual_squared / sums.motion_squared;
  const double share =
      0.2 * kTellingSquare / (kTellingSquare + std::max(whole - square(lateness), 0.0));
  Clock& clock = clocks_[camera];
  clock.mean += share * (lateness - clock.mean);
  clock.mean_square += share * (square(lateness) - clock.mean_square);
  clock.mean_whole += share * (whole - clock.mean_whole);
  clock.unsteadiness = std::max(0.0, clock.mean_square - 0.1 * clock.mean_whole);
  const double surprise = square(clock.mean) - 0.3 * clock.mean_square - 0.05 * clock.mean_whole;
  if (surprise <= 0) return;
  // The others may share in an error that shows in one.
  covariance_.diagonal().head(count_).array() += surprise / static_cast<double>(count_);
  covariance_(camera, camera) += surprise;
  // Among wrong matches anything may seem to persist.
  if (noise_px > kSoundNoisePx) return;
  covariance_(count_ + camera, count_ + camera) +=
      std::min(surprise, square(0.1)) / square(kFramesToDrift);
}

// By the measurement that gain_ belongs to, whose innovation has this variance.
void ClockFilter::narrow(double spread) {
  for (Eigen::Index i = 0; i < 2 * count_; ++i) covariance_.col(i) -= gain_[i] / spread * gain_;
}

// Cholesky's elimination turns the normal equations into independent measurements, one a camera.
void ClockFilter::update() {
  covariance_.topRows(count_) += frames_passed_ * covariance_.bottomRows(count_);
  covariance_.leftCols(count_) += frames_passed_ * covariance_.rightCols(count_);
  covariance_.diagonal().head(count_).array() += frames_passed_ * square(kOffsetWander);
  covariance_.diagonal().tail(count_).array() += frames_passed_ * square(kDriftWander);

  change_.setZero(2 * count_);
  const double least_pivot = 1e-6 * normal_.diagonal().maxCoeff();
  for (Eigen::Index camera = 0; camera < count_; ++camera) {
    const double pivot = normal_(camera, camera);
    if (!(pivot > least_pivot)) continue;
    double innovation = gradient_[camera] / pivot;
    gain_.setZero(2 * count_);
    for (Eigen::Index i = camera; i < count_; ++i) {
      const double slope = normal_(i, camera) / pivot;
      gain_ += slope * covariance_.col(i);
      innovation -= slope * change_[i];
      if (i == camera) continue;
      normal_.col(i).tail(count_ - i) -= slope * normal_.col(camera).tail(count_ - i);
      gradient_[i] -= slope * gradient_[camera];
    }
    const Eigen::Index rest = count_ - camera;
    const double spread =
        (1 + gain_.segment(camera, rest).dot(normal_.col(camera).tail(rest))) / pivot;
    change_ += innovation / spread * gain_;
    narrow(spread);
  }
  if (change_.allFinite()) state_ += change_;
  normal_.setZero();
  gradient_.setZero();
  frames_gathered_ = 0;
  frames_passed_ = 0;
  keep_to_first_camera();
}

void ClockFilter::learn(std::span<FoundPoint* const> points, double noise_px, double rate) {
  evidence_.weigh(points, noise_px);
  if (!free_running_) {
    look_for_offsets(rate);
    return;
  }
  evidence_.add_to(noise_px, normal_, gradient_);
  for (std::size_t camera = 0; camera < clocks_.size(); ++camera) {
    allow_for_surprise(camera, noise_px);
  }
  if (++frames_gathered_ * kCamerasPerFrame >= count_) update();
}

void ClockFilter::shift(const ClockShift& shift) {
  if (!free_running_) start_free_running(shift.slipped ? kSlippedOffset : kUnknownOffset);
  for (const std::size_t camera : shift.cameras) {
    for (const std::size_t other : shift.cameras) covariance_(camera, other) += 1;
    state_[camera] += shift.frames;
    clocks_[camera] = {};
    if (shift.slipped && camera == 0) first_offset_ += std::round(shift.frames);
    if (!shift.slipped) state_[count_ + camera] = state_[count_ + shift.partner];
  }
  gain_ = covariance_.col(shift.camera) - covariance_.col(shift.partner);
  const double spread = gain_[shift.camera] - gain_[shift.partner] + square(shift.sigma);
  if (shift.cameras.empty()) state_ += shift.frames / spread * gain_;
  narrow(spread);
  normal_.setZero();
  gradient_.setZero();
  keep_to_first_camera();
}

}  // namespace sinew::inline core
