#include <gmock/gmock.h>

#include "core/animate/track.hpp"
#include "core/curves/transform_blend.hpp"
#include "core/math/random.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew::test {
namespace {

std::vector<CurveKey> keys_of(std::initializer_list<Vec2> points) {
  std::vector<CurveKey> keys;
  for (const Vec2& point : points) keys.push_back({point.x(), {point.y(), 0, 0, 0}});
  return keys;
}

std::vector<CurveKey> uneven_keys() {
  return keys_of({{0, 0}, {1, 2}, {1.5, -1}, {3, 0.5}, {4, 0}});
}

// How far the slope, or else the curvature, jumps at a time.
double jump_at(const Curve& curve, double time_s, bool curvature = false) {
  constexpr double kStep = 1e-4;
  const auto side = [&](double step) -> CurveValue {
    const auto at = [&](int steps) { return curve.at(time_s + steps * step); };
    return curvature ? CurveValue((2 * at(0) - 5 * at(1) + 4 * at(2) - at(3)) / square(step))
                     : CurveValue((4 * at(1) - 3 * at(0) - at(2)) / (2 * step));
  };
  return (side(kStep) - side(-kStep)).norm();
}

TEST(Curves, EachKindHasItsKnownValue) {
  using enum CurveKind;
  const auto keys = keys_of({{0, 0}, {1, 1}, {2, 4}, {3, 9}});
  for (const auto& [style, value] :
       std::vector<std::pair<CurveStyle, double>>{{{kStep}, 1},
                                                  {{kLinear}, 1.75},
                                                  {{kHermite}, 1 + 3 * 0.15625},
                                                  {{kCatmullRom}, 1.5625},
                                                  {{kCatmullRom, Wrap::kHold, 1}, 1 + 3 * 0.15625},
                                                  {{kBSpline}, 1.5625 + 1.0 / 3},
                                                  {{kNatural}, 1.525},
                                                  {{kLagrange}, 1.5625}}) {
    EXPECT_NEAR(Curve(keys, style).at(1.25).x(), value, 1e-9)
        << kCurveKindNames.at(static_cast<int>(style.kind));
  }
}

TEST(Curves, EachKeyHasTheContinuityThatIsAskedFor) {
  for (const CurveKind kind :
       {CurveKind::kBezier, CurveKind::kHermite, CurveKind::kCatmullRom, CurveKind::kNatural}) {
    auto keys = uneven_keys();
    keys[1].continuity = Continuity::kC2;
    keys[2].continuity = Continuity::kC0;
    keys[3].continuity = Continuity::kC1;
    const Curve curve(keys, {kind});
    for (const CurveKey& key : keys) EXPECT_NEAR(curve.at(key.time_s).x(), key.value.x(), 1e-9);
    EXPECT_LT(jump_at(curve, 1) + jump_at(curve, 1, true) + jump_at(curve, 3), 0.01);
    EXPECT_GT(jump_at(curve, 1.5), 3);
    EXPECT_GT(jump_at(curve, 3, true), 0.1);
  }
}

TEST(Curves, ABSplineIsSmoothEverywhereAndMeetsACorner) {
  auto keys = uneven_keys();
  keys[3].continuity = Continuity::kC0;
  const Curve curve(keys, {CurveKind::kBSpline});
  for (const std::size_t piece : {1, 2})
    EXPECT_LT(jump_at(curve, curve.pieces()[piece].times[0], true), 0.05);
  EXPECT_NEAR(curve.at(3).x(), 0.5, 1e-9);
}

TEST(Curves, Wrap) {
  const auto keys = keys_of({{1, 0}, {2, 1}, {3, 4}});
  for (const auto& [wrap, before, after] : {std::tuple{Wrap::kHold, 0.0, 4.0},
                                            {Wrap::kLoop, 2.5, 0.5},
                                            {Wrap::kOffset, -1.5, 4.5},
                                            {Wrap::kMirror, 0.5, 2.5},
                                            {Wrap::kExtend, -0.5, 5.5}}) {
    const Curve curve(keys, {CurveKind::kLinear, wrap});
    EXPECT_NEAR(curve.at(0.5).x(), before, 1e-6);
    EXPECT_NEAR(curve.at(3.5).x(), after, 1e-6);
  }
  const Curve loop(uneven_keys(), {CurveKind::kNatural, Wrap::kLoop});
  EXPECT_LT(jump_at(loop, 4) + jump_at(loop, 4, true), 0.01);
  EXPECT_LT(jump_at(Curve(uneven_keys(), {CurveKind::kBSpline, Wrap::kLoop}), 4), 0.01);
}

TEST(Curves, WithoutOvershootEachPieceOnlyRisesOrFallsWhateverItsHandles) {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<CurveKey> keys(6);
    for (std::size_t k = 0; k < keys.size(); ++k) {
      keys[k] = {k + random.uniform(0, 0.9), {random.normal(), 0, 0, 0}, {}, {}, {},
                 random.uniform(0.01, 1),    random.uniform(0.01, 1)};
      if (random.below(3) == 0) keys[k].slope_out = CurveValue(random.normal(20), 0, 0, 0);
    }
    const CurveKind kind =
        std::array{CurveKind::kBezier, CurveKind::kCatmullRom, CurveKind::kNatural}[trial % 3];
    const Curve curve(keys, {.kind = kind, .may_overshoot = false});
    for (std::size_t k = 1; k < keys.size(); ++k) {
      const auto at = [&](int step) {
        return curve.at(std::lerp(keys[k - 1].time_s, keys[k].time_s, step / 40.0)).x();
      };
      for (int step = 0; step < 40; ++step)
        ASSERT_GT((at(step + 1) - at(step)) * (at(40) - at(0)), -1e-9) << trial;
    }
  }
}

TEST(Curves, RefuseWhatIsNoFunctionOfTime) {
  EXPECT_THROW(Curve(keys_of({{1, 0}, {1, 1}})), std::invalid_argument);
  EXPECT_THROW(
      Curve(keys_of({{0, 0}, {1, 0}, {2, 0}, {3, 0}, {4, 0}, {5, 0}}), {CurveKind::kLagrange}),
      std::invalid_argument);
}

TEST(Curves, RotationsGoTheShortWayAndSpinOn) {
  const auto key = [](double time_s, double angle) {
    return CurveKey{time_s, about(Vec3::UnitY(), radians(angle)).coeffs()};
  };
  for (const CurveKind kind : {CurveKind::kLinear, CurveKind::kNatural}) {
    const Curve curve({key(0, 170), key(1, -170)}, {.kind = kind, .rotations = true});
    EXPECT_LT(Quat(curve.at(0.5)).angularDistance(about(Vec3::UnitY(), kPi)), 1e-6);
  }
  const Curve spin({key(0, 0), key(1, 120), key(2, 240), key(3, 360)},
                   {.kind = CurveKind::kNatural, .wrap = Wrap::kOffset, .rotations = true});
  EXPECT_LT(Quat(spin.at(4.5)).angularDistance(about(Vec3::UnitY(), kPi)), 1e-6);
  EXPECT_NEAR(Quat(spin.at(2.99)).angularDistance(Quat(spin.at(3.01))), radians(2.4),
              radians(0.02));
}

TEST(Curves, AnOnsetRisesAndStays) {
  EXPECT_DOUBLE_EQ((Onset{2, 4}.at(3)), 3 * 0.0625 - 2 * 0.015625);
  for (std::size_t e = 0; e < kEasingNames.size(); ++e) {
    const Onset onset{2, 4, static_cast<Easing>(e)};
    EXPECT_EQ(onset.at(1), 0);
    EXPECT_NEAR(onset.at(5.9999), 1, 1e-4);
    EXPECT_EQ(onset.at(60), 1);
  }
}

TEST(Curves, TransformsAreJoinedByAScrew) {
  const auto about_post = [](double share) {
    const Quat rotation = about(Vec3::UnitY(), share * 2);
    const Vec3 post(3, 0, 1);
    return Rigid3{rotation, post - rotation * post + Vec3(0, share, 0)};
  };
  const std::array<ScaledPlace, 3> keys{
      {{about_post(0)}, {about_post(1), {4, 1, 1}}, {about_post(-0.5)}}};
  const ScaledPlace blended = combine(keys, std::array{0.3, 0.5, 0.2});
  EXPECT_LT((blended.place.translation - about_post(0.4).translation).norm(), 1e-9);
  EXPECT_LT(blended.place.rotation.angularDistance(about_post(0.4).rotation), 1e-7);
  EXPECT_LT((blended.scale - Vec3(2, 1, 1)).norm(), 1e-9);
}

TEST(Paths, AnEvenSpeedIsEven) {
  Random random(2);
  for (const bool closed : {false, true}) {
    std::vector<Vec3> points;
    for (int i = 0; i < 7; ++i)
      points.push_back(about(Vec3::UnitY(), 0.9 * i) *
                       Vec3(random.uniform(1, 6), random.normal(), 0));
    const ArcPath path(points, closed);
    for (int mm = -1000; mm < 1000 * (path.length() + 1); mm += 7)
      ASSERT_NEAR((path.at((mm + 0.1) / 1000.0) - path.at(mm / 1000.0)).norm(), 1e-4, 1e-8) << mm;
  }
}

TEST(Paths, AVelocityCurveGivesItsIntegral) {
  animate::Track speed;
  speed.curve = std::make_shared<Curve>(keys_of({{0, 0}, {2, 3}}), CurveStyle{CurveKind::kLinear});
  animate::Odometer odometer(speed);
  EXPECT_NEAR(odometer.at(5), 12, 1e-9);
  EXPECT_NEAR(odometer.at(1.1), 0.75 * 1.21, 1e-9);
}

}  // namespace
}  // namespace sinew::test
