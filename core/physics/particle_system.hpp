#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/physics/neighbours.hpp"
#include "core/physics/obstacles.hpp"

namespace sinew::inline core {

inline constexpr double kGravity = 9.80665;

struct ParticleLaws {
  // Downwards, in m/s².
  float gravity = kGravity;
  // How fast a particle takes on the wind's velocity.
  float drag_per_s = 0;
  // What it keeps from the floor and the obstacles.
  float radius_m = 0;
  float restitution = 0;
  float friction = 0;
  // No substep is longer than this, and in none does an obstacle or a pin move further.
  float longest_step_s = 1.0F / 720;
  float longest_move_m = 0.015F;
  // Of springs, as the square of an angular frequency.
  float spring_stiffness = 0;
  // What particles keep from each other, unless they were added nearer than that; 0 for nothing.
  float spacing_m = 0;
};

// Points of equal mass under forces, held by pins, threads and springs, which collide with the
// floor at y = 0, with capsules and with each other. Constraints move positions, and so cannot
// blow up.
class ParticleSystem {
 public:
  using Index = std::uint32_t;

  explicit ParticleSystem(const ParticleLaws& laws) : laws_(laws) {}

  // An `emerging` one meets no obstacle until it has once been clear of them all.
  void add(const Vec3& position, const Vec3& velocity = Vec3::Zero(), bool emerging = false);
  // Only for particles that nothing holds.
  void remove_oldest(std::size_t count);

  // Each keeps the distance that the two have now. They are met in the order given, and faster if
  // those that follow each other share no particle.
  void add_thread(Index a, Index b) { threads_.push_back(link(a, b)); }
  void add_spring(Index a, Index b) { springs_.push_back(link(a, b)); }
  // Keeps a particle within reach of a pin, which a long chain of threads is slow to do.
  void add_tether(Index pin, Index particle, double reach_m);

  // The first particles are pinned, and will be here after the next step, unless an obstacle is
  // in their way. Call it before linking them.
  void pin(std::span<const Vec3> places);

  // The obstacles must be heading for where they are at the step's end.
  void step(double dt_s, const Vec3& wind, Obstacles& obstacles);

  std::size_t size() const { return positions_.size(); }
  std::span<const lanes::Vector> positions() const { return positions_; }
  // For forces of the caller's own, between steps.
  std::span<lanes::Vector> velocities() { return velocities_; }
  std::vector<Eigen::Vector3f> points() const;
  // Carries all particles to another place, at rest.
  void move_all(const Rigid3& new_from_old);

 private:
  struct Link {
    Index a = 0, b = 0;
    float square_length = 0;
    // How much of a correction each end takes.
    float share_a = 0.5F, share_b = 0.5F;
  };
  // No obstacle is nearer to `centre` than `radius`, so within that none need be looked for.
  struct Clearing {
    lanes::Vector centre{};
    float radius = 0;
    bool emerging = false;
  };

  static float square_norm(lanes::Vector v) { return lanes::dot(v, v); }

  Link link(Index a, Index b) const;
  int substeps_for(float dt_s, const Obstacles& obstacles) const;
  void fly(float h, lanes::Vector wind);
  void carry_pins(float h, float share, float share_of_substep);
  void hold(float h);
  void relax(std::span<const Link> links, float gain);
  void pull_tethers();
  bool tighten();
  void find_close_pairs();
  void keep_apart();
  void collide(const Obstacles& obstacles, float obstacle_move, float per_step_s, float gap_m);
  void bounce(lanes::Vector& velocity, lanes::Vector normal, lanes::Vector surface_velocity) const;

  ParticleLaws laws_;
  std::vector<lanes::Vector> positions_, velocities_, unheld_, as_added_;
  std::vector<Clearing> clearings_;
  std::vector<lanes::Vector> pins_before_, pins_;
  std::vector<Link> threads_, springs_, tethers_, close_pairs_;
  NeighbourGrid grid_;
  float pairs_age_s_ = 1;
};

}  // namespace sinew::inline core
