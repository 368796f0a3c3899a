#include "server/inputs/feeds.hpp"

#include <atomic>
#include <regex>

#include "tests/service/service.hpp"
#include "tests/support/feed_packets.hpp"
#include "tests/support/ipv4_socket.hpp"

namespace sinew::test {
namespace {

class Feeds : public ServiceTest {
 protected:
  std::vector<Vec3> points_of(int number) const {
    return seen_points(take.markers.frame(number % 240));
  }

  void be_motive(const Ipv4Socket& socket, natnet::Version version, bool multicast,
                 const std::stop_token& stop) const {
    const std::uint16_t data_port = Ipv4Socket(SOCK_DGRAM).bind_anywhere().port;
    // With no hops to live, it stays on this machine.
    const sockaddr_in group = ipv4_of({"239.255.42.99", data_port});
    const in_addr loopback{htonl(INADDR_LOOPBACK)};
    const int hops = 0;
    setsockopt(socket.descriptor(), IPPROTO_IP, IP_MULTICAST_IF, &loopback, sizeof(loopback));
    setsockopt(socket.descriptor(), IPPROTO_IP, IP_MULTICAST_TTL, &hops, sizeof(hops));
    std::optional<sockaddr_in> client;
    const auto send_to = [&](const sockaddr_in& peer, const std::string& packet) {
      sendto(socket.descriptor(), packet.data(), packet.size(), 0,
             reinterpret_cast<const sockaddr*>(&peer), sizeof(peer));
    };
    for (int number = 5000; !stop.stop_requested(); ++number) {
      std::array<char, 512> request{};
      sockaddr_in sender{};
      socklen_t size = sizeof(sender);
      const bool asks =
          socket.wait(8) && recvfrom(socket.descriptor(), request.data(), request.size(), 0,
                                     reinterpret_cast<sockaddr*>(&sender), &size) > 4;
      const UpAxis up = motive_up;
      if (asks && request[0] == 2) {
        const bool for_axis = std::string_view(&request[4]) == "UpAxis";
        const std::string answer =
            for_axis ? packed(up == UpAxis::kPlusZ ? 2 : 1) : packed<float>(motive_unit_mm);
        if (motive_answers) send_to(sender, natnet::packet(natnet::Message::kResponse, answer));
      } else if (asks) {
        send_to(sender,
                natnet::packet(
                    natnet::Message::kServerInfo,
                    std::string(260, '\0') + packed<char, char>(version.major, version.minor) +
                        std::string(10, '\0') + packed(data_port, multicast, group.sin_addr)));
        client = multicast ? group : sender;
      }
      std::vector<Vec3> points = points_of(number);
      for (Vec3& point : points) {
        const Vec3 rotated = up == UpAxis::kPlusZ ? Vec3(point.x(), -point.z(), point.y()) : point;
        point = rotated * 1000 / motive_unit_mm;
      }
      if (client && !silent) send_to(*client, natnet_frame(number, points, version));
    }
  }

  // Millimetres with X up, every other marker unlabelled, and each packet in two pieces.
  void be_qtm(int client, const std::stop_token& stop) const {
    const auto say = [&](const std::string& bytes) {
      for (const std::string& piece : {bytes.substr(0, 5), bytes.substr(5)})
        send(client, piece.data(), piece.size(), MSG_NOSIGNAL);
    };
    say(qtm_packet(1, std::string("QTM RT Interface connected") + '\0'));
    for (const auto& [type, reply] : {std::pair{1, "Version set to 1.25"},
                                      {2,
                                       "<QTM_Parameters_Ver_1.25><The_3D><AxisUpwards>+X</"
                                       "AxisUpwards></The_3D></QTM_Parameters_Ver_1.25>"}}) {
      std::array<char, 512> request{};
      recv(client, request.data(), request.size(), 0);
      say(qtm_packet(6, "\x04") + qtm_packet(type, std::string(reply) + '\0'));
    }
    for (int number = 1; !stop.stop_requested() && !silent; ++number) {
      std::array<std::string, 2> markers{packed(-1, -1, -1), ""};
      std::size_t count = 0;
      for (const Vec3& point : points_of(number)) {
        const bool named = count++ % 2 == 0;
        markers[named ? 0 : 1] +=
            packed_point(world_from_file(UpAxis::kPlusX).conjugate() * point * 1000) +
            (named ? "" : packed(7));
      }
      say(qtm_packet(3,
                     packed<std::int64_t, int, int>(number * 1'000'000LL / 120, number, 3) +
                         qtm_packet(5, packed(0, 0)) +
                         qtm_packet(1, packed<int, int>(markers[0].size() / 12, 0) + markers[0]) +
                         qtm_packet(2, packed<int, int>(markers[1].size() / 16, 0) + markers[1])));
      std::this_thread::sleep_for(8ms);
    }
    close(client);
  }

  void expect_the_performer_and_a_return() {
    Spectator viewer(link);
    const auto is_tracked = [](const v1::Update& update) {
      return update.has_frame() && update.frame().actors(0).tracked();
    };
    const v1::Frame frame = viewer.until(is_tracked).frame();
    EXPECT_EQ(viewer.scene.rate(), 120);
    EXPECT_EQ(frame.actors(0).markers_size() + frame.points_size(), take.markers.names.size());
    EXPECT_NEAR(frame.actors(0).pose().root_position().y(), 0.95, 0.1);
    silent = true;
    viewer.await_notice("source_lost");
    silent = false;
    viewer.await_notice("source_lost", false);
    EXPECT_GT(viewer.until(is_tracked).frame().index(), frame.index());
  }

  std::atomic<bool> silent = false;
  std::atomic<bool> motive_answers = true;
  std::atomic<UpAxis> motive_up = UpAxis::kPlusZ;
  double motive_unit_mm = 10;
};

TEST_F(Feeds, MotiveDrivesTheActorByUnicastAndMulticast) {
  for (const bool multicast : {false, true}) {
    const Ipv4Socket socket(SOCK_DGRAM);
    const Address address = socket.bind_anywhere();
    const std::jthread motive([&](const std::stop_token& stop) {
      be_motive(socket, multicast ? natnet::Version{3, 1} : natnet::Version{4, 5}, multicast, stop);
    });
    serve(run_feed("Motive", std::bind_front(open_natnet, address), {}));
    expect_the_performer_and_a_return();
    stop();
  }
}

TEST_F(Feeds, AMotiveThatDoesNotSayWhatIsUpIsNamedAndFollowedOnceItDoes) {
  motive_answers = false;
  const Ipv4Socket socket(SOCK_DGRAM);
  const Address address = socket.bind_anywhere();
  const std::jthread motive(
      [&](const std::stop_token& stop) { be_motive(socket, {4, 1}, false, stop); });
  serve(run_feed("Motive", std::bind_front(open_natnet, address), {}));
  Spectator viewer(link);
  viewer.await_notice("source_axes");
  motive_answers = true;
  viewer.await_notice("source_axes", false);
  expect_the_performer_and_a_return();
  stop();
}

TEST_F(Feeds, AUnitThatMotiveDoesNotStateIsFoundFromTheMarkersOrGiven) {
  motive_answers = false;
  motive_up = UpAxis::kPlusY;
  for (const auto& [unit_mm, given] :
       {std::pair{1000.0, std::optional<double>()}, {10, {}}, {1, {}}, {25.4, 0.0254}}) {
    motive_unit_mm = unit_mm;
    const Ipv4Socket socket(SOCK_DGRAM);
    const Address address = socket.bind_anywhere();
    const std::jthread motive(
        [&](const std::stop_token& stop) { be_motive(socket, {4, 1}, false, stop); });
    serve(run_feed("Motive", std::bind_front(open_natnet, address), {}, given));
    Spectator viewer(link);
    if (!given) viewer.await_notice("source_unit");
    const v1::Update tracked = viewer.until([](const v1::Update& update) {
      return update.has_frame() && update.frame().actors(0).tracked();
    });
    EXPECT_NEAR(tracked.frame().actors(0).pose().root_position().y(), 0.95, 0.1) << unit_mm;
    stop();
  }
}

// The rate, and each frame's number with its time on the server, for a system at 120 Hz whose
// numbers rise by these steps and then by the last two in turn. From `slower_from` on it runs at
// 100 Hz.
std::pair<double, std::map<int, double>> server_times_of(const std::vector<int>& steps,
                                                         int slower_from = 1000) {
  class Stepping final : public MarkerFeed {
   public:
    Stepping(std::vector<int> steps, int slower_from)
        : steps_(std::move(steps)), slower_from_(slower_from) {}
    std::optional<UpAxis> up() const override { return UpAxis::kPlusY; }
    std::optional<FedFrame> next() override {
      if (number_ > 900) return std::nullopt;
      number_ += steps_[count_ < steps_.size() ? count_ : steps_.size() - 1 - count_ % 2];
      ++count_;
      return FedFrame{
          number_,
          std::min(number_, slower_from_) / 120.0 + std::max(number_ - slower_from_, 0) / 100.0,
          {Vec3(number_, 0, 0)}};
    }

   private:
    std::vector<int> steps_;
    int slower_from_;
    std::size_t count_ = 0;
    int number_ = 0;
  };
  std::map<int, double> times;
  std::atomic<bool> ended = false;
  auto input = run_feed("QTM", [&] { return std::make_unique<Stepping>(steps, slower_from); }, {});
  const double rate = input->rate();
  input->start([&](const InputFrame& frame, Clock::time_point) {
    const auto& points = std::get<PointFrame>(frame);
    const int number = std::lround(points.points.at(0).x());
    times[number] = points.stamp.index / rate;
    if (number > 850) ended = true;
  });
  EXPECT_TRUE(eventually([&] { return ended.load(); }));
  input.reset();
  return {rate, times};
}

TEST(FeedSteps, UnevenOnesKeepEveryFrameAtItsOwnTime) {
  std::vector<int> later_uneven(30, 2);
  later_uneven.push_back(3);
  for (const auto& [steps, wanted_rate, slack_s] : {std::tuple{std::vector{2, 3}, 120.0, 1e-9},
                                                    {{2, 2}, 60, 1e-9},
                                                    {later_uneven, 60, 0.0084}}) {
    const auto [rate, times] = server_times_of(steps);
    EXPECT_EQ(rate, wanted_rate);
    EXPECT_GT(times.size(), 300);
    for (const auto& [number, time_s] : times)
      ASSERT_NEAR(time_s, (number - times.begin()->first) / 120.0, slack_s);
  }
}

TEST(FeedSteps, AfterAChangeOfRateFramesArePlacedByTheirTimes) {
  const auto [rate, times] = server_times_of({1, 1}, 100);
  EXPECT_EQ(rate, 120);
  EXPECT_NEAR(times.at(800) - times.at(200), 6, 0.0084);
}

TEST_F(Feeds, QtmDrivesTheActorAndIsDialledAgain) {
  const Ipv4Socket door(SOCK_STREAM);
  const Address address = door.bind_anywhere();
  EXPECT_THAT(run_sinew({"serve", "--qtm", address.text(), "--listen", "127.0.0.1:0"}).err,
              HasSubstr("QTM at " + address.text() + ": cannot connect"));
  listen(door.descriptor(), 1);
  const std::jthread qtm([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      if (door.wait(20)) be_qtm(accept(door.descriptor(), nullptr, nullptr), stop);
    }
  });
  serve(run_feed("QTM", std::bind_front(open_qtm, address), {}));
  expect_the_performer_and_a_return();
  stop();
}

TEST(NatNet, EveryVersionGivesTheMeasuredPointsAndACutFrameIsRefused) {
  const std::vector<Vec3> points{{1, 2, 3}, {4, 5, 6}};
  for (const natnet::Version version :
       {natnet::Version{3, 0}, {3, 1}, {4, 0}, {4, 1}, {4, 2}, {4, 5}}) {
    const std::string payload = natnet_frame(60, points, version).substr(4);
    const FedFrame frame = natnet::decode_frame(payload, version);
    EXPECT_EQ(std::tie(frame.number, frame.time_s, frame.points), std::tuple(60, 0.5, points));
    for (std::size_t size = 0; size + 40 < payload.size(); ++size) {
      EXPECT_THROW(natnet::decode_frame(payload.substr(0, size), version), std::invalid_argument);
    }
  }
}

// The UDP payloads in a pcapng file of Ethernet frames.
std::vector<std::string> datagrams_in(const std::string& capture) {
  constexpr std::size_t kEthernetIpAndUdp = 42;
  std::vector<std::string> datagrams;
  for (std::size_t at = 0; at < capture.size();) {
    PacketReader block(std::string_view(capture).substr(at));
    const bool is_packet = block.count() == 6;
    at += block.count();
    if (!is_packet) continue;
    block.take(12);
    const std::size_t size = block.count();
    block.count();
    if (size >= kEthernetIpAndUdp + 4)
      datagrams.emplace_back(block.take(size).substr(kEthernetIpAndUdp));
  }
  return datagrams;
}

TEST(NatNet, RealTrafficDecodesAsOptiTracksOwnClientPrintedIt) {
  SKIP_WITHOUT_DATA();
  std::map<std::int64_t, FedFrame> frames;
  natnet::ServerInfo info;
  for (const std::string& packet : datagrams_in(contents(data_file("live/traffic.pcapng")))) {
    if (const auto payload = natnet::payload_of(packet, natnet::Message::kServerInfo))
      info = natnet::decode_server_info(*payload);
    if (const auto payload = natnet::payload_of(packet, natnet::Message::kFrame)) {
      const FedFrame frame = natnet::decode_frame(*payload, {3, 0});
      frames[frame.number] = frame;
    }
  }
  EXPECT_EQ(std::tie(info.application, info.version.major, info.data_port),
            std::tuple("Motive", 3, 1511));
  EXPECT_EQ(info.group, (std::array<unsigned char, 4>{239, 255, 42, 99}));
  EXPECT_EQ(frames.size(), 518);
  std::istringstream printout(contents(data_file("live/SampleClient_output.txt")));
  const std::regex measured(R"(Occluded=0.*ModelSolved=0.*pos=(.*),(.*),(.*)\])");
  std::int64_t number = 0;
  int checked = 0;
  for (std::string line; std::getline(printout, line);) {
    if (line.starts_with("FrameID : ")) number = std::stol(line.substr(10));
    std::smatch found;
    if (!line.starts_with("Labeled Marker [") || !frames.contains(number) ||
        !std::regex_search(line, found, measured))
      continue;
    const Vec3 printed(std::stod(found[1]), std::stod(found[2]), std::stod(found[3]));
    const auto is_it = [&](const Vec3& point) {
      return (point - printed).cwiseAbs().maxCoeff() < 0.0051;
    };
    EXPECT_EQ(std::ranges::count_if(frames[number].points, is_it), 1) << line;
    ++checked;
  }
  EXPECT_GT(checked, 1000);
  EXPECT_EQ(frames[162734].points.size(), 6);
}

}  // namespace
}  // namespace sinew::test
