#include "core/fit/skin_fit.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>

#include "core/body/skeleton_template.hpp"
#include "core/ik/marker_ik.hpp"
#include "core/math/statistics.hpp"
#include "core/smooth/pose_blend.hpp"

namespace sinew::inline core {
namespace {

// For a body of its template's size: how far from a joint skin follows both bones, and slides.
constexpr double kBlendReach = 0.16;
constexpr double kSlideReach = 0.3;
// A joint must turn by this much in the take, in RMS, to show what it does to the skin.
constexpr double kLeastTurning = radians(2);
// Blending is believed in full if it leaves less than the first share of the rigid residual, and
// not at all from the second on. Where it explains little, most of what it finds is tissue that
// wobbles.
const Vec2 kShareLeftByBlending(0.5, 0.95);
// A link that moves its marker by less than this, in RMS, is not worth its time in a frame.
constexpr double kLeastLinkEffect = 0.0002;
// The prior on a slide, in metres a radian, and what a take is worth against it.
constexpr double kSlideSigma = 0.01;
constexpr double kSlideObservations = 20;
constexpr double kShareLeftBySlide = 0.9;
constexpr double kOpenJointSigma = 0.006;

// The RMS of a vector about its mean.
double deviation_of(const std::vector<Vec3>& values) {
  std::array<Spread, 3> axes;
  for (const Vec3& value : values) {
    for (int axis = 0; axis < 3; ++axis) axes[axis].add(value[axis]);
  }
  return Vec3(axes[0].deviation(), axes[1].deviation(), axes[2].deviation()).norm();
}

std::vector<Vec3> rotation_vectors(std::span<const Pose> poses, JointIndex joint) {
  std::vector<Vec3> vectors;
  for (const Pose& pose : poses) vectors.push_back(small_rotation_vector(pose.rotations[joint]));
  return vectors;
}

// Those at the ends of the marker's bone that are within reach of it, and that turn.
std::vector<JointIndex> joints_near(const Skeleton& skeleton, const WornMarker& marker,
                                    double reach, std::span<const Pose> poses) {
  std::vector<JointIndex> joints;
  for (JointIndex j = 1; j < poses[0].rotations.size(); ++j) {
    if (skeleton[j].kind == JointKind::kFixed ||
        (j != marker.bone && skeleton[j].parent != marker.bone))
      continue;
    const Vec3 place = j == marker.bone ? Vec3::Zero() : skeleton[j].offset;
    const bool is_across = template_of(skeleton).segments[j].side * marker.offset.x() < -0.04 &&
                           template_of(skeleton).segments[marker.bone].side == 0;
    if (!is_across && (marker.offset - place).norm() < reach * body_scale(skeleton) &&
        deviation_of(rotation_vectors(poses, j)) > kLeastTurning)
      joints.push_back(j);
  }
  return joints;
}

// From where the actor has one marker to where it was seen, in its bone's frame, for each frame.
std::vector<Sample> residuals_of(const Actor& actor, std::size_t m, std::span<const Pose> poses,
                                 std::span<const std::vector<Placement>> worlds,
                                 const MarkerTake& samples) {
  std::vector<Sample> residuals(poses.size());
  const WornMarker& marker = actor.markers[m];
  for (std::size_t f = 0; f < poses.size(); ++f) {
    if (const Sample& seen = samples.at(f, m)) {
      residuals[f] = worlds[f][marker.bone].rotation.transpose() *
                     (*seen - marker_position(actor.skeleton, marker, poses[f], worlds[f]));
    }
  }
  return residuals;
}

std::vector<std::vector<Placement>> worlds_of(const Skeleton& skeleton,
                                              std::span<const Pose> poses) {
  std::vector<std::vector<Placement>> worlds;
  for (const Pose& pose : poses) worlds.push_back(forward_kinematics(skeleton, pose));
  return worlds;
}

void weigh_by_scatter(ActorFit& fit, const MarkerTake& samples) {
  const auto worlds = worlds_of(fit.actor.skeleton, fit.poses);
  std::vector<double> scatters;
  for (std::size_t m = 0; m < fit.actor.markers.size(); ++m) {
    std::vector<double> lengths;
    for (const Vec3& residual : seen_points(residuals_of(fit.actor, m, fit.poses, worlds, samples)))
      lengths.push_back(residual.norm());
    scatters.push_back(quantile(lengths, 0.7));
  }
  // A pose follows a marker more as it counts more, so a low scatter earns only so much.
  const double usual = std::max(1e-4, median(scatters));
  for (std::size_t m = 0; m < scatters.size(); ++m) {
    fit.actor.markers[m].skin.weight =
        std::clamp(square(2 * usual / (usual + scatters[m])), 0.1, 4.0);
  }
}

// The fit is nearly linear, so what lies between two of its optima is the optimum for such shares.
void shrink_toward(const ActorFit& rigid, double share, ActorFit& blended) {
  const auto mix = [&](Vec3& own, const Vec3& other) { own += share * (other - own); };
  for (JointIndex j = 0; j < blended.actor.skeleton.size(); ++j)
    mix(blended.actor.skeleton.joints[j].offset, rigid.actor.skeleton[j].offset);
  for (std::size_t m = 0; m < blended.actor.markers.size(); ++m) {
    WornMarker& marker = blended.actor.markers[m];
    mix(marker.offset, rigid.actor.markers[m].offset);
    marker.skin.weight = std::pow(marker.skin.weight, 1 - share);
    for (SkinLink& link : marker.skin.links) link.share *= 1 - share;
  }
  for (std::size_t f = 0; f < blended.poses.size(); ++f)
    blended.poses[f] = blend(blended.poses[f], rigid.poses[f], share);
  bind_skin(blended.actor);
}

// Makes each offset the marker's mean place, and drops the links that do next to nothing.
void centre_skin(ActorFit& fit) {
  const auto worlds = worlds_of(fit.actor.skeleton, fit.poses);
  for (WornMarker& marker : fit.actor.markers) {
    Vec3 mean_shift = Vec3::Zero();
    std::vector<SkinLink> kept;
    Vec3 kept_shift = Vec3::Zero();
    for (const SkinLink& link : marker.skin.links) {
      const JointIndex other = linked_bone(fit.actor.skeleton, marker.bone, link);
      std::vector<Vec3> moves;
      Vec3 mean_move = Vec3::Zero();
      for (const std::vector<Placement>& world : worlds) {
        moves.emplace_back(world[marker.bone].rotation.transpose() *
                           (world[other].rotation * (link.share * link.lever)));
        mean_move += moves.back() / static_cast<double>(worlds.size());
      }
      mean_shift += mean_move;
      if (deviation_of(moves) < kLeastLinkEffect) continue;
      kept.push_back(link);
      kept_shift -= mean_move;
    }
    marker.offset += marker.skin.shift + mean_shift;
    marker.skin.links = kept;
    marker.skin.shift = kept_shift;
  }
}

// A joint's centre is known as well as the mean offset of its bone's markers is.
std::vector<OpenJoint> open_joints(const Actor& actor, const Eigen::MatrixXd& information) {
  const ShapeIndex index(actor);
  const Eigen::LLT<Eigen::MatrixXd> factor(information);
  std::vector<OpenJoint> open;
  for (const BodyPart& part : template_of(actor.skeleton).parts) {
    if (!part.is_limb()) continue;
    for (const JointIndex j : {part.root, part.middle, part.end}) {
      const auto count = std::ranges::count(actor.markers, j, &WornMarker::bone);
      if (count == 0) continue;
      Mat3 across = Mat3::Identity();
      const Vec3& axis = actor.skeleton[j].limits.axis();
      if (actor.skeleton[j].kind == JointKind::kHinge) across -= axis * axis.transpose();
      Eigen::MatrixX3d rows = Eigen::MatrixX3d::Zero(index.count(), 3);
      for (std::size_t m = 0; m < actor.markers.size(); ++m) {
        if (actor.markers[m].bone == j)
          rows.middleRows<3>(index.marker(m)) = across / static_cast<double>(count);
      }
      const Mat3 covariance = rows.transpose() * factor.solve(rows);
      const double sigma = std::sqrt(
          Eigen::SelfAdjointEigenSolver<Mat3>().computeDirect(covariance).eigenvalues()[2]);
      if (sigma > kOpenJointSigma) open.push_back({j, sigma});
    }
  }
  return open;
}

// Ridge regression of one marker's residuals on its joints' rotations. The last input is 1.
class SlideRegression {
 public:
  SlideRegression(std::span<const Sample> residuals, std::span<const JointIndex> joints,
                  std::span<const Pose> poses)
      : inputs_(Eigen::MatrixXd::Ones(std::ssize(poses), 3 * std::ssize(joints) + 1)),
        outputs_(Eigen::MatrixXd::Zero(std::ssize(poses), 3)),
        weights_(Eigen::VectorXd::Zero(std::ssize(poses))) {
    std::vector<double> lengths;
    for (const Vec3& residual : seen_points(residuals)) lengths.push_back(residual.norm());
    scatter_ = std::max(1e-4, median(lengths));
    for (Eigen::Index f = 0; f < inputs_.rows(); ++f) {
      for (Eigen::Index i = 0; i < std::ssize(joints); ++i)
        inputs_.row(f).segment<3>(3 * i) = small_rotation_vector(poses[f].rotations[joints[i]]);
      if (!residuals[f]) continue;
      outputs_.row(f) = *residuals[f];
      weights_[f] = CauchyLoss{4 * scatter_}.weight(residuals[f]->squaredNorm());
    }
  }

  // A row for each input, from all frames but one stretch.
  Eigen::MatrixXd solve(Eigen::Index first_left_out = 0, Eigen::Index left_out = 0) const {
    Eigen::VectorXd weights = weights_;
    weights.segment(first_left_out, left_out).setZero();
    weights *= kSlideObservations / (weights.sum() + 1e-9);
    const Eigen::MatrixXd weighted = weights.asDiagonal() * inputs_;
    Eigen::MatrixXd normal = weighted.transpose() * inputs_;
    normal.diagonal().head(inputs_.cols() - 1).array() += square(scatter_ / kSlideSigma);
    normal.diagonal().array() += 1e-9;
    return Eigen::LLT<Eigen::MatrixXd>(normal).solve(weighted.transpose() * outputs_);
  }

  bool predicts() const {
    constexpr Eigen::Index kFolds = 5;
    const Eigen::Index count = inputs_.rows() / kFolds;
    double before = 0;
    double after = 0;
    for (Eigen::Index first = 0; first < kFolds * count; first += count) {
      const Eigen::MatrixXd seen = outputs_.middleRows(first, count);
      const Eigen::MatrixXd left = seen - inputs_.middleRows(first, count) * solve(first, count);
      before += weights_.segment(first, count).dot(seen.rowwise().norm());
      after += weights_.segment(first, count).dot(left.rowwise().norm());
    }
    return after < std::min(kShareLeftBySlide * before, before - kLeastLinkEffect * weights_.sum());
  }

 private:
  Eigen::MatrixXd inputs_, outputs_;
  Eigen::VectorXd weights_;
  double scatter_ = 0;
};

}  // namespace

std::vector<OpenJoint> fit_skin(ActorFit& fit, const MarkerTake& samples) {
  ActorFit blended = fit;
  const Skeleton& skeleton = blended.actor.skeleton;
  for (WornMarker& marker : blended.actor.markers) {
    for (const JointIndex j : joints_near(skeleton, marker, kBlendReach, fit.poses))
      marker.skin.links.push_back({j, usual_share(skeleton, marker, j)});
  }
  bind_skin(blended.actor);
  refine_actor(blended, samples, 3);
  weigh_by_scatter(blended, samples);
  const Eigen::MatrixXd information = refine_actor(blended, samples, 4);
  std::vector<OpenJoint> open = open_joints(blended.actor, information);
  const double left = blended.mean_residual_m / (fit.mean_residual_m + 1e-9);
  const double belief =
      ease((kShareLeftByBlending[1] - left) / (kShareLeftByBlending[1] - kShareLeftByBlending[0]));
  if (belief > 0) {
    shrink_toward(fit, 1 - belief, blended);
    centre_skin(blended);
    fit = std::move(blended);
  }
  return open;
}

void fit_slides(Actor& actor, std::vector<Pose> poses, const MarkerTake& samples) {
  MarkerIk ik(actor);
  for (std::size_t f = 0; f < poses.size(); ++f)
    ik.refine(samples.frame(f), poses[f], {.small_step = 0.003, .collide = false});
  const auto worlds = worlds_of(actor.skeleton, poses);
  for (std::size_t m = 0; m < actor.markers.size(); ++m) {
    WornMarker& marker = actor.markers[m];
    const std::vector<JointIndex> joints = joints_near(actor.skeleton, marker, kSlideReach, poses);
    const SlideRegression regression(residuals_of(actor, m, poses, worlds, samples), joints, poses);
    if (joints.empty() || !regression.predicts()) continue;
    const Eigen::MatrixXd rows = regression.solve();
    marker.skin.shift += rows.bottomRows<1>().transpose();
    std::vector<SkinLink>& links = marker.skin.links;
    for (Eigen::Index i = 0; i < std::ssize(joints); ++i) {
      const auto link = std::ranges::find(links, joints[i], &SkinLink::joint);
      (link == links.end() ? links.emplace_back(joints[i]) : *link).slide =
          rows.middleRows<3>(3 * i).transpose();
    }
  }
}

}  // namespace sinew::inline core
