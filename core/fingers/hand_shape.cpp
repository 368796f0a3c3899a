#include "core/fingers/hand_shape.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

#include "core/fingers/hand_model.hpp"
#include "core/fit/shape_prior.hpp"
#include "core/ik/losses.hpp"
#include "core/math/rotation.hpp"
#include "core/math/statistics.hpp"

namespace sinew::inline core {
namespace {

// Standard deviations of the hand's size; and in metres of all knuckles together, of each by
// itself, of a bone's length and straightness, and of a marker beside its bone's back.
constexpr double kHandSizeSigma = 0.07;
constexpr double kPalmSigma = 0.008;
constexpr double kKnuckleSigma = 0.004;
constexpr double kPhalanxSigma = 0.003;
constexpr double kStraightSigma = 2e-4;
constexpr double kBesideBackSigma = 0.003;
// As a share of the bone, about a place this far along it.
constexpr double kAlongBoneSigma = 0.25;
constexpr double kAlongBone = 0.7;
// However long a take is, it is worth this many independent frames against the priors.
constexpr double kIndependentHandFrames = 6;
constexpr std::size_t kBoneTrialFrames = 24;
// As negative log likelihoods: what moving a marker must gain, and moving one off a last bone.
constexpr double kLeastBoneGain = 1;
constexpr double kLeastGainOffTip = 6;
// One over the least sigma of an angle. Only one that is pressed against its limit has less.
constexpr double kTightestAngle = 60;

// The unknowns, three each: the frame's turn, the size, the shift of the knuckles, each bone's
// offset and each marker's.
class HandShape {
 public:
  HandShape(const Actor& actor, JointIndex hand, Quat turn)
      : model(actor, hand),
        turned_from_hand(std::move(turn)),
        usual_(scaled_template(actor.skeleton, body_scale(actor.skeleton))) {}

  // Returns the negative log likelihood.
  double refine(const MarkerTake& local, int steps) {
    angles_.resize(local.frame_count, model.usual_angles());
    for (int step = 0;; ++step) {
      NormalEquations equations(marker_at(model.markers.size()));
      const double weight = kIndependentHandFrames / static_cast<double>(local.frame_count);
      double cost = 0;
      for (std::size_t f = 0; f < local.frame_count; ++f)
        cost += weight * add_frame(local.frame(f), angles_[f], step == 0,
                                   step < steps ? &equations : nullptr);
      equations.matrix *= weight;
      equations.gradient *= weight;
      cost += add_priors(equations);
      if (step == steps) return cost;
      move(Eigen::LLT<Eigen::MatrixXd>(equations.matrix).solve(equations.gradient));
    }
  }

  void forget_poses() { angles_.clear(); }
  void put_marker(std::size_t marker, std::size_t bone) {
    model.markers[marker].bone = bone;
    model.markers[marker].offset = size * finger_place(usual_, model.bones[bone].joint, kAlongBone);
  }

  HandModel model;
  Quat turned_from_hand;
  double size = 1;

 private:
  static constexpr Eigen::Index kTurn = 0;
  static constexpr Eigen::Index kSize = 3;
  static constexpr Eigen::Index kShift = 6;
  static Eigen::Index bone_at(std::size_t bone) { return static_cast<Eigen::Index>(9 + 3 * bone); }
  Eigen::Index marker_at(std::size_t marker) const { return bone_at(model.bones.size() + marker); }

  double add_frame(std::span<const Sample> frame, HandModel::Angles& angles, bool afresh,
                   NormalEquations* equations) {
    std::vector<Sample> seen(frame.begin(), frame.end());
    for (Sample& sample : seen) {
      if (sample) sample = turned_from_hand * *sample;
    }
    if (afresh)
      model.solve(seen, angles = model.usual_angles(), {.sigma_m = 0.01, .loss_scale = 10});
    const HandSolveOptions options{.max_steps = 6, .small_step = 0.01};
    const double cost = model.solve(seen, angles, options);

    HandModel::AngleMatrix own;
    HandModel::Angles gradient;
    model.normal_equations(seen, angles, options, own, gradient);
    // Angles that the markers pin down more tightly fit them by chance less often.
    const double spread = Eigen::LLT<Eigen::MatrixXd>(Eigen::MatrixXd(own))
                              .matrixLLT()
                              .diagonal()
                              .array()
                              .min(kTightestAngle)
                              .log()
                              .sum();
    if (equations == nullptr) return cost + spread;
    Eigen::MatrixXd coupling = Eigen::MatrixXd::Zero(angles.size(), equations->gradient.size());
    for (std::size_t m = 0; m < seen.size(); ++m) {
      if (!seen[m]) continue;
      const Vec3 residual = *seen[m] - model.modelled()[m];
      const double weight =
          CauchyLoss{options.loss_scale * options.sigma_m}.weight(residual.squaredNorm()) /
          square(options.sigma_m);
      std::vector<std::pair<Eigen::Index, Mat3>> blocks{
          {kTurn, skew(*seen[m])}, {marker_at(m), model.placed()[model.markers[m].bone].rotation}};
      for (std::size_t b = model.markers[m].bone; b != kNoJoint; b = model.bones[b].parent) {
        const std::size_t parent = model.bones[b].parent;
        blocks.emplace_back(
            bone_at(b), parent == kNoJoint ? Mat3::Identity() : model.placed()[parent].rotation);
      }
      const auto by_angles = model.jacobian(m);
      for (const auto& [row, left] : blocks) {
        equations->gradient.segment<3>(row) += weight * left.transpose() * residual;
        coupling.middleCols<3>(row) += weight * by_angles.transpose().lazyProduct(left);
        for (const auto& [column, right] : blocks)
          equations->matrix.block<3, 3>(row, column) += weight * left.transpose() * right;
      }
    }
    const Eigen::MatrixXd given_way =
        Eigen::LLT<Eigen::MatrixXd>(Eigen::MatrixXd(own)).solve(coupling);
    equations->matrix.noalias() -= coupling.transpose() * given_way;
    equations->gradient.noalias() -= given_way.transpose() * Eigen::VectorXd(gradient);
    return cost;
  }

  double add_priors(NormalEquations& equations) const {
    double cost = 0;
    const auto add = [&](const NormalEquations::Terms& terms, double residual, double sigma) {
      equations.add(terms, residual, sigma);
      cost += square(residual / sigma) / 2;
    };
    // Wants `value`, whose unknowns start at `at`, to be `usual` times the size, plus the shift if
    // any.
    const auto expect = [&](Eigen::Index at, const Vec3& value, const Vec3& usual,
                            const Vec3& along, const Vec2& sigmas, bool shifts) {
      const Vec3 across = along.unitOrthogonal();
      for (const Vec3& way : {along, across, Vec3(along.cross(across))}) {
        NormalEquations::Terms terms{{kSize, -way.dot(usual)}};
        for (int axis = 0; axis < 3; ++axis) {
          terms.emplace_back(at + axis, way[axis]);
          if (shifts) terms.emplace_back(kShift + axis, -way[axis]);
        }
        add(terms, way.dot(value - size * usual - (shifts ? shift_ : Vec3::Zero())),
            way == along ? sigmas[0] : sigmas[1]);
      }
    };
    for (int axis = 0; axis < 3; ++axis) {
      add({{kTurn + axis, 1}}, log_rotation(turned_from_hand)[axis], kHandTurnSigma);
      add({{kSize + axis, 1}}, axis == 0 ? size - 1 : 0, kHandSizeSigma);
      add({{kShift + axis, 1}}, shift_[axis], kPalmSigma);
    }
    for (std::size_t b = 0; b < model.bones.size(); ++b) {
      const Vec3& usual = usual_[model.bones[b].joint].offset;
      const bool is_knuckle = model.bones[b].parent == kNoJoint;
      expect(bone_at(b), model.bones[b].offset, usual, usual.normalized(),
             is_knuckle ? Vec2(kKnuckleSigma, kKnuckleSigma) : Vec2(kPhalanxSigma, kStraightSigma),
             is_knuckle);
    }
    for (std::size_t m = 0; m < model.markers.size(); ++m) {
      const JointIndex joint = model.bones[model.markers[m].bone].joint;
      expect(marker_at(m), model.markers[m].offset, finger_place(usual_, joint, kAlongBone),
             usual_.bone(joint).normalized(),
             {kAlongBoneSigma * usual_.bone(joint).norm(), kBesideBackSigma}, false);
    }
    return cost;
  }

  void move(const Eigen::VectorXd& step) {
    if (!step.allFinite()) return;
    turned_from_hand = (exp_rotation(step.segment<3>(kTurn)) * turned_from_hand).normalized();
    size += step[kSize];
    shift_ += step.segment<3>(kShift);
    for (std::size_t b = 0; b < model.bones.size(); ++b)
      model.bones[b].offset += step.segment<3>(bone_at(b));
    for (std::size_t m = 0; m < model.markers.size(); ++m)
      model.markers[m].offset += step.segment<3>(marker_at(m));
  }

  Skeleton usual_;
  Vec3 shift_ = Vec3::Zero();
  std::vector<HandModel::Angles> angles_;
};

void try_next_bones(HandShape& shape, const MarkerTake& some, const std::vector<bool>& settled) {
  double least = shape.refine(some, 6);
  for (std::size_t m = 0; m < settled.size(); ++m) {
    const std::size_t own = shape.model.markers[m].bone;
    const bool is_tip = std::ranges::count(shape.model.bones, own, &HandModel::Bone::parent) == 0;
    for (std::size_t bone = 0; bone < shape.model.bones.size() && !settled[m]; ++bone) {
      if ((shape.model.bones[bone].parent != own && shape.model.bones[own].parent != bone) ||
          std::ranges::count(shape.model.markers, bone, &HandModel::Marker::bone) > 0)
        continue;
      HandShape trial = shape;
      trial.put_marker(m, bone);
      const double cost = trial.refine(some, 4);
      if (cost > least - (is_tip ? kLeastGainOffTip : kLeastBoneGain)) continue;
      least = cost;
      shape = std::move(trial);
    }
  }
}

}  // namespace

Vec3 finger_place(const Skeleton& skeleton, JointIndex joint, double along) {
  return along * skeleton.bone(joint) +
         body_scale(skeleton) * template_of(skeleton).segments[joint].back;
}

void fit_hand_shape(Actor& actor, JointIndex hand, const MarkerTake& local, const Quat& turn,
                    const std::vector<bool>& settled) {
  HandShape shape(actor, hand, turn);
  try_next_bones(shape, select_frames(local, spaced_indices(local.frame_count, kBoneTrialFrames)),
                 settled);
  shape.forget_poses();
  shape.refine(local, 6);

  for (WornMarker& marker : actor.markers) {
    if (marker.bone == hand) marker.offset = shape.turned_from_hand * marker.offset;
  }
  for (const HandModel::Bone& bone : shape.model.bones) {
    Joint& joint = actor.skeleton.joints[bone.joint];
    joint.offset = bone.offset;
    if (joint.tip) *joint.tip *= shape.size;
  }
  for (const HandModel::Marker& marker : shape.model.markers) {
    actor.markers[marker.index].bone = shape.model.bones[marker.bone].joint;
    actor.markers[marker.index].offset = marker.offset;
  }
}

}  // namespace sinew::inline core
