#include "tests/service/service.hpp"

namespace sinew::test {
namespace {

class Reviews : public ServiceTest {
 protected:
  Reviews() {
    token = add_token({"watch", "review", "operate"});
    serve();
    record("fight", 60);
  }

  static v1::TakeInfo info_for(const ServerLink& holder, const std::string& route) {
    v1::TakeInfo info;
    parse_json(client::http_request(holder, "/v1/takes/" + route).body, info);
    return info;
  }

  static v1::Playback next_playback(Spectator& viewer, const std::string& take) {
    viewer.await_playback(
        [&](const v1::Playback& state) { return state.take() == take && state.frames() > 0; });
    return viewer.playback;
  }
};

TEST_F(Reviews, OnlyItsAuthorChangesANoteAndEveryoneWhoMaySeeItHears) {
  record("other", 10);
  const ServerLink guest = shared_by(link, R"("takes": ["fight"], "review": true)");
  Spectator listener(guest, "take=fight&paused=true");
  listener.frame();
  command(R"({"add_note": {"take": "other", "text": "private"}})");
  std::string letters;
  for (int i = 0; i < 2000; ++i) letters += "é";
  const auto add = [&](const std::string& text) {
    return order(guest, R"({"add_note": {"take": "fight", "frame": 7, "key": "ann", "text": ")" +
                            text + "\"}}")
        .error();
  };
  EXPECT_THAT(add(letters + "é"), HasSubstr("at most 2000 letters"));
  ASSERT_EQ(add(letters), "");
  const v1::Remarks heard =
      listener.until([](const v1::Update& update) { return update.remarks().remarks_size() > 0; })
          .remarks();
  ASSERT_EQ(heard.remarks_size(), 1);
  EXPECT_EQ(heard.remarks(0).text(), letters);

  EXPECT_TRUE(info_for(guest, "fight?key=ann").remarks(0).own());
  EXPECT_FALSE(info_for(guest, "fight?key=bob").remarks(0).own());
  const auto change = [&](const ServerLink& by, const char* key, const char* text) {
    return order(
               by,
               fmt::format(
                   R"({{"change_note": {{"take": "fight", "made_unix_s": {}, "key": "{}", "text": "{}"}}}})",
                   heard.remarks(0).made_unix_s(), key, text))
        .error();
  };
  EXPECT_THAT(change(guest, "bob", ""), HasSubstr("Only its author"));
  EXPECT_THAT(change(link, "ann", "not mine"), HasSubstr("Only its author"));
  EXPECT_EQ(change(guest, "ann", "shorter"), "");
  EXPECT_EQ(info_for(link, "fight").remarks(0).text(), "shorter");
  EXPECT_THAT(client::http_request(guest, "/v1/notes.csv").body,
              testing::AllOf(HasSubstr("shorter"), testing::Not(HasSubstr("private"))));
  EXPECT_EQ(change(link, "", ""), "");
  EXPECT_EQ(info_for(link, "fight").remarks_size(), 0);
}

TEST_F(Reviews, AreAnnouncedAndOutlastARenameAndARestart) {
  {
    Spectator live(link);
    live.frame();
    command(R"({"review": {"take": "fight", "frame": 33, "paused": true, "character": "brute"}})");
    EXPECT_EQ(live.until(&v1::Update::has_review).review().take(), "fight");
    Spectator follower(link, "review=true");
    command(R"({"rename_take": {"take": "fight", "name": "duel"}})");
    EXPECT_EQ(next_playback(follower, "duel").frame(), 33);
  }
  serve();
  Spectator follower(link, "review=true");
  EXPECT_EQ(follower.frame().index(), 33);
  EXPECT_EQ(next_playback(follower, "duel").character(), "brute");
}

TEST_F(Reviews, ATakeThatWasOpenedWhileRecordingGetsItsFullLength) {
  command(R"({"start_take": {"name": "long"}})");
  ASSERT_TRUE(eventually([&] { return frames_in("long") > 10; }));
  Spectator viewer(link, "take=long&paused=true");
  const std::int64_t at_first = next_playback(viewer, "long").frames();
  ASSERT_TRUE(eventually([&] { return frames_in("long") > at_first + 100; }));
  command(R"({"stop_take": {}})");
  viewer.await_playback(
      [&](const v1::Playback& state) { return state.frames() == frames_in("long"); });
  EXPECT_GT(viewer.playback.frames(), at_first + 100);
}

TEST_F(Reviews, OtherTakesInTheFolderAreSolvedWhenTheyArePlayed) {
  take.write(options.takes.folder / "raw.c3d");
  write_file(options.takes.folder / "broken.c3d", "no markers");
  const std::string before = contents(options.takes.folder / "raw.c3d");
  EXPECT_THAT(client::http_request(link, "/v1/takes").body, HasSubstr("raw.c3d"));
  Spectator viewer(link, "take=raw.c3d&frame=100&paused=true");
  const v1::Frame frame = viewer.frame();
  EXPECT_NEAR(frame.actors(0).pose().root_position().z(),
              take.motion.frames[100].pose.root_position.z(), 0.05);
  command(R"({"add_note": {"take": "raw.c3d", "frame": 5, "text": "fine"}})");
  EXPECT_EQ(info_for(link, "raw.c3d").remarks(0).text(), "fine");
  EXPECT_EQ(contents(options.takes.folder / "raw.c3d"), before);

  Spectator refused(link, "take=broken.c3d");
  refused.await_playback(
      [](const v1::Playback& state) { return state.error().find("C3D") != std::string::npos; });
  EXPECT_THAT(refused.playback.error(), testing::Not(HasSubstr(scratch.path().string())));
}

}  // namespace

}  // namespace sinew::test
