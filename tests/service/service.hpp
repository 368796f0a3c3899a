#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <thread>

#include "client/control_client.hpp"
#include "client/watch_client.hpp"
#include "formats/take/take_file.hpp"
#include "server/inputs/playback.hpp"
#include "server/service.hpp"
#include "tests/support/process.hpp"
#include "tests/support/raw_socket.hpp"
#include "tests/support/synthetic_take.hpp"

namespace sinew::test {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::ThrowsMessage;

inline bool eventually(const std::function<bool()>& holds) {
  for (const double end_s = steady_seconds() + 40; steady_seconds() < end_s;) {
    if (holds()) return true;
    std::this_thread::sleep_for(10ms);
  }
  return false;
}

// A viewer that reads until something comes.
class Spectator {
 public:
  explicit Spectator(const ServerLink& server, std::string_view query = {})
      : client_(server, query) {}

  v1::Update until(const std::function<bool(const v1::Update&)>& wanted) {
    for (const double end_s = steady_seconds() + 40; steady_seconds() < end_s;) {
      const std::optional<std::string> message = client_.receive(100ms);
      v1::Update update;
      if (!message || !parse_bytes(*message, update)) continue;
      if (update.has_scene()) scene = update.scene();
      if (update.has_playback()) playback = update.playback();
      if (wanted(update)) return update;
    }
    throw std::logic_error("it never came");
  }
  v1::Frame frame() { return until(&v1::Update::has_frame).frame(); }
  v1::Frame frame(std::uint32_t index) {
    return until([&](const auto& update) {
             return update.has_frame() && update.frame().index() == index;
           })
        .frame();
  }
  // It may have overtaken the last frames, and so be here already.
  void await_playback(const std::function<bool(const v1::Playback&)>& wanted) {
    if (!wanted(playback)) until([&](const v1::Update&) { return wanted(playback); });
  }
  void await_notice(const std::string& kind, bool stands = true) {
    until([&](const v1::Update& update) {
      return update.has_status() &&
             (std::ranges::count(update.status().notices(), kind, &v1::Notice::kind) > 0) == stands;
    });
  }
  void steer(const std::string& json) {
    v1::ViewerMessage message;
    parse_json(json, *message.mutable_steer());
    client_.send(message.SerializeAsString());
  }

  v1::Scene scene;
  v1::Playback playback;

 private:
  client::WatchClient client_;
};

inline v1::Answer order(const ServerLink& server, const std::string& json) {
  v1::Answer answer;
  parse_json(client::http_request(server, kControlRoute, json).body, answer);
  return answer;
}

inline v1::Access access_of(const ServerLink& holder) {
  v1::Access access;
  parse_json(client::http_request(holder, kAccessRoute).body, access);
  return access;
}

// A service in this process, which loops two seconds of the performer.
class ServiceTest : public testing::Test {
 protected:
  ServiceTest() {
    options.takes.folder = scratch / "takes";
    options.takes.rescue_folders = {scratch / "sinew/rescued"};
  }

  void serve(std::unique_ptr<Input> input = {}) {
    stop();
    service.emplace(options);
    Show show{.name = "walk", .input = input ? std::move(input) : play_markers({take.markers})};
    show.setup.actors = {take.actor};
    show.setup.casting.common = service->catalog().character("mannequin");
    service->start(std::move(show));
    link = with_token(token);
    tender_ = std::jthread([this](const std::stop_token& ended) {
      service->serve_until([&] { return ended.stop_requested(); });
    });
  }
  void stop() {
    tender_ = {};
    service.reset();
  }

  ServerLink with_token(const std::string& other) const {
    return parse_watch_url(service->url() + "?token=" + other);
  }

  std::string add_token(const std::vector<std::string>& rights) {
    v1::Access access = full_access();
    access.set_name("desk");
    access.mutable_rights()->Assign(rights.begin(), rights.end());
    return Tokens(options.entrance.tokens = scratch / "tokens.toml").add(access);
  }

  v1::Answer command(const std::string& json) const {
    v1::Answer answer = order(link, json);
    EXPECT_EQ(answer.error(), "") << json;
    return answer;
  }

  std::filesystem::path path_of(const std::string& name) const {
    return options.takes.folder / (name + ".sinew");
  }

  std::int64_t frames_in(const std::string& name) const {
    try {
      return TakeFile(path_of(name)).frame_count();
    } catch (const FileError&) {
      return 0;
    }
  }

  // Returns the name that it got.
  std::string record(const std::string& name, int frames) const {
    const std::string got = command(R"({"start_take": {"name": ")" + name + "\"}}").take();
    EXPECT_TRUE(eventually([&] { return frames_in(got) >= frames; }));
    EXPECT_EQ(command(R"({"stop_take": {}})").warning(), "");
    return got;
  }

  // A link that `giver` makes with the fields of a Share, for ten minutes.
  static ServerLink shared_by(ServerLink giver, const std::string& fields) {
    const v1::Answer answer = order(giver, R"({"share": {"seconds": 600, )" + fields + "}}");
    EXPECT_EQ(answer.error(), "") << fields;
    giver.token = answer.token();
    return giver;
  }

  Scratch scratch;
  SyntheticTake take{2, 120};
  ServiceOptions options{Address{.port = 0}};
  std::string token;
  std::optional<Service> service;
  ServerLink link;

 private:
  std::jthread tender_;
};

}  // namespace sinew::test
