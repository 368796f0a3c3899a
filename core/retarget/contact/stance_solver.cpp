#include "core/retarget/contact/stance_solver.hpp"

#include <algorithm>
#include <cmath>

#include "core/retarget/rotations.hpp"

namespace sinew::inline core {
namespace {

// What it costs to move the pelvis sideways, against up or down.
constexpr double kPelvisSwayWeight = 4;
// What it costs to turn each part, per square metre of its own length or of the trunk's. The
// spine's and the neck's are shared among their joints.
constexpr double kLimbTurnWeight = 0.045;
constexpr double kEndTurnWeight = 1;
constexpr double kPelvisTurnWeight = 0.25;
constexpr double kTrunkTurnWeight = 1.1;
constexpr double kSpineBendWeight = 0.12;
constexpr double kHeadTurnWeight = 0.06;
constexpr double kNeckBendWeight = 0.03;
constexpr double kClavicleBendWeight = 0.1;
// Near straight, a hinge's curvature is mostly that of its load, which Gauss-Newton leaves out.
// It is damped by this, and more in each further step, so that the steps always come to rest.
constexpr double kHingeDamping = 0.05;
// A hinge is not pulled straighter than this, so that it can always bend again.
constexpr double kLeastBend = radians(4);
constexpr double kMostBend = radians(160);
// A hinge resists being straightened more as it nears that, and so meets it without a kink.
constexpr double kStraighteningWeight = 3;
constexpr double kNearlyStraight = radians(20);
// The time in which a change that nothing holds is undone.
constexpr double kFlowSeconds = 0.03;
// In radians a second. Contacts that no pose can keep would otherwise throw a limb about.
constexpr double kFastestChange = 12;
constexpr double kFasterLegs = 5;
constexpr double kSpentJointWeight = 100;
// For an adult: a push is felt from this far, and goes this far in a step.
constexpr double kPushMargin = 0.015;
constexpr double kLongestPush = 0.03;
constexpr std::size_t kMostContactTerms = 256;

}  // namespace

Skeleton StanceSolver::build_tree(const Physique& body) {
  Skeleton tree;
  const auto add = [&](JointIndex joint, double world_weight, double local_weight) -> Joint& {
    node_of_[joint] = nodes_.size();
    nodes_.push_back({joint, world_weight, local_weight});
    return tree.joints.emplace_back(
        Joint{.parent = joint == body.hips() ? kNoJoint : node_of_[body.leader[joint]],
              .offset = body.offset[joint]});
  };
  const auto add_limb = [&](const LimbJoints& limb, const Vec3& axis) {
    const double upper = body.offset[limb.lower].squaredNorm();
    const double lower = body.offset[limb.end].squaredNorm();
    add(limb.upper, kLimbTurnWeight * upper, 0);
    Joint& hinge = add(limb.lower, 0, 0);
    hinge.kind = JointKind::kHinge;
    hinge.limits = JointLimits::hinge(axis, {0, kMostBend});
    nodes_.back().joint = kNoJoint;
    add(limb.lower, kLimbTurnWeight * lower, 0);
    tree.joints.back() = {.parent = tree.size() - 2, .kind = JointKind::kFixed};
    add(limb.end, kEndTurnWeight * lower, 0);
  };
  const double trunk =
      (body.straight[body.sides[0].arm.upper].translation - body.between_hips(body.straight))
          .squaredNorm();
  add(body.hips(), trunk * (kPelvisTurnWeight + (body.spine.size() == 1 ? kTrunkTurnWeight : 0)),
      0);
  const auto spine = static_cast<double>(body.spine.size() - 1);
  for (const JointIndex j : std::span(body.spine).subspan(1))
    add(j, trunk * kTrunkTurnWeight / spine, trunk * kSpineBendWeight * spine);
  for (const JointIndex j : std::span(body.neck).subspan(1))
    add(j, j == body.head() ? trunk * kHeadTurnWeight : 0,
        trunk * kNeckBendWeight * static_cast<double>(body.neck.size()));
  for (std::size_t i = 0; i < body.sides.size(); ++i) {
    const Anatomy::Side& side = body.sides[i];
    if (side.clavicle != kNoJoint) add(side.clavicle, 0, trunk * kClavicleBendWeight);
    add_limb(side.arm, outward(i).cross(Vec3::UnitZ()));
    const std::size_t hip = nodes_.size();
    add_limb(side.leg, Vec3::UnitX());
    for (Node& node : std::span(nodes_).subspan(hip)) node.is_leg = true;
  }
  return tree;
}

StanceSolver::StanceSolver(const Physique& body, double rate)
    : node_of_(body.skeleton.size(), kNoJoint),
      tree_(build_tree(body)),
      size_(body.size()),
      viscosity_(kFlowSeconds * rate),
      longest_turn_(kFastestChange / rate),
      wanted_(rest_pose(tree_.skeleton())),
      carried_(wanted_),
      pose_(wanted_) {
  terms_.reserve(kMostContactTerms);
}

// A motion's knee may be no true hinge, and may bend backward.
void StanceSolver::split_hinge(JointIndex hinge) {
  const Skeleton& tree = tree_.skeleton();
  Quat& rest = wanted_.rotations[hinge + 1];
  const Vec3& axis = tree[hinge].limits.axis();
  const Vec3 lower = rest * tree[hinge + 2].offset;
  double bend =
      std::atan2(axis.dot(tree[hinge].offset.cross(lower)), tree[hinge].offset.dot(lower));
  if (bend < -kPi / 2) bend += 2 * kPi;
  wanted_.rotations[hinge] = about(axis, std::clamp(bend - kLeastBend, 0.0, kMostBend));
  rest = wanted_.rotations[hinge].conjugate() * rest;
}

[[gnu::flatten]] void StanceSolver::begin(const Stance& wanted, bool cut) {
  const Skeleton& tree = tree_.skeleton();
  // For a moment, the last frame's change.
  carried_.root_position = cut ? Vec3::Zero() : Vec3(pose_.root_position - wanted_.root_position);
  for (JointIndex n = 0; n < nodes_.size(); ++n)
    carried_.rotations[n] =
        cut ? Quat::Identity() : pose_.rotations[n] * wanted_.rotations[n].conjugate();

  wanted_.root_position = wanted[nodes_[0].joint].translation;
  for (JointIndex n = 0; n < nodes_.size(); ++n) {
    Node& node = nodes_[n];
    node.is_spent = false;
    node.wanted_in_world = node.joint == kNoJoint ? nodes_[tree[n].parent].wanted_in_world
                                                  : wanted[node.joint].rotation;
    wanted_.rotations[n] =
        n == 0 ? node.wanted_in_world
               : nodes_[tree[n].parent].wanted_in_world.conjugate() * node.wanted_in_world;
    if (tree[n].kind == JointKind::kFixed) split_hinge(n - 1);
  }

  carried_.root_position += wanted_.root_position;
  for (JointIndex n = 0; n < nodes_.size(); ++n) {
    Quat& rotation = carried_.rotations[n];
    rotation = tree[n].kind == JointKind::kFixed ? wanted_.rotations[n]
                                                 : (rotation * wanted_.rotations[n]).normalized();
    if (tree[n].kind == JointKind::kHinge) tree[n].limits.clamp(rotation);
  }
  pose_ = carried_;
  flows_ = !cut;
  if (cut) tree_.forget_limits();
  tree_.begin(pose_);
}

void StanceSolver::drop_terms() {
  hinge_damping_ = kHingeDamping;
  terms_.clear();
  for (Node& node : nodes_) node.extra_weight = 0;
}

void StanceSolver::add(const ContactTerm& term) {
  if (terms_.size() < kMostContactTerms) terms_.push_back(term);
}

void StanceSolver::add_posture() {
  const Skeleton& tree = tree_.skeleton();
  const double viscosity = flows_ ? viscosity_ : 0;
  const Vec3& root = pose_.root_position;
  const Vec3 way =
      (wanted_.root_position + viscosity * carried_.root_position) / (1 + viscosity) - root;
  tree_.add_point(0, root, way, 1 + viscosity);
  for (const int axis : {0, 2})
    tree_.add_plane(0, root, Vec3::Unit(axis), way[axis],
                    (kPelvisSwayWeight - 1) * (1 + viscosity));
  for (JointIndex n = 0; n < nodes_.size(); ++n) {
    const Node& node = nodes_[n];
    const Quat undone = pose_.rotations[n].conjugate();
    if (const double weight = node.world_weight + node.extra_weight; weight > 0) {
      const Quat residual = node.wanted_in_world * Quat(tree_.world()[n].rotation).conjugate();
      tree_.add_orientation(n, small_rotation_vector(residual), weight);
    }
    if (node.local_weight > 0)
      tree_.add_rotation(n, small_rotation_vector(wanted_.rotations[n] * undone),
                         node.local_weight);
    if (node.is_spent) tree_.add_rotation(n, Vec3::Zero(), kSpentJointWeight * square(size_));
    double own = node.world_weight + node.local_weight;
    if (tree[n].kind == JointKind::kHinge) {
      own = nodes_[n + 1].world_weight / 2;
      tree_.add_rotation(n, Vec3::Zero(), hinge_damping_ * tree[n].offset.squaredNorm());
      const Vec3& axis = tree[n].limits.axis();
      const double bend = small_rotation_vector(pose_.rotations[n]).dot(axis);
      const double lacking = small_rotation_vector(wanted_.rotations[n]).dot(axis) - bend;
      if (lacking > 0) {
        tree_.add_rotation(n, lacking * axis,
                           kStraighteningWeight * tree[n].offset.squaredNorm() *
                               closeness(bend, 0, kNearlyStraight));
      }
    }
    tree_.add_rotation(n, small_rotation_vector(carried_.rotations[n] * undone), viscosity * own);
  }
}

void StanceSolver::add_term(const ContactTerm& term) {
  const Vec3 point = placed(term.joint) * term.point;
  const Vec3 base = term.base == nullptr ? Vec3::Zero() : *term.base * term.base_point;
  Vec3 way = base + term.goal - point;
  if (term.shift != nullptr) way += *term.shift;
  double distance = way.dot(term.normal);
  double along = term.along;
  if (term.only_pushes) {
    // Just outside, it only steadies the step, which would otherwise fall back in.
    along *= square(closeness(-distance, 0, size_ * kPushMargin));
    distance = std::clamp(distance, 0.0, size_ * kLongestPush);
  }
  const auto ask = [&](JointIndex joint, const Vec3& at, double share) {
    const JointIndex node = node_of_[joint];
    const double all_ways = std::min(along, term.across);
    if (all_ways > 0) tree_.add_point(node, at, share * way, all_ways);
    if (along > all_ways)
      tree_.add_plane(node, at, term.normal, share * distance, along - all_ways);
    if (term.across <= all_ways) return;
    const Vec3 first = term.normal.unitOrthogonal();
    for (const Vec3& aside : {first, Vec3(term.normal.cross(first))})
      tree_.add_plane(node, at, aside, share * way.dot(aside), term.across - all_ways);
  };
  ask(term.joint, point, 1 - term.base_share);
  if (term.base_joint != kNoJoint && term.base_share > 0)
    ask(term.base_joint, base, -term.base_share);
}

void StanceSolver::limit_speed() {
  for (JointIndex n = 0; n < nodes_.size(); ++n) {
    const Vec3 turn = small_rotation_vector(pose_.rotations[n] * carried_.rotations[n].conjugate());
    const double most = longest_turn_ * (nodes_[n].is_leg ? kFasterLegs : 1);
    if (turn.squaredNorm() <= square(most)) continue;
    pose_.rotations[n] =
        (small_rotation(most * turn.normalized()) * carried_.rotations[n]).normalized();
    nodes_[n].is_spent = true;
  }
}

[[gnu::flatten]] double StanceSolver::step() {
  add_posture();
  for (const ContactTerm& term : terms_) add_term(term);
  const double turned = tree_.step(pose_);
  if (flows_) limit_speed();
  hinge_damping_ *= 3;
  tree_.begin(pose_);
  return tree_.met_limit() ? std::max(turned, 0.1) : turned;
}

void StanceSolver::write(Stance& stance) const {
  for (JointIndex n = 0; n < nodes_.size(); ++n) {
    if (nodes_[n].joint != kNoJoint)
      stance[nodes_[n].joint] = {Quat(tree_.world()[n].rotation), tree_.world()[n].position};
  }
}

}  // namespace sinew::inline core
