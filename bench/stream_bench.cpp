// Usage: stream_bench [SOAK_SECONDS]
// Loads a recording service on loopback. Alone it measures the delay from the last centroid to a
// viewer, up to 2,000 viewers beside a bare loop of socket writes, and 300 who each play a take.
// With a time it soaks, and prints its memory. The times are by the wall clock, so it needs a quiet
// machine.

#include <fmt/core.h>
#include <netinet/tcp.h>
#include <spdlog/spdlog.h>
#include <sys/epoll.h>
#include <unistd.h>

#include <atomic>
#include <deque>

#include "bench/bench_main.hpp"
#include "bench/crowd.hpp"
#include "client/watch_client.hpp"
#include "core/math/statistics.hpp"
#include "platform/this_process.hpp"
#include "proto/ingest.hpp"
#include "server/inputs/camera_input.hpp"
#include "server/service.hpp"
#include "sim/cameras/point_score.hpp"
#include "tests/support/ipv4_socket.hpp"

namespace sinew {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kNodeCount = 8;
constexpr std::size_t kViewerCount = 1000;

// Camera nodes send one actor's centroids, forward and backward by turns, to a service.
class LoadedServer {
 public:
  explicit LoadedServer(const std::filesystem::path& takes) : service_(options_with(takes)) {
    Show show;
    show.setup.rig = build_volume(crowd_.scenes, {kNodeCount});
    footage_ = Film(show.setup.rig, crowd_.scenes, Crowd::kRate).ideal_footage(0.05);
    for (Camera& camera : show.setup.rig.cameras) {
      camera.source = "node";
      camera.capture.rate = Crowd::kRate;
    }
    rig_ = show.setup.rig;
    show.setup.actors = crowd_.actors;
    show.setup.casting.common = service_.catalog().character("mannequin");
    show.input = open_cameras(rig_);
    service_.start(std::move(show));
    tender_ = std::jthread([this](const std::stop_token& stop) {
      service_.serve_until([&] { return stop.stop_requested(); });
    });
    for (std::size_t camera = 0; camera < kNodeCount; ++camera) plug_in(camera);
  }

  ServerLink link() const { return parse_watch_url(service_.url()); }

  double metric(const std::string& name) const {
    const std::string text = client::http_request(link(), "/metrics").body;
    return std::stod(text.substr(text.find("\n" + name + " ") + name.size() + 2));
  }

  void unplug(std::size_t camera) { nodes_[camera].reset(); }
  void plug_in(std::size_t camera) {
    client::SocketClient& node = nodes_[camera].emplace(link(), kIngestRoute);
    while (!node.is_open()) node.receive(1ms);
    const Lens& lens = rig_.cameras[camera].lens;
    node.send(encode(NodeMessage{steady_seconds(), rig_.cameras[camera].name}));
    node.send(encode(
        NodeMessage{steady_seconds(), {}, CameraOpened{lens.width, lens.height, Crowd::kRate}}));
  }

  // Waits for the next frame's time, and returns when its last image left.
  double send_frame() {
    const auto due = static_cast<std::int64_t>((steady_seconds() - start_s_) * Crowd::kRate) + 1;
    const double due_s = start_s_ + due / Crowd::kRate;
    sleep_until_steady(due_s, {});
    const auto last = std::ssize(crowd_.scenes) - 1;
    double sent_s = 0;
    for (std::size_t camera = 0; camera < kNodeCount; ++camera) {
      if (!nodes_[camera]) continue;
      const Exposure exposure{due_s, due,
                              footage_[camera][std::abs(due % (2 * last) - last)].centroids};
      std::string message = encode(NodeMessage{steady_seconds(), {}, SpottedImage{exposure}});
      sent_s = steady_seconds();
      nodes_[camera]->send(std::move(message));
    }
    return sent_s;
  }

 private:
  static ServiceOptions options_with(const std::filesystem::path& takes) {
    ServiceOptions options(Address{.port = 0});
    options.takes.folder = takes;
    options.record = true;
    return options;
  }

  Crowd crowd_{1, 600};
  Rig rig_;
  Footage footage_;
  Service service_;
  std::jthread tender_;
  std::array<std::optional<client::SocketClient>, kNodeCount> nodes_;
  double start_s_ = steady_seconds();
};

// Sockets whose bytes one thread reads and counts, at as little cost as can be.
class Drains {
 public:
  ~Drains() {
    reader_ = {};
    close(epoll_);
  }

  void add(const Address& server, const std::string& request, bool reads) {
    const test::Ipv4Socket& socket = sockets_.emplace_back(SOCK_STREAM);
    const int small = 16384;
    if (!reads) setsockopt(socket.descriptor(), SOL_SOCKET, SO_RCVBUF, &small, sizeof(small));
    socket.connect_and_send(server, request);
    epoll_event event{EPOLLIN, {.fd = socket.descriptor()}};
    if (reads) epoll_ctl(epoll_, EPOLL_CTL_ADD, socket.descriptor(), &event);
  }
  void drop_oldest() { sockets_.pop_front(); }
  double bytes() const { return bytes_; }
  // Of the whole process but for the reading.
  double others_cpu_s() const { return 1.0 * std::clock() / CLOCKS_PER_SEC - cpu_s_; }

 private:
  void read(const std::stop_token& stop) {
    std::vector<epoll_event> events(2 * kViewerCount);
    std::vector<char> buffer(1U << 16U);
    while (!stop.stop_requested()) {
      const int count = epoll_wait(epoll_, events.data(), std::ssize(events), 0);
      for (int i = 0; i < count; ++i) {
        bytes_ += std::max<ssize_t>(
            recv(events[i].data.fd, buffer.data(), buffer.size(), MSG_DONTWAIT), 0);
      }
      cpu_s_ = cpu_seconds();
      std::this_thread::sleep_for(20ms);
    }
  }

  int epoll_ = epoll_create1(EPOLL_CLOEXEC);
  std::deque<test::Ipv4Socket> sockets_;
  std::atomic<std::size_t> bytes_ = 0;
  std::atomic<double> cpu_s_ = 0;
  std::jthread reader_{[this](const std::stop_token& stop) { read(stop); }};
};

std::string watch_request(const std::string& query) {
  return "GET /v1/watch?" + query +
         " HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
         "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n";
}

// Returns the size of a frame without markers, with its WebSocket header.
double measure_delay(LoadedServer& server) {
  client::WatchClient viewer(server.link(), "markers=false");
  StreamDecoder decoder;
  std::vector<double> delays_ms;
  Spread bytes;
  for (int frame = -240; frame < 1200; ++frame) {
    while (const auto stale = viewer.receive(1ms)) decoder.decode(*stale);
    const double sent_s = server.send_frame();
    while (const auto message = viewer.receive(100ms)) {
      const double delay_ms = 1e3 * (steady_seconds() - sent_s);
      const StreamDecoder::Update update = decoder.decode(*message);
      const auto* shown = std::get_if<StreamFrame>(&update);
      if (shown == nullptr) continue;
      if (frame >= 0 && shown->actors[0].tracked) {
        delays_ms.push_back(delay_ms);
        bytes.add(message->size() + 4.0);
      }
      break;
    }
  }
  fmt::print(
      "last centroid to a viewer: {:.2f} ms median, {:.2f} ms at the 99th percentile, in {} "
      "frames\n",
      median(delays_ms), quantile(delays_ms, 0.99), delays_ms.size());
  return bytes.mean();
}

double bare_writes_a_second(std::size_t bytes) {
  const test::Ipv4Socket door(SOCK_STREAM);
  const Address place = door.bind_anywhere();
  listen(door.descriptor(), 1);
  Drains readers;
  std::vector<int> sockets(kViewerCount * 9 / 10);
  for (int& socket : sockets) {
    readers.add(place, "", true);
    socket = accept(door.descriptor(), nullptr, nullptr);
    const int yes = 1;
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof(yes));
  }
  const std::string message(bytes, 'x');
  const double start_s = steady_seconds();
  while (steady_seconds() < start_s + 3) {
    for (const int socket : sockets) send(socket, message.data(), bytes, MSG_NOSIGNAL);
  }
  std::ranges::for_each(sockets, close);
  return readers.bytes() / bytes / (steady_seconds() - start_s);
}

double measure_viewers(LoadedServer& server, std::size_t count, int rate, double frame_bytes) {
  while (server.metric("sinew_viewers") > 0) server.send_frame();
  Drains viewers;
  for (std::size_t i = 0; i < count; ++i) {
    viewers.add(server.link(), watch_request(fmt::format("markers=false&rate={}", rate)),
                i % 10 != 0);
    if (i % 20 == 0) server.send_frame();
  }
  for (int frame = 0; frame < 240; ++frame) server.send_frame();
  const double dropped = server.metric("sinew_frames_dropped_total");
  const double published = server.metric("sinew_frames_total");
  const double bytes = viewers.bytes();
  const double start_s = steady_seconds();
  constexpr int kFrames = 1200;
  for (int frame = 0; frame < kFrames; ++frame) server.send_frame();
  const double delivered = (viewers.bytes() - bytes) / frame_bytes / (steady_seconds() - start_s);
  std::this_thread::sleep_for(100ms);
  fmt::print(
      "{:g} viewers ask for {} Hz, a tenth stalled: the rest get {:.1f} Hz; the server published "
      "{:g} of {} frames and dropped {:g}\n",
      server.metric("sinew_viewers"), rate, delivered / (0.9 * count),
      server.metric("sinew_frames_total") - published, kFrames,
      server.metric("sinew_frames_dropped_total") - dropped);
  return delivered;
}

// Each has a copy of the take, so that they share nothing.
void measure_playback(const std::filesystem::path& takes, double frame_bytes) {
  constexpr int kPlayers = 300;
  ServiceOptions options(Address{.port = 0});
  options.takes.folder = takes;
  Service service(options);
  service.start({});
  Drains viewers;
  for (int i = 0; i < kPlayers; ++i) {
    const std::string name = "copy" + std::to_string(i);
    create_hard_link(takes / "take_001.sinew", takes / (name + ".sinew"));
    viewers.add(parse_watch_url(service.url()),
                watch_request(fmt::format("take={}&frame={}&loop=true&markers=false&rate=60", name,
                                          300 + 7 * i)),
                true);
  }
  std::this_thread::sleep_for(5s);
  const Vec3 before(viewers.bytes(), viewers.others_cpu_s(), steady_seconds());
  std::this_thread::sleep_for(8s);
  const Vec3 spent = Vec3(viewers.bytes(), viewers.others_cpu_s(), steady_seconds()) - before;
  fmt::print(
      "{} viewers each play a take of their own, and get {:.1f} of 60 Hz from {:.2f} cores\n",
      kPlayers, spent[0] / frame_bytes / spent[2] / kPlayers, spent[1] / spent[2]);
}

void soak(LoadedServer& server, double seconds) {
  const std::array queries{"rate=30", "markers=false&skins=true", "format=json&rate=5",
                           "take=take_001&character=brute&loop=true&rate=30", "rate=60"};
  constexpr std::size_t kPresent = 20;
  Drains viewers;
  const double start_s = steady_seconds();
  double print_s = 0;
  for (std::size_t turn = 0; steady_seconds() < start_s + seconds; ++turn) {
    viewers.add(server.link(), watch_request(queries[turn % queries.size()]), turn % 7 != 0);
    if (turn >= kPresent) viewers.drop_oldest();
    if (turn % 20 == 5) server.unplug(turn / 20 % kNodeCount);
    if (turn % 20 == 10) server.plug_in(turn / 20 % kNodeCount);
    for (int frame = 0; frame < 30; ++frame) server.send_frame();
    if (steady_seconds() < start_s + print_s) continue;
    fmt::print("{:4.0f} s: {:.1f} MB, after {} viewers\n", print_s,
               1e-6 * server.metric("process_resident_memory_bytes"), turn + 1);
    std::ignore = std::fflush(stdout);
    print_s += (seconds - 1) / 10;
  }
}

void load_server(const std::filesystem::path& takes, double soak_s) {
  std::optional<LoadedServer> server(takes);
  if (soak_s > 0) {
    soak(*server, soak_s);
    return;
  }
  const double frame_bytes = measure_delay(*server);
  const std::array delivered{measure_viewers(*server, kViewerCount, 120, frame_bytes),
                             measure_viewers(*server, 2 * kViewerCount, 60, frame_bytes),
                             measure_viewers(*server, 2 * kViewerCount, 120, frame_bytes)};
  server.reset();
  const double bare = bare_writes_a_second(std::lround(frame_bytes));
  fmt::print("a bare loop writes {:.0f} messages of {:.0f} bytes a second; the server's rates are",
             bare, frame_bytes);
  for (const double rate : delivered) fmt::print(" {:.0f}%", 100 * rate / bare);
  fmt::print(" of that\n");
  measure_playback(takes, frame_bytes);
}

}  // namespace
}  // namespace sinew

int main(int argc, char** argv) {
  spdlog::set_level(spdlog::level::err);
  return sinew::bench_main(argc, argv, {"[SOAK_SECONDS]", 0, 1}, [](const auto& words) {
    sinew::load_server(sinew::BenchFolder().path(), words[0].empty() ? 0 : std::stod(words[0]));
  });
}
