#include "core/reconstruct/bumps/camera_reposer.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "core/math/rotation.hpp"
#include "core/reconstruct/bumps/pose_guess.hpp"

namespace sinew::inline core {
namespace {

constexpr double kWidestGatePx = 10;
constexpr std::size_t kMostPointsTried = 64;
constexpr std::size_t kPairsRemembered = 400;
constexpr double kEvidenceKept = 0.9;
// A smaller step in a frame may be noise.
constexpr double kRestingM = 0.002;
// What a knock is likely to do: standard deviations that hold a pose which few points fix.
constexpr double kLikelyShiftM = 0.1;
constexpr double kLikelyRotation = 0.3;
constexpr double kLikelyLateness = 1;

template <class Pairs>
double closeness_of(const Pairs& pairs, double scale_px) {
  double sum = 0;
  for (const auto& pair : pairs) {
    sum += 1 / (1 + square(pair.residual_px / (scale_px + pair.slack_px / 2)));
  }
  return sum;
}

}  // namespace

CameraReposer::CameraReposer(const View& view)
    : focal_px_(view.focal_px()),
      old_position_(view.position()),
      fix_{view.camera_from_world()},
      scale_px_(kWidestGatePx / 4) {}

void CameraReposer::pair_up(const View& view, const Fix& fix, double gate_px,
                            std::vector<Pair>& pairs) const {
  pairs.clear();
  for (Pair pair : points_) {
    const Vec3 local = fix.camera_from_world * (pair.position + fix.lateness * pair.velocity);
    if (local.z() <= 0) continue;
    const Pixel pixel = (focal_px_ * local.hnormalized()).cast<float>();
    const int at = view.index().nearest(pixel, static_cast<float>(gate_px));
    if (at == PixelIndex::kNone) continue;
    pair.pixel = view.observations()[at].pixel;
    pair.slack_px = view.observations()[at].slack_px;
    pair.residual_px = (pair.pixel - pixel).norm();
    pairs.push_back(pair);
  }
}

// One step of Gauss-Newton, in a rotation and a shift in the camera's frame, and the lateness.
void CameraReposer::refine(Fix& fix, std::span<const Pair> pairs, double scale_px) const {
  using Vec7 = Eigen::Matrix<double, 7, 1>;
  const Mat3 rotation = fix.camera_from_world.rotation.toRotationMatrix();
  const Vec3& translation = fix.camera_from_world.translation;
  Vec7 stiffness;
  stiffness << Vec3::Constant(1 / square(kLikelyRotation)),
      Vec3::Constant(1 / square(kLikelyShiftM)), 1 / square(kLikelyLateness);
  Vec7 gradient;
  gradient << Vec3::Zero(), -(rotation * old_position_ + translation), -fix.lateness;
  gradient.array() *= stiffness.array();
  Eigen::Matrix<double, 7, 7> normal = stiffness.asDiagonal();
  for (const Pair& pair : pairs) {
    const Vec3 velocity = rotation * pair.velocity;
    const Vec3 local = rotation * pair.position + translation + fix.lateness * velocity;
    if (local.z() <= 0) continue;
    const Vec2 ideal = local.hnormalized();
    const Vec2 residual = pair.pixel.cast<double>() - focal_px_ * ideal;
    const double weight = 1 / (square(scale_px + pair.slack_px / 3) + residual.squaredNorm());
    const Eigen::Matrix<double, 2, 7> rows = focal_px_ * image_jacobian(local, velocity);
    normal.noalias() += weight * rows.transpose().lazyProduct(rows);
    gradient += weight * rows.transpose() * residual;
  }
  const Vec7 step = normal.llt().solve(gradient);
  if (!step.allFinite()) return;
  fix.camera_from_world =
      Rigid3{exp_rotation(step.head<3>()), step.segment<3>(3)} * fix.camera_from_world;
  fix.camera_from_world.rotation.normalize();
  fix.lateness += step[6];
}

void CameraReposer::try_a_guess(const View& view) {
  constexpr double kJudgedAtPx = 2;
  std::vector<Vec3> positions(points_.size());
  std::ranges::transform(points_, positions.begin(), &Pair::position);
  const std::optional<Quat> rotation = guess_rotation(view, positions, random_);
  if (!rotation) return;
  Fix guess{Rigid3{*rotation} * view.camera_from_world()};
  for (const double scale_px : {3.0, 1.5, 1.0}) {
    pair_up(view, guess, kWidestGatePx, trial_);
    refine(guess, trial_, scale_px);
  }
  pair_up(view, fix_, kWidestGatePx, trial_);
  const double to_beat = 1.2 * closeness_of(trial_, kJudgedAtPx) + 1;
  pair_up(view, guess, kWidestGatePx, trial_);
  if (closeness_of(trial_, kJudgedAtPx) < to_beat) return;
  fix_ = guess;
  scale_px_ = 1.5;
  evidence_ = {};
  remembered_.clear();
}

// Pairs under a good fix are worth keeping for longer, so that they come to span the volume.
void CameraReposer::remember(bool is_good) {
  const bool is_full = remembered_.size() >= kPairsRemembered;
  const std::size_t count = std::min<std::size_t>(pairs_.size(), is_good && is_full ? 2 : 12);
  for (std::size_t i = 0; i < count; ++i) {
    std::swap(pairs_[i], pairs_[i + random_.below(pairs_.size() - i)]);
    if (remembered_.size() < kPairsRemembered) {
      remembered_.push_back(pairs_[i]);
    } else {
      remembered_[random_.below(kPairsRemembered)] = pairs_[i];
    }
  }
}

void CameraReposer::commit(double lateness) {
  committed_ = true;
  for (Pair& pair : remembered_) {
    pair.position += lateness * pair.velocity;
    pair.velocity.setZero();
  }
  fix_.lateness = 0;
}

void CameraReposer::step(const View& view, std::span<FoundPoint* const> points, double noise_px,
                         double tolerance_px) {
  if (points.empty() || view.observations().empty()) return;
  points_.clear();
  const std::size_t stride = 1 + (points.size() - 1) / kMostPointsTried;
  for (std::size_t i = random_.below(stride); i < points.size(); i += stride) {
    const auto rays = points[i]->match.rays();
    if (rays.size() == 2 && (rays[0].view == &view || rays[1].view == &view)) continue;
    const Vec3 velocity = points[i]->velocity.value_or(Vec3::Zero());
    points_.push_back({points[i]->match.position(),
                       !committed_ && velocity.norm() > kRestingM ? velocity : Vec3::Zero()});
  }
  const bool is_good = evidence_.agreeing > 0.4 * evidence_.possible;
  if (!is_good && !committed_) try_a_guess(view);

  const double gate_px = std::clamp(5 * scale_px_, tolerance_px + 1, kWidestGatePx);
  pair_up(view, {view.camera_from_world()}, gate_px, trial_);
  pair_up(view, fix_, gate_px, pairs_);
  Evidence& sums = evidence_;
  for (double* sum :
       {&sums.possible, &sums.agreeing, &sums.closeness, &sums.old_closeness, &sums.moved_px}) {
    *sum *= kEvidenceKept;
  }
  sums.frames += 1;
  sums.possible +=
      static_cast<double>(std::min(points_.size(), 1 + view.observations().size() / stride));
  sums.closeness += closeness_of(pairs_, 2 * noise_px);
  sums.old_closeness += closeness_of(trial_, 2 * noise_px);
  for (const Pair& pair : pairs_) {
    if (pair.residual_px > tolerance_px + pair.slack_px) continue;
    const auto ideal = [&](const Rigid3& pose) {
      return Vec2((pose * pair.position).hnormalized());
    };
    sums.agreeing += 1;
    sums.moved_px +=
        focal_px_ * (ideal(fix_.camera_from_world) - ideal(view.camera_from_world())).norm();
  }
  if (pairs_.empty()) {
    scale_px_ = std::min(1.2 * scale_px_, kWidestGatePx);
    return;
  }
  const auto middle = pairs_.begin() + std::ssize(pairs_) / 2;
  std::ranges::nth_element(pairs_, middle, {}, &Pair::residual_px);
  scale_px_ += 0.3 * (std::max(middle->residual_px, noise_px) - scale_px_);
  remember(is_good);
  refine(fix_, remembered_, scale_px_);
}

}  // namespace sinew::inline core
