#include "server/relay/gateway.hpp"

#include <fmt/core.h>

#include "tests/service/certificate.hpp"
#include "tests/service/service.hpp"

namespace sinew::test {
namespace {

std::uint16_t free_port() { return parse_address(RawSocket().address()).port; }

class Gateways : public ServiceTest {
 protected:
  Gateways() {
    options.nats.url = fmt::format("nats://127.0.0.1:{}", nats_port);
    token = add_token({"watch", "review", "operate"});
    start_nats();
    serve();
  }

  void start_nats(const std::string& settings = "debug: false") {
    nats.reset();
    nats.emplace(std::vector<std::string>{"/usr/sbin/nats-server", "-a", "127.0.0.1", "-p",
                                          std::to_string(nats_port), "-c",
                                          scratch.write("nats.conf", settings + "\n")});
  }

  void await_nats_notice(const std::string& words) const {
    Spectator(link).until([&](const v1::Update& update) {
      return std::ranges::any_of(update.status().notices(), [&](const v1::Notice& notice) {
        return notice.kind() == "nats_down" && notice.text().find(words) != std::string::npos;
      });
    });
  }

  static bool is_healthy(const ServerLink& gateway) {
    try {
      return client::http_request(gateway, "/healthz").status == 200;
    } catch (const client::ConnectionError&) {
      return false;
    }
  }

  ServerLink reach(const std::string& url) const {
    const ServerLink gateway = parse_watch_url(url + "?token=" + token);
    EXPECT_TRUE(eventually([&] { return is_healthy(gateway); }));
    return gateway;
  }

  std::uint16_t nats_port = free_port();
  std::optional<Process> nats;
};

TEST_F(Gateways, ViewersGoOnAfterNatsOrAnotherGatewayIsKilled) {
  const Gateway gateway(Address{.port = 0}, options.nats);
  const ServerLink near = reach(gateway.url());
  Spectator viewer(near, "skins=true");
  const v1::Frame frame = viewer.frame();
  EXPECT_NEAR(frame.actors(0).markers(3).position().z(),
              take.markers.at(frame.index() % 240, 3)->z(), 1e-6);
  EXPECT_FALSE(viewer.scene.actors(0).character().skin().positions().empty());

  std::optional<Process> other(std::vector<std::string>{
      program("sinew"), "gateway", "--nats", options.nats.url, "--listen", "127.0.0.1:0"});
  Spectator doomed(reach(other->first_line()));
  doomed.frame();
  command(R"({"start_take": {"name": "through"}})");
  other.reset();
  EXPECT_THROW(doomed.until([](const auto&) { return false; }), client::ConnectionError);

  nats.reset();
  viewer.await_notice("stage_lost");
  EXPECT_FALSE(is_healthy(near));
  Spectator local(link);
  local.await_notice("nats_down");
  command(R"({"set_character": {"character": "brute"}})");
  const std::uint32_t missed = local.frame().index();
  start_nats();
  viewer.await_notice("stage_lost", false);
  viewer.until([&](const auto& update) { return update.frame().index() > missed + 20; });
  EXPECT_EQ(viewer.scene.actors(0).character().name(), "Brute");
  EXPECT_EQ(command(R"({"stop_take": {}})").warning(), "");

  take.actor.name = "Returned";
  serve();
  viewer.until([&](const auto& update) {
    return update.has_frame() && viewer.scene.actors(0).name() == "Returned";
  });
}

TEST_F(Gateways, BehindAnHttpsProxyItPlaysTakesAndKeepsTheRights) {
  record("a", 150);
  const Gateway gateway(Address{.port = 0}, options.nats);
  const Certificate certificate(scratch);
  const Trust trust(certificate);
  const std::uint16_t port = free_port();
  std::string site = contents(SINEW_SOURCE_DIR "/deploy/nginx-location.conf");
  site.replace(site.find(Address().text()), Address().text().size(),
               parse_watch_url(gateway.url()).text());
  std::string temporary;
  for (const char* kind : {"client_body", "proxy", "fastcgi", "uwsgi", "scgi"})
    temporary += fmt::format("{}_temp_path .;", kind);
  const auto settings =
      scratch.write("nginx.conf", fmt::format("daemon off; master_process off; pid pid; events "
                                              "{{}} http {{ access_log off; {} server {{ "
                                              "listen 127.0.0.1:{} ssl; ssl_certificate chain.pem; "
                                              "ssl_certificate_key key.pem;\n{} }} }}",
                                              temporary, port, site));
  const Process proxy({"/usr/sbin/nginx", "-p", scratch.path(), "-e", "stderr", "-c", settings});
  ServerLink far = reach(fmt::format("https://127.0.0.1:{}/sinew", port));

  Spectator player(far, "take=a&character=sprinter&frame=100");
  player.frame(frames_in("a") - 1);
  EXPECT_EQ(player.scene.actors(0).character().name(), "Sprinter");
  EXPECT_EQ(client::http_request(far, "/v1/takes/a/file").body, contents(path_of("a")));
  EXPECT_EQ(order(far, R"({"add_note": {"take": "a", "text": "from afar"}})").error(), "");
  EXPECT_EQ(TakeFile(path_of("a")).remarks().at(0).author(), "desk");
  EXPECT_THAT(order(far, R"({"start_take": {}})").error(), HasSubstr("operate"));
  Spectator follower(far, "review=true");
  command(R"({"review": {"take": "a", "frame": 42, "paused": true}})");
  follower.frame(42);

  const v1::Answer shared = command(R"({"share": {"live": true, "seconds": 600}})");
  far.token = shared.token();
  Spectator guest(far);
  guest.frame();
  EXPECT_EQ(client::http_request(far, "/v1/takes/a").status, 403);
  command(R"({"revoke": {"id": ")" + shared.tokens(0).id() + "\"}}");
  EXPECT_THROW(guest.until([](const auto&) { return false; }), client::Refused);
  far.token.clear();
  EXPECT_THROW(Spectator(far).frame(), client::Refused);
}

TEST_F(Gateways, AnOperatorSharesALinkThatHasNoneOfTheirRights) {
  record("a", 150);
  command(R"({"add_note": {"take": "a", "text": "private"}})");
  const Gateway gateway(Address{.port = 0}, options.nats);
  const ServerLink far = reach(gateway.url());
  const ServerLink guest = shared_by(far, R"("takes": ["a"])");
  EXPECT_THAT(access_of(with_token(guest.token)).rights(), testing::ElementsAre("watch"));
  Spectator(guest, "take=a").frame();
  const client::HttpReply file = client::http_request(guest, "/v1/takes/a/file");
  EXPECT_EQ(TakeFile(scratch.write("got.sinew", file.body)).frame_count(), frames_in("a"));
  EXPECT_EQ(file.body.find("private"), std::string::npos);
  EXPECT_EQ(client::http_request(far, kControlRoute, R"({"list_tokens": {}})").status, 403);
}

TEST_F(Gateways, TheGivenCertificatesReplaceThoseOfTheSystem) {
  const Scratch elsewhere;
  const Certificate own(scratch);
  const Certificate other(elsewhere);
  const Trust by_the_system(own);
  start_nats(fmt::format(R"(tls {{ cert_file: "{}", key_file: "{}" }})", own.chain.string(),
                         own.key.string()));
  options.nats.url = fmt::format("tls://127.0.0.1:{}", nats_port);
  options.nats.trusted_certificates = other.chain;
  serve();
  await_nats_notice("self-signed certificate");

  options.nats.trusted_certificates = own.chain;
  serve();
  const Gateway trusts_the_system(Address{.port = 0}, {options.nats.url});
  Spectator(reach(trusts_the_system.url())).frame();

  options.nats.url = fmt::format("tls://localhost:{}", nats_port);
  serve();
  await_nats_notice("hostname mismatch");
}

TEST_F(Gateways, ASubjectThatNatsRefusesIsNamedAndTheDocumentedOnesAreEnough) {
  const auto permit = [&](const char* publish, const char* subscribe) {
    start_nats(
        fmt::format("authorization {{ users = [{{ user: u, password: p, permissions: {{ publish: "
                    "[{}], subscribe: [{}] }} }}] }}",
                    publish, subscribe));
  };
  const char* const both = R"("sinew.stage.>", "_INBOX.>")";
  options.nats.url = fmt::format("nats://u:p@127.0.0.1:{}", nats_port);
  permit(both, R"("other")");
  serve();
  await_nats_notice(R"(Subscription to "sinew.stage.v1.ask")");
  permit(R"("other")", both);
  await_nats_notice(R"(Publish to "sinew.stage.v1.live")");
  permit(R"("sinew.stage.>")", both);
  {
    const Process asker(
        {program("sinew"), "gateway", "--nats", options.nats.url, "--listen", "127.0.0.1:0"});
    await_nats_notice(R"(Publish to "_INBOX.)");
  }
  permit(both, both);
  const Gateway gateway(Address{.port = 0}, options.nats);
  Spectator(reach(gateway.url())).frame();
}

}  // namespace
}  // namespace sinew::test
