#include "core/physics/particle_system.hpp"

#include <algorithm>
#include <cmath>

namespace sinew::inline core {
namespace {

using lanes::Vector;

constexpr int kMostSubsteps = 64;
// A step ends with rounds of tightening. The gap to the obstacles shrinks by this times the cube
// of the round: by nothing in most steps, and by centimetres where two of them press into each
// other.
constexpr int kMostTightenings = 200;
constexpr float kGapGivenUp = 3e-8F;
constexpr float kPinReturnPerSecond = 60;

}  // namespace

void ParticleSystem::add(const Vec3& position, const Vec3& velocity, bool emerging) {
  positions_.push_back(lanes::load(position));
  velocities_.push_back(lanes::load(velocity));
  clearings_.push_back({.emerging = emerging});
  if (laws_.spacing_m > 0) as_added_.push_back(positions_.back());
}

void ParticleSystem::remove_oldest(std::size_t count) {
  const auto shorten_list = [&](auto& list) {
    list.erase(list.begin(), list.begin() + std::min(count, list.size()));
  };
  shorten_list(positions_);
  shorten_list(velocities_);
  shorten_list(clearings_);
  shorten_list(as_added_);
}

void ParticleSystem::pin(std::span<const Vec3> places) {
  if (pins_.empty()) pins_before_.assign(positions_.begin(), positions_.begin() + places.size());
  pins_.resize(places.size());
  for (std::size_t i = 0; i < places.size(); ++i) pins_[i] = lanes::load(places[i]);
}

std::vector<Eigen::Vector3f> ParticleSystem::points() const {
  std::vector<Eigen::Vector3f> points(size());
  std::ranges::transform(positions_, points.begin(),
                         [](Vector p) { return Eigen::Vector3f(p[0], p[1], p[2]); });
  return points;
}

void ParticleSystem::move_all(const Rigid3& new_from_old) {
  for (Vector& position : positions_) position = lanes::load(new_from_old * lanes::store(position));
  std::copy_n(positions_.begin(), pins_before_.size(), pins_before_.begin());
  std::ranges::fill(velocities_, Vector{});
  std::ranges::fill(clearings_, Clearing());
}

int ParticleSystem::substeps_for(float dt_s, const Obstacles& obstacles) const {
  float travel = obstacles.travel();
  for (std::size_t i = 0; i < pins_.size(); ++i) {
    travel = std::max(travel, std::sqrt(square_norm(pins_[i] - pins_before_[i])));
  }
  const float needed = std::max(dt_s / laws_.longest_step_s, travel / laws_.longest_move_m);
  return static_cast<int>(std::clamp<float>(std::ceil(needed - 0.01F), 1, kMostSubsteps));
}

void ParticleSystem::step(double dt_s, const Vec3& wind, Obstacles& obstacles) {
  const auto dt = static_cast<float>(dt_s);
  if (dt < 1e-12F) return;
  const int count = substeps_for(dt, obstacles);
  const float h = dt / count;
  for (int done = 1; done <= count; ++done) {
    const float share = static_cast<float>(done) / count;
    obstacles.move_to(share);
    fly(h, lanes::load(wind));
    carry_pins(h, share, 1.0F / count);
    if (!threads_.empty() || !springs_.empty() || laws_.spacing_m > 0) hold(h);
    collide(obstacles, obstacles.travel() / count, 1 / dt, laws_.radius_m);
  }
  pins_before_ = pins_;
  for (int round = 0; round < kMostTightenings && tighten(); ++round) {
    collide(obstacles, 0, 1 / dt, laws_.radius_m - kGapGivenUp * round * round * round);
  }
}

// A pin that was pushed aside comes back gradually.
void ParticleSystem::carry_pins(float h, float share, float share_of_substep) {
  const float kept = std::exp(-h * kPinReturnPerSecond);
  for (std::size_t i = 0; i < pins_.size(); ++i) {
    const Vector travel = pins_[i] - pins_before_[i];
    const Vector place = pins_before_[i] + share * travel;
    positions_[i] = place + kept * (positions_[i] + share_of_substep * travel - place);
  }
}

// Exact without drag, so a projectile's path does not depend on the step.
void ParticleSystem::fly(float h, Vector wind) {
  const float lost = -std::expm1(-laws_.drag_per_s * h);
  const float falling_s = laws_.drag_per_s > 0 ? lost / laws_.drag_per_s : h;
  const Vector gained = lost * wind + Vector{0, -laws_.gravity * falling_s, 0, 0};
  for (std::size_t i = pins_.size(); i < size(); ++i) {
    const Vector change = gained - lost * velocities_[i];
    positions_[i] += h * (velocities_[i] + 0.5F * change);
    velocities_[i] += change;
  }
}

void ParticleSystem::bounce(Vector& velocity, Vector normal, Vector surface_velocity) const {
  const Vector relative = velocity - surface_velocity;
  const float approach = -lanes::dot(relative, normal);
  if (approach <= 0) return;
  const float impulse = (1 + laws_.restitution) * approach;
  const Vector slide = relative + approach * normal;
  const float braked = laws_.friction * impulse / std::sqrt(square_norm(slide) + 1e-12F);
  velocity += impulse * normal - std::min(braked, 1.0F) * slide;
}

void ParticleSystem::collide(const Obstacles& obstacles, float obstacle_move, float per_step_s,
                             float gap_m) {
  // In a crease, the way out of one capsule leads into the next.
  constexpr int kMostPushes = 3;
  constexpr float kUnmoved = 1e-6F;
  constexpr float kDeep = 0.001F;
  for (std::size_t i = 0; i < size(); ++i) {
    Vector& position = positions_[i];
    Clearing& clearing = clearings_[i];
    clearing.radius -= obstacle_move;
    const bool clear = clearing.radius > 0 &&
                       square_norm(position - clearing.centre) < clearing.radius * clearing.radius;
    for (int push = 0; push < kMostPushes && !clear; ++push) {
      const Obstacles::Touch touch = obstacles.nearest(position);
      if (clearing.emerging && touch.gap < gap_m) break;
      clearing = {position, touch.gap - laws_.radius_m};
      if (touch.gap >= gap_m) {
        clearing.radius = std::max(clearing.radius, kUnmoved);
        break;
      }
      position += (gap_m - touch.gap) * touch.normal;
      bounce(velocities_[i], touch.normal, per_step_s * touch.travel);
      if (touch.gap > gap_m - kDeep) {
        clearing = {position, kUnmoved};
        break;
      }
    }
    const float depth = laws_.radius_m - position[1];
    if (depth <= 0) continue;
    const float fall = velocities_[i][1];
    position[1] = laws_.radius_m;
    bounce(velocities_[i], Vector{0, 1, 0, 0}, Vector{});
    // The speed that it gained below the floor does not count for the rebound.
    const float square_impact = fall * fall - 2 * std::max(0.0F, laws_.gravity) * depth;
    if (fall < 0) velocities_[i][1] = laws_.restitution * std::sqrt(std::max(0.0F, square_impact));
  }
}

}  // namespace sinew::inline core
