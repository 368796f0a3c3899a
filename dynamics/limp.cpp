#include "dynamics/limp.hpp"

#include <btBulletDynamicsCommon.h>

#include <algorithm>
#include <deque>
#include <memory>
#include <stdexcept>

#include "core/body/skeleton_template.hpp"
#include "core/math/rotation.hpp"
#include "core/physics/particle_system.hpp"
#include "dynamics/segments.hpp"

namespace sinew::dynamics {
namespace {

constexpr double kDollStepSeconds = 1.0 / 600;
constexpr int kDollIterations = 40;
// A fall does not depend on it.
constexpr double kDollMass = 70;
// Of a joint, in N m for each kilogram of the lighter of its two parts: at no tone, and more at
// full.
constexpr double kLeastJointFriction = 0.1;
constexpr double kToneFriction = 2;

btVector3 to_bullet(const Vec3& v) { return {v.x(), v.y(), v.z()}; }
btTransform to_bullet(const Rigid3& t) {
  const Quat& q = t.rotation;
  return btTransform({q.x(), q.y(), q.z(), q.w()}, to_bullet(t.translation));
}
Rigid3 from_bullet(const btTransform& t) {
  const btQuaternion q = t.getRotation();
  return {{q.w(), q.x(), q.y(), q.z()}, {t.getOrigin().x(), t.getOrigin().y(), t.getOrigin().z()}};
}

// Friction in a joint, and a stop at its own limits, which Bullet's cones have not the shape of.
class JointStop : public btTypedConstraint {
 public:
  // `parent_from_socket` turns the parent's axes to those that the limits are in.
  JointStop(btRigidBody& parent, btRigidBody& child, JointLimits limits, Quat parent_from_socket,
            double friction_n_m)
      : btTypedConstraint(D6_CONSTRAINT_TYPE, parent, child),
        limits_(std::move(limits)),
        parent_from_socket_(std::move(parent_from_socket)),
        friction_n_m_(friction_n_m) {}

  void getInfo1(btConstraintInfo1* info) override { *info = {5, 0}; }

  void getInfo2(btConstraintInfo2* info) override {
    int at = 0;
    const auto add_row = [&](const Vec3& axis, double speed, double least, double most) {
      Vec3::Map(info->m_J1angularAxis + at) = -axis;
      Vec3::Map(info->m_J2angularAxis + at) = axis;
      info->m_constraintError[at] = speed;
      info->m_lowerLimit[at] = least;
      info->m_upperLimit[at] = most;
      at += info->rowskip;
    };
    const double grip = friction_n_m_ / info->fps;
    for (int axis = 0; axis < 3; ++axis) add_row(Vec3::Unit(axis), 0, -grip, grip);
    const Quat socket = from_bullet(m_rbA.getWorldTransform()).rotation * parent_from_socket_;
    const Quat now = socket.conjugate() * from_bullet(m_rbB.getWorldTransform()).rotation;
    Quat allowed = now;
    limits_.clamp(allowed);
    const Vec3 excess = log_rotation(now * allowed.conjugate());
    for (const std::optional<Vec3>& outward : limits_.outward_axes(allowed)) {
      const Vec3 axis = outward.value_or(Vec3::UnitX());
      add_row(socket * -axis, info->fps * info->erp * excess.dot(axis), 0,
              outward ? SIMD_INFINITY : 0);
    }
  }

  void setParam(int /*name*/, btScalar /*value*/, int /*axis*/) override {}
  btScalar getParam(int /*name*/, int /*axis*/) const override { return 0; }

 private:
  JointLimits limits_;
  Quat parent_from_socket_;
  double friction_n_m_;
};

// A rigid body for each segment, with its origin at its centre of mass and with its bone's axes.
// The joints between that have no segment stay as they are in the first pose.
class RagDoll {
 public:
  RagDoll(const Skeleton& skeleton, Pose pose, const LimpOptions& options)
      : skeleton_(skeleton),
        first_(std::move(pose)),
        segments_(body_segments(skeleton, kDollMass)),
        floor_shape_({0, 1, 0}, options.floor_m) {
    give_the_neck_mass();
    world_.setGravity({0, -kGravity, 0});
    world_.getSolverInfo().m_numIterations = kDollIterations;
    // Flesh that starts in the floor is eased out of it, and not thrown.
    world_.getSolverInfo().m_splitImpulsePenetrationThreshold = 0;
    floor_.setFriction(1);
    world_.addRigidBody(&floor_);
    for (const BodySegment& segment : segments_) add_body(segment);
    for (std::size_t s = 1; s < segments_.size(); ++s) join(s, options.tone);
    excuse_overlaps();
  }
  ~RagDoll() {
    for (const auto& joint : joints_) world_.removeConstraint(joint.get());
    for (btRigidBody& body : bodies_) world_.removeRigidBody(&body);
    world_.removeRigidBody(&floor_);
  }
  RagDoll(const RagDoll&) = delete;
  RagDoll& operator=(const RagDoll&) = delete;

  void move_as(const Pose& from, const Pose& to, double rate) {
    for (std::size_t s = 0; s < segments_.size(); ++s) {
      const Rigid3 a = place_of(segments_[s], from);
      const Rigid3 b = place_of(segments_[s], to);
      bodies_[s].setLinearVelocity(to_bullet(Vec3(rate * (b.translation - a.translation))));
      bodies_[s].setAngularVelocity(
          to_bullet(Vec3(rate * log_rotation(b.rotation * a.rotation.conjugate()))));
    }
  }

  Pose fall(double seconds) {
    const double steps = std::ceil(seconds / kDollStepSeconds);
    for (int step = 0; step < steps; ++step) world_.stepSimulation(seconds / steps, 0);
    Pose pose = first_;
    for (std::size_t s = 0; s < segments_.size(); ++s) {
      const JointIndex bone = segments_[s].bone;
      const Rigid3 place = from_bullet(bodies_[s].getWorldTransform());
      const Quat parent = s == 0
                              ? Quat::Identity()
                              : world_from_joint(skeleton_, pose, skeleton_[bone].parent).rotation;
      pose.rotations[bone] = (parent.conjugate() * place.rotation).normalized();
      skeleton_[bone].limits.clamp(pose.rotations[bone]);
      if (s == 0) pose.root_position = place * Vec3(-segments_[s].centre);
    }
    return pose;
  }

 private:
  void give_the_neck_mass() {
    constexpr double kNeckShare = 0.2;
    const auto head = std::ranges::find(
        segments_, find_role(skeleton_, SegmentRole::kHead).value_or(kNoJoint), &BodySegment::bone);
    if (head == segments_.begin() || head == segments_.end()) return;
    const JointIndex neck = skeleton_[head->bone].parent;
    if (neck == 0 || role_of(skeleton_, neck) != SegmentRole::kNeck) return;
    const BodySegment part{neck, kNeckShare * head->mass_kg, skeleton_.bone(neck) / 2,
                           kNeckShare * head->inertia};
    head->mass_kg -= part.mass_kg;
    segments_.insert(std::ranges::upper_bound(segments_, neck, {}, &BodySegment::bone), part);
  }

  Rigid3 place_of(const BodySegment& segment, const Pose& pose) const {
    return world_from_joint(skeleton_, pose, segment.bone) * Rigid3{.translation = segment.centre};
  }
  // The segment that a joint moves with.
  std::size_t carrier_of(JointIndex joint) const {
    const auto found = std::ranges::find(segments_, joint, &BodySegment::bone);
    return found == segments_.end() ? carrier_of(skeleton_[joint].parent)
                                    : found - segments_.begin();
  }

  void add_body(const BodySegment& segment) {
    const Rigid3 place = place_of(segment, first_);
    btCompoundShape& shape = shapes_.emplace_back(false);
    std::vector<Capsule>& capsules = capsules_.emplace_back();
    for (const auto& [bone, part] : capsules_of(skeleton_)) {
      if (carrier_of(bone) != bodies_.size()) continue;
      const Capsule capsule =
          capsules.emplace_back(world_from_joint(skeleton_, first_, bone) * part);
      const Vec3 along = capsule.to - capsule.from;
      const Rigid3 upright{exp_rotation(std::atan2(std::hypot(along.x(), along.z()), along.y()) *
                                        Vec3(along.z(), 0, 1e-12 - along.x()).normalized()),
                           capsule.from + along / 2};
      shape.addChildShape(to_bullet(place.inverse() * upright),
                          &capsule_shapes_.emplace_back(capsule.radius, along.norm()));
    }
    // A slender part spins so easily about its length that the solver would not settle.
    const Vec3 inertia =
        segment.inertia.diagonal().cwiseMax(segment.inertia.diagonal().maxCoeff() / 3);
    btRigidBody& body = bodies_.emplace_back(segment.mass_kg, nullptr, &shape, to_bullet(inertia));
    body.setCenterOfMassTransform(to_bullet(place));
    body.setFriction(0.8);
    body.setSleepingThresholds(0.03, 0.3);
    world_.addRigidBody(&body);
  }

  void join(std::size_t child, double tone) {
    const BodySegment& segment = segments_[child];
    const Joint& joint = skeleton_[segment.bone];
    const std::size_t parent = carrier_of(joint.parent);
    const Rigid3 socket = place_of(segments_[parent], first_).inverse() *
                          world_from_joint(skeleton_, first_, joint.parent);
    const btVector3 in_parent = to_bullet(socket * joint.offset);
    const btVector3 in_child = to_bullet(Vec3(-segment.centre));
    btRigidBody& above = bodies_[parent];
    btRigidBody& below = bodies_[child];
    if (joint.kind == JointKind::kHinge) {
      const Vec3& axis = joint.limits.axis();
      joints_.push_back(std::make_unique<btHingeConstraint>(above, below, in_parent, in_child,
                                                            to_bullet(Vec3(socket.rotation * axis)),
                                                            to_bullet(axis)));
    } else {
      joints_.push_back(
          std::make_unique<btPoint2PointConstraint>(above, below, in_parent, in_child));
    }
    world_.addConstraint(joints_.back().get(), true);
    const double friction = (kLeastJointFriction + tone * kToneFriction) *
                            std::min(segment.mass_kg, segments_[parent].mass_kg);
    joints_.push_back(
        std::make_unique<JointStop>(above, below, joint.limits, socket.rotation, friction));
    world_.addConstraint(joints_.back().get(), true);
  }

  // Parts that start inside each other would be blown apart.
  void excuse_overlaps() {
    constexpr double kHarmless = 0.005;
    for (std::size_t a = 0; a < bodies_.size(); ++a) {
      for (std::size_t b = 0; b < bodies_.size(); ++b) {
        for (const Capsule& one : capsules_[a]) {
          const auto overlaps = [&](const Capsule& other) {
            return other.distance(nearest_on_axes(one, other).first) < one.radius - kHarmless;
          };
          if (a != b && std::ranges::any_of(capsules_[b], overlaps))
            bodies_[a].setIgnoreCollisionCheck(&bodies_[b], true);
        }
      }
    }
  }

  const Skeleton& skeleton_;
  Pose first_;
  std::vector<BodySegment> segments_;
  // Of each segment, in the world at the start.
  std::vector<std::vector<Capsule>> capsules_;

  btDefaultCollisionConfiguration configuration_;
  btCollisionDispatcher dispatcher_{&configuration_};
  btDbvtBroadphase broadphase_;
  btSequentialImpulseConstraintSolver solver_;
  btDiscreteDynamicsWorld world_{&dispatcher_, &broadphase_, &solver_, &configuration_};
  btStaticPlaneShape floor_shape_;
  btRigidBody floor_{0, nullptr, &floor_shape_};
  std::deque<btCapsuleShape> capsule_shapes_;
  std::deque<btCompoundShape> shapes_;
  std::deque<btRigidBody> bodies_;
  std::vector<std::unique_ptr<btTypedConstraint>> joints_;
};

}  // namespace

void go_limp(Motion& motion, std::size_t frame, const LimpOptions& options) {
  std::vector<PoseFrame>& frames = motion.frames;
  if (frame >= frames.size()) throw std::invalid_argument("the motion ends before it goes limp");
  if (!(options.tone >= 0 && options.tone <= 1)) throw std::invalid_argument("tone is from 0 to 1");
  if (frame + 1 == frames.size()) return;
  RagDoll doll(motion.skeleton, frames[frame].pose, options);
  const std::size_t from = frame == 0 || frames[frame].stamp.cut ? frame : frame - 1;
  doll.move_as(frames[from].pose, frames[from + 1].pose, motion.rate);
  for (std::size_t f = frame + 1; f < frames.size(); ++f) {
    frames[f] = {.stamp = {frames[f].stamp.index}, .pose = doll.fall(1 / motion.rate)};
  }
}

}  // namespace sinew::dynamics
