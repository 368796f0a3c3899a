#include "tests/support/practice_delivery.hpp"

#include <gtest/gtest.h>

#include <numeric>

#include "formats/character/character_file.hpp"
#include "tests/support/importers.hpp"

namespace sinew::test {
namespace {

constexpr double kDeliveredHz = 30;
constexpr std::array kWatchedBones{"Hips",     "Head",     "LeftHand",  "RightHand",     "LeftLeg",
                                   "RightLeg", "LeftFoot", "RightFoot", "LeftHandIndex3"};

std::string mixamo(const std::string& bone) { return "mixamorig:" + bone; }

// A file's joints in every frame, as Blender has them.
struct Played {
  nlohmann::json poses;

  std::size_t last() const { return poses.size() - 1; }
  Vec3 at(std::size_t frame, const std::string& joint) const {
    const nlohmann::json& point = poses.at(frame).at("joints").at(joint);
    return Vec3(point.get<std::array<double, 3>>().data());
  }
};

nlohmann::json job_for(const std::filesystem::path& path, const std::vector<std::string>& joints) {
  nlohmann::json job{{"path", path}, {"joints", joints}, {"bounds", false}};
  const double seconds = survey_character(path).file.clips.back().duration_s;
  for (int f = 0; f <= std::lround(seconds * kDeliveredHz); ++f)
    job["times"].push_back(f / kDeliveredHz);
  return job;
}

// The step over the seam is like those on either side of it.
void expect_loop(const Played& loop) {
  EXPECT_LT(loop.at(0, "root").norm(), 0.001);
  const std::size_t last = loop.last();
  for (const char* bone : kWatchedBones) {
    const auto local = [&](std::size_t f) -> Vec3 {
      return loop.at(f, mixamo(bone)) - loop.at(f, "root");
    };
    EXPECT_LT((local(last) - local(0)).norm(), 0.001) << bone;
    double sharpest = 0;
    for (std::size_t f = 1; f < last; ++f)
      sharpest = std::max(sharpest, (local(f + 1) - 2 * local(f) + local(f - 1)).norm());
    EXPECT_LT((local(1) - 2 * local(0) + local(last - 1)).norm(), 1.1 * sharpest + 1e-4) << bone;
  }
}

// The performer covers 0.58 m in 0.56 s, and the hero's legs are a little longer.
void expect_walk(const Played& walk) {
  expect_loop(walk);
  const Vec3 velocity =
      walk.at(walk.last(), "root") * kDeliveredHz / static_cast<double>(walk.last());
  EXPECT_NEAR(velocity.z(), 1.15, 0.15);
  for (std::size_t f = 0; f <= walk.last(); ++f)
    EXPECT_LT(walk.at(f, "root").head<2>().norm(), 0.005);
}

void expect_swing(const Played& swing) {
  double fastest = 0;
  for (std::size_t f = 1; f <= swing.last(); ++f) {
    fastest =
        std::max(fastest, kDeliveredHz * (swing.at(f, "bat") - swing.at(f - 1, "bat")).norm());
    for (const char* hand : {"LeftHand", "RightHand"}) {
      const auto apart = [&](std::size_t at) {
        return (swing.at(at, mixamo(hand)) - swing.at(at, "bat")).norm();
      };
      EXPECT_NEAR(apart(f), apart(0), 0.01) << hand << " in frame " << f;
      EXPECT_LT(apart(f), 0.2);
    }
  }
  EXPECT_GT(fastest, 1.5);
  // An open hand has that joint 16 cm from the wrist.
  EXPECT_LT((swing.at(0, mixamo("LeftHandIndex3")) - swing.at(0, mixamo("LeftHand"))).norm(), 0.13);
}

void expect_handshake(const Played& scene, const std::vector<std::string>& hands) {
  ASSERT_EQ(hands.size(), 2);
  const auto apart = [&](double time_s) {
    const std::size_t f = std::lround(time_s * kDeliveredHz);
    return (scene.at(f, hands[0]) - scene.at(f, hands[1])).norm();
  };
  EXPECT_GT(apart(0), 0.7);
  EXPECT_NEAR(apart(2.6), 0.17, 0.05);
}

}  // namespace

void expect_practice_delivery(const std::filesystem::path& folder) {
  std::vector<std::string> joints{"root", "bat"};
  for (const char* bone : kWatchedBones) joints.push_back(mixamo(bone));
  std::vector<std::string> hands;
  for (const Model::Node& node : survey_character(folder / "handshake.fbx").file.model.nodes) {
    if (node.name.ends_with(":RightHand")) hands.push_back(node.name);
  }
  const nlohmann::json results = played_in_blender(
      {job_for(folder / "walk.fbx", joints), job_for(folder / "idle.fbx", joints),
       job_for(folder / "swing.fbx", joints), job_for(folder / "handshake.fbx", hands)});
  for (const nlohmann::json& result : results) {
    ASSERT_EQ(result.value("error", ""), "");
    EXPECT_GT(result.at("meshes"), 0);
  }
  expect_walk({results[0].at("poses")});
  const Played idle{results[1].at("poses")};
  expect_loop(idle);
  EXPECT_LT(idle.at(idle.last(), "root").norm(), 0.001);
  expect_swing({results[2].at("poses")});
  expect_handshake({results[3].at("poses")}, hands);
}

}  // namespace sinew::test
