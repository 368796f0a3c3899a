#include "core/physics/emitter.hpp"
#include "core/humanoid/body_joints.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace sinew::inline core {
namespace {

// A foot that was up for less than this only flickered.
constexpr double kShortestStride = 0.08;
// The pull fades within this distance, so that particles can come to rest on their attractor.
constexpr float kAttractorRadius = 0.05F;
// At full flocking: in m/s² for neighbours a radius away, per second, and in m/s² at no distance.
constexpr float kCohesion = 20;
constexpr float kAlignment = 10;
constexpr float kSeparation = 30;

ParticleLaws laws_of(const EmitterEffect& effect) {
  return {.gravity = static_cast<float>(effect.gravity * kGravity),
          .drag_per_s = static_cast<float>(effect.drag_per_s),
          .radius_m = static_cast<float>(effect.size_m / 2),
          .restitution = static_cast<float>(effect.restitution),
          .friction = static_cast<float>(effect.friction),
          .longest_step_s = 1.0F / 120,
          .longest_move_m = 0.05F};
}

}  // namespace

Placement ParticleEmitter::Mount::in(const Carriers& carriers) const {
  if (!on_object) {
    const Placement& joint = carriers.world_from_joint[index];
    return {joint.rotation, joint * offset};
  }
  const Rigid3& object = carriers.world_from_object[index];
  return {object.rotation.toRotationMatrix(), object * offset};
}

ParticleEmitter::ParticleEmitter(const EmitterEffect& effect, const Character& character,
                                 std::span<const std::string> object_names)
    : effect_(effect), particles_(laws_of(effect)), random_(effect.seed) {
  const auto object_named = [&](const std::string& name) -> std::size_t {
    return std::ranges::find(object_names, name) - object_names.begin();
  };
  if (effect.footfall) {
    for (const FootJoints& foot : feet_of(character)) {
      const Vec3 sole(0, -character.skeleton.rest_position(foot.ankle).y(), 0);
      sources_.push_back({{false, foot.ankle, sole + effect.offset}});
    }
    if (sources_.empty()) effect.fail("a footfall needs a character with feet");
  } else if (effect.object.empty()) {
    sources_.push_back({{false, effect.joint_of(character, effect.bone), effect.offset}});
  } else {
    const std::size_t object = object_named(effect.object);
    if (object == object_names.size()) effect.fail("there is no object named " + effect.object);
    sources_.push_back({{true, object, effect.offset}});
  }
  if (effect.attractor.empty()) {
    attractor_ = sources_[0].mount;
  } else if (const auto object = object_named(effect.attractor); object < object_names.size()) {
    attractor_ = {true, object};
  } else {
    attractor_ = {false, effect.joint_of(character, effect.attractor)};
  }
}

void ParticleEmitter::restart(const Carriers& carriers) {
  particles_.remove_oldest(particles_.size());
  born_s_.clear();
  random_ = Random(effect_.seed);
  time_s_ = owed_ = 0;
  for (Source& source : sources_) source = {source.mount, source.mount.in(carriers).position};
}

void ParticleEmitter::attract(double dt_s, const Vec3& target) {
  const auto at = particles_.positions();
  const auto velocities = particles_.velocities();
  const auto gain = static_cast<float>(effect_.attraction_m_s2 * dt_s);
  const lanes::Vector centre = lanes::load(target);
  for (std::size_t i = 0; i < at.size(); ++i) {
    const lanes::Vector way = centre - at[i];
    velocities[i] += way * (gain / std::max(kAttractorRadius, std::sqrt(lanes::dot(way, way))));
  }
}

void ParticleEmitter::flock(double dt_s) {
  // Like a bird, a particle heeds only a handful of those around it.
  constexpr std::uint32_t kMostLooks = 2;
  const auto at = particles_.positions();
  const auto velocities = particles_.velocities();
  const auto radius = static_cast<float>(effect_.flock_radius_m);
  mates_.assign(at.size(), {});
  grid_.each_pair(at, radius, kMostLooks, [&](std::size_t a, std::size_t b) {
    const lanes::Vector offset = (at[b] - at[a]) * (1 / radius);
    const lanes::Vector faster = velocities[b] - velocities[a];
    const float distance = std::sqrt(lanes::dot(offset, offset)) + 1e-6F;
    const lanes::Vector crowding = offset * std::max(0.0F, 1 / distance - 2);
    for (const auto& [one, sign] : {std::pair{&mates_[a], 1.0F}, std::pair{&mates_[b], -1.0F}}) {
      one->offset += sign * offset;
      one->velocity += sign * faster;
      one->crowding += sign * crowding;
      one->count += 1;
    }
  });
  const auto gain = static_cast<float>(effect_.flocking * dt_s);
  for (std::size_t i = 0; i < at.size(); ++i) {
    const NeighbourSums& mates = mates_[i];
    velocities[i] +=
        (gain / std::max(1.0F, mates.count)) *
        (kCohesion * mates.offset + kAlignment * mates.velocity - kSeparation * mates.crowding);
  }
}

// One that was born within the step has already flown for the rest of it.
void ParticleEmitter::give_birth(const Vec3& place, const Vec3& velocity, double age_s) {
  const double speed = effect_.spread_m_s * std::cbrt(random_.uniform());
  const Vec3 start = velocity + speed * random_.direction();
  const Vec3 fallen = -effect_.gravity * kGravity * age_s * Vec3::UnitY();
  particles_.add(place + age_s * (start + fallen / 2), start + fallen, true);
  born_s_.push_back(time_s_ - age_s);
}

void ParticleEmitter::emit(std::size_t index, double dt_s, double strength,
                           const Carriers& carriers) {
  Source& source = sources_[index];
  const Placement now = source.mount.in(carriers);
  const Vec3 own_velocity = (now.position - std::exchange(source.was_at, now.position)) / dt_s;
  const Vec3 velocity = effect_.inherit * own_velocity +
                        (effect_.footfall ? effect_.velocity : now.rotation * effect_.velocity);
  if (!effect_.footfall) {
    const double rate = strength * effect_.per_second;
    for (owed_ += rate * dt_s; owed_ >= 1; owed_ -= 1) {
      const double age_s = (owed_ - 1) / rate;
      give_birth(now.position - age_s * own_velocity, velocity, age_s);
    }
  } else if (!carriers.feet.at(index).any()) {
    source.lifted_s += dt_s;
  } else if (std::exchange(source.lifted_s, 0) >= kShortestStride) {
    for (auto left = std::lround(strength * effect_.per_footfall); left > 0; --left) {
      give_birth(now.position, velocity, 0);
    }
  }
}

void ParticleEmitter::step(double dt_s, const Vec3& wind, double strength, const Carriers& carriers,
                           Obstacles& obstacles) {
  time_s_ += dt_s;
  if (effect_.attraction_m_s2 != 0) attract(dt_s, attractor_.in(carriers).position);
  if (effect_.flocking > 0) flock(dt_s);
  particles_.step(dt_s, wind, obstacles);
  for (std::size_t index = 0; index < sources_.size(); ++index)
    emit(index, dt_s, strength, carriers);
  while (!born_s_.empty() &&
         (born_s_.size() > kMostParticles || time_s_ - born_s_.front() >= effect_.life_s)) {
    born_s_.pop_front();
  }
  particles_.remove_oldest(particles_.size() - born_s_.size());
}

ParticleCloud ParticleEmitter::cloud() const {
  ParticleCloud cloud{particles_.points(), std::vector<std::uint8_t>(born_s_.size()),
                      effect_.size_m, effect_.colour};
  const double fading = 255 / effect_.life_s;
  std::ranges::transform(born_s_, cloud.life.begin(), [&](double born_s) {
    return static_cast<std::uint8_t>(255 - (time_s_ - born_s) * fading);
  });
  return cloud;
}

}  // namespace sinew::inline core
