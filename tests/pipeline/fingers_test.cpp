#include <gmock/gmock.h>

#include "core/fingers/hand_model.hpp"
#include "core/label/label_take.hpp"
#include "core/math/rotation.hpp"
#include "formats/actor_file.hpp"
#include "sim/point_cloud.hpp"
#include "tests/pipeline/staged.hpp"
#include "tests/support/derivatives.hpp"
#include "tests/support/files.hpp"

namespace sinew::test {
namespace {

struct GlovedTake {
  explicit GlovedTake(int finger_markers)
      : actor(make_actor(built_in_marker_set("Vicon 53"), {.finger_markers = finger_markers})),
        motion(perform(actor.skeleton, 30, 1)),
        markers(record_markers(actor, motion, 0.0003, 1)) {}

  // The mean angle between the true and the solved finger bones, seen from the forearm.
  double finger_error(const Motion& solved) const {
    Spread angles;
    for (JointIndex j = without_fingers(actor.skeleton).size(); j < actor.skeleton.size(); ++j) {
      const JointIndex own = solved.skeleton.index_of(actor.skeleton[j].name);
      for (std::size_t f = 0; f < motion.frames.size(); f += 5) {
        const Vec3 truth = world_from_joint(actor.skeleton, motion.frames[f].pose, j).rotation *
                           actor.skeleton.bone(j);
        const Vec3 found = world_from_joint(solved.skeleton, solved.frames[f].pose, own).rotation *
                           solved.skeleton.bone(own);
        angles.add(std::atan2(truth.cross(found).norm(), truth.dot(found)));
      }
    }
    return degrees(angles.mean());
  }

  Actor actor;
  Motion motion;
  MarkerTake markers;
};

TEST(Fingers, TheJacobianIsThatOfThePose) {
  HandModel hand = hands_of(GlovedTake(10).actor).at(1);
  Random random(3);
  const HandModel::Angles angles = hand.random_angles(random, 1);
  for (std::size_t m = 0; m < hand.markers.size(); ++m) {
    hand.pose(angles);
    const Eigen::MatrixXd claimed = hand.jacobian(m);
    EXPECT_LT(jacobian_error(claimed,
                             [&](const Eigen::VectorXd& step) -> Eigen::VectorXd {
                               hand.pose(angles + step);
                               return hand.modelled()[m];
                             }),
              1e-6);
  }
}

TEST(Fingers, AreFittedAndSolvedFromThreeFiveOrTenMarkers) {
  for (const auto& [count, limit_deg] : {std::pair{3, 13}, {5, 9}, {10, 6}}) {
    const GlovedTake take(count);
    const Performance found = load(take.markers).performances.at(0);
    ASSERT_EQ(found.actor.markers.size(), take.actor.markers.size());
    for (const bool live : {false, true})
      EXPECT_LT(take.finger_error(
                    solve_take(found.actor, found.markers, {.live = live, .smooth = !live}).motion),
                limit_deg)
          << count;
  }
}

TEST(Fingers, AreFoundWithoutNames) {
  GlovedTake take(5);
  for (std::size_t m = 0; m < take.markers.names.size(); ++m)
    take.markers.names[m] = std::to_string(m);
  const Performance found = load(take.markers).performances.at(0);
  EXPECT_LT(take.finger_error(solve_take(found.actor, found.markers).motion), 15);
}

TEST(Fingers, AHandAloneIsSolved) {
  const GlovedTake take(10);
  std::vector<std::size_t> kept;
  for (std::size_t m = 0; m < take.actor.markers.size(); ++m) {
    if (take.actor.skeleton[take.actor.markers[m].bone].name.starts_with("RightHand"))
      kept.push_back(m);
  }
  const Performance found = load(select_markers(take.markers, kept)).performances.at(0);
  EXPECT_EQ(found.actor.markers.size(), kept.size());
  const Motion solved = solve_take(found.actor, found.markers).motion;
  for (std::size_t f = 0; f < solved.frames.size(); f += 20)
    EXPECT_LT((joint_at(solved, f, "RightHandIndex3") - joint_at(take.motion, f, "RightHandIndex3"))
                  .norm(),
              0.015)
        << f;
}

TEST(Fingers, TheirMarkersNeverMoveTheBody) {
  const GlovedTake take(10);
  const Actor body = body_of(take.actor);
  MarkerTake wild = take.markers;
  for (std::size_t f = 0; f < wild.frame_count; ++f) {
    for (std::size_t m = body.markers.size(); m < wild.names.size(); ++m)
      *wild.at(f, m) += Vec3(0.2, 0.1, 0);
  }
  const Motion sound = solve_take(take.actor, take.markers).motion;
  const Motion disturbed = solve_take(take.actor, wild).motion;
  for (std::size_t f = 0; f < wild.frame_count; ++f) {
    for (JointIndex j = 0; j < body.skeleton.size(); ++j)
      ASSERT_LT(
          sound.frames[f].pose.rotations[j].angularDistance(disturbed.frames[f].pose.rotations[j]),
          1e-6)
          << f;
  }
}

TEST(Fingers, AreLabelledInACloudWithASavedActor) {
  GlovedTake take(5);
  const Scratch folder;
  write_actor(folder / "a.toml", take.actor);
  const Actor saved = read_actor(folder / "a.toml");
  MarkerTake truth = record_markers(take.actor, perform(take.actor.skeleton, 60, 1), 0.0003, 1);
  const std::vector<PointFrame> cloud = make_cloud(std::span(&truth, 1));
  MarkerTake points{.rate = truth.rate,
                    .names = std::vector<std::string>(truth.names.size() + 8),
                    .frame_count = cloud.size()};
  points.samples.resize(points.names.size() * cloud.size());
  for (std::size_t f = 0; f < cloud.size(); ++f)
    std::ranges::copy(cloud[f].points, &points.at(f, 0));

  const MarkerTake named = label_take(points, std::array{saved}, {}).take;
  double right = 0;
  double both = 0;
  for (std::size_t f = 0; f < cloud.size(); ++f) {
    for (std::size_t m = body_of(saved).markers.size(); m < saved.markers.size(); ++m) {
      right += truth.at(f, m) && named.at(f, m) == truth.at(f, m) ? 2 : 0;
      both += (truth.at(f, m) ? 1 : 0) + (named.at(f, m) ? 1 : 0);
    }
  }
  EXPECT_GT(right / both, 0.98);
}

}  // namespace

}  // namespace sinew::test
