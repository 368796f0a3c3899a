#include "core/solve/take/spline_fit.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/body/skeleton_template.hpp"
#include "core/curves/smoothing_spline.hpp"
#include "core/math/block_band.hpp"
#include "core/solve/take/pose_equations.hpp"

namespace sinew::inline core {
namespace {

constexpr std::array kThirdDifference{-1.0, 3.0, -3.0, 1.0};
constexpr double kHighestSplineCutoff = 0.21;
// The legs are this much less smooth for this long around a footfall, which keeps its corner.
constexpr double kFootfallSoftness = 4;
constexpr double kFootfallReachS = 0.03;
// In square metres. What a joint still passes its limit by is cut off afterwards.
constexpr double kLimitWeight = 1;
// The rotation of a held segment counts as its place does at this distance.
constexpr double kHeldLever = 0.1;
// Against a marker's 1: of the floor under a hidden segment, and of the guide's root.
constexpr double kFloorWeight = 0.02;
constexpr double kRootGuideWeight = 1e-3;
// In radians or metres. Each control point's step is cut to this.
constexpr double kLongestControlStep = 0.3;
// Where a step was large, the next one takes in this many control points on either side.
constexpr std::size_t kControlsAround = 5;
constexpr double kSplineDamping = 1e-7;

class SplineFit {
 public:
  SplineFit(const Actor& body, const TakeEvidence& evidence, const Motion& guide,
            const TakeSolverOptions& options, PoseSpline& spline)
      : skeleton_(body.skeleton),
        guide_(guide),
        options_(options),
        floor_(evidence.floor),
        spline_(spline),
        evidence_(evidence, guide, spline.frames, body.markers.size()),
        capsules_(capsules_of(skeleton_)),
        ik_(body),
        equations_(skeleton_),
        pose_(rest_pose(skeleton_)) {
    weigh_smoothness(body);
  }

  // One step settles most of a window. Further ones go only to the stretches that it moved far.
  void run() {
    const std::size_t count = spline_.controls.size();
    std::vector<bool> open(count, true);
    for (int step = 0; step < options_.most_steps; ++step) {
      const std::vector<FrameRange> stretches =
          ranges_where(count, [&](std::size_t k) { return open[k]; });
      open.assign(count, false);
      for (const FrameRange& stretch : stretches) {
        first_ = static_cast<Eigen::Index>(stretch.begin);
        end_ = static_cast<Eigen::Index>(stretch.end);
        linearise();
        if (!factor()) continue;
        band_.solve_in_place(gradient_);
        if (!gradient_.allFinite()) continue;
        for (std::size_t k = stretch.begin; k < stretch.end; ++k) {
          open[k] = move_control(k) > options_.small_step_m;
        }
      }
      widen(open);
    }
  }

 private:
  Eigen::Index control_count() const { return std::ssize(spline_.controls); }

  // A stretch must end where markers hold every joint, or it would leave a kink there.
  void widen(std::vector<bool>& open) const {
    const auto is_loose = [&](std::size_t k) {
      const double frame =
          std::clamp<double>(spline_.frame_of(k), spline_.frames.begin, spline_.frames.end - 1);
      return std::ranges::min(std::span(guide_.frames[static_cast<std::size_t>(frame)].confidence)
                                  .first(skeleton_.size())) == 0;
    };
    for (const FrameRange& stretch :
         ranges_where(open.size(), [&](std::size_t k) { return open[k]; })) {
      // Going down, it wraps round to past the end.
      const auto extend = [&](std::size_t k, int way) {
        for (std::size_t held = 0; k < open.size() && held < kControlsAround && !open[k];
             k += way) {
          open[k] = true;
          held = is_loose(k) ? 0 : held + 1;
        }
      };
      extend(stretch.begin - 1, -1);
      extend(stretch.end, 1);
    }
  }

  // A joint is as smooth against the markers that it alone moves as a low-pass filter would be.
  void weigh_smoothness(const Actor& body) {
    const double cutoff = std::min(options_.cutoff_hz / guide_.rate, kHighestSplineCutoff);
    const double stiffness = spline_.frames_per_knot * SmoothingSpline::stiffness_for_cutoff(
                                                           cutoff * spline_.frames_per_knot);
    Eigen::VectorXd levers = Eigen::VectorXd::Constant(std::ssize(skeleton_.joints), 0);
    path_stiffness_ = stiffness;
    for (const WornMarker& marker : body.markers) {
      levers[static_cast<Eigen::Index>(marker.bone)] += marker.offset.squaredNorm();
      if (part_of(skeleton_, marker.bone) == kTrunk) path_stiffness_ += stiffness;
    }
    for (JointIndex j = 0; j < skeleton_.size(); ++j) {
      levers[static_cast<Eigen::Index>(j)] += skeleton_.bone(j).squaredNorm();
      reach_.push_back(skeleton_.bone(j).norm());
    }
    stiffness_ = stiffness * levers.replicate(1, control_count());
    const std::vector<Leg> legs = legs_of(skeleton_);
    for (std::size_t foot = 0; foot < legs.size(); ++foot) {
      for (std::size_t f = spline_.frames.begin + 1; f < spline_.frames.end; ++f) {
        if (guide_.frames[f].feet[foot].any() && !guide_.frames[f - 1].feet[foot].any())
          soften(legs[foot].hip, f);
      }
    }
  }

  void soften(JointIndex top, std::size_t frame) {
    const double knot = spline_.frames_per_knot;
    for (Eigen::Index k = 0; k < control_count(); ++k) {
      const double middle = spline_.frame_of(k) + 1.5 * knot;
      if (std::abs(middle - static_cast<double>(frame)) > kFootfallReachS * guide_.rate) continue;
      for (JointIndex j = top; j < skeleton_.size(); ++j) {
        if (skeleton_.is_below(j, top))
          stiffness_(static_cast<Eigen::Index>(j), k) /= kFootfallSoftness;
      }
    }
  }

  void add_contacts(std::size_t frame, TreeSolver& solver) const {
    const PoseFrame& guide = guide_.frames[frame];
    const auto hold = [&](JointIndex bone, const Rigid3& place, double weight) {
      PlacementTerm{bone, place, weight, weight * square(kHeldLever)}.add_to(solver, pose_);
    };
    hold(0, {guide.pose.rotations[0], guide.pose.root_position}, kRootGuideWeight);
    for (const auto& [bone, frames, place, weight] : evidence_.holds()) {
      if (frame >= frames.begin && frame < frames.end) hold(bone, place, weight);
    }
    for (const auto& [bone, capsule] : capsules_) {
      if (!floor_ || !guide.tracked || guide.confidence[bone] > 0) continue;
      for (const Vec3& end : {capsule.from, capsule.to}) {
        const Vec3 point = solver.world()[bone] * end;
        const double depth = *floor_ + capsule.radius - point.y();
        if (depth > -capsule.radius)
          solver.add_plane(bone, point, Vec3::UnitY(), std::max(0.0, depth),
                           kFloorWeight * ease(1 + depth / capsule.radius));
      }
    }
  }

  void add_limits() {
    for (JointIndex j = 1; j < skeleton_.size(); ++j) {
      Quat allowed = pose_.rotations[j];
      if (skeleton_[j].kind == JointKind::kFixed || !skeleton_[j].limits.clamp(allowed)) continue;
      const Vec3 back = small_rotation_vector(allowed * pose_.rotations[j].conjugate());
      if (back.norm() > 1e-6) equations_.add_turn(skeleton_, j, back, kLimitWeight);
    }
  }

  // Calls `visit(control, a)` and `visit_pair(control, a, b)` for those of the four control points
  // from `k` on that the step may move, which it counts from its first.
  template <class Visit, class VisitPair>
  void each_open(Eigen::Index k, const Visit& visit, const VisitPair& visit_pair) const {
    const Eigen::Index end = std::min<Eigen::Index>(4, end_ - k);
    for (Eigen::Index a = std::max<Eigen::Index>(0, first_ - k); a < end; ++a) {
      visit(k + a - first_, a);
      for (Eigen::Index b = a; b < end; ++b) visit_pair(k + a - first_, a, b);
    }
  }

  // Sums the frames' equations into those of the control points.
  void linearise() {
    gradient_.setZero(equations_.size(), end_ - first_);
    curvature_.setZero(equations_.curvature.size(), BlockBand::kBlocksInBand * (end_ - first_));
    const double earliest = spline_.frame_of(first_) - 2 * spline_.frames_per_knot;
    for (auto f = static_cast<std::size_t>(std::max<double>(earliest, spline_.frames.begin));
         f < spline_.frames.end; ++f) {
      const PoseSpline::Basis basis = spline_.basis_at(f);
      if (std::cmp_greater_equal(basis.first, end_)) break;
      spline_.evaluate(basis, pose_);
      ik_.set_rays(evidence_.rays(f));
      TreeSolver& solver = ik_.linearise(evidence_.markers(f), pose_, guide_.frames[f].pose,
                                         options_.ik, evidence_.trust(f));
      add_contacts(f, solver);
      equations_.take_from(solver);
      add_limits();
      each_open(
          static_cast<Eigen::Index>(basis.first),
          [&](Eigen::Index control, Eigen::Index a) {
            gradient_.col(control) += basis.shares[a] * equations_.gradient;
          },
          [&](Eigen::Index control, Eigen::Index a, Eigen::Index b) {
            curvature_.col(BlockBand::kBlocksInBand * control + b - a) +=
                basis.shares[a] * basis.shares[b] * equations_.curvature;
          });
    }
  }

  // Both are by unknown, for the four control points from `k` on.
  Eigen::VectorXd smoothness_at(Eigen::Index k) const {
    Eigen::VectorXd weights = Eigen::VectorXd::Constant(equations_.size(), path_stiffness_);
    for (JointIndex j = 0; j < skeleton_.size(); ++j) {
      weights.segment(equations_.first(j), equations_.freedoms(j))
          .setConstant(stiffness_(static_cast<Eigen::Index>(j), k));
    }
    return weights;
  }

  Eigen::VectorXd jerk_at(Eigen::Index k) const {
    const std::span<const Pose> four = std::span(spline_.controls).subspan(k, 4);
    Eigen::VectorXd jerk = Eigen::VectorXd::Zero(equations_.size());
    for (std::size_t a = 0; a < 4; ++a)
      jerk.head<3>() += kThirdDifference[a] * four[a].root_position;
    for (JointIndex j = 0; j < skeleton_.size(); ++j) {
      const auto turn = [&](std::size_t a) {
        return small_rotation_vector(four[a + 1].rotations[j] * four[a].rotations[j].conjugate());
      };
      if (equations_.freedoms(j) == 0) continue;
      const Vec3 own = turn(0) - 2 * turn(1) + turn(2);
      if (equations_.freedoms(j) == 1) {
        jerk[equations_.first(j)] = own.dot(skeleton_[j].limits.axis());
      } else {
        jerk.segment<3>(equations_.first(j)) = own;
      }
    }
    return jerk;
  }

  // Adds the smoothness too.
  bool factor() {
    band_.reset(equations_.size(), end_ - first_);
    for (Eigen::Index k = 0; k < end_ - first_; ++k) {
      for (Eigen::Index below = 0; below < BlockBand::kBlocksInBand; ++below) {
        auto block = band_.block(k, below);
        const double* value = curvature_.col(BlockBand::kBlocksInBand * k + below).data();
        for (const auto& [row, column] : equations_.entries())
          block(row, column) = block(column, row) = *value++;
      }
      band_.block(k, 0).diagonal().array() += kSplineDamping;
    }
    for (Eigen::Index k = std::max<Eigen::Index>(0, first_ - 3);
         k < std::min(end_, control_count() - 3); ++k) {
      const Eigen::VectorXd weights = smoothness_at(k);
      const Eigen::VectorXd pull = weights.cwiseProduct(jerk_at(k));
      each_open(
          k,
          [&](Eigen::Index control, Eigen::Index a) {
            gradient_.col(control) -= kThirdDifference[a] * pull;
          },
          [&](Eigen::Index control, Eigen::Index a, Eigen::Index b) {
            band_.block(control, b - a).diagonal() +=
                kThirdDifference[a] * kThirdDifference[b] * weights;
          });
    }
    return band_.factor();
  }

  // Returns about how far that moves a bone's end at most.
  double move_control(std::size_t k) {
    auto step = gradient_.col(static_cast<Eigen::Index>(k) - first_);
    step /= std::max(1.0, step.cwiseAbs().maxCoeff() / kLongestControlStep);
    Pose& control = spline_.controls[k];
    control.root_position += step.head<3>();
    double farthest = step.head<3>().norm();
    for (JointIndex j = 0; j < skeleton_.size(); ++j) {
      if (equations_.freedoms(j) == 0) continue;
      const Vec3 turn = equations_.freedoms(j) == 1
                            ? Vec3(step[equations_.first(j)] * skeleton_[j].limits.axis())
                            : Vec3(step.segment<3>(equations_.first(j)));
      control.rotations[j] = (small_rotation(turn) * control.rotations[j]).normalized();
      farthest = std::max(farthest, reach_[j] * turn.norm());
    }
    return farthest;
  }

  const Skeleton& skeleton_;
  const Motion& guide_;
  const TakeSolverOptions& options_;
  std::optional<double> floor_;
  PoseSpline& spline_;
  WindowEvidence evidence_;
  std::vector<SegmentCapsule> capsules_;
  MarkerIk ik_;
  PoseEquations equations_;
  Pose pose_;
  // The weights on jerk: of the root's path, and by joint and first control point.
  double path_stiffness_ = 0;
  Eigen::MatrixXd stiffness_;
  std::vector<double> reach_;
  // The control points that the present step moves.
  Eigen::Index first_ = 0;
  Eigen::Index end_ = 0;
  // A column for each of those, and for each block of the band.
  Eigen::MatrixXd gradient_, curvature_;
  BlockBand band_;
};

}  // namespace

void fit_spline(const Actor& body, const TakeEvidence& evidence, const Motion& guide,
                const TakeSolverOptions& options, PoseSpline& spline) {
  SplineFit(body, evidence, guide, options, spline).run();
}

}  // namespace sinew::inline core
