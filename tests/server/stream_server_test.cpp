#include <gmock/gmock.h>

#include <list>

#include "client/watch_client.hpp"
#include "proto/stream.hpp"
#include "sinew/v1/watch.pb.h"
#include "tests/support/open_server.hpp"
#include "tests/support/raw_socket.hpp"

namespace sinew::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;

std::string numbered_frame(std::int64_t index, std::size_t points = 1) {
  return encode(StreamFrame{.stamp = {index}, .points = std::vector<Vec3>(points, Vec3(1, 2, 3))});
}

std::string next_message(client::WatchClient& client) { return client.receive(60s).value(); }

class Web : public testing::Test {
 protected:
  void serve(const WebLimits& limits = {.handshake = 60s}) {
    server.emplace(Address{.port = 0}, limits);
    server->start({.name = "test", .rate = 100});
    address = server->address();
  }

  // One that has had the scene, and so will be sent every later frame.
  client::WatchClient& join() {
    client::WatchClient& viewer = viewers.emplace_back(address);
    EXPECT_EQ(next_message(viewer), scene);
    return viewer;
  }

  std::string get(const std::string& target) const {
    return RawSocket(address.port, "GET " + target + " HTTP/1.1\r\nHost: localhost\r\n\r\n").read();
  }

  static std::string upgrade(const std::string& host, const std::string& more_headers = "") {
    return "GET /v1/watch HTTP/1.1\r\nHost: " + host +
           "\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
           "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n" +
           more_headers + "\r\n";
  }

  const std::string scene = encode(StreamScene{.name = "test", .rate = 100});
  std::optional<OpenServer> server;
  Address address;
  std::list<client::WatchClient> viewers;
};

TEST_F(Web, ManyViewersEachGetEveryFrame) {
  serve();
  for (int i = 0; i < 20; ++i) join();
  for (int index = 0; index < 30; ++index) {
    server->show(numbered_frame(index));
    for (client::WatchClient& viewer : viewers)
      ASSERT_EQ(next_message(viewer), numbered_frame(index));
    if (index % 3 == 0) viewers.pop_front();
  }
}

TEST_F(Web, JsonSaysTheSameAsBinary) {
  serve();
  client::WatchClient& binary = join();
  client::WatchClient json(address, "later=1&format=json");
  EXPECT_EQ(next_message(json), update_as_json(scene));
  server->show(numbered_frame(5));
  EXPECT_EQ(next_message(json), update_as_json(next_message(binary)));
}

TEST_F(Web, AViewerChoosesItsRateAndMarkersAndResidualsNoCut) {
  serve();
  client::WatchClient viewer(address, "rate=25&markers=false");
  StreamDecoder decoder;
  decoder.decode(next_message(viewer));
  const auto next_frame = [&] {
    return std::get<StreamFrame>(decoder.decode(next_message(viewer)));
  };
  for (int index = 0; index < 12; ++index) {
    const StreamFrame frame{.stamp = {index, index == 2}, .points = {Vec3::Ones()}};
    server->publish({std::make_shared<Packet>(encode(frame)), index / 100.0, frame.stamp.cut});
  }
  for (const int index : {0, 4, 8}) {
    const StreamFrame frame = next_frame();
    EXPECT_EQ(std::tuple(frame.stamp.index, frame.stamp.cut, frame.points.size()),
              std::tuple(index, index == 4, 0));
  }
  v1::ViewerMessage wish;
  wish.set_rate(0);
  wish.set_markers(true);
  // With a field of a later version.
  viewer.send(wish.SerializeAsString() + "\xF8\x07\x01");
  StreamFrame frame;
  for (int index = 12; frame.points.empty() && index < 100000; index += 4) {
    server->publish({std::make_shared<Packet>(numbered_frame(index)), index / 100.0});
    frame = next_frame();
  }
  EXPECT_EQ(frame.points.size(), 1);
}

TEST_F(Web, AStalledViewerHoldsUpNobodyAndThenGetsFreshFrames) {
  constexpr int kFrames = 3000;
  constexpr std::size_t kPoints = 100;
  serve();
  client::WatchClient& stalled = join();
  client::WatchClient& keen = join();
  for (int index = 0; index < kFrames; ++index) {
    const std::string frame = numbered_frame(index, kPoints);
    server->show(frame);
    ASSERT_EQ(next_message(keen), frame);
  }
  std::size_t kept_bytes = 0;
  const std::string newest = numbered_frame(kFrames - 1, kPoints);
  for (std::string message; message != newest; kept_bytes += message.size()) {
    message = next_message(stalled);
  }
  // Of 5 MB: all that the queue and both kernel buffers held for it.
  EXPECT_LT(kept_bytes, 400'000);
}

TEST_F(Web, ASlowViewerGetsThePresentWithItsCutAndTheTimeThatItWaited) {
  serve();
  client::WatchClient& slow = join();
  const auto show = [&](int index) {
    const StreamFrame frame{.stamp = {index, index == 30}, .latency_s = 0.004};
    server->publish({std::make_shared<Packet>(encode(frame)), 0, frame.stamp.cut});
  };
  // A second viewer shows that the server has dealt with each frame.
  client::WatchClient& keen = join();
  for (int index = 0; index < 60; ++index) {
    show(index);
    next_message(keen);
  }
  std::this_thread::sleep_for(500ms);
  StreamDecoder decoder;
  decoder.decode(scene);
  int stale = 0;
  auto frame = std::get<StreamFrame>(decoder.decode(next_message(slow)));
  for (; frame.stamp.index != 59; ++stale)
    frame = std::get<StreamFrame>(decoder.decode(next_message(slow)));
  EXPECT_EQ(stale, 1);
  EXPECT_TRUE(frame.stamp.cut);
  EXPECT_GT(frame.latency_s, 0.48);
}

TEST_F(Web, AViewerWhoSkipsFramesStillGetsTheSceneThatTheNextBelongsTo) {
  serve();
  client::WatchClient& stalled = join();
  for (int index = 0; index < 2000; ++index) {
    if (index % 100 == 0) server->set_scene({.name = std::to_string(index / 100), .rate = 100});
    server->show(numbered_frame(index, 100));
  }
  StreamDecoder decoder;
  std::string name;
  for (std::int64_t index = 0; index < 1999;) {
    const StreamDecoder::Update update = decoder.decode(next_message(stalled));
    if (const auto* frame = std::get_if<StreamFrame>(&update)) {
      index = frame->stamp.index;
      ASSERT_EQ(name, std::to_string(index / 100));
    } else {
      name = std::get<StreamScene>(update).name;
    }
  }
}

TEST_F(Web, TheStatusComesWithoutFramesAndToALateJoiner) {
  serve();
  client::WatchClient& early = join();
  const std::string status = encode(StreamStatus{{{"camera_stalled", "north", "It hangs"}}});
  server->post(kStatusTopic, std::make_shared<Packet>(status));
  EXPECT_EQ(next_message(early), status);
  EXPECT_EQ(next_message(join()), status);
}

TEST_F(Web, AnswersPlainRequests) {
  serve();
  EXPECT_THAT(get("/healthz"),
              testing::AllOf(StartsWith("HTTP/1.1 200"), testing::EndsWith("ok\n")));
  EXPECT_THAT(get("/v1/watching"), StartsWith("HTTP/1.1 404"));
  EXPECT_THAT(get("/v1/watch"), StartsWith("HTTP/1.1 426"));
  EXPECT_THAT(RawSocket(address.port, "PUT /healthz HTTP/1.1\r\n\r\n").read(), HasSubstr(" 405 "));
  EXPECT_THAT(RawSocket(address.port, "hello\r\n\r\n").read(), HasSubstr(" 400 "));
  EXPECT_THAT([&] { client::WatchClient(address, "format=xml").receive(60s); },
              ThrowsMessage<client::ConnectionError>(HasSubstr("HTTP 400")));
}

TEST_F(Web, OnlyItsOwnPageMayWatchFromABrowser) {
  serve();
  const auto status = [&](const std::string& host, const std::string& origin) {
    return RawSocket(address.port, upgrade(host, "Origin: " + origin + "\r\n"))
        .read("\r\n")
        .substr(9, 3);
  };
  EXPECT_EQ(status(address.text(), "http://" + address.text()), "101");
  EXPECT_EQ(status(address.text(), "http://other.example"), "403");
  EXPECT_EQ(status(address.text(), "http://127.0.0.1:1"), "403");
  EXPECT_EQ(status(address.text(), "null"), "403");
  EXPECT_EQ(status("rebound.example", "http://rebound.example"), "403");
  EXPECT_THAT(
      RawSocket(address.port, "GET /v1/takes HTTP/1.1\r\nHost: rebound.example\r\n\r\n").read(),
      HasSubstr(" 403 "));
}

TEST_F(Web, TurnsAwayAConnectionPastTheLimitUntilOneLeaves) {
  serve({.connections = 2, .handshake = 60s});
  join();
  join();
  EXPECT_THAT(RawSocket(address.port).read(), StartsWith("HTTP/1.1 503"));
  viewers.pop_back();
  std::string answer;
  for (int attempt = 0; attempt < 3000 && !answer.ends_with("ok\n"); ++attempt) {
    std::this_thread::sleep_for(10ms);
    answer = get("/healthz");
  }
  EXPECT_THAT(answer, StartsWith("HTTP/1.1 200"));
}

TEST_F(Web, HangsUpOnARequestThatIsNeverFinished) {
  serve({.handshake = 50ms});
  EXPECT_EQ(RawSocket(address.port, "GET /heal").read(), "");
}

TEST_F(Web, RefusesWhatIsTooLarge) {
  serve({.handshake = 60s, .message_bytes = 400});
  EXPECT_THAT(get("/" + std::string(450, 'a')), StartsWith("HTTP/1.1 431"));
  const RawSocket talker(address.port, upgrade("localhost"));
  talker.read(scene);
  // The header of a masked binary message of 65535 bytes, and a close with status 1009.
  talker.write("\x82\xFE\xFF\xFFmask");
  const std::string too_big = "\x88\x02\x03\xF1";
  EXPECT_EQ(talker.read(too_big), too_big);
}

TEST_F(Web, TellsViewersWhenItStopsAndFreesThePort) {
  serve();
  client::WatchClient& viewer = join();
  const RawSocket silent(address.port);
  server.reset();
  EXPECT_THROW(viewer.receive(60s), client::StreamEnded);
  EXPECT_NO_THROW(server.emplace(address));
}

TEST_F(Web, RefusesAPortInUseAndAnyAddressButLoopback) {
  const OpenServer first(Address{.port = 0});
  EXPECT_THAT([&] { server.emplace(first.address()); },
              ThrowsMessage<std::runtime_error>(HasSubstr("in use")));
  EXPECT_THROW(server.emplace(Address{"0.0.0.0", 0}), std::invalid_argument);
}

}  // namespace
}  // namespace sinew::test
