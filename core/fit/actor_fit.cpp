#include "core/fit/actor_fit.hpp"

#include <algorithm>

#include "core/body/skeleton_template.hpp"
#include "core/fit/marker_jacobian.hpp"
#include "core/fit/pair_distances.hpp"
#include "core/ik/marker_ik.hpp"
#include "core/math/cholesky.hpp"
#include "core/math/rotation.hpp"
#include "core/math/statistics.hpp"

namespace sinew::inline core {
namespace {

// Skin moves alike in like poses, so however long a take is, it is worth only this many
// independent frames against the priors.
constexpr double kIndependentFrames = 12;
// More sample frames than this come from several takes, and are worth as much more.
constexpr double kFramesOfOneTake = 110;
// The pose prior, summed over the frames, is worth this many observations at this marker noise.
constexpr double kPoseObservations = 3;
constexpr double kUsualNoise = 0.005;
constexpr double kLeastNoise = 0.001;
constexpr double kLongestShapeStep = 0.04;
constexpr double kShapeAtRest = 3e-4;
// Outweighs rounding, which could leave the matrix indefinite.
constexpr double kShapeDamping = 1e-5;
// Stands in for a freedom that a joint does not have.
constexpr double kRigid = 1e4;

IkOptions fitting_options(double noise) {
  return {.max_steps = 5,
          .small_step = 0.003,
          .damping = 3e-6,
          .stiffness =
              std::min(1.0, square(noise / kUsualNoise) * kPoseObservations / kIndependentFrames),
          .loss_scale_m = std::max(IkOptions().loss_scale_m, noise),
          .outlier_m = std::max(IkOptions().outlier_m, 5 * noise),
          .collide = false};
}

// One frame's normal equations in its pose and the shape. The pose's unknowns are a rotation of
// each joint about the world's axes, and last the root's shift.
class FrameSystem {
 public:
  // Adds to the lower triangle of `shape`. What the pose can give is taken from its gradient, and
  // from `given_way` in place of its matrix.
  void eliminate_pose(const MarkerIk& ik, const ShapeIndex& index, std::span<const Sample> markers,
                      const Pose& pose, const IkOptions& options, NormalEquations& shape,
                      Eigen::MatrixXf& given_way) {
    const Eigen::Index size = ShapeIndex::joint(index.joints + 1);
    panel_.setZero(size + index.count() + 1, size);
    gradient_.setZero(size);
    for (std::size_t m = 0; m < markers.size(); ++m) {
      if (markers[m])
        add_marker(MarkerJacobian(ik.actor(), index, ik.world(), m), ik.weight_of(m),
                   *markers[m] - ik.modelled()[m], shape);
    }
    panel_.diagonal().array() += options.damping;
    for (JointIndex j = 1; j < index.joints; ++j)
      add_joint(ik, j, pose.rotations[j], options.stiffness);
    panel_.bottomRows<1>() = gradient_;
    if (!factor_panel(panel_)) panel_.setIdentity();
    gradient_ = panel_.bottomRows<1>();

    // The Schur complement: what is left for the shape once the pose has given what it can. Its
    // matrix is most of the work and only steers the step, so single precision will do.
    subtract_square(given_way, Eigen::MatrixXf(coupling().cast<float>()));
    shape.gradient.noalias() -= coupling() * gradient_;
  }

  // Moves the pose as the shape's step demands.
  void follow(const Skeleton& skeleton, const Eigen::VectorXd& shape_step, Pose& pose) const {
    Eigen::VectorXd step = gradient_ - coupling().transpose() * shape_step;
    panel_.topRows(panel_.cols()).triangularView<Eigen::Lower>().transpose().solveInPlace(step);
    const std::vector<Placement> world = forward_kinematics(skeleton, pose);
    pose.root_position += step.tail<3>();
    for (JointIndex j = 0; j < skeleton.size(); ++j) {
      if (skeleton[j].kind == JointKind::kFixed) continue;
      Vec3 rotation = step.segment<3>(ShapeIndex::joint(j));
      if (j > 0) rotation = world[skeleton[j].parent].rotation.transpose() * rotation;
      pose.rotations[j] =
          (small_rotation(rotation / std::max(1.0, 2 * rotation.norm())) * pose.rotations[j])
              .normalized();
      skeleton[j].limits.clamp(pose.rotations[j]);
    }
  }

 private:
  Eigen::Block<const Eigen::MatrixXd> coupling() const {
    return panel_.middleRows(panel_.cols(), panel_.rows() - panel_.cols() - 1);
  }

  void add_marker(const MarkerJacobian& jacobian, double weight, const Vec3& residual,
                  NormalEquations& shape) {
    // Adds a block's weighted transpose, times those that are not above the diagonal.
    const auto add = [](const lanes::WideMatrix& left, Eigen::Index row,
                        const MarkerJacobian::Blocks& columns, Eigen::MatrixXd& matrix) {
      for (const auto& [column, right] : columns) {
        for (Eigen::Index i = 0; i < 3 && column <= row; ++i)
          lanes::add_to(&matrix(row, column + i), left * right.col(i));
      }
    };
    vectorised([&] {
      for (const auto& [at, block] : jacobian.by_pose) {
        const lanes::WideMatrix left = lanes::widen(block.transpose(), weight);
        add(left, at, jacobian.by_pose, panel_);
        lanes::add_to(&gradient_[at], left * residual);
      }
      for (const auto& [at, block] : jacobian.by_shape) {
        const lanes::WideMatrix left = lanes::widen(block.transpose(), weight);
        add(left, panel_.cols() + at, jacobian.by_pose, panel_);
        add(left, at, jacobian.by_shape, shape.matrix);
        lanes::add_to(&shape.gradient[at], left * residual);
      }
    });
  }

  void add_joint(const MarkerIk& ik, JointIndex j, const Quat& rotation, double stiffness_scale) {
    const Joint& joint = ik.actor().skeleton[j];
    const Mat3& world_from_parent = ik.world()[joint.parent].rotation;
    auto block = panel_.block<3, 3>(ShapeIndex::joint(j), ShapeIndex::joint(j));
    auto gradient = gradient_.segment<3>(ShapeIndex::joint(j));
    block.diagonal().array() += stiffness_scale * joint.stiffness;
    gradient -=
        stiffness_scale * joint.stiffness * (world_from_parent * small_rotation_vector(rotation));
    if (const double bend = template_of(ik.actor().skeleton).segments[j].bend_stiffness; bend > 0) {
      const Vec3 straight = world_from_parent * joint.limits.axis();
      const Vec3 own = ik.world()[j].rotation * joint.limits.axis();
      block += stiffness_scale * bend * (Mat3::Identity() - own * own.transpose());
      gradient += stiffness_scale * bend * own.cross(straight);
    }
    if (joint.kind != JointKind::kBall) block.diagonal().array() += kRigid;
    if (joint.kind == JointKind::kFixed) return;
    if (joint.kind == JointKind::kHinge) {
      const Vec3 axis = world_from_parent * joint.limits.axis();
      block -= kRigid * axis * axis.transpose();
    }
    for (const auto& outward : joint.limits.outward_axes(rotation)) {
      if (!outward) continue;
      const Vec3 axis = world_from_parent * *outward;
      if (axis.dot(gradient) > 0) block += kRigid * axis * axis.transpose();
    }
  }

  // The pose's own matrix, below it the shape's coupling to it, and last its gradient.
  Eigen::MatrixXd panel_;
  Eigen::VectorXd gradient_;
};

// Tips and the height at rest follow from the bones; no marker measures them.
void complete(Skeleton& skeleton) {
  const Skeleton usual = scaled_template(skeleton, body_scale(skeleton));
  for (JointIndex j = 0; j < skeleton.size(); ++j) {
    skeleton.joints[j].tip = usual[j].tip;
    for (double& part : skeleton.joints[j].offset) part = std::abs(part) < 1e-6 ? 0 : part;
  }
  const JointIndex ankle = find_role(skeleton, SegmentRole::kFoot).value_or(0);
  skeleton.joints[0].offset.y() +=
      usual.rest_position(ankle).y() - skeleton.rest_position(ankle).y();
}

// The best step that leaves each skin link's share in its range.
Eigen::VectorXd bounded_step(const Actor& actor, const ShapeIndex& index, NormalEquations cost) {
  constexpr double kAtBound = 1e-4;
  Eigen::VectorXd change;
  bool bounded = true;
  for (int round = 0; round < 3 && std::exchange(bounded, false); ++round) {
    Eigen::MatrixXd factor = cost.matrix;
    const bool is_definite = factor_panel(factor);
    change = factor.triangularView<Eigen::Lower>().solve(cost.gradient);
    factor.triangularView<Eigen::Lower>().transpose().solveInPlace(change);
    if (!is_definite || !change.allFinite()) return Eigen::VectorXd::Zero(index.count());
    for (std::size_t m = 0; m < index.markers; ++m) {
      Eigen::Index at = index.shares[m];
      for (const SkinLink& link : actor.markers[m].skin.links) {
        const double wanted = link.share + change[at];
        const double allowed = std::clamp(wanted, 0.0, kMostSharedSkin);
        if (std::abs(wanted - allowed) > 0.01) {
          cost.add({{at, 1}}, link.share - allowed, kAtBound);
          bounded = true;
        }
        ++at;
      }
    }
  }
  return change;
}

// Poses soak up the errors of few markers, whose residual then says too little of their noise. This
// is the share of the coordinates that the joints leave over, against a usual set's.
double redundancy_of(const Actor& actor) {
  constexpr double kUsualRedundancy = 0.55;
  double freedoms = 3;
  for (const Joint& joint : actor.skeleton.joints) {
    if (joint.kind != JointKind::kFixed) freedoms += joint.kind == JointKind::kHinge ? 1 : 3;
  }
  return std::clamp(
      (1 - freedoms / (3 * static_cast<double>(actor.markers.size()))) / kUsualRedundancy, 0.15,
      1.0);
}

}  // namespace

std::vector<std::size_t> sample_frames(const MarkerTake& take, std::size_t wanted) {
  constexpr std::size_t kFramesPerRareMarker = 4;
  std::vector<std::size_t> counts(take.frame_count);
  for (std::size_t f = 0; f < counts.size(); ++f) counts[f] = count_seen(take.frame(f));
  const double enough = 0.6 * quantile(counts, 0.9);
  const auto pick = [&](std::size_t count, auto shows) {
    std::vector<std::size_t> good;
    for (std::size_t f = 0; f < counts.size(); ++f) {
      if (static_cast<double>(counts[f]) >= enough && counts[f] > 0 && shows(f)) good.push_back(f);
    }
    std::vector<std::size_t> picked = spaced_indices(good.size(), count);
    for (std::size_t& index : picked) index = good[index];
    return picked;
  };
  std::vector<std::size_t> frames = pick(wanted, [](std::size_t) { return true; });
  for (std::size_t m = 0; m < take.names.size() && frames.size() < 2 * wanted; ++m) {
    const auto shows = [&](std::size_t f) { return take.at(f, m).has_value(); };
    if (std::ranges::any_of(frames, shows)) continue;
    for (const std::size_t f : pick(kFramesPerRareMarker, shows)) frames.push_back(f);
  }
  std::ranges::sort(frames);
  return frames;
}

std::vector<std::size_t> steady_columns(const MarkerTake& samples) {
  const std::vector<double> shares = seen_shares(samples);
  const double least = 0.4 * quantile(shares, 0.75);
  std::vector<std::size_t> steady;
  for (std::size_t c = 0; c < shares.size(); ++c) {
    if (shares[c] >= least) steady.push_back(c);
  }
  return steady;
}

ActorFit guess_actor(const Skeleton& skeleton, const std::vector<WornMarker>& expected,
                     const MarkerTake& samples, const std::vector<bool>& exact) {
  const auto is_exact = [&](std::size_t m) { return exact.empty() || exact[m]; };
  const std::vector<Vec3> at_rest = marker_positions({"", skeleton, expected}, rest_pose(skeleton));
  // The distance between two markers on one bone, or across a joint that is near one of them, is
  // about the same in every pose. Long ones say most about the size. Failing those, a limb is
  // nearly straight at some time.
  std::vector<double> steady;
  std::vector<double> stretched;
  for (std::size_t a = 0; a < expected.size(); ++a) {
    for (std::size_t b = 0; b < expected.size(); ++b) {
      const JointIndex bone = expected[b].bone;
      const double usual = (at_rest[a] - at_rest[b]).norm();
      if (!skeleton.is_below(bone, expected[a].bone) || usual < 0.18) continue;
      const bool at_joint = skeleton[bone].parent == expected[a].bone &&
                            (at_rest[a] - skeleton.rest_position(bone)).norm() < 0.07;
      const std::vector<double> apart = distances_between(samples, a, b);
      if (is_exact(a) && is_exact(b) && (at_joint || (expected[a].bone == bone && a > b))) {
        for (const double distance : apart) steady.push_back(distance / usual);
      }
      if (!apart.empty() && usual > 0.35) stretched.push_back(quantile(apart, 0.9) / usual);
    }
  }
  const std::vector<double>& ratios =
      steady.size() >= 4 * samples.frame_count || stretched.empty() ? steady : stretched;
  const double size = ratios.empty() ? 1 : std::clamp(median(ratios), 0.3, 2.8);
  ActorFit fit{.actor = {"", scaled_template(skeleton, size), expected}};
  for (WornMarker& marker : fit.actor.markers) {
    fit.places.push_back(is_exact(fit.places.size()) ? MarkerPlace(marker.offset) : std::nullopt);
    marker.offset *= size;
    marker.skin = {};
  }
  free_marked_joints(fit.actor);
  return fit;
}

void find_poses(ActorFit& fit, const MarkerTake& samples) {
  MarkerIk ik(fit.actor);
  const bool first = fit.poses.empty();
  const IkOptions options =
      fitting_options(first ? 0.02 : std::max(kLeastNoise, fit.mean_residual_m));
  fit.poses.resize(samples.frame_count);
  std::vector<double> residuals;
  for (std::size_t f = 0; f < samples.frame_count; ++f) {
    Pose fresh;
    residuals.push_back(ik.solve_cold(samples.frame(f), fresh, options).mean_residual_m);
    const double before =
        first ? 1e9 : ik.refine(samples.frame(f), fit.poses[f], options).mean_residual_m;
    if (residuals.back() < before) fit.poses[f] = fresh;
    residuals.back() = std::min(residuals.back(), before);
  }
  fit.mean_residual_m = mean(residuals);
}

void bind_skin(Actor& actor) {
  for (WornMarker& marker : actor.markers) {
    double total = 0;
    for (SkinLink& link : marker.skin.links) total += link.share = std::max(0.0, link.share);
    marker.skin.shift.setZero();
    for (SkinLink& link : marker.skin.links) {
      link.share /= std::max(1.0, total / kMostSharedSkin);
      link.lever = marker.offset;
      if (link.joint != marker.bone) link.lever -= actor.skeleton[link.joint].offset;
      marker.skin.shift -= link.share * link.lever;
    }
  }
}

Eigen::MatrixXd refine_actor(ActorFit& fit, const MarkerTake& samples, int most_steps) {
  Actor& actor = fit.actor;
  const ShapeIndex index(actor);
  NormalEquations whole(0);
  double size = body_scale(actor.skeleton);
  bool at_rest = false;
  std::vector<FrameSystem> frames(samples.frame_count);
  for (int step = 0;; ++step) {
    const double noise = std::max(kLeastNoise, fit.mean_residual_m);
    const IkOptions options = fitting_options(noise);
    const bool last = at_rest || step == most_steps;
    MarkerIk ik(actor);
    NormalEquations seen(index.count());
    Eigen::MatrixXf given_way = Eigen::MatrixXf::Zero(index.count(), index.count());
    std::vector<double> residuals;
    for (std::size_t f = 0; f < samples.frame_count; ++f) {
      residuals.push_back(ik.refine(samples.frame(f), fit.poses[f], options).mean_residual_m);
      if (!last)
        frames[f].eliminate_pose(ik, index, samples.frame(f), fit.poses[f], options, seen,
                                 given_way);
    }
    fit.mean_residual_m = mean(residuals);
    if (last) return whole.matrix;

    seen.matrix.diagonal() *= 1 + kShapeDamping;
    seen.matrix += given_way.cast<double>();
    const double weight = kIndependentFrames * redundancy_of(actor) /
                          std::min(kFramesOfOneTake, static_cast<double>(frames.size())) /
                          square(noise);
    whole = shape_prior(actor, size, fit.places);
    whole.matrix += weight * seen.matrix;
    whole.gradient += weight * seen.gradient;
    Eigen::VectorXd change = bounded_step(actor, index, whole);
    const double longest = change.segment(3, index.shares[0] - 3).cwiseAbs().maxCoeff();
    change /= std::max(1.0, longest / kLongestShapeStep);
    at_rest = longest < kShapeAtRest;

    for (std::size_t f = 0; f < frames.size(); ++f)
      frames[f].follow(actor.skeleton, change, fit.poses[f]);
    size += change[ShapeIndex::kSize];
    for (JointIndex j = 1; j < index.joints; ++j) {
      actor.skeleton.joints[j].offset += change.segment<3>(ShapeIndex::joint(j));
    }
    for (std::size_t m = 0; m < index.markers; ++m) {
      actor.markers[m].offset += change.segment<3>(index.marker(m));
      Eigen::Index at = index.shares[m];
      for (SkinLink& link : actor.markers[m].skin.links) link.share += change[at++];
    }
    bind_skin(actor);
    complete(actor.skeleton);
  }
}

}  // namespace sinew::inline core
