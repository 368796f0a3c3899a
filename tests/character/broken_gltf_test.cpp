#include <random>

#include "tests/character/checks.hpp"

namespace sinew::test {
namespace {

using testing::HasSubstr;

TEST(BrokenGltf, IsRefusedWithThePlaceAndTheCause) {
  struct Damage {
    const char* place;
    const char* value;
    const char* message;
  };
  const Scratch scratch;
  for (const auto& [place, value, message] : std::vector<Damage>{
           {"/asset/version", R"("1.0")", "only glTF 2"},
           {"/nodes/2/children/-", "0", "is its own ancestor"},
           {"/nodes/3/children/-", "1", "is a child of nodes[0] already"},
           {"/nodes/0/children/0", "900", "nodes[0].children[0] is 900, but there are only"},
           {"/nodes/1/rotation", "[0,0,0,0]", "nodes[1].rotation is not a rotation"},
           {"/nodes/1/scale", "[1,1]", "nodes[1].scale must have 3 numbers"},
           {"/nodes/1/translation/1", "null", "nodes[1].translation[1] is missing"},
           {"/nodes/1/translation/1", "1e300", "too large"},
           {"/nodes", "{}", "nodes must be a list"},
           {"/accessors/0/count", "4000000000", "accessors[0] runs past the end"},
           {"/accessors/0/count", "-1", "accessors[0].count is -1"},
           {"/accessors/0", R"({"componentType":5126,"type":"VEC3","count":4000000000})",
            "far more data"},
           {"/accessors/1/count", "2", "fewer matrices"},
           {"/accessors/2/count", "2", "JOINTS_0 has fewer elements"},
           {"/bufferViews/0/byteOffset", "1000000", "bufferViews[0] runs past the end"},
           {"/buffers/0/byteLength", "1000000", "buffers[0] is cut short"},
           {"/skins/0/joints", "[1]", "the skin has only 1"},
           {"/buffers/0/uri", R"("../other.bin")", "outside the file's folder"},
           {"/buffers/0/uri", R"("%2E%2E\\other.bin")", "outside the file's folder"},
           {"/buffers/0/uri", R"("/no/such.bin")", "outside the file's folder"},
           {"/buffers/0/uri", R"("file:other.bin")", "outside the file's folder"},
           {"/buffers/0/uri", R"("data:;base64,@@")", "not valid base64"},
           {"/images/0/uri", R"("gone.png")", "images[0].uri names"},
       }) {
    TestGltf rig = make_rig({});
    rig.json[nlohmann::json::json_pointer(place)] = nlohmann::json::parse(value);
    EXPECT_THAT(character_refusal(rig.write(scratch, "rig")), HasSubstr(message)) << place;
  }
}

TEST(BrokenGltf, CannotFollowALinkOutOfItsFolder) {
  const Scratch scratch;
  const Scratch elsewhere;
  TestGltf rig = make_rig({});
  std::filesystem::create_symlink(elsewhere.write("private", "text"), scratch / "skin.png");
  rig.json["images"][0]["uri"] = "skin.png";
  EXPECT_THAT(character_refusal(rig.write(scratch, "rig")), HasSubstr("outside the file's folder"));
}

TEST(BrokenGltf, WithBadNumbersOrTextIsRefused) {
  const Scratch scratch;
  TestGltf rig = make_rig({});
  add_test_clip(rig, "Long", 1, "translation", {0, 1e9F}, {0, 0, 0, 1, 0, 0});
  EXPECT_THAT(
      refusal([](const auto& file) { read_animated_character(file); }, rig.write(scratch, "long")),
      HasSubstr("over the limit"));
  rig.binary.replace(0, 4, 4, '\xFF');
  EXPECT_THAT(character_refusal(rig.write(scratch, "nan")),
              HasSubstr("POSITION holds a value that is not a number"));
  EXPECT_THAT(character_refusal(scratch.write("deep.gltf", std::string(100'000, '['))),
              HasSubstr("nested"));
  EXPECT_THAT(character_refusal(scratch.write("typo.gltf", "{\n\"a\": NaN}")), HasSubstr("line 2"));
  EXPECT_THAT(character_refusal(scratch.write("page.glb", "<html>")),
              HasSubstr("neither glTF nor GLB"));
}

TEST(BrokenGltf, CutAnywhereIsRefused) {
  const Scratch scratch;
  const CharacterFile file = read_character(make_rig({}).write(scratch, "rig"));
  write_clip(scratch / "whole.glb", file, exercise(file.character));
  const std::string whole = contents(scratch / "whole.glb");
  for (std::size_t size = 4; size < whole.size(); size += 1 + size / 8) {
    EXPECT_THAT(character_refusal(scratch.write("cut.glb", whole.substr(0, size))),
                HasSubstr("cut short"));
  }
}

TEST(BrokenGltf, WithAnyValueChangedIsWrittenOrRefused) {
  const Scratch scratch;
  TestGltf sound = make_rig({});
  add_test_clip(sound, "Glide", 1, "translation", {0, 0.1F}, {0, 1, 0, 1, 1, 0});
  std::vector<std::string> places;
  const nlohmann::json flat = sound.json.flatten();
  for (const auto& item : flat.items()) places.push_back(item.key());
  const auto values = nlohmann::json::parse(R"([0, 1, 7, -1, 0.5, 1e30, 5121, "x", null, [], {}])");
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 200; ++round) {
    TestGltf rig = sound;
    nlohmann::json::json_pointer place(places[random() % places.size()]);
    if (random() % 4 == 0) place = place.parent_pointer();
    rig.json[place] = values[random() % values.size()];
    if (place.to_string().starts_with("/buffers")) continue;
    const auto rewrite = [&](const std::filesystem::path& path) {
      const AnimatedCharacter read = read_animated_character(path);
      write_clip(scratch / "out.glb", read.file, to_clip(read.motion));
    };
    EXPECT_NO_THROW(refused += refusal(rewrite, rig.write(scratch, "rig")).empty() ? 0 : 1)
        << place.to_string();
  }
  EXPECT_GT(refused, 50);
}

}  // namespace
}  // namespace sinew::test
