#include <algorithm>
#include <cmath>

#include "core/physics/particle_system.hpp"

// What holds the particles of a ParticleSystem together, and apart.
namespace sinew::inline core {
namespace {

using lanes::Vector;

// A correction within a shorter substep would fling a particle, so it counts as taking this long.
constexpr float kBriefestPush = 1.0F / 1500;
// Close pairs are looked for this often, and this many spacings far.
constexpr float kPairsLifeSeconds = 1.0F / 125;
constexpr float kPairsReach = 1.4F;
constexpr float kMostStrain = 0.04F;
// Shortening a thread by more than its excess passes a pull along the cloth in far fewer rounds.
constexpr float kOvershoot = 1.8F;

}  // namespace

ParticleSystem::Link ParticleSystem::link(Index a, Index b) const {
  const float free_a = a < pins_.size() ? 0 : 1;
  const float free_b = b < pins_.size() ? 0 : 1;
  const float both = std::max(1.0F, free_a + free_b);
  return {a, b, std::max(1e-12F, square_norm(positions_[b] - positions_[a])), free_a / both,
          free_b / both};
}

void ParticleSystem::add_tether(Index pin, Index particle, double reach_m) {
  tethers_.push_back({pin, particle, static_cast<float>(square(reach_m)), 0, 1});
}

void ParticleSystem::hold(float h) {
  unheld_ = positions_;
  const float push_s = std::max(h, kBriefestPush);
  const float firmness = laws_.spring_stiffness * h * push_s;
  pull_tethers();
  relax(springs_, firmness / (1 + firmness));
  if (laws_.spacing_m > 0) {
    pairs_age_s_ += h;
    if (pairs_age_s_ > kPairsLifeSeconds) find_close_pairs();
    keep_apart();
  }
  relax(threads_, 1);
  for (std::size_t i = pins_.size(); i < size(); ++i) {
    velocities_[i] += (positions_[i] - unheld_[i]) * (1 / push_s);
  }
}

void ParticleSystem::relax(std::span<const Link> links, float gain) {
  Vector* const at = positions_.data();
  for (const Link& link : links) {
    const Vector a = at[link.a];
    const Vector b = at[link.b];
    const float now = square_norm(b - a);
    // The excess as a share of the length, to first order and without a root.
    const Vector excess =
        (b - a) * (gain * (now - link.square_length) / (now + link.square_length));
    at[link.a] = a + link.share_a * excess;
    at[link.b] = b - link.share_b * excess;
  }
}

void ParticleSystem::pull_tethers() {
  Vector* const at = positions_.data();
  for (const Link& tether : tethers_) {
    const Vector apart = at[tether.b] - at[tether.a];
    const float now = square_norm(apart);
    if (now > tether.square_length)
      at[tether.b] -= apart * ((now - tether.square_length) / (now + tether.square_length));
  }
}

// Shortens each thread that is stretched too far, and says whether there was one. Pins give way
// too.
bool ParticleSystem::tighten() {
  Vector* const at = positions_.data();
  bool any = false;
  for (const Link& link : threads_) {
    const Vector apart = at[link.b] - at[link.a];
    const float now = square_norm(apart);
    if (now <= (1 + kMostStrain) * (1 + kMostStrain) * link.square_length) continue;
    const Vector half_excess =
        apart * (kOvershoot * 0.5F * (1 - std::sqrt(link.square_length / now)));
    at[link.a] += half_excess;
    at[link.b] -= half_excess;
    any = true;
  }
  return any;
}

void ParticleSystem::find_close_pairs() {
  constexpr std::uint32_t kMostLooks = 64;
  const float reach = kPairsReach * laws_.spacing_m;
  close_pairs_.clear();
  pairs_age_s_ = 0;
  grid_.each_pair(positions_, reach, kMostLooks, [&](Index a, Index b) {
    if (square_norm(as_added_[b] - as_added_[a]) < reach * reach) return;
    close_pairs_.push_back(link(a, b));
  });
}

void ParticleSystem::keep_apart() {
  for (const Link& pair : close_pairs_) {
    const Vector apart = positions_[pair.b] - positions_[pair.a];
    const float now = square_norm(apart);
    if (now >= laws_.spacing_m * laws_.spacing_m || now < 1e-12F) continue;
    const Vector lack = apart * (laws_.spacing_m / std::sqrt(now) - 1);
    positions_[pair.a] -= pair.share_a * lack;
    positions_[pair.b] += pair.share_b * lack;
  }
}

}  // namespace sinew::inline core
