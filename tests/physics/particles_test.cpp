#include <gmock/gmock.h>

#include <set>

#include "core/math/random.hpp"
#include "core/physics/particle_system.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew::test {
namespace {

Vec3 place_of(const ParticleSystem& system, std::size_t index = 0) {
  return lanes::store(system.positions()[index]);
}

void run_for(ParticleSystem& system, double seconds, double rate, const Vec3& wind = Vec3::Zero()) {
  Obstacles none;
  for (auto left = std::lround(seconds * rate); left > 0; --left) system.step(1 / rate, wind, none);
}

class AtAnyRate : public testing::TestWithParam<double> {};
INSTANTIATE_TEST_SUITE_P(Particles, AtAnyRate, testing::Values(10, 30, 120, 12000));

TEST_P(AtAnyRate, AProjectileFollowsItsParabola) {
  ParticleSystem system({});
  system.add({0, 1, 0}, {3, 6, -1});
  run_for(system, 1, GetParam());
  EXPECT_LT((place_of(system) - Vec3(3, 7 - kGravity / 2, -1)).norm(), 0.002);
}

TEST_P(AtAnyRate, DragLeadsToTheWindAndTheTerminalSpeed) {
  ParticleSystem system({.drag_per_s = 5});
  system.add({0, 20, 0});
  run_for(system, 3, GetParam(), {2, 0, 0});
  EXPECT_LT((lanes::store(system.velocities()[0]) - Vec3(2, -kGravity / 5, 0)).norm(), 0.001);
}

TEST_P(AtAnyRate, APendulumHasItsPeriod) {
  const double length = 0.8;
  const double angle = 0.2;
  const std::array pivot{Vec3(0, 1, 0)};
  ParticleSystem system({});
  system.add(pivot[0]);
  system.add(pivot[0] + length * Vec3(std::sin(angle), -std::cos(angle), 0));
  system.pin(pivot);
  system.add_thread(0, 1);
  std::vector<double> crossings;
  const double dt = 1 / GetParam();
  for (int step = 0; crossings.size() < 3 && step * dt < 10; ++step) {
    const double before = place_of(system, 1).x();
    run_for(system, dt, GetParam());
    const double now = place_of(system, 1).x();
    if (before > 0 && now <= 0) crossings.push_back(dt * (step + before / (before - now)));
  }
  ASSERT_EQ(crossings.size(), 3);
  const double period = 2 * kPi * std::sqrt(length / kGravity) * (1 + square(angle) / 16);
  EXPECT_NEAR((crossings[2] - crossings[0]) / 2, period, 0.003 * period);
}

TEST(Particles, ABounceRisesToTheSquareOfItsRestitution) {
  for (const float restitution : {0.0F, 0.5F, 0.8F, 1.0F}) {
    ParticleSystem system({.restitution = restitution, .longest_step_s = 1});
    system.add({0, 2, 0});
    run_for(system, 0.7, 60);
    double highest = 0;
    for (int frame = 0; frame < 60; ++frame) {
      run_for(system, 1.0 / 60, 60);
      highest = std::max(highest, place_of(system).y());
    }
    EXPECT_NEAR(highest, 2 * square(restitution), 0.002) << restitution;
  }
}

TEST(Particles, FrictionStopsASlideInCoulombsDistance) {
  ParticleSystem system({.friction = 0.5F});
  system.add({0, 0, 0}, {3, 0, 0});
  run_for(system, 2, 60);
  EXPECT_NEAR(place_of(system).x(), 9 / (2 * 0.5 * kGravity), 0.01);
}

TEST(Particles, AFastBatCannotPassThroughAndGivesTwiceItsSpeed) {
  ParticleSystem system({.gravity = 0, .restitution = 1});
  system.add({0.2, 1, 0});
  Obstacles bat;
  for (const double x : {0.0, 0.4}) {
    bat.head_for(std::array{Capsule{{x, 0.5, 0}, {x, 1.5, 0}, 0.03}});
    system.step(1.0 / 30, Vec3::Zero(), bat);
  }
  EXPECT_GT(place_of(system).x(), 0.43);
  EXPECT_NEAR(system.velocities()[0][0], 24, 0.01);
}

TEST(Particles, KeepTheirSpacing) {
  for (const float spacing : {0.0F, 0.03F}) {
    ParticleSystem system({.gravity = 0, .spacing_m = spacing});
    system.add({-0.2, 1, 0}, {1, 0, 0});
    system.add({0.2, 1, 0}, {-1, 0, 0});
    run_for(system, 0.5, 60);
    EXPECT_EQ(place_of(system, 1).x() - place_of(system, 0).x() > 0.029, spacing > 0);
  }
}

TEST(NeighbourGrid, FindsThePairsThatTryingAllOfThemFinds) {
  Random random(3);
  std::vector<lanes::Vector> points;
  for (int i = 0; i < 600; ++i) points.push_back(lanes::load(random.normal3(0.2)));
  std::multiset<std::pair<std::size_t, std::size_t>> wanted;
  std::multiset<std::pair<std::size_t, std::size_t>> found;
  for (std::size_t a = 0; a < points.size(); ++a) {
    for (std::size_t b = a + 1; b < points.size(); ++b) {
      if (lanes::store(points[a] - points[b]).norm() < 0.08) wanted.emplace(a, b);
    }
  }
  NeighbourGrid().each_pair(points, 0.08F, 1000,
                            [&](std::size_t a, std::size_t b) { found.insert(std::minmax(a, b)); });
  EXPECT_GT(wanted.size(), 100);
  EXPECT_EQ(found, wanted);
}

}  // namespace
}  // namespace sinew::test
