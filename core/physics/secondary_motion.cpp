#include "core/physics/secondary_motion.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "core/humanoid/body_joints.hpp"
#include "core/physics/body_capsules.hpp"
#include "core/physics/cloth.hpp"
#include "core/physics/emitter.hpp"
#include "core/physics/spring_bones.hpp"
#include "core/smooth/pose_blend.hpp"

namespace sinew::inline core {
namespace {

constexpr double kLongestPause = 1;
// The hips have leapt if they are this far from where this speed would take them.
constexpr double kLeapMetres = 0.5;
constexpr double kLeapSpeed = 30;
// On a start, the body takes the first number of steps from rest into its pose, with the cloth on
// it, and holds that up to the second.
constexpr int kDrapingSteps = 24;
constexpr int kSettlingSteps = 90;

bool has_effects(const Effects& effects) {
  return !(effects.springs.empty() && effects.cloths.empty() && effects.emitters.empty());
}

}  // namespace

class SecondaryMotion::Parts {
 public:
  Parts(const Character& character, const Effects& effects,
        std::span<const std::string> object_names)
      : skeleton_(character.skeleton),
        hips_(hips_joint(character)),
        wind_(effects.wind),
        body_(has_effects(effects) ? body_capsules(character) : std::vector<SegmentCapsule>()),
        springs_(skeleton_, spring_rig_of(character, effects.springs, body_)),
        objects_(object_names.size()) {
    for (const ClothEffect& cloth : effects.cloths) cloths_.emplace_back(cloth, character, body_);
    for (const EmitterEffect& emitter : effects.emitters) {
      emitters_.emplace_back(emitter, character, object_names);
    }
  }

  std::span<const HangingCloth> cloths() const { return cloths_; }

  void step(double dt_s, PoseFrame& frame, std::span<const Rigid3> objects, SceneryFrame& out,
            std::span<const double> strengths) {
    if (!(dt_s >= 0) || frame.pose.rotations.size() != skeleton_.size() ||
        objects.size() != objects_.size() ||
        !(strengths.empty() || strengths.size() == emitters_.size())) {
      throw std::invalid_argument(
          "physics needs time to go forward, a pose of its character, and a value for each object "
          "and emitter");
    }
    const Vec3 hips = world_from_joint(skeleton_, frame.pose, hips_).translation;
    const bool goes_on = hips_before_ && !frame.stamp.cut && dt_s <= kLongestPause &&
                         (hips - *hips_before_).norm() < kLeapMetres + kLeapSpeed * dt_s;
    if (!goes_on) {
      restart(frame, objects);
    } else if (dt_s < 1e-9) {
      pose_body(0, frame.pose);
    } else {
      advance(dt_s, frame, objects, strengths);
    }
    // What moves while time stands still is caught up with in the next step.
    if (!goes_on || dt_s >= 1e-9) {
      hips_before_ = hips;
      pose_before_ = frame.pose;
      objects_before_.assign(objects.begin(), objects.end());
    }
    frame.pose = pose_;
    for (const HangingCloth& cloth : cloths_) out.cloths.push_back(cloth.points());
    for (const ParticleEmitter& emitter : emitters_) out.particles.push_back(emitter.cloud());
  }

 private:
  void pose_body(double dt_s, const Pose& pose) {
    pose_ = pose;
    forward_kinematics(skeleton_, pose_, places_);
    springs_.step(dt_s, wind_.at(time_s_), pose_, places_);
  }

  void aim_obstacles() {
    capsules_.clear();
    for (const auto& [bone, shape] : body_) {
      capsules_.push_back({places_[bone] * shape.from, places_[bone] * shape.to, shape.radius});
    }
    obstacles_.head_for(capsules_);
  }

  void move_body(double dt_s, const Pose& pose) {
    pose_body(dt_s, pose);
    aim_obstacles();
    for (HangingCloth& cloth : cloths_) cloth.step(dt_s, wind_.at(time_s_), places_, obstacles_);
  }

  // Cloth is cut for the body at rest, and laid on any other pose it could have a limb through it.
  void restart(const PoseFrame& frame, std::span<const Rigid3> objects) {
    Pose straight = frame.pose;
    for (JointIndex j = 0; j < skeleton_.size() && !cloths_.empty(); ++j) {
      if (!skeleton_.is_below(hips_, j)) straight.rotations[j].setIdentity();
    }
    time_s_ = 0;
    forward_kinematics(skeleton_, straight, places_);
    obstacles_ = {};
    aim_obstacles();
    springs_.restart(places_);
    for (HangingCloth& cloth : cloths_) cloth.restart(places_);
    for (int done = 1; done <= kSettlingSteps; ++done) {
      move_body(kSpringStepSeconds, blend(straight, frame.pose, ease(1.0 * done / kDrapingSteps)));
    }
    for (ParticleEmitter& emitter : emitters_) emitter.restart({places_, objects, frame.feet});
  }

  // In pieces that are short enough for the body to move straight in each.
  void advance(double dt_s, const PoseFrame& frame, std::span<const Rigid3> objects,
               std::span<const double> strengths) {
    const int pieces = std::max(1, static_cast<int>(std::ceil(dt_s / kSpringStepSeconds - 0.01)));
    const double piece_s = dt_s / pieces;
    for (int done = 1; done <= pieces; ++done) {
      const double share = 1.0 * done / pieces;
      time_s_ += piece_s;
      move_body(piece_s, done == pieces ? frame.pose : blend(pose_before_, frame.pose, share));
      for (std::size_t i = 0; i < objects.size(); ++i) {
        const Rigid3& before = objects_before_[i];
        objects_[i] = {before.rotation.slerp(share, objects[i].rotation),
                       before.translation + share * (objects[i].translation - before.translation)};
      }
      for (std::size_t i = 0; i < emitters_.size(); ++i) {
        const double strength = strengths.empty() ? 1 : std::fmin(std::fmax(strengths[i], 0), 1);
        emitters_[i].step(piece_s, wind_.at(time_s_), strength, {places_, objects_, frame.feet},
                          obstacles_);
      }
    }
  }

  Skeleton skeleton_;
  JointIndex hips_;
  WindEffect wind_;
  std::vector<SegmentCapsule> body_;
  SpringBones springs_;
  std::vector<HangingCloth> cloths_;
  std::vector<ParticleEmitter> emitters_;

  double time_s_ = 0;
  std::optional<Vec3> hips_before_;
  Pose pose_before_, pose_;
  std::vector<Rigid3> objects_before_, objects_;
  std::vector<Placement> places_;
  std::vector<Capsule> capsules_;
  Obstacles obstacles_;
};

SecondaryMotion::SecondaryMotion(const Character& character, const Effects& effects,
                                 std::span<const std::string> object_names)
    : parts_(std::make_unique<Parts>(character, effects, object_names)) {}
SecondaryMotion::SecondaryMotion(SecondaryMotion&&) noexcept = default;
SecondaryMotion& SecondaryMotion::operator=(SecondaryMotion&&) noexcept = default;
SecondaryMotion::~SecondaryMotion() = default;

bool SecondaryMotion::is_needed(const Character& character, const Effects& effects) {
  return character.springs || has_effects(effects);
}

std::vector<Scenery::Cloth> SecondaryMotion::cloths() const {
  std::vector<Scenery::Cloth> looks;
  for (const HangingCloth& cloth : parts_->cloths()) looks.push_back(cloth.look());
  return looks;
}

void SecondaryMotion::step(double dt_s, PoseFrame& frame, std::span<const Rigid3> world_from_object,
                           SceneryFrame& out, std::span<const double> strengths) {
  parts_->step(dt_s, frame, world_from_object, out, strengths);
}

void SecondaryMotion::step(double dt_s, PoseFrame& frame) {
  SceneryFrame unseen;
  step(dt_s, frame, {}, unseen);
}

void bake_springs(Motion& motion, const Character& character, const Effects& effects) {
  SecondaryMotion physics(character, {.springs = effects.springs, .wind = effects.wind});
  for (PoseFrame& frame : motion.frames) physics.step(1 / motion.rate, frame);
}

}  // namespace sinew::inline core
