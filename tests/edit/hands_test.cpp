#include <gmock/gmock.h>

#include "tests/edit/films.hpp"

namespace sinew::test {
namespace {

Motion on_mannequin(const std::string& text) {
  const edits::Film film = film_of("[[actor]]\ncharacter = 'mannequin'\n" + text);
  return film.motion(film.players[0]);
}

// From the wrist to a finger's last joint.
double opening(const Motion& motion, double time_s, const std::string& side, const char* finger) {
  const std::size_t frame = std::lround(time_s * motion.rate);
  const std::string hand = side + "Hand";
  return (joint_place(motion, frame, (hand + finger + "3").c_str()) -
          joint_place(motion, frame, hand.c_str()))
      .norm();
}

TEST(Hands, KeepTheirFingersThroughLoopsAndMirrors) {
  // The performer's hands close for the crouch, and open to wave.
  const std::string clip = "[[clip]]\ntake = 'performer'\nfrom = 10\nto = 14\n";
  const Motion plain = on_mannequin(clip);
  EXPECT_GT(opening(plain, 3.5, "Right", "Middle") - opening(plain, 0.9, "Right", "Middle"), 0.02);
  EXPECT_NEAR(opening(on_mannequin(clip + "mirror = true"), 0.9, "Left", "Middle"),
              opening(plain, 0.9, "Right", "Middle"), 0.002);
  const Motion looped = on_mannequin(
      "[[clip]]\ntake = 'performer'\nfrom = 12.8\nto = 14\nloop = 'in_place'\nloop_seconds = [0.4, "
      "1]");
  EXPECT_NEAR(opening(looped, 0.2, "Right", "Middle"), opening(plain, 3.5, "Right", "Middle"),
              0.005);
}

TEST(Hands, TakeNamedPosesByKeys) {
  const Motion keyed = on_mannequin(std::string(kStandClip) + R"(
[hand_poses]
horns = [1, 0, 1, 1, 0]
[[hand]]
side = "left"
keys = [[0, "flat"], [0.5, "fist"], [1, "point"], [1.5, "Horns"]]
)");
  const auto is_closed = [&](double time_s, const char* finger) {
    return opening(keyed, time_s, "Left", finger) < 0.75 * opening(keyed, 0, "Left", finger);
  };
  EXPECT_TRUE(is_closed(0.5, "Index") && is_closed(0.5, "Pinky"));
  EXPECT_TRUE(!is_closed(1, "Index") && is_closed(1, "Pinky"));
  EXPECT_TRUE(!is_closed(2, "Index") && is_closed(2, "Middle") && !is_closed(2, "Pinky"));
  EXPECT_NEAR(opening(keyed, 0.5, "Right", "Index"),
              opening(on_mannequin(kStandClip), 0.5, "Right", "Index"), 1e-6);
  EXPECT_THAT([] { on_mannequin(std::string(kStandClip) + "[[hand]]\npose = 'claw'"); },
              testing::ThrowsMessage<FileError>(testing::HasSubstr("line 9")));
}

TEST(Layers, ReachAFingerAndAnElbow) {
  const Motion plain = on_mannequin(kStandClip);
  const Motion bent = on_mannequin(std::string(kStandClip) +
                                   "[[layer]]\njoint = 'LeftHandIndex1'\nrotation = [0, 0, -40]");
  const JointIndex knuckle = plain.skeleton.index_of("LeftHandIndex1");
  EXPECT_NEAR(degrees(bent.frames[9].pose.rotations[knuckle].angularDistance(
                  plain.frames[9].pose.rotations[knuckle])),
              40, 0.1);

  const Motion swung = on_mannequin(std::string(kStandClip) +
                                    "[[ik]]\njoint = 'RightForeArm'\noffset = [0, 0.1, 0]");
  EXPECT_GT((joint_place(swung, 120, "RightForeArm") - joint_place(plain, 120, "RightForeArm")).y(),
            0.03);
  EXPECT_LT((joint_place(swung, 120, "RightHand") - joint_place(plain, 120, "RightHand")).norm(),
            0.015);
}

TEST(JointRepairs, ChangeOnlyTheirOwnFrames) {
  const Motion plain = film_of(kStandClip).retargeted[0];
  const JointIndex elbow = plain.skeleton.index_of("RightForeArm");
  for (const std::string kind : {"smooth", "fill", "cut"}) {
    const Motion mended =
        film_of(kStandClip +
                ("[[joint]]\nname = 'RightForeArm'\nduring = [0.5, 1.5]\ncutoff = 0.5\ndo = '" +
                 kind + "'"))
            .retargeted[0];
    const auto change = [&](std::size_t f) {
      return mended.frames[f].pose.rotations[elbow].angularDistance(
          plain.frames[f].pose.rotations[elbow]);
    };
    double most = 0;
    for (std::size_t f = 60; f <= 180; ++f) most = std::max(most, change(f));
    EXPECT_GT(degrees(most), 10) << kind;
    EXPECT_LT(change(58) + change(182), 1e-5) << kind;
  }
}

}  // namespace

}  // namespace sinew::test
