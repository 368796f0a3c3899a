#include "core/sound/onsets.hpp"
#include "formats/media/media_list.hpp"
#include "formats/media/sound_file.hpp"
#include "media/recording.hpp"
#include "tests/shoot/shoot.hpp"
#include "tests/support/ramp_video.hpp"

namespace sinew::test {
namespace {

const Timecode kTen = Timecode::from_digits({10, 0, 0, 0}, 25);

// A take of 2 s from 10:00:00:00.
class Attach : public testing::Test {
 protected:
  Attach() {
    MarkerFile file{.take = SyntheticTake(2, 100).markers, .marks = {{0.75, "Clap"}}};
    file.take.start.timecode = kTen;
    write_marker_file(take, file);
  }

  static std::string succeed(const std::vector<std::string>& words) {
    const Outcome outcome = run_sinew(words);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.out;
  }
  // By the take's time.
  double clap_in_last_medium() const {
    const Medium medium = read_media_list(take).back();
    const std::vector<Samples> channels = read_sound(medium.file);
    EXPECT_EQ(channels.size(), 1);
    return medium.start_s + medium.pace * first_loud_s(channels[0]);
  }

  Scratch scratch;
  std::string take = scratch / "walk.c3d";
};

TEST_F(Attach, ASoundIsLinedUpByLtcByItsHeaderOrByAClap) {
  const Samples ltc = ltc_signal({9, 59, 55, 0}, 25, false, 9, 1.0001);
  EXPECT_THAT(succeed({"attach", take,
                       write_sound(scratch / "boom.wav", {claps({5.75 / 1.0001}, 9), ltc})}),
              HasSubstr("LTC on channel 2"));
  EXPECT_NEAR(clap_in_last_medium(), 0.75, 1e-3);
  succeed({"attach", take, write_sound(scratch / "lav.wav", {claps({1.75}, 4)}, kTen.after(-1))});
  EXPECT_NEAR(clap_in_last_medium(), 0.75, 1e-4);
  remove(media_list_beside(take));
  EXPECT_THAT(succeed({"attach", take, write_sound(scratch / "phone.wav", {claps({3.2}, 6)})}),
              HasSubstr("by the clap"));
  EXPECT_NEAR(clap_in_last_medium(), 0.75, 3e-3);
}

TEST_F(Attach, WhatCannotBeLinedUpIsRefusedWithEachReasonAndNothingIsReplaced) {
  const std::string other =
      write_sound(scratch / "other.wav", {claps({1, 2, 3}, 4)}, kTen.after(3600));
  const Outcome refused = run_sinew({"attach", take, other});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, testing::AllOf(HasSubstr("other.wav"), HasSubstr("from 11:00:00:00"),
                                          HasSubstr("no one clap")));
  succeed({"attach", take, other, "--at", "0.5"});
  EXPECT_THAT(run_sinew({"attach", take, other, "--at", "0"}).err, HasSubstr("another --name"));
  EXPECT_NEAR(clap_in_last_medium(), 1.5, 1e-4);
}

TEST_F(Attach, ARangeCutsSoundAndVideoToTheSameTimecode) {
  succeed({"attach", take, write_sound(scratch / "lav.wav", {claps({2.25}, 4)}, kTen.after(-1)),
           write_ramp_video(scratch / "door.mov", kTen.after(-0.2))});
  succeed({"retarget", take, "--character", "mannequin", "-o", scratch / "cut.fbx", "--range",
           "10:00:01:00-10:00:01:19"});
  const Timecode start = kTen.after(1);
  const std::filesystem::path sound = scratch / "cut.fbx.lav.wav";
  EXPECT_NEAR(*SoundReader(sound).seconds_since_midnight(), 36001, 1e-4);
  EXPECT_NEAR(SoundReader(sound).seconds(), 0.8, 0.011);
  EXPECT_NEAR(first_loud_s(read_sound(sound)[0]), 0.25, 1e-4);
  const std::filesystem::path video = scratch / "cut.fbx.door.mp4";
  EXPECT_EQ(media::probe_recording(video).timecode.value().text(), start.text());
  EXPECT_NEAR(ramp_picture_at(video, 0), 30, 0.5);
  EXPECT_NEAR(ramp_picture_at(video, 0.6), 45 - 32, 0.5);
}

TEST(Beats, AreFoundInMusicAndAnEditsActionStartsOnOne) {
  std::vector<double> played;
  for (int beat = 0; beat < 14; ++beat) played.push_back(0.3 + beat * 60.0 / 112);
  const std::vector<double> found = find_beats(claps(played, 8), kSampleRate);
  EXPECT_THAT(found, testing::Pointwise(testing::DoubleNear(0.015), played));
  EXPECT_THAT(find_beats(claps({}, 8), kSampleRate), testing::IsEmpty());

  const Scratch scratch;
  write_sound(scratch / "song.wav", {claps(played, 8)});
  const auto edit = [&](const std::string& name, const std::string& start) {
    const std::string text =
        "version = 1\nlength = 3\n[sound]\nfile = 'song.wav'\nstart = 0.1\n"
        "bpm = 120\nfirst_beat = 0.3\n[[actor]]\nname = 'a'\nstart = " +
        start + "\n[[clip]]\ntake = 'performer'\nto = 1.5\n";
    const Outcome outcome =
        run_sinew({"edit", scratch.write(name + ".toml", text), "-o", scratch / (name + ".bvh")});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return contents(scratch / (name + ".bvh"));
  };
  EXPECT_EQ(edit("beat", "'beat 3'"), edit("time", "1.4"));
  EXPECT_NEAR(first_loud_s(read_sound(scratch / "beat.bvh.sound.wav")[0]), 0.4, 1e-4);
}

using MediaStage = StageTest;

TEST_F(MediaStage, SoundAndVideoOutlastAKill) {
  serve({"--sound", write_sound(scratch / "mic.wav", {ltc_signal({}, 25, false, 40)}), "--video",
         "videotestsrc is-live=true ! video/x-raw,width=160,height=120 ! videoconvert ! appsink"});
  command(R"({"start_take": {"name": "fall"}})");
  await_recorded(3);
  stop(SIGKILL);
  const std::vector<Medium> media = read_media_list(takes / "fall.sinew");
  ASSERT_EQ(media.size(), 2);
  for (const Medium& medium : media) {
    EXPECT_GT(media::probe_recording(medium.file).seconds, 1.5) << medium.file;
    EXPECT_NEAR(medium.start_s, 0, 0.6) << medium.file;
  }
  serve({});
  EXPECT_EQ(get<v1::MediaList>("/v1/takes/fall/media").media_size(), 2);
}

using MediaRights = ServiceTest;

TEST_F(MediaRights, ALinkGivesTheMediaOfItsTakesAndARenameTakesThemAlong) {
  token = add_token({"watch", "review", "operate"});
  options.media.sounds = {write_sound(scratch / "mic.wav", {ltc_signal({}, 25, false, 30)})};
  serve();
  record("shown", 30);
  record("secret", 30);
  const ServerLink guest = shared_by(link, R"("takes": ["shown"])");
  EXPECT_EQ(client::http_request(guest, "/v1/takes/shown/media/sound").body,
            contents(scratch / "takes/shown.sound.wav"));
  for (const char* route : {"/v1/takes/secret/media", "/v1/takes/secret/media/sound",
                            "/v1/takes/shown/media/..%2Fsecret.sound.wav"})
    EXPECT_GE(client::http_request(guest, route).status, 400) << route;
  EXPECT_THAT(
      RawSocket(link.port, "GET /v1/takes/shown/media/sound?token=" + guest.token +
                               " HTTP/1.1\r\nRange: bytes=8-11\r\nConnection: close\r\n\r\n")
          .read(),
      testing::AllOf(HasSubstr(" 206 "), testing::EndsWith("\r\n\r\nWAVE")));

  scratch.write("takes/shown.media.toml",
                "version = 1\n[[medium]]\nname = 'x'\nfile = '../mic.wav'\nseconds = 1\n");
  EXPECT_EQ(client::http_request(guest, "/v1/takes/shown/media/x").status, 404);

  command(R"({"rename_take": {"take": "secret", "name": "kept"}})");
  EXPECT_EQ(read_media_list(path_of("kept")).at(0).file, scratch / "takes/kept.sound.wav");
  EXPECT_FALSE(exists(scratch / "takes/secret.sound.wav"));
}

}  // namespace
}  // namespace sinew::test
