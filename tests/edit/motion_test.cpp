#include <fmt/core.h>

#include "tests/edit/films.hpp"
#include "tests/support/files.hpp"

namespace sinew::test {
namespace {

Motion edited(const std::string& text) { return film_of(text).retargeted[0]; }

const std::string walk = kWalkClip;
const std::string stand = kStandClip;

TEST(Clips, AreTrimmedRetimedAndMirrored) {
  const Motion whole = edited("[[clip]]\ntake = 'performer'");
  const Motion fast = edited("[[clip]]\ntake = 'performer'\nrange = [121, 601]\nspeed = 2");
  EXPECT_EQ(fast.frames.size(), 241);
  EXPECT_LT((joint_place(fast, 100, "Head") - joint_place(whole, 320, "Head")).norm(), 1e-3);
  const Motion back = edited(walk + "warp = { keys = [[0, 2], [1, 1]], curve = 'linear' }");
  EXPECT_LT((joint_place(back, 60, "Head") - joint_place(whole, 360, "Head")).norm(), 1e-3);
  const Motion mirrored = edited("[[clip]]\ntake = 'performer'\nmirror = true");
  EXPECT_LT((joint_place(mirrored, 1600, "LeftHand") -
             joint_place(whole, 1600, "RightHand").cwiseProduct(Vec3(-1, 1, 1)))
                .norm(),
            1e-3);
  expect_believable(mirrored);
}

TEST(Clips, JoinInStepWithNoJolt) {
  const double sharpest = sharpest_change(edited(walk));
  for (const std::string second :
       {"from = 2.2", "from = 2.5", "from = 2.8\nmirror = true", "from = 12"}) {
    SCOPED_TRACE(second);
    const Motion joined =
        edited(fmt::format("{}[[clip]]\ntake = 'performer'\n{}\n{}", walk, second,
                           second == "from = 12" ? "to = 14\nblend = 0.6" : "to = 6"));
    expect_believable(joined);
    EXPECT_LT(sharpest_change(joined), 1.3 * sharpest);
  }
}

void expect_ten_seamless_laps(const std::string& clip, const std::string& kind) {
  const Motion laps = edited(clip + "repeat = 10\nloop = '" + kind + "'");
  // With the closing key.
  ASSERT_EQ(laps.frames.size() % 10, 1);
  const std::size_t lap = laps.frames.size() / 10;
  EXPECT_LT(sharpest_change(laps), 1.2 * sharpest_change(edited(clip)));
  for (JointIndex j = 1; j < laps.skeleton.size(); ++j)
    EXPECT_LT(laps.frames[2 * lap].pose.rotations[j].angularDistance(
                  laps.frames[8 * lap].pose.rotations[j]),
              1e-3);
  const double travelled =
      (joint_place(laps, 9 * lap, "Hips") - joint_place(laps, 0, "Hips")).norm();
  if (kind == "in_place") {
    EXPECT_LT(travelled, 0.002);
  } else {
    EXPECT_GT(travelled, 1);
    expect_believable(laps);
  }
}

TEST(Loops, RepeatWithNoSeam) {
  expect_ten_seamless_laps(walk, "travelling");
  expect_ten_seamless_laps(walk, "in_place");
}

TEST(Loops, OfARealWalkRepeatWithNoSeam) {
  SKIP_WITHOUT_DATA();
  for (const char* file : {"takes/cmu-06_01-walk.c3d", "bvh/cmu-06_01-walk.bvh"}) {
    SCOPED_TRACE(file);
    expect_ten_seamless_laps(
        fmt::format("[[clip]]\ntake = '{}'\nfrom = 0.1\n", absolute(data_file(file)).string()),
        "travelling");
  }
}

TEST(Loops, AWalkFollowsAPathAtTheSpeedAskedFor) {
  const std::vector<Vec3> points{{0, 0, 0}, {3, 0, 1}, {5, 0, -1}, {9, 0, 0}};
  const Motion led = edited(
      "[[actor]]\npath = { points = [[0, 0, 0], [3, 0, 1], [5, 0, -1], [9, 0, 0]], speed = 1.25 "
      "}\n" +
      walk + "loop = 'travelling'\nrepeat = 8");
  const ArcPath path(points, false);
  for (std::size_t f = 60; f + 60 < led.frames.size(); f += 30) {
    const Vec3 off = joint_place(led, f, "Hips") - path.at(1.25 * f / led.rate);
    ASSERT_LT(std::hypot(off.x(), off.z()), 0.05) << f;
  }
  expect_believable(led);
}

TEST(Layers, AddOrReplaceByTheirWeight) {
  const auto head = [](const Motion& motion, std::size_t f) {
    return motion.frames[f].pose.rotations[motion.skeleton.index_of("Head")];
  };
  const Motion plain = edited(stand);
  const std::string layer =
      stand + "[[layer]]\njoint = 'head'\nrotation = [0, 20, 0]\nduring = [1, 1.5]\nfade = 0.5\n";
  const Motion added = edited(layer);
  for (const auto& [frame, angle] : {std::pair{30, 0}, {90, 10}, {150, 20}, {250, 0}})
    EXPECT_NEAR(degrees(head(added, frame).angularDistance(head(plain, frame))), angle, 1e-3);
  EXPECT_LT(head(edited(layer + "mode = 'replace'"), 150)
                .angularDistance(about(Vec3::UnitY(), radians(20))),
            1e-6);
}

TEST(Layers, CannotBreakLimitsFeetOrTheFloor) {
  for (const char* layer :
       {"joint = 'Hips'\nposition = [0, -0.3, 0]", "joint = 'Hips'\nrotation = [0, 25, 0]",
        "joint = 'LeftForeArm'\nrotation = [40, 150, 0]",
        "joint = 'RightFoot'\nrotation = [70, 0, 0]"}) {
    SCOPED_TRACE(layer);
    expect_believable(edited(walk + "[[layer]]\nduring = [1, 3]\n" + layer));
  }
  const Motion sunk = edited(
      stand +
      "[[layer]]\njoint = 'Hips'\nposition = [0, -2, 0]\nrotation = [80, 0, 0]\nplant = false");
  for (const Sample& point : joint_paths(sunk).samples) ASSERT_GT(point->y(), -0.003);
}

TEST(Layers, IkPutsAHandOrAFootWhereItIsAsked) {
  for (const std::string character : {"", "character = 'brute'\n"}) {
    const std::string start =
        fmt::format("[[actor]]\n{}position = [0, 0, 0]\nheading = 0\n{}[[ik]]\nduring = [0.5, 2]\n",
                    character, stand);
    const edits::Film film = film_of(start + "joint = 'LeftHand'\nposition = [0.3, 1.1, 0.3]");
    EXPECT_LT((joint_place(film.retargeted[0], 120, "LeftHand") - Vec3(0.3, 1.1, 0.3)).norm(),
              0.002);
    expect_believable(film.script.roles[0].motion);
    const Motion pinned = edited(start + "joint = 'RightHand'\npin = 1");
    EXPECT_LT(
        (joint_place(pinned, 200, "RightHand") - joint_place(pinned, 120, "RightHand")).norm(),
        0.002);
    const Motion lifted = edited(start + "joint = 'LeftFoot'\noffset = [0, 0.25, 0.1]");
    EXPECT_NEAR(joint_place(lifted, 120, "LeftFoot").y() - joint_place(lifted, 0, "LeftFoot").y(),
                0.25, 0.02);
  }
}

TEST(Layers, AGoalOutOfReachIsSaid) {
  const edits::Film film = film_of(stand + "[[ik]]\njoint = 'LeftHand'\nposition = [9, 1, 0]");
  EXPECT_THAT(film.shortfalls.at(0).text, testing::HasSubstr("LeftHand cannot reach"));
}

TEST(Layers, AnActorGoesLimp) {
  const Motion fallen = edited("[[actor]]\nlimp = 1\n" + walk);
  EXPECT_GT(joint_place(fallen, 120, "Head").y(), 1.4);
  EXPECT_LT(joint_place(fallen, fallen.frames.size() - 1, "Head").y(), 0.6);
}

}  // namespace
}  // namespace sinew::test
