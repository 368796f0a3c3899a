#include <fmt/core.h>

#include "formats/text/redact.hpp"
#include "tests/service/service.hpp"

namespace sinew::test {
namespace {

using testing::ElementsAre;
using testing::Not;

class Links : public ServiceTest {
 protected:
  Links() { token = add_token({"watch", "review", "operate"}); }

  static int status_of(const ServerLink& holder, const std::string& command) {
    return client::http_request(holder, kControlRoute, command).status;
  }
  static std::string revocation(const ServerLink& holder) {
    return R"({"revoke": {"id": ")" + access_of(holder).id() + "\"}}";
  }
  static std::vector<std::string> characters_of(const ServerLink& holder) {
    return nlohmann::json::parse(client::http_request(holder, "/v1/characters").body)["characters"];
  }
  void rename(const std::string& from, const std::string& to) const {
    command(R"({"rename_take": {"take": ")" + from + R"(", "name": ")" + to + "\"}}");
  }
};

TEST_F(Links, AreNoWiderOrLongerThanTheirMakersAndEndWithThem) {
  serve();
  record("a", 5);
  record("secret", 5);
  const ServerLink guest = shared_by(link, R"("name": "ann", "takes": ["a"])");
  for (const std::string more :
       {R"("takes": ["secret"])", R"("takes": ["absent"])", R"("live": true)",
        R"("all_takes": true)", R"("takes": ["a"], "review": true)",
        R"("takes": ["a"], "characters": ["brute"])",
        R"("takes": ["a"], "all_characters": true)"}) {
    EXPECT_EQ(status_of(guest, R"({"share": {"seconds": 60, )" + more + "}}"), 403) << more;
  }
  const v1::Answer longer =
      order(guest, R"({"share": {"name": "desk", "takes": ["a"], "seconds": 9999}})");
  EXPECT_THAT(longer.warning(), HasSubstr("sooner"));
  const ServerLink child = with_token(longer.token());
  EXPECT_EQ(access_of(child).expires_unix_s(), access_of(guest).expires_unix_s());
  EXPECT_EQ(access_of(child).name(), "desk via ann");

  const ServerLink other = shared_by(link, R"("live": true)");
  EXPECT_EQ(client::http_request(other, "/metrics").status, 403);
  EXPECT_EQ(status_of(guest, R"({"list_tokens": {}})"), 403);
  for (const ServerLink& holder : {other, link, guest})
    EXPECT_EQ(status_of(child, revocation(holder)), 403);
  EXPECT_EQ(status_of(guest, revocation(shared_by(child, R"("takes": ["a"])"))), 200);

  const ServerLink grandchild = shared_by(child, R"("takes": ["a"])");
  Spectator viewer(grandchild, "take=a&loop=true");
  viewer.frame();
  command(revocation(guest));
  EXPECT_EQ(client::http_request(grandchild, "/v1/takes").status, 401);
  EXPECT_THROW(viewer.until([](const auto&) { return false; }), client::Refused);
  EXPECT_EQ(command(R"({"list_tokens": {}})").tokens_size(), 2);
}

TEST_F(Links, AHolderWhoMakesManyStopsNobodyElse) {
  serve();
  const ServerLink guest = shared_by(link, R"("live": true)");
  const ServerLink child = shared_by(guest, R"("live": true)");
  const std::string another = R"({"share": {"live": true, "seconds": 600}})";
  int made = 0;
  while (made < 200 && status_of(guest, another) == 200) ++made;
  EXPECT_THAT(made, testing::AllOf(testing::Gt(80), testing::Lt(120)));
  EXPECT_EQ(status_of(child, another), 429);
  EXPECT_EQ(status_of(shared_by(link, R"("live": true)"), another), 200);
}

TEST_F(Links, FollowTheirTakeAndOpenNoOtherOfItsName) {
  serve();
  record("a", 200);
  std::filesystem::copy(path_of("a"), path_of("copy"));
  const ServerLink guest = shared_by(link, R"("takes": ["a"], "review": true)");
  Spectator early(guest, "take=a&paused=true");
  early.frame();
  rename("a", "b");
  record("a", 5);
  EXPECT_THAT(access_of(guest).takes(), ElementsAre("b"));
  for (const char* route :
       {"/v1/takes/a", "/v1/takes/a/file", "/v1/takes/a/frames", "/v1/takes/copy"}) {
    EXPECT_EQ(client::http_request(guest, route).status, 403) << route;
  }
  EXPECT_EQ(status_of(guest, R"({"add_note": {"take": "a", "text": "x"}})"), 403);

  // Neither gets the frames that the server holds for the other under the same name.
  Spectator owner(link, "take=a&paused=true");
  owner.frame();
  EXPECT_EQ(owner.playback.frames(), frames_in("a"));
  Spectator late(guest, "take=a");
  late.frame();
  EXPECT_EQ(late.playback.take(), "b");
  EXPECT_EQ(late.playback.frames(), frames_in("b"));
  EXPECT_TRUE(eventually([&] {
    early.steer(R"({"take": "a", "paused": true})");
    const v1::Playback state = early.until(&v1::Update::has_playback).playback();
    EXPECT_NE(state.frames(), frames_in("a"));
    return state.take() == "b";
  }));
}

TEST_F(Links, ReachOnlyTheCharactersThatWereSharedOrChosen) {
  serve();
  record("a", 5);
  const ServerLink plain = shared_by(link, R"("takes": ["a"])");
  const Outcome chosen = run_sinew(
      {"share", "--character", "brute", "a", "--server", service->url() + "?token=" + token});
  const ServerLink dressed = parse_watch_url(chosen.out.substr(0, chosen.out.find('\n')));
  const ServerLink live = shared_by(link, R"("live": true)");
  const ServerLink passed_on = shared_by(live, R"("live": true, "characters": ["mannequin"])");
  command(R"({"set_character": {"character": "sprinter"}})");
  EXPECT_TRUE(
      eventually([&] { return characters_of(live) == std::vector<std::string>{"sprinter"}; }));
  EXPECT_THAT(characters_of(passed_on), ElementsAre("sprinter"));
  EXPECT_THAT(characters_of(plain), ElementsAre("mannequin"));
  EXPECT_THAT(characters_of(dressed), ElementsAre("brute", "mannequin"));
  for (const char* route :
       {"/v1/characters/brute", "/v1/characters/brute/look", "/v1/takes/a/scene?character=brute",
        "/v1/takes/a/frames?character=brute"}) {
    EXPECT_EQ(client::http_request(plain, route).status, 403) << route;
    EXPECT_EQ(client::http_request(dressed, route).status, 200) << route;
  }

  // The frames on that character are held for this viewer, and must not reach the other.
  Spectator allowed(dressed, "paused=true");
  allowed.frame();
  EXPECT_EQ(allowed.scene.actors(0).character().name(), "Brute");
  Spectator refused(plain, "take=a&character=brute");
  refused.await_playback([](const auto& state) { return !state.error().empty(); });
  EXPECT_EQ(refused.scene.actors_size(), 0);
  command(R"({"review": {"take": "a", "character": "brute", "paused": true}})");
  Spectator follower(plain, "review=true");
  follower.frame();
  EXPECT_EQ(follower.scene.actors(0).character().name(), "Mannequin");
}

TEST_F(Links, ADownloadHasNoNotesWithoutTheRightAndNoPasswordAtAll) {
  serve();
  record("a", 5);
  command(R"({"add_note": {"take": "a", "text": "NOTE-kept", "author": "AUTHOR"}})");
  Database(path_of("a")).run_script(R"sql(
      PRAGMA secure_delete = OFF;
      INSERT INTO remarks VALUES (1, 'mark', '', 'go', 0),
        (2, 'notice', '', 'camera a is out: rtsp://h/user=a&password=SECRET: it does not answer', 0),
        (3, 'note', '', 'NOTE-deleted', 0), (3, 'note', '', hex(zeroblob(50000)) || 'NOTE-deleted', 0);
      DELETE FROM remarks WHERE kind = 'note' AND frame = 3)sql");
  const std::string before = contents(path_of("a"));
  ASSERT_NE(before.find("NOTE-deleted"), std::string::npos);
  const ServerLink guest = shared_by(link, R"("takes": ["a"])");
  const auto has = [](const ServerLink& holder, const char* route, const char* text) {
    const client::HttpReply reply = client::http_request(holder, route);
    EXPECT_EQ(reply.status, 200) << route;
    return reply.body.find(text) != std::string::npos;
  };
  for (const char* route : {"/v1/takes/a", "/v1/takes/a/file"}) {
    for (const char* text : {"NOTE", "AUTHOR", "SECRET"})
      EXPECT_FALSE(has(guest, route, text)) << route << text;
    EXPECT_TRUE(has(guest, route, "camera a is out: it does not answer"));
    EXPECT_TRUE(has(link, route, "NOTE-kept"));
    EXPECT_FALSE(has(link, route, "SECRET"));
  }
  EXPECT_FALSE(has(link, "/v1/notes.csv", "SECRET"));
  const TakeFile got(
      scratch.write("got.sinew", client::http_request(guest, "/v1/takes/a/file").body));
  EXPECT_EQ(got.frame_count(), frames_in("a"));
  EXPECT_EQ(std::ranges::count(got.remarks(), "go", &v1::Remark::text), 1);
  EXPECT_TRUE(contents(path_of("a")) == before);
}

TEST_F(Links, OfVersionOneAreBoundToTheTakesThatTheyCouldHaveMeant) {
  serve();
  record("a", 5);
  const double shared_s = unix_seconds();
  const auto shared = std::chrono::file_clock::now();
  record("later", 5);
  stop();
  // The hash is that of "abc".
  scratch.write("tokens.toml", fmt::format(R"(version = 1
[[token]]
sha256 = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
name = "client"
rights = ["watch"]
live = false
all_takes = false
takes = ["a", "later", "gone"]
expires_unix_s = {:.3f}
)",
                                           shared_s + 600));
  last_write_time(options.entrance.tokens, shared);
  token = add_token({"watch", "operate"});
  serve();
  rename("a", "b");
  rename("later", "a");
  serve();
  EXPECT_THAT(access_of(with_token("abc")).takes(), ElementsAre("b"));
  EXPECT_THAT(characters_of(with_token("abc")), ElementsAre("mannequin"));
  EXPECT_THAT(contents(options.entrance.tokens), HasSubstr("version = 2"));
}

TEST_F(Links, TheFileIsItsOwnersAloneUnlessTheyChangeThat) {
  using std::filesystem::perms;
  const std::filesystem::path& file = options.entrance.tokens;
  EXPECT_EQ(status(file).permissions(), perms{0600});
  permissions(file, perms{0640});
  add_token({"watch"});
  EXPECT_EQ(status(file).permissions(), perms{0640});
}

TEST_F(Links, AreToldNoPathOfTheServer) {
  create_directory(options.characters = scratch / "cast");
  scratch.write("cast/broken.glb", "not a character");
  serve();
  record("a", 5);
  const ServerLink guest =
      shared_by(link, R"("all_takes": true, "review": true, "all_characters": true)");
  scratch.write("takes/bad.sinew", "not a take");
  const std::string folder = scratch.path().string();
  EXPECT_THAT(order(link, R"({"circle_take": {"take": "bad"}})").error(), HasSubstr(folder));
  for (const char* route : {"/v1/characters/broken.glb", "/v1/takes/a/scene?character=broken.glb",
                            "/v1/takes", "/v1/takes/bad", "/v1/notes.csv"}) {
    EXPECT_THAT(client::http_request(guest, route).body, Not(HasSubstr(folder))) << route;
  }
  EXPECT_THAT(order(guest, R"({"circle_take": {"take": "bad"}})").error(),
              HasSubstr("Its log says why"));
}

TEST_F(Links, SeeNoticesWithoutTheirPlaces) {
  const RawSocket unused;
  options.nats.url = "nats://me:secret@" + unused.address();
  serve();
  const auto notice_for = [](const ServerLink& holder) {
    const auto is_about_nats = [](const v1::Notice& notice) {
      return notice.kind() == "nats_down";
    };
    const v1::Update update = Spectator(holder).until([&](const v1::Update& each) {
      return std::ranges::any_of(each.status().notices(), is_about_nats);
    });
    return std::ranges::find_if(update.status().notices(), is_about_nats)->text();
  };
  EXPECT_THAT(notice_for(link), HasSubstr("NATS: nats://" + unused.address() + ": No server"));
  EXPECT_THAT(notice_for(shared_by(link, R"("live": true)")), HasSubstr("NATS: No server"));
}

TEST(Places, AreTakenOutOfMessagesAndNothingElseIs) {
  for (const auto& [message, wanted] : std::map<std::string, std::string>{
           {"/srv/Big Film/a.sinew: disk I/O error; frames wait", "disk I/O error; frames wait"},
           {"day 1/fight 2.sinew: it is full", "it is full"},
           {"a stage failed (/srv/x: bad) and starts anew", "a stage failed (bad) and starts anew"},
           {R"(camera a is out: rtspsrc user-pw="p: w" ! appsink: no element "w")",
            "camera a is out: ***"},
           {"no connection to nats://h:1 (refused); capture goes on",
            "no connection to ***; capture goes on"}}) {
    EXPECT_EQ(without_places(message), wanted);
  }
  for (const char* plain : {"marker L/ASI moves at 3 m/s: check it", "Input/output error", ""}) {
    EXPECT_EQ(without_places(plain), plain);
  }
}

}  // namespace
}  // namespace sinew::test
