#include "core/camera/arrival_clock.hpp"
#include "core/camera/camera_health.hpp"
#include "core/camera/masks.hpp"
#include "core/math/random.hpp"
#include "tests/sources/helpers.hpp"
#include "vision/live_stamper.hpp"

namespace sinew::test {
namespace {

class Health : public testing::Test {
 protected:
  // Of each `every` images, one has the fault, or with none is lost. Gives the kinds of notice,
  // with a minus for those that are over.
  std::vector<std::string> run(double seconds, int every = 0,
                               std::optional<ImageFault> fault = std::nullopt) {
    for (const int end = number + static_cast<int>(seconds * 60); number < end; ++number) {
      const bool is_hit = every > 0 && number % every == 0;
      if (is_hit && !fault) continue;
      health.note(SpottedImage{{now_s(), number}, is_hit ? *fault : ImageFault::kNone}, now_s());
    }
    std::vector<std::string> kinds;
    for (const Notice& notice : health.take_notices(now_s())) {
      EXPECT_EQ(notice.subject, "door");
      kinds.push_back((notice.over ? "-" : "") + notice.kind);
      text = notice.text;
    }
    return kinds;
  }
  double now_s() const { return number / 60.0; }

  CameraHealth health{"door", 60};
  int number = 0;
  std::string text;
};

TEST_F(Health, EachIllIsToldOnceAsItBeginsAndOnceAsItEnds) {
  EXPECT_THAT(run(10, 500), IsEmpty());
  EXPECT_THAT(run(0.6, 1), ElementsAre("camera_stalled"));
  EXPECT_THAT(run(5, 1), IsEmpty());
  EXPECT_THAT(run(3), ElementsAre("-camera_stalled"));
  EXPECT_THAT(run(5, 20), ElementsAre("camera_dropping"));
  EXPECT_THAT(run(3), ElementsAre("-camera_dropping"));
  for (const auto& [fault, kind] : {std::pair(ImageFault::kRepeated, "camera_repeating"),
                                    std::pair(ImageFault::kDamaged, "camera_damaged"),
                                    std::pair(ImageFault::kOverexposed, "camera_overexposed")}) {
    EXPECT_THAT(run(5, 30, fault), ElementsAre(kind));
    EXPECT_THAT(run(3), ElementsAre(std::string("-") + kind));
  }
}

TEST_F(Health, ACameraThatSlowsDownInTheDarkIsDropping) {
  for (int i = 0; i < 90; ++i) health.note(SpottedImage{{i / 30.0, i}}, i / 30.0);
  EXPECT_THAT(health.take_notices(3).at(0).text, HasSubstr("of 60 a second"));
}

TEST_F(Health, ALostCameraIsAbsentUntilItsImagesAreBack) {
  health.note(CameraLost{"it is not plugged in"}, 0);
  health.note(CameraLost{"it is not plugged in"}, 0);
  EXPECT_THAT(run(5, 1), ElementsAre("camera_absent"));
  EXPECT_THAT(text, HasSubstr("camera door is left out until it is back: it is not plugged in"));
  health.note(CameraOpened{640, 480, 60, {"gain is 1, not 2"}}, now_s());
  EXPECT_THAT(run(1, 1), ElementsAre("camera_settings"));
  EXPECT_THAT(run(1), ElementsAre("-camera_absent"));
}

TEST(Clocks, OffsetAndDriftAreFoundUnderJitterAndAfterAStep) {
  Random random(1);
  ArrivalClock clock;
  double worst_s = 0;
  for (int i = 0; i < 120 * 100; ++i) {
    const double true_s = i / 120.0;
    const double sent_s = true_s * (1 - 200e-6) + (true_s < 50 ? 1e6 : -40);
    const double delay_s = -0.002 * std::log(1 - random.uniform()) + (i % 700 < 9 ? 0.08 : 0);
    const double mapped_s = clock.observe(sent_s, true_s + 0.001 + delay_s).time_s;
    if (std::fmod(true_s, 50) > 10)
      worst_s = std::max(worst_s, std::abs(mapped_s - true_s - 0.001));
  }
  EXPECT_LT(worst_s, 100e-6);
}

TEST(Clocks, ImagesThatWaitedInABufferAreSkipped) {
  LiveStamper stamper(50);
  std::vector<int> kept;
  double now_s = 100;
  for (int i = 0; i < 30; ++i) {
    // Ten are waiting at the start, and the reader dozes for eight periods after the fifteenth.
    const double asked_s = now_s + (i == 15 ? 0.165 : 0.0001);
    now_s = std::max(asked_s, 100 + (i - 10) / 50.0 + 0.001);
    const auto time = stamper.stamp({7 + i / 50.0}, asked_s, now_s);
    if (!time) continue;
    kept.push_back(i);
    EXPECT_NEAR(time->time_s, 100 + (i - 10) / 50.0, 0.002);
  }
  EXPECT_THAT(kept, ElementsAre(11, 12, 13, 14, 21, 22, 23, 24, 25, 26, 27, 28, 29));
  LiveStamper unstamped(50);
  EXPECT_FALSE(unstamped.stamp({}, 100, 100.0001));
  EXPECT_TRUE(unstamped.stamp({}, 100.001, 100.015));
}

TEST(Masks, GlintsAreLearnedButNotASpeckSeenOnceNorAMovingMarker) {
  Random random(1);
  MaskLearner learner;
  for (int i = 0; i < 100; ++i) {
    std::vector<Centroid> image{{Vec2(1 + random.normal(0.3), 200), 30}};
    if (i % 20 == 0) image.push_back({{300, 100}, 3});
    if (i == 7) image.push_back({{500, 400}, 3});
    learner.add(image);
  }
  EXPECT_FALSE(learner.saw_movement());
  const Mask mask(learner.boxes({640, 480}));
  EXPECT_TRUE(mask.covers({0, 203}));
  EXPECT_TRUE(mask.covers({301, 99}));
  EXPECT_FALSE(mask.covers({307, 100}));
  EXPECT_FALSE(mask.covers({500, 400}));
  for (int x = 0; x < 100; ++x) learner.add(std::array{Centroid{{x, 50}, 20}});
  EXPECT_TRUE(learner.saw_movement());
}

}  // namespace
}  // namespace sinew::test
