#include <fmt/format.h>

#include "core/math/rotation.hpp"
#include "formats/fbx/animation/read_takes.hpp"
#include "sim/characters.hpp"
#include "tests/character/checks.hpp"

namespace sinew::test {
namespace {

using testing::HasSubstr;

constexpr double kTicks = 46'186'158'000;

// One model with one take, as text.
class TakeText {
 public:
  explicit TakeText(int time_mode = 6) : time_mode_(time_mode) { layer(""); }

  TakeText& span(double first_s, double last_s) {
    stack_ = fmt::format(
        "P: \"LocalStart\", \"KTime\", \"Time\", \"\",{}\n"
        "P: \"LocalStop\", \"KTime\", \"Time\", \"\",{}\n",
        std::llround(first_s * kTicks), std::llround(last_s * kTicks));
    return *this;
  }

  // Later curves go into it.
  TakeText& layer(const std::string& properties) {
    layer_ = ++id_;
    objects_ +=
        fmt::format("AnimationLayer: {}, \"AnimLayer::L\", \"\" {{\nProperties70: {{\n{}}}\n}}\n",
                    layer_, properties);
    links_ += fmt::format("C: \"OO\",{},2\n", layer_);
    return *this;
  }

  // On the X axis.
  TakeText& curve(const std::string& property, std::vector<double> times,
                  const std::vector<double>& values, const std::string& more = "") {
    for (double& time : times) time = std::round(time * kTicks);
    id_ += 2;
    objects_ += fmt::format(
        "AnimationCurveNode: {}, \"AnimCurveNode::\", \"\" {{\n}}\nAnimationCurve: {}, "
        "\"AnimCurve::\", \"\" {{\n"
        "KeyTime: *{} {{\na: {:.0f}\n}}\nKeyValueFloat: *{} {{\na: {}\n}}\n{}}}\n",
        id_ - 1, id_, times.size(), fmt::join(times, ","), values.size(), fmt::join(values, ","),
        more);
    links_ += fmt::format("C: \"OO\",{0},{1}\nC: \"OP\",{0},1,\"{2}\"\nC: \"OP\",{3},{0},\"d|X\"\n",
                          id_ - 1, layer_, property, id_);
    return *this;
  }

  // A key on each frame, rising by one.
  TakeText& baked(double first_s, double rate, int frames) {
    std::vector<double> times;
    std::vector<double> values;
    for (int f = 0; f < frames; ++f) {
      times.push_back(first_s + f / rate);
      values.push_back(f);
    }
    return curve("Lcl Translation", times, values);
  }

  NodeClip read() const {
    const FbxScene scene(parse_fbx(fmt::format(
        "FBXHeaderExtension: {{\nFBXVersion: 7400\n}}\nGlobalSettings: {{\nProperties70: {{\n"
        "P: \"TimeMode\", \"enum\", \"\", \"\",{}\n}}\n}}\nObjects: {{\nModel: 1, \"Model::Hips\", "
        "\"LimbNode\" {{\n}}\n"
        "AnimationStack: 2, \"AnimStack::Walk\", \"\" {{\nProperties70: "
        "{{\n{}}}\n}}\n{}}}\nConnections: {{\nC: \"OO\",1,0\n{}}}\n",
        time_mode_, stack_, objects_, links_)));
    return FbxTakes(scene).read(0, {{1, 0}});
  }

 private:
  int time_mode_;
  int id_ = 10;
  int layer_ = 0;
  std::string stack_, objects_, links_;
};

double x_at(const NodeClip& clip, double time_s) {
  return clip.nodes.at(0)(time_s).translation().x();
}

double angle_at(const NodeClip& clip, double time_s) {
  return degrees(log_rotation(nearest_rotation(clip.nodes.at(0)(time_s).linear())).x());
}

// For all of a curve's keys. Text files have the floats' bits as integers.
std::string key_attributes(std::uint32_t flags, int keys, float out = 0, float in = 0,
                           std::int32_t weights = 0) {
  return fmt::format(
      "KeyAttrFlags: *1 {{\na: {}\n}}\nKeyAttrDataFloat: *4 {{\na: "
      "{},{},{},0\n}}\nKeyAttrRefCount: *1 {{\na: {}\n}}\n",
      flags, std::bit_cast<std::int32_t>(out), std::bit_cast<std::int32_t>(in), weights, keys);
}

TEST(FbxTakes, PlayTheKeyedPartOfTheirSpanOrElseTheirKeys) {
  const NodeClip part =
      TakeText().span(0.5, 1).baked(0, 30, 61).curve("Lcl Rotation", {0, 2}, {0, 60}).read();
  EXPECT_EQ(part.frames, 16);
  EXPECT_NEAR(x_at(part, part.start_s), 15, 1e-9);
  EXPECT_NEAR(angle_at(part, part.start_s), 15, 1e-6);
  EXPECT_NEAR(angle_at(part, part.start_s + 0.5), 30, 1e-6);
  EXPECT_EQ(TakeText().span(0, 10).baked(0, 30, 61).read().frames, 61);

  const NodeClip late =
      TakeText().span(0, 2).baked(36'000, 30, 61).curve("Lcl Scaling", {0}, {1}).read();
  EXPECT_EQ(late.frames, 61);
  EXPECT_NEAR(x_at(late, late.start_s + 1), 30, 1e-6);
}

TEST(FbxTakes, HaveTheRateOfBakedKeysOrElseOfTheTimeline) {
  EXPECT_EQ(TakeText(6).baked(0, 120, 121).read().rate, 120);
  EXPECT_EQ(TakeText(9).baked(0, 30 / 1.001, 31).read().rate, 30 / 1.001);
  EXPECT_EQ(TakeText(10).baked(0, 1, 3).read().rate, 25);
}

TEST(FbxTakes, AnAngleThatWrapsGoesTheShortWayAndASpinGoesRound) {
  const NodeClip wraps = TakeText().curve("Lcl Rotation", {0, 1.0 / 30}, {170, -178}).read();
  EXPECT_EQ(wraps.frames, 2);
  EXPECT_NEAR(angle_at(wraps, 1.0 / 60), 176, 1e-4);
  EXPECT_NEAR(angle_at(TakeText().curve("Lcl Rotation", {0, 1}, {0, 360}).read(), 0.25), 90, 1e-4);
}

TEST(FbxTakes, KeysAreJoinedAsTheirFlagsSay) {
  const auto quarter = [](const std::string& attributes) {
    return x_at(TakeText().curve("Lcl Translation", {0, 2}, {0, 8}, attributes).read(), 0.5);
  };
  EXPECT_EQ(quarter(key_attributes(0x4, 2)), 2);
  EXPECT_EQ(quarter(key_attributes(0x2, 2)), 0);
  EXPECT_EQ(quarter(key_attributes(0x102, 2)), 8);
  // t^3 has the slopes 0 and 12 at these keys.
  EXPECT_NEAR(quarter(key_attributes(0x408, 2, 0, 12)), 0.125, 1e-6);
  // With flat handles of the whole length, a quarter of the time has gone at t = 0.10315.
  EXPECT_NEAR(quarter(key_attributes(0x300'0408, 2, 0, 0, 10'000 << 16 | 10'000)), 0.2377, 1e-3);
  // An automatic tangent is flat at a peak.
  const NodeClip peak =
      TakeText().curve("Lcl Translation", {0, 1, 2}, {0, 8, 0}, key_attributes(0x6108, 3)).read();
  EXPECT_NEAR(x_at(peak, 0.25), 1.25, 1e-6);
}

TEST(FbxTakes, ACycleRepeatsToTheEndOfItsSpan) {
  for (const auto& [kind, x] : {std::pair{'R', 1.0}, {'A', 5.0}, {'M', 3.0}, {'K', 5.0}}) {
    const std::string rule =
        fmt::format("Post-Extrapolation: {{\nType: {}\nRepetition: -1\n}}\n", kind);
    const NodeClip clip =
        TakeText().span(0, 3).curve("Lcl Translation", {0, 1}, {0, 4}, rule).read();
    EXPECT_EQ(clip.frames, 91);
    EXPECT_NEAR(x_at(clip, 1.25), x, 1e-6) << kind;
  }
}

TEST(FbxTakes, LayersAddOrOverrideByTheirWeights) {
  const auto with_layer = [](const std::string& properties) {
    TakeText text;
    text.curve("Lcl Translation", {0}, {10}).curve("Lcl Rotation", {0}, {10});
    text.layer("P: \"Weight\", \"Number\", \"\", \"A\",50\n" + properties);
    const NodeClip clip =
        text.curve("Lcl Translation", {0}, {30}).curve("Lcl Rotation", {0}, {30}).read();
    EXPECT_NEAR(angle_at(clip, 0), x_at(clip, 0), 1e-6);
    return x_at(clip, 0);
  };
  EXPECT_EQ(with_layer(""), 25);
  EXPECT_EQ(with_layer("P: \"BlendMode\", \"enum\", \"\", \"\",1\n"), 20);
  EXPECT_EQ(with_layer("P: \"Mute\", \"bool\", \"\", \"\",1\n"), 10);
}

TEST(FbxTakes, ADamagedCurveIsNamed) {
  EXPECT_THAT([] { TakeText().curve("Lcl Rotation", {0, 1}, {0}).read(); },
              testing::ThrowsMessage<std::invalid_argument>(
                  testing::AllOf(HasSubstr("Hips"), HasSubstr("Walk"), HasSubstr("no value"))));
}

TEST(FbxTakes, ACharactersOwnClipsGoWithItIntoEitherFormat) {
  const Scratch scratch;
  const CharacterFile bare = character_file_of(built_in_character());
  const auto walk_of = [](const CharacterFile& file, const std::string& name, double metres) {
    const Skeleton& skeleton = file.character.skeleton;
    Clip clip{.name = name,
              .rate = 30,
              .frame_count = 31,
              .tracks = std::vector<Clip::Track>(skeleton.size())};
    const JointIndex hips = file.character.bones.at("Hips");
    clip.tracks[hips].position = {
        {0, 1}, {skeleton[hips].offset, skeleton[hips].offset + Vec3(0, 0, metres)}};
    return clip;
  };
  for (const std::string first : {"a.fbx", "a.glb"}) {
    write_clip(scratch / first, bare, walk_of(bare, "Old", 1));
    const CharacterFile file = read_character(scratch / first);
    for (const std::string second : {"b.fbx", "b.glb"}) {
      write_clip(scratch / second, file, walk_of(file, "New", 2));
      for (const auto& [name, metres] : {std::pair{"Old", 1}, {"New", 2}, {"", 2}}) {
        const AnimatedCharacter read = read_animated_character(scratch / second, name);
        ASSERT_EQ(read.motion.frames.size(), 31);
        const auto hips_z = [&](std::size_t f) {
          return world_from_joint(read.motion.skeleton, read.motion.frames[f].pose,
                                  read.file.character.bones.at("Hips"))
              .translation.z();
        };
        EXPECT_NEAR(hips_z(30) - hips_z(0), metres, 1e-5) << first << second << name;
      }
    }
  }
}

}  // namespace
}  // namespace sinew::test
