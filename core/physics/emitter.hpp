#pragma once

#include <deque>
#include <span>

#include "core/body/motion.hpp"
#include "core/body/scenery.hpp"
#include "core/math/random.hpp"
#include "core/physics/effects.hpp"
#include "core/physics/particle_system.hpp"

namespace sinew::inline core {

// Alive at once, for each emitter. Beyond it the oldest go early.
inline constexpr std::size_t kMostParticles = 50'000;

// Gives birth to particles on a bone, an object or a footfall, and steers them.
class ParticleEmitter {
 public:
  // All that can carry a source, at the end of a step.
  struct Carriers {
    std::span<const Placement> world_from_joint;
    std::span<const Rigid3> world_from_object;
    FootContacts feet{};
  };

  // Throws std::invalid_argument.
  ParticleEmitter(const EmitterEffect& effect, const Character& character,
                  std::span<const std::string> object_names);

  void restart(const Carriers& carriers);
  // `strength`, from 0 to 1, scales how many are born.
  void step(double dt_s, const Vec3& wind, double strength, const Carriers& carriers,
            Obstacles& obstacles);

  ParticleCloud cloud() const;

 private:
  struct Mount {
    bool on_object = false;
    std::size_t index = 0;
    Vec3 offset = Vec3::Zero();

    Placement in(const Carriers& carriers) const;
  };
  struct Source {
    Mount mount;
    Vec3 was_at = Vec3::Zero();
    // Of a foot: how long it has been off the ground.
    double lifted_s = 0;
  };

  void attract(double dt_s, const Vec3& target);
  void flock(double dt_s);
  void emit(std::size_t index, double dt_s, double strength, const Carriers& carriers);
  void give_birth(const Vec3& place, const Vec3& velocity, double age_s);

  EmitterEffect effect_;
  // One, or one for each foot.
  std::vector<Source> sources_;
  Mount attractor_;
  ParticleSystem particles_;
  Random random_;
  double time_s_ = 0;
  // The part of a particle that is still to be born.
  double owed_ = 0;
  std::deque<double> born_s_;

  // What a particle sees of its neighbours, summed.
  struct NeighbourSums {
    lanes::Vector offset{}, velocity{}, crowding{};
    float count = 0;
  };
  NeighbourGrid grid_;
  std::vector<NeighbourSums> mates_;
};

}  // namespace sinew::inline core
