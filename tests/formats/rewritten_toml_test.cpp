#include <gmock/gmock.h>
#include <spdlog/sinks/ostream_sink.h>
#include <spdlog/spdlog.h>

#include "core/math/rotation.hpp"
#include "formats/actor_file.hpp"
#include "formats/calibration/rig_file.hpp"
#include "formats/marker_sets.hpp"
#include "formats/prop_file.hpp"
#include "formats/template_file.hpp"
#include "tests/support/files.hpp"

namespace sinew::test {
namespace {

using testing::HasSubstr;

constexpr const char* kTypedRig = R"(# Stage B, Zoë's
owner = "Ann"

["door cam.1"]  # above the door
size = [ 1280.0, 720.0,]
matrix = [[900, 0, 640],  # from the chart
          [0, 910, 360], [0, 0, 1]]
distortions = [-0.1, 0.01, 0, 0, 0]
rotation = [0, 1.5, 0]
translation = [0, 0, 4]  # métres
source = "./a.avi"
serial = "é#1"
threshold = 90  # by eye
masks = [
  [1, 2, 3, 4],  # the exit sign
  [5, 6, 7, 8]
]

["door cam.1".mount]
height = 2.5

[window]
size = [640, 480]
source = 2

[metadata]
error = 0.3
)";

class RewrittenToml : public testing::Test {
 protected:
  // It checks that the result reads as the changed rig.
  std::string rewritten(const std::string& text, const std::function<void(Rig&)>& change,
                        const std::string& output = "rig.toml") const {
    Rig rig = read_rig(scratch.write("rig.toml", text), RigNeeds::kSizes);
    change(rig);
    rewrite_rig(scratch / output, rig, scratch / "rig.toml");
    Rig read = read_rig(scratch / output, RigNeeds::kSizes);
    for (std::size_t i = 0; i < std::min(rig.cameras.size(), read.cameras.size()); ++i) {
      Quat& rotation = read.cameras[i].camera_from_world.rotation;
      EXPECT_LT(rotation.angularDistance(rig.cameras[i].camera_from_world.rotation), 1e-9);
      rotation = rig.cameras[i].camera_from_world.rotation;
    }
    EXPECT_EQ(rig_text(read, scratch / output), rig_text(rig, scratch / output));
    return contents(scratch / output);
  }

  static std::string replaced(std::string text, const std::string& from, const std::string& to) {
    return text.replace(text.find(from), from.size(), to);
  }

  static std::string warnings_of(const std::function<void()>& work) {
    std::ostringstream log;
    auto& sinks = spdlog::default_logger()->sinks();
    sinks.push_back(std::make_shared<spdlog::sinks::ostream_sink_mt>(log));
    EXPECT_NO_THROW(work());
    sinks.pop_back();
    return log.str();
  }

  Scratch scratch;
};

TEST_F(RewrittenToml, OnlyWhatChangedInARigIsTouched) {
  EXPECT_EQ(rewritten(kTypedRig, [](Rig&) {}), kTypedRig);
  std::string wanted = replaced(kTypedRig, "threshold = 90  # by eye", "# by eye");
  wanted = replaced(wanted, "[0, 910, 360]", "[0, 911.5, 360]");
  wanted = replaced(wanted, "[5, 6, 7, 8]\n", "[5, 6, 7, 8],\n  [9, 9, 9, 9],\n");
  wanted = replaced(wanted, "source = 2\n", "source = 2\ngain = 8\n") + "up = \"+Z\"\n";
  EXPECT_EQ(rewritten(kTypedRig,
                      [](Rig& rig) {
                        rig.cameras[0].threshold.reset();
                        rig.cameras[0].lens.focal.y() = 911.5;
                        rig.cameras[0].masks.push_back({9, 9, 9, 9});
                        rig.cameras[1].capture.gain = 8;
                        rig.up = UpAxis::kPlusZ;
                      }),
            wanted);
}

TEST_F(RewrittenToml, ACameraThatIsLeftOutBecomesACommentAndSourcesFollowTheFile) {
  EXPECT_THAT(rewritten(kTypedRig, [](Rig& rig) { rig.cameras.erase(rig.cameras.begin()); }),
              testing::AllOf(HasSubstr("# serial = "), HasSubstr("# height = 2.5")));
  create_directory(scratch / "day2");
  EXPECT_THAT(rewritten(
                  replaced(kTypedRig, "./a", "../a"), [](Rig&) {}, "day2/rig.toml"),
              HasSubstr("source = \"" + scratch.path().string()));
}

TEST_F(RewrittenToml, EveryLayoutOfARigTakesEveryChange) {
  const std::string lens =
      "matrix = [900, 0, 640, 0, 900, 360, 0, 0, 1]|distortions = [[0, 0, 0, 0]]";
  const std::string keys = "threshold = 9|masks = [1, 2, 3, 4]|size = [1280, 720]|mine = 1|" + lens;
  const auto joined = [&](const std::string& between) {
    std::string text;
    for (const char letter : keys) text += letter == '|' ? between : std::string(1, letter);
    return text;
  };
  const std::vector<std::string> layouts{
      "a = { " + joined(", ") + " }\nb = {" + joined(",") + "}\n",
      "a." + joined("\na.") + "\nb." + joined("\nb.") + "\n",
      "[cameras.0]\n" + joined("\n") + "\nrotation = \"null\"\n[cameras.1]\n" + joined("\n") +
          "\nrotation = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]\ntranslation = [0, 0, 1]",
      "[a]\n" + joined(" # c\n") + "\n[b]\n" + joined("\r\n") +
          "\n[metadata]\n[a.controls]\nx = 1"};
  const std::vector<std::function<void(Rig&)>> changes{
      [](Rig& rig) { rig.cameras[0].threshold.reset(), rig.cameras[0].masks.clear(); },
      [](Rig& rig) { rig.cameras[1].masks = {{1, 1, 1, 1}, {2, 2, 2, 2}}; },
      [](Rig& rig) { rig.cameras[0].camera_from_world.rotation = exp_rotation({0, 0, 1}); },
      [](Rig& rig) { rig.cameras[1].camera_from_world = {exp_rotation({0, 1, 0}), {1, 2, 3}}; },
      [](Rig& rig) { rig.cameras[0].lens = {1280, 720, {5, 6}, {7, 8}, {1e-3}, true}; },
      [](Rig& rig) { rig.cameras[0].capture.exposure_s = 1e-3, rig.up = UpAxis::kPlusY; },
      [](Rig& rig) { rig.cameras.erase(rig.cameras.begin()); },
      [](Rig& rig) { rig.cameras.push_back({"new", rig.cameras[0].lens}); }};
  for (const std::string& layout : layouts) {
    SCOPED_TRACE(layout);
    for (const auto& change : changes) EXPECT_THAT(rewritten(layout, change), HasSubstr("mine"));
  }
}

TEST_F(RewrittenToml, MisspeltAndMisplacedKeysAreNamedAndOthersAreNot) {
  const auto warnings = [&](const std::string& from, const std::string& to) {
    const auto path = scratch.write("rig.toml", replaced(kTypedRig, from, to));
    return warnings_of([&] { read_rig(path, RigNeeds::kSizes); });
  };
  EXPECT_EQ(warnings("serial", "rotation_count"), "");
  EXPECT_THAT(warnings("threshold", "treshold"),
              HasSubstr(R"(rig.toml: line 13: "treshold" is ignored; did you mean threshold?)"));
  EXPECT_THAT(warnings("masks", "Mask"), HasSubstr("did you mean masks?"));
  EXPECT_THAT(warnings("serial", "fps"), HasSubstr("did you mean rate?"));
  EXPECT_THAT(warnings("metadata", "metdata"), HasSubstr("did you mean metadata?"));
  EXPECT_THAT(warnings("owner", "up"), HasSubstr("it belongs in [metadata]"));
  EXPECT_THAT(warnings("source = 2", "sorce = 2"), HasSubstr(R"("window" is left out)"));
}

TEST_F(RewrittenToml, AnActorKeepsWhatAPersonAddedAndLosesTheOldFitsNotes) {
  const std::filesystem::path path = scratch / "a.toml";
  Actor actor{"Ann", scaled_template(human_skeleton(), 0.9),
              built_in_marker_set("Vicon 53").markers};
  const WornMarker late = actor.markers.back();
  actor.markers.pop_back();
  std::string text = actor_text(actor, {"Fitted to old.c3d", "wears boots"});
  text = replaced(text, "name = \"Ann\"", "nmae = \"Ann\"\nshoe = 38");
  const std::string second = "{ name = \"" + actor.markers[1].name + "\"";
  scratch.write("a.toml", replaced(text, second, "# taped\n  " + second + ", size_mm = 9"));
  EXPECT_THAT(warnings_of([&] { read_actor(path); }), HasSubstr("did you mean name?"));

  actor.skeleton = scaled_template(human_skeleton(), 1.1);
  actor.markers[1].offset.x() += 0.01;
  actor.markers.erase(actor.markers.begin());
  actor.markers.push_back(late);
  write_actor(path, actor, {"Fitted to new.c3d"});
  EXPECT_EQ(actor_text(read_actor(path)), actor_text(actor));
  for (const char* kept : {"# wears boots", "shoe = 38", "# taped", "size_mm = 9", "new.c3d"})
    EXPECT_THAT(contents(path), HasSubstr(kept));
  EXPECT_THAT(contents(path), testing::Not(HasSubstr("old.c3d")));
}

TEST_F(RewrittenToml, APropWhoseMarkersHaveTablesOfTheirOwnKeepsThem) {
  const auto path = scratch.write(
      "p.toml",
      "version = 1\nmass = 2 # kg\n[[markers]]\nname = 'A'\noffset = [0, 0, 0]\nat = 'tip'\n"
      "[[markers]]\nname = 'B'\noffset = [1, 0, 0]\n[[markers]]\nname = 'C'\noffset = [0, 1, 0]\n");
  const Prop prop{"sword", {"A", "C", "D"}, {{0, 0, 0.5}, {0, 1, 0}, {2, 0, 0}}};
  write_prop(path, prop);
  EXPECT_EQ(prop_text(read_prop(path)), prop_text(prop));
  EXPECT_THAT(contents(path), testing::AllOf(HasSubstr("mass = 2 # kg"), HasSubstr("at = 'tip'")));
}

}  // namespace
}  // namespace sinew::test
