#include "proto/address.hpp"
#include "platform/url.hpp"
#include "tests/support/namespaces.hpp"

#include <gtest/gtest.h>

namespace sinew::test {
namespace {

TEST(Address, EveryFormOfAUrlNamesTheSameStream) {
  for (const char* url : {"ws://stage:81/v1/watch", "ws://stage:81", "http://stage:81/", "stage:81",
                          "WS://Stage:81/v1/watch?format=json"}) {
    EXPECT_EQ(parse_watch_url(url).watch_url(), "ws://stage:81/v1/watch") << url;
  }
  EXPECT_EQ(parse_watch_url("ws://[::1]:9").text(), "[::1]:9");
  EXPECT_EQ(parse_watch_url("localhost").text(), "localhost:7420");
}

TEST(Address, ALinkKeepsItsProxyPathItsTokenAndWhatItAsksFor) {
  const ServerLink link =
      parse_watch_url("https://Gate.example/stage/?take=a%20b&token=T0&format=json#x");
  EXPECT_TRUE(link.tls);
  EXPECT_EQ(link.text(), "gate.example:443");
  EXPECT_EQ(link.token, "T0");
  EXPECT_EQ(link.target(kWatchRoute, "skins=true"), "/stage/v1/watch?skins=true&take=a%20b");
  EXPECT_EQ(query_value(link.query, "take"), "a b");
  EXPECT_EQ(percent_decoded(percent_encoded("é/%+ &") + "%4"), "é/%+ &%4");
}

TEST(Address, ATokenLeavesTheMachineUnencryptedOnlyIfTheUrlSaysSo) {
  EXPECT_TRUE(parse_watch_url("studio.example:81?token=T").tls);
  EXPECT_EQ(parse_watch_url("studio.example?token=T").port, 7420);
  EXPECT_FALSE(parse_watch_url("ws://studio.example:81?token=T").tls);
  EXPECT_FALSE(parse_watch_url("localhost:81?token=T").tls);
}

TEST(Address, RefusesWhatIsNoStream) {
  for (const char* url : {"", ":80", "a:", "a:65536", "a:-1", "a:8o", "a b:80", "[::1", "[::1]80",
                          "::1", "ftp://a:80", "ws://a:80/v1/other", "a:80/other"}) {
    EXPECT_THROW(parse_watch_url(url), std::invalid_argument) << url;
  }
}

TEST(Address, KnowsLoopback) {
  for (const char* text : {"127.0.0.1:1", "127.8.9.1:1", "LocalHost:1", "[::1]:1"}) {
    EXPECT_TRUE(parse_address(text).is_loopback()) << text;
  }
  for (const char* text : {"0.0.0.0:1", "[::]:1", "192.0.2.1:1", "127.0.0.1.example:1"}) {
    EXPECT_FALSE(parse_address(text).is_loopback()) << text;
  }
}

}  // namespace
}  // namespace sinew::test
