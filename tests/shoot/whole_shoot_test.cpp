#include "core/math/random.hpp"
#include "core/math/rotation.hpp"
#include "core/props/prop_take.hpp"
#include "formats/actor_file.hpp"
#include "formats/media/sound_file.hpp"
#include "formats/prop_file.hpp"
#include "formats/take_marks.hpp"
#include "media/ltc_decoder.hpp"
#include "server/inputs/packet_reader.hpp"
#include "tests/shoot/shoot.hpp"

namespace sinew::test {
namespace {

using nlohmann::json;

// The bytes of a binary FBX from that property's value on.
std::string_view user_property(std::string_view fbx, const std::string& name) {
  constexpr std::string_view kUsers("S\1\0\0\0U", 6);
  return fbx.substr(fbx.find(kUsers, fbx.find(name + "S")) + kUsers.size() + 1);
}

class WholeShoot : public StageTest {
 protected:
  // Anna, Ben 3 m to her side and a sword, as points without names; and their files for the desk.
  std::string set_the_stage() const {
    const SyntheticTake anna(kRoutineSeconds, 120);
    const Actor ben = make_actor(built_in_marker_sets().front(), {.seed = 5, .scale = 0.9});
    MarkerTake bens = record_markers(ben, perform(ben.skeleton, 120, 5), 0.0005, 5);
    const Prop sword{"Sword",
                     {"a", "b", "c", "d"},
                     {{0, 0, 0}, {0.09, 0.12, 0}, {-0.06, 0.14, 0.03}, {0, 0.7, 0}}};
    MarkerTake all{.rate = 120, .frame_count = bens.frame_count};
    for (std::size_t f = 0; f < all.frame_count; ++f) {
      for (const Sample& marker : anna.markers.frame(f)) all.samples.push_back(marker);
      for (const Sample& marker : bens.frame(f)) all.samples.emplace_back(*marker + Vec3(3, 0, 0));
      const Rigid3 swing{about(Vec3::UnitX(), 8 * kPi * f / all.frame_count),
                         {-3, 1.2, std::sin(4 * kPi * f / all.frame_count)}};
      for (const Vec3& offset : sword.offsets) all.samples.emplace_back(swing * offset);
    }
    while (all.names.size() < all.samples.size() / all.frame_count)
      all.names.push_back("*" + std::to_string(all.names.size()));
    write_marker_file(scratch / "stage.c3d", {.take = all});
    for (const char* folder : {"actors", "props"}) create_directories(takes / folder);
    write_actor(takes / "actors/Anna.toml", {"Anna", anna.actor.skeleton, anna.actor.markers});
    write_actor(takes / "actors/Ben.toml", {"Ben", ben.skeleton, ben.markers});
    write_prop(takes / "props/Sword.toml", sword);
    return scratch / "stage.c3d";
  }

  // Gives the characters' names.
  std::map<std::string, std::string> await_the_cast() const {
    Spectator viewer(link);
    viewer.until([](const v1::Update& update) {
      const v1::Frame& frame = update.frame();
      return frame.timecode().locked() && frame.props_size() == 1 &&
             std::ranges::count(frame.actors(), true, &v1::ActorFrame::tracked) == 2;
    });
    std::map<std::string, std::string> worn;
    for (const v1::Actor& actor : viewer.scene.actors())
      worn[actor.name()] = actor.character().name();
    return worn;
  }

  // Each of Blender's samples is one frame of the take, the same for all its objects.
  static void expect_blender_has(const json& found, const TakeFile& file) {
    StreamDecoder decoder;
    const StreamScene scene = decoder.decode(file.scene(file.cast_frames().back()));
    std::vector<StreamFrame> frames;
    file.read_frames(0, file.frame_count(), [&](std::int64_t, v1::Frame& frame) {
      frames.push_back(decoder.decode(frame));
    });
    const auto error_m = [&](const std::string& name, const json& places,
                             const StreamFrame& frame) {
      const auto off = [&](const std::string& bone, const Vec3& place) {
        return (Vec3(places.at(bone).get<std::vector<double>>().data()) - place).norm();
      };
      if (name == "Sword")
        return off("", scene.character_scale * frame.props.at(0).world_from_prop->translation);
      const auto actor = std::ranges::find(scene.actors, name, &StreamScene::Actor::name);
      const Skeleton& skeleton = actor->character->skeleton;
      const std::vector<Placement> joints = forward_kinematics(
          skeleton, *frame.actors.at(actor - scene.actors.begin()).character_pose);
      double worst = 0;
      for (JointIndex j = 0; j < skeleton.size(); ++j)
        worst = std::max(worst, off(skeleton[j].name, joints[j].position));
      return worst;
    };
    for (const std::string name : {"Anna", "Ben", "Sword"}) {
      EXPECT_THAT(found.at(name).at("action"), testing::StartsWith("duel_002"));
      const json& samples = found.at(name).at("samples");
      ASSERT_GT(samples.size(), 4);
      const json& places = samples[samples.size() / 2].at("places");
      double least = HUGE_VAL;
      for (const StreamFrame& frame : frames) least = std::min(least, error_m(name, places, frame));
      EXPECT_LT(least, 0.001) << name;
    }
  }
};

TEST_F(WholeShoot, RunsFromARemoteStartThroughARestartToADeliveryThatAgreesInTimecode) {
  const Address triggers = free_port(SOCK_DGRAM);
  const Address qtm = free_port(SOCK_STREAM);
  const std::string stage = set_the_stage();
  const auto start_server = [&](const Timecode::Digits& start) {
    const std::string sound = write_sound(
        scratch / "mixer.wav", {claps({}, 60), ltc_signal(start, 30 / 1.001, true, 60, 1.0001)});
    serve({"--play", stage, "--ltc", sound, "--sound", sound, "--trigger-in", triggers.text(),
           "--qtm-out", qtm.text(), "--qtm-discovery", "0", "--up", "Y"});
  };
  UdpSocket master(triggers, UdpSocket::Role::kSend);
  start_server({14, 0, 55, 0});
  for (const char* order :
       {R"({"load_actor": {"name": "Anna"}})", R"({"load_actor": {"name": "Ben"}})",
        R"({"load_prop": {"name": "Sword"}})"})
    command(order, kDeskRoute);
  await_the_cast();
  command(R"({"set_character": {"actor": "Ben", "character": "brute"}})");
  command(R"({"set_slate": {"scene": "duel", "description": "They meet"}})");
  // Ben's armature is one that Blender has imported, with bones and a scale of its own.
  ASSERT_EQ(run_sinew({"retarget", take.write(scratch / "walk.c3d"), "--character", "brute", "-o",
                       scratch / "brute.fbx"})
                .status,
            0);
  master.send("<CaptureStart/>");
  await_recorded(3);
  stop(SIGKILL);

  const std::string script = SINEW_SOURCE_DIR "/tests/shoot/blender_follow.py";
  const std::string add_on = SINEW_BIN_DIR "/../share/sinew/sinew_live.zip";
  // Blender waits for the server to be back.
  Process blender({"env", "BLENDER_USER_SCRIPTS=" + scratch.path().string(), "PATH=/usr/bin",
                   "blender", "--background", "--factory-startup", "-noaudio", "--threads", "1",
                   "--python-exit-code", "1", "--python", script, "--", add_on, listen,
                   scratch / "blender.json", scratch / "brute.fbx", "Ben"});
  start_server({14, 2, 55, 0});
  EXPECT_THAT(await_the_cast(), testing::ElementsAre(testing::Pair("Anna", "Mannequin"),
                                                     testing::Pair("Ben", "Brute")));
  ASSERT_TRUE(eventually([&] { return blender.errors().find("following") != std::string::npos; }))
      << blender.errors();
  master.send("<CaptureStart/>");
  await_recorded(1);
  command(R"({"mark_take": {"text": "lunge"}})");
  const Outcome engine =
      Process({"node", SINEW_SOURCE_DIR "/tests/exports/qtm_client.js", std::to_string(qtm.port)})
          .wait();
  await_recorded(3);
  master.send("<CaptureStop/>");
  while (next_datagram(master).find("<CaptureComplete") == std::string::npos && !HasFailure())
    EXPECT_TRUE(exists(takes / "duel_002.sinew"));

  ASSERT_EQ(engine.status, 0) << engine.err;
  EXPECT_THAT(engine.out,
              testing::AllOf(HasSubstr("annaC7"), HasSubstr("benC7"), HasSubstr("swordA")));
  const Outcome followed = blender.wait();
  ASSERT_EQ(followed.status, 0) << followed.err << followed.out;
  expect_blender_has(json::parse(contents(scratch / "blender.json")),
                     TakeFile(takes / "duel_002.sinew"));

  command(R"({"export_day": {}})", kDeskRoute);
  for (int wait = 0; wait < 2; ++wait) eventually([&] { return !desk().day_export().running(); });
  ASSERT_EQ(desk().day_export().takes_done(), 2);
  for (const std::string name : {"duel_001", "duel_002"}) {
    SCOPED_TRACE(name + desk().day_export().DebugString());
    const std::filesystem::path stem = takes / "delivery" / name;
    const MarkerFile markers = read_marker_file(stem.string() + ".c3d");
    const Timecode start = markers.take.start.timecode.value();
    EXPECT_TRUE(start.drop_frame);
    EXPECT_EQ(marks_of(markers).size(), name == "duel_002" ? 1 : 0);
    const auto frames_off = [&](double since_midnight_s) {
      return start.seconds_until(since_midnight_s) * start.rate;
    };
    for (const char* actor : {"-Anna.fbx", "-Ben.fbx"}) {
      const std::string fbx = contents(stem.string() + actor);
      EXPECT_EQ(user_property(fbx, "Timecode").substr(4, 11), start.text());
      EXPECT_NEAR(PacketReader(user_property(fbx, "TimecodeSubframe")).read<double>(),
                  start.subframe(), 0.01);
    }
    const std::string sound = stem.string() + "-Anna.fbx.sound.wav";
    EXPECT_NEAR(frames_off(SoundReader(sound).seconds_since_midnight().value()), 0, 0.01);
    // The generator's own signal, as it was recorded.
    const auto heard = media::LtcDecoder({}).decode(read_sound(sound).at(1));
    ASSERT_FALSE(heard.empty());
    EXPECT_NEAR(frames_off(heard[0].timecode.seconds_since_midnight() - heard[0].time_s), 0, 0.05);
  }
  EXPECT_THAT(contents(takes / "delivery/notes.csv"),
              testing::ContainsRegex("14:0[23]:..;...*lunge"));
}

}  // namespace
}  // namespace sinew::test
