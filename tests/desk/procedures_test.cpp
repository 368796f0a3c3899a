#include "server/desk/surveys.hpp"
#include "tests/desk/studio.hpp"

namespace sinew::test {
namespace {

using DeskProcedures = DeskTest;

const std::string kApply = R"({"apply_procedure": {}})";
const std::string kDiscard = R"({"discard_procedure": {}})";
const std::string kFinish = R"({"finish_procedure": {}})";
const std::string kStartWand = R"({"start_wand": {"markers_m": [0, 0.16, 0.5]}})";

TEST_F(DeskProcedures, MasksWandAndFloorFindTheTrueVolume) {
  serve_cameras(false);
  const std::string lenses = contents(rig_file);
  EXPECT_FALSE(desk().posed());
  EXPECT_THAT(ask(R"({"start_floor": {}})").error(), HasSubstr("with a wand first"));

  carry_out(R"({"start_masks": {}})");
  EXPECT_EQ(verdict().cameras(3).masks_size(), 1);
  EXPECT_EQ(contents(rig_file), lenses);
  carry_out(kApply);
  EXPECT_TRUE(desk().cameras(3).blobs().at(0).masked());
  EXPECT_TRUE(
      Mask(read_rig(rig_file, RigNeeds::kLenses).cameras[3].masks).covers(StudioCamera::kGlint));
  EXPECT_TRUE(eventually([&] {
    const std::string blobs = "sinew_camera_blobs{camera=\"" + truth.rig.cameras[3].name + "\"} 0";
    return client::http_request(link, "/metrics").body.find(blobs) != std::string::npos;
  }));

  in_volume = &waving;
  carry_out(kStartWand);
  const auto cells = [](const v1::Desk& now) {
    return std::ranges::count(now.procedure().cameras(0).coverage(), true);
  };
  const auto first_cells = cells(desk_when([&](const v1::Desk& now) { return cells(now) > 0; }));
  EXPECT_GT(cells(desk_when([&](const v1::Desk& now) { return is_swept(now); })), first_cells);
  EXPECT_THAT(ask(kApply).error(), HasSubstr("no verdict yet"));
  carry_out(kFinish);
  const v1::Procedure wand = verdict();
  EXPECT_EQ(wand.verdict(), "good") << message_as_json(wand);
  EXPECT_NEAR(wand.lengths().rbegin()->measured_m(), 0.5, 0.0005);
  carry_out(R"({"tune_camera": {"tuning": {"gain": 8}}})");
  carry_out(kApply);
  EXPECT_LT(worst_distance_error(read_rig(rig_file), truth.rig), 0.003);
  EXPECT_EQ(read_rig(rig_file, RigNeeds::kLenses).cameras[0].capture.gain, 8);
  EXPECT_GT(worst_camera_residual_m(), 0.1);

  in_volume = &l_frame;
  carry_out(R"({"start_floor": {"arms_m": [0.6, 0.4]}})");
  EXPECT_EQ(verdict().verdict(), "good");
  carry_out(kApply);
  EXPECT_LT(worst_camera_residual_m(), 0.01);
  RecordProperty("distance_mm",
                 std::to_string(1000 * worst_distance_error(read_rig(rig_file), truth.rig)));
  RecordProperty("position_mm", std::to_string(1000 * worst_camera_residual_m()));
  EXPECT_THAT(earlier_rigs(), testing::AllOf(testing::SizeIs(4), testing::Contains(lenses)));

  Spectator viewer(link);
  const v1::Frame frame =
      viewer.until([](const v1::Update& update) { return update.frame().points_size() == 3; })
          .frame();
  EXPECT_EQ(viewer.scene.cameras_size(), 6);
  for (const v1::Vector3& point : frame.points()) EXPECT_NEAR(point.y(), 0.007, 0.001);
  Spectator(link).await_notice("rig_unposed", false);
}

TEST_F(DeskProcedures, WhatIsRefusedOrDiscardedChangesNothing) {
  serve_cameras(true);
  const std::string before = contents(rig_file);
  const auto refusal = [&] {
    const v1::Procedure procedure = verdict();
    EXPECT_EQ(procedure.verdict(), "refused");
    EXPECT_THAT(ask(kApply).error(), HasSubstr("refused"));
    carry_out(kDiscard);
    return procedure.refusals().at(0).text();
  };
  EXPECT_THAT(ask(kApply).error(), HasSubstr("no procedure"));
  EXPECT_THAT(ask(R"({"start_wand": {"markers_m": [0.1]}})").error(), HasSubstr("2 to 8 markers"));
  EXPECT_THAT(ask(R"({"start_wand": {"markers_m": [0, "NaN", 1]}})").error(), HasSubstr("2 to 8"));
  EXPECT_THAT(ask(R"({"start_floor": {"arms_m": [0.3, 0.3]}})").error(), HasSubstr("different"));

  carry_out(kStartWand);
  EXPECT_THAT(ask(R"({"start_masks": {}})").error(), HasSubstr("another procedure"));
  carry_out(kFinish);
  refusal();
  in_volume = &waving;
  carry_out(R"({"start_masks": {}})");
  EXPECT_THAT(refusal(), HasSubstr("empty the volume"));
  in_volume = &l_frame;
  carry_out(R"({"start_floor": {"arms_m": [0.63, 0.42]}})");
  EXPECT_THAT(refusal(), HasSubstr("measure them and the wand again"));

  carry_out(R"({"start_floor": {"marker_height_m": 0.1}})");
  EXPECT_NEAR(verdict().cameras(0).height_m(), truth.rig.cameras[0].position().y() + 0.093, 0.01);
  order(link, R"({"start_take": {}})");
  EXPECT_THAT(ask(kApply).error(), HasSubstr("being recorded"));
  carry_out(kDiscard);
  EXPECT_FALSE(desk().has_procedure());
  EXPECT_EQ(contents(rig_file), before);
  EXPECT_THAT(earlier_rigs(), testing::IsEmpty());
}

TEST(FloorSurvey, IsFoundFromAWalk) {
  const Scenes scenes = volume_scenes(SyntheticTake(kRoutineSeconds, 30).markers);
  const Rig truth = build_volume(scenes, {.cameras = 6});
  Rig askew = truth;
  const Rigid3 shift{Quat(Eigen::AngleAxisd(0.1, Vec3::UnitX())), {0, 0.4, 0}};
  v1::Procedure figures;
  for (Camera& camera : askew.cameras) {
    camera.camera_from_world = camera.camera_from_world * shift;
    figures.add_cameras();
  }
  v1::StartFloor command;
  command.set_walk(true);
  const Survey survey = survey_floor(askew, command);
  EXPECT_EQ(survey.duration_s, 0);
  EXPECT_FALSE(
      survey.solve(Film(truth, scenes, 30).ideal_footage(0.1), figures, {}).verdict.refused());
  for (int i = 0; i < figures.cameras_size(); ++i) {
    EXPECT_NEAR(figures.cameras(i).height_m(), truth.cameras[i].position().y(), 0.05);
  }
}

}  // namespace
}  // namespace sinew::test
