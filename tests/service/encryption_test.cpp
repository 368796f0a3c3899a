#include <gmock/gmock.h>

#include "server/net/web_server.hpp"
#include "server/relay/nats_link.hpp"
#include "tests/support/namespaces.hpp"

// Nothing here listens or connects.
namespace sinew::test {
namespace {

auto refuses_without(const char* option) {
  return testing::ThrowsMessage<std::invalid_argument>(
      testing::AllOf(testing::HasSubstr(option), testing::Not(testing::HasSubstr("secret"))));
}

TEST(Encryption, ListeningBeyondLoopbackNeedsTlsOrConsent) {
  Listening open(Address{"0.0.0.0", 0});
  open.allows_no_tls = true;
  EXPECT_THAT([&] { open.check(); }, refuses_without("--tokens"));
  open.guarded = true;
  EXPECT_NO_THROW(open.check());
  open.allows_no_tls = false;
  EXPECT_THAT([&] { const WebServer server(open); }, refuses_without("--no-tls"));
  open.certificate = "chain.pem";
  EXPECT_NO_THROW(open.check());
}

TEST(Encryption, NatsOnAnotherMachineNeedsTlsOrConsent) {
  for (const char* url : {"nats://nats.invalid:4222", "nats://me:secret@nats.invalid",
                          "nats://localhost:secret@nats.invalid:1", "nats://localhost.invalid"}) {
    EXPECT_THAT([&] { const NatsLink link({url}, "ask"); }, refuses_without("--nats-no-tls"))
        << url;
    EXPECT_NO_THROW(NatsLink({.url = url, .allows_no_tls = true}, "ask")) << url;
  }
  for (const char* url : {"tls://nats.invalid:4222", "nats://me:p@ss@localhost", "nats://[::1]:1"})
    EXPECT_NO_THROW(NatsLink({url}, "ask")) << url;
}

}  // namespace
}  // namespace sinew::test
