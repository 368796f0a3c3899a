#include <csignal>
#include <mutex>
#include <nlohmann/json.hpp>

#include "client/socket_client.hpp"
#include "formats/calibration/rig_file.hpp"
#include "pipeline/cameras/footage.hpp"
#include "proto/ingest.hpp"
#include "server/inputs/camera_input.hpp"
#include "tests/sources/helpers.hpp"
#include "tests/support/open_server.hpp"
#include "tests/support/process.hpp"
#include "tests/support/raw_socket.hpp"
#include "vision/paced_source.hpp"

namespace sinew::test {
namespace {

// A rig with the camera "left" on this machine and "right" at a node, both filming a count.
class Nodes : public testing::Test {
 protected:
  Nodes() {
    rig.cameras[1].name = "right";
    rig.cameras[1].capture.rate = 50;
  }

  void serve(std::uint16_t port = 0) {
    input.reset();
    server.reset();
    server.emplace(Address{.port = port});
    input = run_live_cameras(rig, [](const Camera& camera, std::size_t place) {
      return play_as_live(open_centroids(camera, place));
    });
    for (const IncomingRoute& route : input->routes()) server->add_route(route);
    server->start({});
    input->start([this](InputFrame frame, Clock::time_point) {
      const std::scoped_lock lock(mutex);
      frames.push_back(std::get<CentroidFrame>(std::move(frame)));
    });
  }

  std::vector<std::string> node_call(const std::string& name = "right") const {
    return {program("sinew"), "camera", server->address().text(), "--name", name,
            "--source",       video};
  }

  // Waits for twenty new frames that have images of just these cameras.
  std::vector<CentroidFrame> frames_of(bool left, bool right) {
    std::vector<CentroidFrame> found;
    std::unique_lock lock(mutex);
    frames.clear();
    lock.unlock();
    EXPECT_TRUE(comes_true([&] {
      const std::scoped_lock held(mutex);
      for (const CentroidFrame& frame : std::exchange(frames, {})) {
        const auto& times = frame.times_s;
        if (times[0].has_value() == left && times[1].has_value() == right) found.push_back(frame);
      }
      return found.size() >= 20;
    }));
    return found;
  }

  bool is_told(const std::string& words) {
    return comes_true([&] {
      for (const Notice& notice : input->take_notices()) told += notice.text + '\n';
      return told.find(words) != std::string::npos;
    });
  }

  std::string answer_to_messages(const std::vector<std::string>& messages) {
    return thrown_by([&] {
      client::SocketClient client(server->address(), std::string(kIngestRoute));
      while (!client.is_open()) client.receive(std::chrono::milliseconds(5));
      for (const std::string& message : messages) client.send(message);
      while (true) client.receive(std::chrono::milliseconds(5));
    });
  }

  Scratch scratch;
  std::string video = write_counting_video(scratch / "count.avi", 100, 50).source;
  Rig rig{{counting_camera(video), counting_camera("node")}};
  std::mutex mutex;
  std::vector<CentroidFrame> frames;
  std::string told;
  std::optional<OpenServer> server;
  std::unique_ptr<Input> input;
};

TEST_F(Nodes, ANodeJoinsALocalCameraHangsDiesAndComesBack) {
  serve();
  EXPECT_TRUE(is_told("camera right is left out until it is back: its node has not connected"));
  frames_of(true, false);
  std::optional<Process> node(node_call());
  std::vector<double> residuals_s;
  for (const CentroidFrame& frame : frames_of(true, true)) {
    const int apart = number_shown(frame.cameras[1].at(0)) - number_shown(frame.cameras[0].at(0));
    residuals_s.push_back(
        std::abs(std::remainder(*frame.times_s[1] - *frame.times_s[0] - apart / 50.0, 2.0)));
  }
  EXPECT_LT(std::ranges::min(residuals_s), 0.005);
  EXPECT_TRUE(is_told("camera right gives images again"));

  node->signal(SIGSTOP);
  EXPECT_TRUE(is_told("camera right gives no images"));
  frames_of(true, false);
  node->signal(SIGCONT);
  frames_of(true, true);
  node.reset();
  EXPECT_TRUE(is_told("its node has disconnected"));
  node.emplace(node_call());
  frames_of(true, true);

  rig.cameras[1].masks = {{0, 0, 160, 48}};
  serve(server->address().port);
  for (const CentroidFrame& frame : frames_of(true, true)) EXPECT_THAT(frame.cameras[1], IsEmpty());
  node->signal(SIGINT);
  EXPECT_EQ(node->wait().status, 0);
}

TEST_F(Nodes, ALocalCameraThatIsAbsentOrUnpluggedRejoins) {
  const std::filesystem::path plug = scratch / "plug.avi";
  rig.cameras[0].source = plug;
  rig.cameras[1].source = video;
  serve();
  EXPECT_TRUE(is_told("camera left is left out"));
  for (int round = 0; round < 2; ++round) {
    frames_of(false, true);
    std::filesystem::create_symlink(video, plug);
    frames_of(true, true);
    EXPECT_TRUE(is_told("camera left gives images again"));
    std::filesystem::remove(plug);
    told.clear();
    EXPECT_TRUE(is_told("camera left is left out"));
  }
}

TEST_F(Nodes, WhatDoesNotFitTheRigIsRefusedWithItsReason) {
  serve();
  const Outcome stranger = Process(node_call("rihgt")).wait();
  EXPECT_EQ(stranger.status, 1);
  EXPECT_THAT(stranger.err, HasSubstr("refuses: its rig has no camera"));

  const std::string hello = encode(NodeMessage{0, "right"});
  const auto event = [](CameraEvent told_event) {
    return encode(NodeMessage{0, {}, std::move(told_event)});
  };
  const std::string opened = event(CameraOpened{160, 48, 50});
  EXPECT_THAT(answer_to_messages({"words"}), HasSubstr("no NodeMessage"));
  EXPECT_THAT(answer_to_messages({opened}), HasSubstr("must be a NodeHello"));
  EXPECT_THAT(answer_to_messages({encode(NodeMessage{0, "left"})}), HasSubstr("is not \"node\""));
  EXPECT_THAT(answer_to_messages({hello, event(SpottedImage{})}), HasSubstr("before any image"));
  EXPECT_THAT(answer_to_messages({hello, event(CameraOpened{64, 48, 50})}), HasSubstr("are 64x48"));
  EXPECT_THAT(answer_to_messages({hello, opened, event(SpottedImage{{0, 0, {{{NAN, 0}}}}})}),
              HasSubstr("must be finite"));
  EXPECT_THAT(answer_to_messages({hello, std::string(40000, ' ')}), HasSubstr("lost the stream"));

  const Process first(node_call());
  frames_of(true, true);
  EXPECT_THAT(answer_to_messages({hello}), HasSubstr("another node is sending"));
}

TEST_F(Nodes, APageOfAnotherOriginMayNotSend) {
  serve();
  const auto answer = [&](const std::string& headers) {
    return RawSocket(server->address().port,
                     "GET /v1/ingest HTTP/1.1\r\nHost: " + server->address().text() + "\r\n" +
                         headers + "\r\n")
        .read("\r\n");
  };
  const std::string upgrade =
      "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
      "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n";
  EXPECT_THAT(answer(upgrade), HasSubstr(" 101 "));
  EXPECT_THAT(answer(upgrade + "Origin: http://other.invalid\r\n"), HasSubstr(" 403 "));
  EXPECT_THAT(answer(""), HasSubstr(" 426 "));
}

TEST_F(Nodes, CentroidsAreRecordedFromNodesAndPipelinesAndReadBack) {
  const std::string address = RawSocket().address();
  rig.cameras[0].source = "videotestsrc is-live=true pattern=ball ! appsink";
  rig.cameras[0].capture.rate = 50;
  write_rig(scratch / "live.toml", rig);
  const Process node({program("sinew"), "camera", address, "--name", "right", "--source", video});
  const Outcome outcome = run_sinew({"centroids", "--rig", scratch / "live.toml", "--seconds", "2",
                                     "--listen", address, "-o", scratch / "take"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Footage footage = record_footage(read_rig(scratch / "take/rig.toml", RigNeeds::kSizes));
  ASSERT_EQ(footage.size(), 2);
  for (const std::vector<Exposure>& images : footage) {
    EXPECT_GT(images.size(), 10);
    EXPECT_LT(images.back().time_s, 2);
    EXPECT_EQ(images.back().centroids.size(), 1);
  }
}

TEST_F(Nodes, RatesAreMeasuredAndACameraThatFallsBehindIsNamed) {
  rig.cameras[0].source = "videotestsrc is-live=true pattern=ball ! appsink";
  rig.cameras[0].capture.rate = 50;
  rig.cameras[1].source =
      "videotestsrc is-live=true pattern=ball ! identity drop-probability=0.6 ! appsink";
  write_rig(scratch / "live.toml", rig);
  const Outcome outcome =
      run_sinew({"cameras", "--rig", scratch / "live.toml", "--seconds", "1.5", "--json"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("right: under 95% of the rate"));
  const auto cameras = nlohmann::json::parse(outcome.out).at("cameras");
  EXPECT_LT(cameras[0]["rate"], 51);
  EXPECT_GT(cameras[0]["rate"], cameras[1]["rate"]);
  EXPECT_GT(cameras[1]["lost_images"], 10);
}

TEST_F(Nodes, MasksAreLearnedFromAnEmptyVolumeOnly) {
  const std::string path = scratch / "rig.toml";
  rig.cameras[1].source = video;
  write_rig(path, rig);
  const Outcome busy = run_sinew({"mask", "--rig", path, "-o", path});
  EXPECT_EQ(busy.status, 1);
  EXPECT_THAT(busy.err, HasSubstr("camera left: something bright moved"));

  const std::string empty = write_counting_video(scratch / "empty.avi", 2, 50).source;
  scratch.write("rig.toml", "# Stage B\nowner = 'Ann'\n" + contents(path));
  ASSERT_EQ(run_sinew({"mask", "--rig", path, empty, empty, "-o", path}).status, 0);
  EXPECT_THAT(contents(path), HasSubstr("# Stage B\nowner = 'Ann'\n"));
  const Footage footage = record_footage(read_rig(path, RigNeeds::kSizes));
  EXPECT_THAT(footage[1].at(1).centroids, IsEmpty());
  EXPECT_EQ(footage[1].at(10).centroids.size(), 1);
}

}  // namespace
}  // namespace sinew::test
