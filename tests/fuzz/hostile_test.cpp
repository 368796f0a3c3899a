#include <fmt/format.h>
#include <gmock/gmock.h>

#include "formats/fbx/document.hpp"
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

  // The text with each {} replaced by its number.
  static std::string numbered(std::size_t count, const std::string& text) {
    std::string all;
    for (std::size_t i = 0; i < count; ++i) all += fmt::format(fmt::runtime(text), i);
    return all;
  }

  // The cause shows that it was not the caps on memory and CPU time that ended it.
  void expect_failure(std::vector<std::string> words, const std::filesystem::path& path,
                      const std::string& cause) const {
    words.insert(words.begin(), program("sinew"));
#ifndef __SANITIZE_ADDRESS__
    words.insert(words.begin(), {"prlimit", fmt::format("--data={}000000", megabytes), "--cpu=10"});
#endif
    const Outcome outcome = Process(words).wait();
    EXPECT_EQ(outcome.status, 1) << path;
    EXPECT_THAT(outcome.err,
                testing::AllOf(testing::HasSubstr(path.filename()), testing::HasSubstr(cause)));
  }

  void expect_refused(const std::filesystem::path& path, const std::string& cause,
                      std::vector<std::string> words = {"info"}) const {
    words.insert(words.begin() + 1, path);
    expect_failure(words, path, cause);
  }

  void expect_refused(const std::string& name, const std::string& bytes,
                      const std::string& cause) const {
    expect_refused(scratch.write(name, bytes), cause);
  }

  static std::string gltf(const std::string& fields) {
    return R"({"asset": {"version": "2.0"}, )" + fields + "}";
  }

  Scratch scratch;
  int megabytes = 256;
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

TEST_F(Hostile, FbxFiles) {
  const std::string header = "FBXHeaderExtension: {\nFBXVersion: 7400\n}\n";
  expect_refused("a.fbx", header + times(100'000, "A: {"), "32 deep");

  // Each array says that it unpacks to 1 GB, as deflate could from 1 MB.
  std::string array;
  for (const std::uint32_t field : {125'000'000, 1, 1'000'000}) append_raw(array, field);
  const FbxValue packed('d', array + std::string(1'000'000, '\0'));
  FbxDocument document;
  document.root.add("KeyValueFloat", {packed, packed, packed});
  expect_refused("a.fbx", fbx_bytes(document), "over 2 GiB");

  // These are really there, and are kept until the limit is reached.
  megabytes = 1500;
  expect_refused("a.fbx", header + times(kMostFbxRecords, "A:\n"), "over 4000000 records");
}

TEST_F(Hostile, Templates) {
  const std::string start =
      "version = 1\nname = 'a'\n[[joint]]\nname = 'root'\noffset = [0, 1, 0]\ngives_size = true\n";
  const std::filesystem::path take = kept_file("markers.csv");
  for (const auto& [more, cause] :
       {std::pair(numbered(5000, "[[joint]]\nname = 'j{}'\nparent = 'root'\noffset = [0, 1, 0]\n"),
                  "at most 256 joints"),
        std::pair("markers = [{name = '" + times(100'000, "(") + "'}]", "at most 500 letters")}) {
    const std::filesystem::path path = scratch.write("a.toml", start + more);
    expect_failure({"solve", take, "--template", path, "-o", scratch / "a.bvh"}, path, cause);
  }
}

TEST_F(Hostile, ListsOfShotsAndMedia) {
  // The server's threads each have a stack.
  megabytes = 600;
  for (const auto& [rows, cause] : {std::pair(numbered(1'000'000, "s{}\n"), "at most 10000 shots"),
                                    std::pair('"' + times(1'000'000, "s\n"), "up to 16 kB")}) {
    const std::filesystem::path path = scratch.write("a.csv", "scene\n" + rows);
    expect_failure({"serve", "--play", kept_file("walk.sinew"), "--takes", scratch / "takes",
                    "--listen", "127.0.0.1:0", "--shots", path},
                   path, cause);
  }
  megabytes = 256;
  expect_failure(
      {"convert", scratch.write("a.sinew", kept_bytes("walk.sinew")), scratch / "a.bvh"},
      scratch.write(
          "a.media.toml",
          "version = 1\n" +
              numbered(10'000, "[[medium]]\nname = 'm{}'\nfile = 'a.wav'\nseconds = 1\n")),
      "at most 64 media");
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
