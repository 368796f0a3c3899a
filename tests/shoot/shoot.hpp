#pragma once

#include <csignal>

#include "server/net/sockets.hpp"
#include "sinew/v1/desk.pb.h"
#include "tests/service/service.hpp"
#include "tests/support/ipv4_socket.hpp"
#include "tests/support/signals.hpp"

namespace sinew::test {

inline Address free_port(int type) { return Ipv4Socket(type).bind_anywhere(); }

// The next that comes, or nothing after 20 s.
inline std::string next_datagram(UdpSocket& socket) {
  const auto datagram = socket.receive(20s);
  return datagram ? std::string(datagram->bytes.data(), datagram->bytes.size()) : "";
}

// `sinew serve` as a program of its own, which can be killed.
class StageTest : public testing::Test {
 protected:
  void serve(std::vector<std::string> words) {
    if (std::ranges::count(words, "--play") == 0)
      words.insert(words.end(), {"--play", take.write(scratch / "walk.c3d")});
    words.insert(words.begin(),
                 {program("sinew"), "serve", "--listen", listen, "--takes", takes.string()});
    link = parse_watch_url(server.emplace(std::move(words)).first_line());
    listen = Address{.port = link.port}.text();
  }
  void stop(int signal) {
    server->signal(signal);
    server->wait();
  }

  v1::Answer command(const std::string& json, std::string_view route = kControlRoute) const {
    v1::Answer answer = client::post_command(link, route, json);
    EXPECT_EQ(answer.error(), "") << json;
    return answer;
  }
  template <class Message>
  Message get(std::string_view route) const {
    Message message;
    parse_json(client::http_request(link, route).body, message);
    return message;
  }
  v1::Desk desk() const { return get<v1::Desk>(kDeskRoute); }
  void await_recorded(double seconds) const {
    ASSERT_TRUE(eventually([&] { return desk().recorded_s() >= seconds; }));
  }

  Scratch scratch;
  std::filesystem::path takes = scratch / "takes";
  SyntheticTake take{2, 120};
  std::string listen = "127.0.0.1:0";
  std::optional<Process> server;
  ServerLink link;
};

}  // namespace sinew::test
