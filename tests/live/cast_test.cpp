#include <gmock/gmock.h>

#include "client/watch_client.hpp"
#include "formats/actor_file.hpp"
#include "formats/bvh/bvh.hpp"
#include "proto/stream.hpp"
#include "server/net/sockets.hpp"
#include "tests/support/process.hpp"
#include "tests/support/raw_socket.hpp"
#include "tests/support/synthetic_take.hpp"

namespace sinew::test {
namespace {

using testing::HasSubstr;

class Cast : public testing::Test {
 protected:
  void serve(std::vector<std::string> words) {
    words.insert(words.begin(), {program("sinew"), "serve", "--listen", "127.0.0.1:0"});
    url = server.emplace(std::move(words)).first_line();
    client.emplace(parse_watch_url(url), "skins=true");
  }

  // Follows the stream until `holds`, for 20 s of frames at most.
  bool comes_to(const std::function<bool()>& holds) {
    for (int count = 0; count < 1200; ++count) {
      StreamDecoder::Update update =
          decoder.decode(client->receive(std::chrono::minutes(1)).value());
      if (auto* next = std::get_if<StreamScene>(&update)) scene = std::move(*next);
      if (auto* next = std::get_if<StreamStatus>(&update)) status = std::move(*next);
      if (auto* next = std::get_if<StreamFrame>(&update)) {
        frame = std::move(*next);
        if (holds()) return true;
      }
    }
    return false;
  }

  bool drives(std::size_t actor, const std::string& character) const {
    return frame.actors.at(actor).tracked && scene.actors[actor].character->name == character;
  }

  // Anna, and Ben 3 m to her side.
  std::vector<std::string> two_actors(bool named) {
    const std::size_t worn = take.markers.names.size();
    std::vector<std::size_t> twice(2 * worn);
    for (std::size_t m = 0; m < twice.size(); ++m) twice[m] = m % worn;
    MarkerTake both = select_markers(take.markers, twice);
    const Actor ben = make_actor(built_in_marker_sets().front(), {.seed = 5, .scale = 0.9});
    const MarkerTake bens = record_markers(ben, perform(ben.skeleton, both.rate, 5), 0.0005, 5);
    for (std::size_t m = 0; m < twice.size(); ++m) {
      both.names[m] =
          named ? (m < worn ? "Anna:" : "Ben:") + both.names[m] : "*" + std::to_string(m);
      for (std::size_t f = 0; f < both.frame_count && m >= worn; ++f) {
        both.at(f, m) = *bens.at(f, m - worn) + Vec3(3, 0, 0);
      }
    }
    write_marker_file(folder / "two.c3d", {.take = both});
    write_actor(folder / "anna.toml", {"Anna", take.actor.skeleton, take.actor.markers});
    write_actor(folder / "ben.toml", {"Ben", ben.skeleton, ben.markers});
    return {"--play",    folder / "two.c3d", "--subject", folder / "anna.toml",
            "--subject", folder / "ben.toml"};
  }

  Scratch folder;
  SyntheticTake take{3};
  std::optional<Process> server;
  std::optional<client::WatchClient> client;
  std::string url;
  StreamDecoder decoder;
  StreamScene scene;
  StreamStatus status;
  StreamFrame frame;
};

TEST_F(Cast, EachActorHasACharacterWhichCanBeChangedDuringCapture) {
  std::vector<std::string> words = two_actors(false);
  words.insert(words.end(), {"--character", "Ben=brute"});
  serve(words);
  ASSERT_TRUE(comes_to([&] { return drives(0, "Mannequin") && drives(1, "Brute"); }));
  EXPECT_GT(frame.actors[1].pose->root_position.x(), frame.actors[0].pose->root_position.x() + 1);
  EXPECT_GT(scene.actors[1].character->skin.vertices.size(), 1000);

  EXPECT_EQ(
      run_sinew({"control", "character", "sprinter", "--actor", "Anna", "--server", url}).status,
      0);
  EXPECT_TRUE(comes_to([&] { return drives(0, "Sprinter") && drives(1, "Brute"); }));
  for (const auto& [character, actor, cause] :
       {std::tuple("none.glb", "Anna", "none.glb"), std::tuple("brute", "Carl", "Anna, Ben")}) {
    const Outcome refused =
        run_sinew({"control", "character", character, "--actor", actor, "--server", url});
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.err, HasSubstr(cause));
  }
  const auto post = [&](const std::string& body, const std::string& header = "") {
    return RawSocket(parse_watch_url(url).port,
                     "POST /v1/control HTTP/1.1\r\n" + header +
                         "Content-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body)
        .read();
  };
  const std::string command = R"({"set_character": {"character": "mannequin"}})";
  EXPECT_THAT(post(R"({"explode": {}})"), HasSubstr(" 400 "));
  EXPECT_THAT(post(command, "Origin: http://other.example\r\n"), HasSubstr(" 403 "));
  EXPECT_TRUE(comes_to([&] { return drives(0, "Sprinter"); }));
  EXPECT_THAT(post(command), HasSubstr(" 200 "));
  EXPECT_TRUE(comes_to([&] { return drives(0, "Mannequin") && drives(1, "Mannequin"); }));
}

TEST_F(Cast, ANameThatIsNoActorsIsAWrongCall) {
  std::vector<std::string> words = two_actors(true);
  words.insert(words.begin(), {"serve", "--listen", "127.0.0.1:0", "--character", "Carl=brute"});
  const Outcome outcome = run_sinew(words);
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("no actor named Carl, only Anna, Ben"));
}

TEST_F(Cast, AMotionIsPlayedOnACharacterAndSentByVmc) {
  write_bvh(folder / "walk.bvh", take.motion);
  const RawSocket port;
  UdpSocket avatar_program(parse_address(port.address()), UdpSocket::Role::kReceive);
  serve({"--play", folder / "walk.bvh", "--character", "brute", "--vmc", port.address()});
  ASSERT_TRUE(comes_to([&] { return drives(0, "Brute") && frame.stamp.index > 5; }));
  EXPECT_NEAR(frame.actors[0].character_pose->root_position.y(), 0.79, 0.05);
  const std::span<char> datagram = avatar_program.receive().value().bytes;
  EXPECT_THAT(std::string(datagram.begin(), datagram.end()), HasSubstr("LeftUpperArm"));
}

TEST_F(Cast, AViewerIsToldOfAFallenMarker) {
  for (std::size_t f = 145; f < take.markers.frame_count; ++f)
    take.markers.at(f, 3) = Vec3(0.1, 0.01, 0);
  write_actor(folder / "actor.toml", take.actor);
  serve({"--play", take.write(folder / "fallen.c3d"), "--subject", folder / "actor.toml"});
  ASSERT_TRUE(comes_to([&] { return !status.notices.empty(); }));
  EXPECT_EQ(status.notices[0].kind, "marker_fallen");
  EXPECT_EQ(status.notices[0].subject, take.actor.name + ":" + take.markers.names[3]);
  EXPECT_TRUE(comes_to([&] { return status.notices.empty(); }));
}

}  // namespace
}  // namespace sinew::test
