#include <list>

#include "tests/service/certificate.hpp"
#include "tests/service/service.hpp"

namespace sinew::test {
namespace {

class Access : public ServiceTest {
 protected:
  Access() { token = add_token({"watch", "review", "operate"}); }

  ServerLink share(std::vector<std::string> words) const {
    words.insert(words.begin(), {"share", "--server", service->url() + "?token=" + token});
    const Outcome outcome = run_sinew(words);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return parse_watch_url(outcome.out.substr(0, outcome.out.find('\n')));
  }

  static void watch_for_good(Spectator& viewer) {
    viewer.until([](const auto&) { return false; });
  }
};

TEST_F(Access, EachRightOpensItsOwnRoutesAlone) {
  serve();
  record("a", 5);
  const std::string note = R"({"add_note": {"take": "a", "text": "x"}})";
  for (const std::string right : {"watch", "review", "operate", "camera"}) {
    const ServerLink holder = with_token(add_token({right}));
    const auto status = [&](const char* needed) { return right == needed ? 200 : 403; };
    EXPECT_EQ(client::http_request(holder, "/v1/takes").status, status("watch"));
    EXPECT_EQ(client::http_request(holder, "/metrics").status, status("watch"));
    EXPECT_EQ(client::http_request(holder, kControlRoute, note).status, status("review"));
    EXPECT_EQ(client::http_request(holder, kControlRoute, R"({"list_tokens": {}})").status,
              status("operate"));
    if (right == "watch") continue;
    EXPECT_THROW(Spectator(holder).frame(), client::Refused);
  }
  for (const char* wrong : {"", "0123"}) {
    EXPECT_EQ(client::http_request(with_token(wrong), "/v1/takes").status, 401);
    EXPECT_EQ(client::http_request(with_token(wrong), "/healthz").status, 200);
  }
  EXPECT_THAT(contents(options.entrance.tokens), testing::Not(HasSubstr(token)));
}

TEST_F(Access, OnlyACameraTokenSendsCentroids) {
  const std::string camera = add_token({"camera"});
  const auto rig = scratch.write("rig.toml", R"(
    a = { size = [64, 64], matrix = [[99,0,32],[0,99,32],[0,0,1]], distortions = [0,0,0,0], rotation = [0,0,0], translation = [0,0,3], source = "node", rate = 50 }
    b = { size = [64, 64], matrix = [[99,0,32],[0,99,32],[0,0,1]], distortions = [0,0,0,0], rotation = [0,1,0], translation = [0,0,3], source = "node", rate = 50 })");
  Process server({program("sinew"), "serve", "--rig", rig, "--listen", "127.0.0.1:0", "--tokens",
                  options.entrance.tokens});
  const auto opens = [&](const std::string& held) {
    client::SocketClient node(parse_watch_url(server.first_line() + "?token=" + held),
                              kIngestRoute);
    while (!node.is_open()) node.receive(10ms);
  };
  EXPECT_NO_THROW(opens(camera));
  EXPECT_THROW(opens(token), client::Refused);
}

TEST_F(Access, ALinkShowsOnlyItsTakesUntilItIsRevokedOrExpires) {
  serve();
  record("a b", 20);
  record("secret", 5);
  const ServerLink guest = share({"a b"});
  Spectator viewer(guest);
  viewer.frame();
  EXPECT_EQ(viewer.scene.name(), "a b");
  EXPECT_THAT(client::http_request(guest, "/v1/takes").body, testing::Not(HasSubstr("secret")));
  EXPECT_EQ(client::http_request(guest, "/v1/takes/secret/file").status, 403);
  EXPECT_THROW(Spectator(with_token(guest.token)).frame(), client::Refused);
  viewer.steer(R"({"take": "secret"})");
  viewer.await_playback([](const auto& state) { return !state.error().empty(); });
  EXPECT_EQ(viewer.playback.take(), "a b");
  command(R"({"review": {"take": "secret"}})");
  EXPECT_THAT(Spectator(with_token(guest.token), "review=true")
                  .until(&v1::Update::has_playback)
                  .playback()
                  .error(),
              HasSubstr("not for"));

  const std::string id =
      nlohmann::json::parse(client::http_request(guest, "/v1/access").body)["id"];
  EXPECT_EQ(run_sinew({"token", "revoke", id, "--tokens", options.entrance.tokens}).status, 0);
  EXPECT_THAT([&] { watch_for_good(viewer); },
              ThrowsMessage<client::Refused>(HasSubstr("revoked")));
  Spectator brief(share({"--expires", "1s"}));
  EXPECT_THAT([&] { watch_for_good(brief); }, ThrowsMessage<client::Refused>(HasSubstr("expired")));
}

TEST_F(Access, ABrokenFileOfTokensLetsNobodyInAndSendsNobodyAway) {
  serve();
  Spectator viewer(link);
  const std::uint32_t first = viewer.frame().index();
  scratch.write("tokens.toml", contents(options.entrance.tokens) + "right = 1\n");
  EXPECT_EQ(client::http_request(link, "/v1/takes").status, 503);
  viewer.until([&](const auto& update) { return update.frame().index() > first + 150; });
  EXPECT_THAT(run_sinew({"token", "list", "--tokens", options.entrance.tokens}).err,
              HasSubstr("tokens.toml: line 14"));
}

TEST_F(Access, TlsIsCheckedAgainstWhatIsTrustedAndTheName) {
  const Certificate certificate(scratch);
  options.entrance.web.certificate = certificate.chain;
  options.entrance.web.private_key = certificate.key;
  serve();
  EXPECT_THAT([&] { Spectator(link).frame(); },
              ThrowsMessage<client::Refused>(HasSubstr("not trusted")));
  const Trust trust(certificate);
  Spectator viewer(link, "skins=true");
  EXPECT_EQ(viewer.frame().actors_size(), 1);
  EXPECT_GT(viewer.scene.ByteSizeLong(), 100'000);
  EXPECT_THAT(client::http_request(link, "/metrics").body,
              HasSubstr("sinew_stage_seconds_count{stage=\"solve\"}"));
  link.host = "localhost";
  EXPECT_THAT([&] { Spectator(link).frame(); },
              ThrowsMessage<client::Refused>(HasSubstr("mismatch")));
}

TEST_F(Access, SettingsComeFromAFileAndFlagsWin) {
  take.write(scratch / "walk.c3d");
  const std::string start = "version = 1\n[serve]\nlisten = \"127.0.0.1:0\"\n";
  const auto settings = scratch.write(
      "sinew.toml",
      start + "rig = \"none.toml\"\ntokens = \"tokens.toml\"\ncharacter = [\"brute\"]\n");
  Process server(
      {program("sinew"), "serve", "--settings", settings, "--play", scratch / "walk.c3d"});
  Spectator viewer(parse_watch_url(server.first_line() + "?token=" + token));
  viewer.frame();
  EXPECT_EQ(viewer.scene.actors(0).character().name(), "Brute");
  EXPECT_EQ(client::http_request(parse_watch_url(server.first_line()), "/v1/takes").status, 401);
  for (const char* slip : {"recrod = \"x\"", "record_memory = -1", "up = \"north\""}) {
    const Outcome outcome =
        run_sinew({"serve", "--settings", scratch.write("bad.toml", start + slip)});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("bad.toml: line 4"));
  }
}

TEST_F(Access, TheExampleClientsAndWatchFollowTheStreamThroughARestart) {
  serve();
  const std::string url = service->url() + "?token=" + token;
  const std::string examples = SINEW_SOURCE_DIR "/docs/examples/";
  std::list<Process> clients;
  clients.emplace_back(
      std::vector<std::string>{"/usr/bin/python3", "-u", examples + "watch.py", url});
  clients.emplace_back(std::vector<std::string>{"/usr/bin/env", "NODE_PATH=/usr/share/nodejs",
                                                "node", examples + "watch.cjs", url});
  clients.emplace_back(std::vector<std::string>{program("sinew"), "watch", url, "--retry", "60"});
  for (const Process& client : clients) client.first_line();
  options.entrance.web.address.port = link.port;
  take.actor.name = "Returned";
  serve();
  for (const Process& client : clients) {
    EXPECT_TRUE(eventually([&] { return client.output().find("Returned") != std::string::npos; }));
  }
  EXPECT_THAT(clients.front().output(), testing::ContainsRegex("Returned: hips at 0\\.[89]"));
}

}  // namespace
}  // namespace sinew::test
