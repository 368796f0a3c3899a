#include "proto/ingest.hpp"
#include "proto/stream.hpp"
#include "tests/service/service.hpp"
#include "tests/support/kept.hpp"

namespace sinew::test {
namespace {

TEST(Kept, AStream) {
  StreamDecoder decoder;
  const auto scene = std::get<StreamScene>(decoder.decode(kept_bytes("scene.bin")));
  EXPECT_EQ(scene.cameras.size(), 6);
  EXPECT_EQ(scene.actors.at(0).marker_names.at(1), "CLAV");
  EXPECT_EQ(scene.props.at(0).name, "hat");

  const auto frame = std::get<StreamFrame>(decoder.decode(kept_bytes("frame.bin")));
  EXPECT_EQ(frame.stamp.index, 209);
  const StreamFrame::Actor& actor = frame.actors.at(0);
  EXPECT_NEAR(actor.markers.at(1)->y(), 1.37596726, 1e-7);
  // The packed rotations must still put the head under its markers.
  const Skeleton& skeleton = scene.actors[0].skeleton;
  const std::vector<Placement> world = forward_kinematics(skeleton, actor.pose.value());
  EXPECT_LT((world.at(*skeleton.find("Head")).position - *actor.markers.at(7)).norm(), 0.2);

  const auto status = std::get<StreamStatus>(decoder.decode(kept_bytes("status.bin")));
  EXPECT_EQ(status.notices.at(0).kind, "actor_found");
  EXPECT_THAT(update_as_json(kept_bytes("remarks.bin")), HasSubstr(R"("text":"good, keep it")"));
}

TEST(Kept, ANodesMessages) {
  EXPECT_EQ(decode_node_message(kept_bytes("node-hello.bin")).hello, "door");
  const auto event = [](const char* name) { return *decode_node_message(kept_bytes(name)).event; };
  EXPECT_EQ(std::get<CameraOpened>(event("node-opened.bin")).height, 480);
  const Exposure exposure = std::get<SpottedImage>(event("node-image.bin")).exposure;
  EXPECT_EQ(exposure.number, 7);
  EXPECT_EQ(exposure.centroids.at(0).pixel, Vec2(100.5, 200.25));
}

using KeptCommands = ServiceTest;

TEST_F(KeptCommands, AreEachCarriedOut) {
  create_directory(options.takes.folder);
  copy(kept_file("walk.sinew"), options.takes.folder);
  token = add_token({"watch", "operate", "review"});
  serve();
  std::istringstream lines(kept_bytes("commands.jsonl"));
  for (std::string line; std::getline(lines, line);) command(line);
  EXPECT_EQ(TakeFile(path_of("stroll")).remarks().size(), 3);
  EXPECT_FALSE(TakeFile(path_of("stroll")).info().circled());
}

TEST(Newer, AStreamAndANodeAreRefused) {
  v1::Update update;
  ASSERT_TRUE(parse_bytes(kept_bytes("scene.bin"), update));
  update.mutable_scene()->set_version(7);
  EXPECT_THAT([&] { StreamDecoder().decode(update.SerializeAsString()); },
              ThrowsMessage<StreamError>(HasSubstr("of version 7")));
  std::string hello = kept_bytes("node-hello.bin");
  hello.at(hello.rfind('\1')) = 7;
  EXPECT_THAT([&] { decode_node_message(hello); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("version 1")));
}

}  // namespace
}  // namespace sinew::test
