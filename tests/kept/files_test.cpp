#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "formats/actor_file.hpp"
#include "formats/bvh/bvh.hpp"
#include "formats/calibration/rig_file.hpp"
#include "formats/centroid_file.hpp"
#include "formats/character/bones/bone_file.hpp"
#include "formats/corrections/corrections.hpp"
#include "formats/effects_file.hpp"
#include "formats/media/media_list.hpp"
#include "formats/prop_file.hpp"
#include "formats/tables/shot_list.hpp"
#include "formats/take/take_contents.hpp"
#include "formats/take/take_file.hpp"
#include "formats/text/toml_file.hpp"
#include "pipeline/batch/delivery_file.hpp"
#include "pipeline/edit/film.hpp"
#include "server/access/tokens.hpp"
#include "server/shoot/shoot_memory.hpp"
#include "tests/support/kept.hpp"
#include "tests/support/process.hpp"

namespace sinew::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr const char* kKeptToken = "701bc9b16df861c8ac9687d461d1b3749edecf76";

TEST(Kept, ActorPropAndRig) {
  const Actor actor = read_actor(kept_file("actor.toml"));
  ASSERT_EQ(actor.markers.size(), 41);
  EXPECT_EQ(actor.markers[0].name, "C7");
  EXPECT_EQ(actor.markers[0].offset, Vec3(-0.00171, 0.28990, -0.08349));
  EXPECT_EQ(read_prop(kept_file("prop.toml")).offsets.at(2), Vec3(0.09157, 0.00710, 0.04116));

  const Camera camera = read_rig(kept_file("rig.toml")).cameras.at(3);
  EXPECT_EQ(camera.lens.focal, Vec2(729.486795519765, 729.6283024631505));
  EXPECT_EQ(camera.camera_from_world.translation.z(), 3.058127937562429);
  EXPECT_EQ(camera.source, kept_file("cam_04.csv"));
}

TEST(Kept, Tables) {
  const MarkerTake take = read_marker_file(kept_file("markers.csv")).take;
  EXPECT_EQ(take.rate, 60);
  EXPECT_EQ(take.frame_count, 3);
  EXPECT_NEAR(take.at(1, 0)->y(), 1.47883972, 1e-7);
  CentroidReader centroids(kept_file("centroids.csv"), "", 0);
  EXPECT_EQ(centroids.next()->centroids.at(0).pixel, Vec2(398.3213, 25.9569));
  EXPECT_EQ(read_image_times(kept_file("video.times.csv")).at(2).time_s, 7896.763376);
}

TEST(Kept, ATakeHasItsMarkersPosesRemarksAndCentroids) {
  const std::filesystem::path path = kept_file("walk.sinew");
  const MarkerFile markers = read_marker_file(path);
  EXPECT_EQ(markers.take.frame_count, 32);
  EXPECT_EQ(markers.actors.size(), 1);
  EXPECT_NEAR(markers.take.at(0, 0)->y(), 1.46912622, 1e-6);
  EXPECT_NEAR(read_take_motion(path, "").frames.at(0).pose.root_position.z(), -1.0667893, 1e-6);
  EXPECT_EQ(read_take_rig(path).cameras.size(), 6);
  EXPECT_THAT(remarks_as_csv({path}), AllOf(HasSubstr("14:59:11:04"), HasSubstr("good, keep it"),
                                            HasSubstr("step"), HasSubstr("circled")));
  const Scratch scratch;
  ASSERT_EQ(run_sinew({"reconstruct", path, "-o", scratch / "points.c3d"}).status, 0);
  EXPECT_EQ(seen_points(read_marker_file(scratch / "points.c3d").take.frame(9)).size(), 41);
}

TEST(Kept, CorrectionsBonesEffectsAndTokens) {
  const MarkerTake take = read_marker_file(kept_file("walk.sinew")).take;
  const auto repairs = read_corrections(TomlFile(kept_file("walk.corrections.toml")), take);
  ASSERT_EQ(repairs.size(), 2);
  EXPECT_EQ(take.names.at(repairs[0].other), "RKNE");
  EXPECT_EQ(repairs[1].method, cleanup::FillMethod::kSpline);

  const HumanoidHints hints = read_bone_file(kept_file("bones.toml"));
  EXPECT_EQ(hints.bones.at("LeftHand"), "hand.l");
  EXPECT_EQ(hints.forward, Vec3(0, -1, 0));

  const Effects effects = read_effects_file(kept_file("effects.toml"));
  EXPECT_EQ(effects.springs.at(0).feel.stiffness, 2);
  EXPECT_EQ(effects.cloths.at(0).rows, 5);
  EXPECT_EQ(effects.wind.velocity, Vec3(2, 0, 0));

  EXPECT_THAT(Tokens(kept_file("tokens.toml")).lineage(kKeptToken).at(0).access.rights(),
              ElementsAre("watch", "review"));
}

TEST(Kept, ALinkOfVersionTwo) {
  const std::vector<StoredToken> lineage = Tokens(SINEW_SOURCE_DIR "/tests/kept/v2/tokens.toml")
                                               .lineage("26f774bc82502b6c2d798830beae61949e7b8030");
  ASSERT_EQ(lineage.size(), 2);
  EXPECT_EQ(lineage[0].takes.at(0).started_unix_s, 1798210751.1246734);
  EXPECT_THAT(lineage[0].access.characters(), ElementsAre("brute"));
  EXPECT_EQ(lineage[1].access.name(), "desk");
}

TEST(Kept, EditsMakeTheWholeScene) {
  edits::Library library;
  const edits::Film film = make_film(read_script(TomlFile(kept_file("edits.toml")), library));
  EXPECT_EQ(film.players.size(), 7);
  // A better loop may be a little longer or shorter.
  EXPECT_NEAR(film.frames.size(), 905, 60);
  EXPECT_THAT(film.shortfalls, testing::IsEmpty());
}

TEST(Kept, ADeliveryIsMadeAndSettingsServe) {
  const Scratch scratch;
  std::filesystem::copy(kept_file(""), scratch.path());
  ASSERT_EQ(run_sinew({"batch", scratch / "delivery.toml"}).status, 0);
  EXPECT_NEAR(read_bvh(scratch / "Step.bvh").rate, 30, 1e-6);

  const Process server({program("sinew"), "serve", "--settings", scratch / "settings.toml"});
  EXPECT_THAT(run_sinew({"watch", server.first_line(), "--frames", "1"}).out, HasSubstr("Brute"));
}

TEST(KeptShoot, HasItsCastItsSlateAndItsMedia) {
  const Remembered shoot = read_remembered(kept_file("shoot.toml"));
  EXPECT_THAT(shoot.actors, testing::ElementsAre("Ada"));
  EXPECT_THAT(shoot.props, testing::ElementsAre("sword"));
  EXPECT_EQ(shoot.characters.at("Ada").character, "brute");
  EXPECT_EQ(shoot.next_takes.at(shoot.scene), 4);
  EXPECT_EQ(read_shot_list(shoot.shots).at(0).description(), shoot.description);
  const std::vector<Medium> media = read_media_list(kept_file("jump.sinew"));
  ASSERT_EQ(media.size(), 2);
  EXPECT_EQ(media[0].file, kept_file("jump.sound.wav"));
  EXPECT_NEAR(media[0].file_time(1), 1.25 / 1.0001, 1e-9);
  EXPECT_TRUE(media[1].is_video());
}

TEST(Newer, EachTextFormatIsRefusedWithBothVersions) {
  using Path = const std::filesystem::path&;
  edits::Library library;
  const std::map<std::string, std::function<void(Path)>> readers{
      {"actor.toml", read_actor},
      {"prop.toml", read_prop},
      {"rig.toml", [](Path path) { read_rig(path); }},
      {"markers.csv", read_marker_file},
      {"centroids.csv", [](Path path) { CentroidReader(path, "", 0).next(); }},
      {"video.times.csv", read_image_times},
      {"walk.corrections.toml", [](Path path) { read_corrections(TomlFile(path), {}); }},
      {"bones.toml", read_bone_file},
      {"effects.toml", read_effects_file},
      {"tokens.toml", [](Path path) { Tokens(path).list(); }},
      {"edits.toml", [&](Path path) { read_script(TomlFile(path), library); }},
      {"delivery.toml", read_batch},
      {"jump.media.toml", [](Path path) { read_media_list(path.parent_path() / "jump.sinew"); }},
      {"shoot.toml", read_remembered},
      {"settings.toml",
       [](Path path) { throw FileError("", run_sinew({"serve", "--settings", path}).err); }}};
  const Scratch scratch;
  for (const auto& reader : readers) {
    std::string text = kept_bytes(reader.first);
    text[text.find('1', text.find("version"))] = '7';
    EXPECT_THAT([&] { reader.second(scratch.write(reader.first, text)); },
                ThrowsMessage<FileError>(AllOf(HasSubstr(reader.first),
                                               testing::ContainsRegex("7.*[12]; update Sinew"))));
  }
}

TEST(Newer, ATakeIsRefusedAndLeftAsItWas) {
  // The last byte of SQLite's user_version.
  constexpr std::size_t kVersionAt = 63;
  std::string bytes = kept_bytes("walk.sinew");
  bytes[kVersionAt] = 7;
  const Scratch scratch;
  const std::filesystem::path path = scratch.write("walk.sinew", bytes);
  const Outcome outcome = run_sinew({"info", path});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, testing::ContainsRegex("walk.sinew: .*version 7.*1; update Sinew"));
  EXPECT_EQ(contents(path), bytes);
}

}  // namespace
}  // namespace sinew::test
