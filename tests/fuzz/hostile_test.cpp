#include <gmock/gmock.h>

#include "formats/take/take_file.hpp"
#include "formats/text/toml_depth.hpp"
#include "tests/support/kept.hpp"
#include "tests/support/process.hpp"

namespace sinew::test {
namespace {

class Hostile : public testing::Test {
 protected:
  static std::string times(std::size_t count, const std::string& text) {
    std::string all;
    for (std::size_t i = 0; i < count; ++i) all += text;
    return all;
  }

  // With 256 MB to allocate. The cause shows that it was not memory that ended it.
  static void expect_refused(const std::filesystem::path& path, const std::string& cause,
                             std::vector<std::string> words = {"info"}) {
    words.insert(words.begin() + 1, path);
    words.insert(words.begin(), program("sinew"));
#ifndef __SANITIZE_ADDRESS__
    words.insert(words.begin(), {"prlimit", "--data=256000000"});
#endif
    const Outcome outcome = Process(words).wait();
    EXPECT_EQ(outcome.status, 1) << path;
    EXPECT_THAT(outcome.err,
                testing::AllOf(testing::HasSubstr(path.filename()), testing::HasSubstr(cause)));
  }

  void expect_refused(const std::string& name, const std::string& bytes,
                      const std::string& cause) const {
    expect_refused(scratch.write(name, bytes), cause);
  }

  static std::string gltf(const std::string& fields) {
    return R"({"asset": {"version": "2.0"}, )" + fields + "}";
  }

  Scratch scratch;
  std::string root = "HIERARCHY\nROOT a {\nOFFSET 0 0 0\nCHANNELS 1 Xposition\n";
};

TEST_F(Hostile, HugeCounts) {
  expect_refused("a.bvh", root + "}\nMOTION\nFrames: 300000000\nFrame Time: 0.01\n0\n",
                 "1 of 300000000 frames");
  const std::string clip = "version = 1\n[[clip]]\ntake = 'performer'\n";
  for (const char* more : {"loop = 'in_place'\nrepeat = 1000000000", "[[crowd]]\ncount = 1000000",
                           "[[bullet_time]]\nat = 1\nseconds = 1e8"})
    expect_refused(scratch.write("a.toml", clip + more), "a number from",
                   {"edit", "-o", scratch / "a.glb"});
}

TEST_F(Hostile, ATakeWithADamagedFrameNumber) {
  const std::filesystem::path path = scratch.write("a.sinew", kept_bytes("walk.sinew"));
  TakeFile(path).append({.inputs = {{5'000'000, ""}}});
  const std::string cause = "it has 33 frames, but one is numbered 5000000";
  expect_refused(path, cause);
  expect_refused(path, cause, {"convert", scratch / "a.bvh"});
  expect_refused(path, cause, {"reconstruct", "-o", scratch / "a.c3d"});

  v1::Loss loss;
  loss.set_first(32);
  loss.set_last(4'999'999);
  TakeFile(path).append({.losses = {loss}});
  EXPECT_EQ(TakeFile(path).checked_frame_count(), 5'000'001);
}

TEST_F(Hostile, DeepNesting) {
  constexpr std::size_t kDeep = 100'000;
  expect_refused("a.bvh", root + times(kDeep, "JOINT b {\nOFFSET 0 0 0\nCHANNELS 0\n"), "500 deep");
  expect_refused("a.gltf", gltf(R"("a": )" + times(kDeep, "[") + times(kDeep, "]")), "100 deep");
  expect_refused("a.yml", "a: " + times(kDeep, "["), "line ");
  expect_refused("a.toml", "a = " + times(kDeep, "["), "depth of 256");
  for (const std::string& text :
       {"a" + times(kDeep, ".a") + " = 1", "[a" + times(kDeep, R"(."=")") + "]",
        R"(a = ["""#"""", '\', {a)" + times(kDeep, ".a") + " = 1}]"}) {
    expect_refused("a.toml", "\n" + text, "line 2: a key has at most 16 parts");
  }
}

TEST_F(Hostile, DotsOutsideKeysDoNotCount) {
  const std::string dots = times(99, ".");
  const toml::table table = parse_toml("# " + dots + "\na = \"\\\"" + dots + "\"\nb = '''\n'" +
                                       dots + "'''\nc = [" + times(99, "1.5, ") + "]");
  EXPECT_EQ(table["a"].value_or(""), '"' + dots);
  EXPECT_EQ(table["c"][98].value_or(0.0), 1.5);
}

TEST_F(Hostile, CyclesNanAndPathsThatLeadOut) {
  expect_refused("a.gltf", gltf(R"("nodes": [{"children": [1]}, {"children": [0]}])"), "nodes[");
  expect_refused("a.bvh", root + "}\nMOTION\nFrames: 1\nFrame Time: 0.01\nnan\n", "not a number");
  create_directory(scratch / "inner");
  scratch.write("secret", "1234");
  expect_refused("inner/a.gltf", gltf(R"("buffers": [{"byteLength": 4, "uri": "../secret"}])"),
                 "outside the file's folder");
}

}  // namespace
}  // namespace sinew::test
