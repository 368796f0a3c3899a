#include "core/math/random.hpp"
#include "core/time/timecode_clock.hpp"
#include "formats/take_marks.hpp"
#include "media/ltc_decoder.hpp"
#include "tests/shoot/shoot.hpp"
#include "tests/support/feed_packets.hpp"

namespace sinew::test {
namespace {

using testing::ElementsAre;
using testing::Field;

const FrameRate kNtsc = FrameRate(30) / 1.001;

TEST(Ltc, EveryBroadcastRateIsReadThroughMidnightFromWhicheverChannelHasIt) {
  for (const auto& [rate, drops] : {std::pair{24 / 1.001, false},
                                    {24.0, false},
                                    {25.0, false},
                                    {30 / 1.001, false},
                                    {30 / 1.001, true},
                                    {30.0, false}}) {
    SCOPED_TRACE(testing::Message() << rate << " " << drops);
    Samples both;
    for (const float sample : ltc_signal({23, 59, 57, 0}, rate, drops, 5))
      both.insert(both.end(), {std::sin(0.03F * both.size()) / 2, sample});
    media::LtcDecoder decoder({kSampleRate, 2});
    const std::vector<media::LtcDecoder::Frame> frames = decoder.decode(both);
    EXPECT_EQ(decoder.channel(), 1);
    ASSERT_GT(frames.size(), 3 * rate);
    const auto midnight = std::ranges::min_element(
        frames, {}, [](const auto& frame) { return frame.timecode.frames; });
    EXPECT_EQ(midnight->timecode.text(), drops ? "00:00:00;00" : "00:00:00:00");
    EXPECT_NEAR(midnight->timecode.rate, rate, 1e-6);
    EXPECT_NEAR(midnight->time_s, 3 * std::round(rate) / rate, 2e-4);
  }
}

TEST(Ltc, DropFrameLeavesOutTwoNumbersAndNoTime) {
  media::LtcDecoder decoder({});
  const auto frames = decoder.decode(ltc_signal({10, 0, 58, 0}, kNtsc, true, 3));
  const auto last = std::ranges::find(frames, "10:00:59;29",
                                      [](const auto& frame) { return frame.timecode.text(); });
  ASSERT_NE(last, frames.end());
  EXPECT_EQ(last[1].timecode.text(), "10:01:00;02");
  EXPECT_EQ(last[1].timecode.frames, last->timecode.frames + 1);
}

TEST(TimecodeClock, FollowsAnHourOfDriftAndJitterThroughMidnight) {
  Random random(1);
  const Timecode start = Timecode::from_digits({23, 30, 0, 0}, kNtsc, true);
  constexpr double kPace = 1.0001;
  TimecodeClock clock;
  double worst = 0;
  for (int frame = 0; frame < 3600 * 30; ++frame) {
    const double time_s = frame / kNtsc / kPace;
    Timecode heard = start.after(frame / kNtsc);
    heard.frames = std::round(heard.seconds_since_midnight() * kNtsc);
    // Two minutes of it are lost.
    if (time_s < 1000 || time_s > 1120) clock.observe(time_s + random.uniform(-2e-3, 2e-3), heard);
    if (frame < 30) continue;
    worst = std::max(worst, std::abs(clock.at(time_s)->seconds_until(heard.frames / kNtsc)) * 30);
  }
  EXPECT_LT(worst, 0.05);
  EXPECT_NEAR(clock.at(3600)->pace, kPace, 3e-6);
}

TEST(TimecodeClock, ALossAndAJumpAreAnnouncedAndATakeKeepsItsCount) {
  TimecodeClock clock;
  const auto hear = [&](int first, int end, int hour) {
    for (int f = first; f < end; ++f) clock.observe(f / 25.0, {25, false, hour * 90000.0 + f});
    return clock.take_notices(end / 25.0, true);
  };
  EXPECT_THAT(hear(0, 100, 10), ElementsAre());
  EXPECT_THAT(hear(150, 150, 10), ElementsAre(Field(&Notice::text, HasSubstr("lost at 10:00:03"))));
  EXPECT_EQ(clock.at(6.01)->text(), "10:00:06:00");
  EXPECT_THAT(hear(150, 200, 10), ElementsAre(Field(&Notice::over, true)));
  EXPECT_THAT(hear(200, 201, 3), ElementsAre()) << "one damaged frame is no jump";
  clock.hold(true);
  EXPECT_THAT(hear(201, 300, 11), ElementsAre(Field(&Notice::kind, "timecode_jumped")));
  EXPECT_EQ(clock.at(12.01)->text(), "10:00:12:00");
  clock.hold(false);
  hear(300, 302, 11);
  EXPECT_EQ(clock.at(12.01)->text(), "11:00:12:00");
}

TEST(TimecodeFiles, AC3dKeepsMarksAndThePartOfAFrameAndIsCutByTimecode) {
  const Scratch scratch;
  MarkerFile file{.take = SyntheticTake(3, 120).markers, .marks = {{0.25, "early"}, {1.5, "jump"}}};
  file.take.start.timecode = Timecode::from_digits({23, 59, 59, 0}, 24).after(2 / 120.0);
  write_marker_file(scratch / "a.c3d", file);
  const Outcome cut = run_sinew(
      {"convert", scratch / "a.c3d", scratch / "b.c3d", "--range", "00:00:00:00-00:00:01:11"});
  ASSERT_EQ(cut.status, 0) << cut.err;
  const MarkerFile part = read_marker_file(scratch / "b.c3d");
  EXPECT_NEAR(read_marker_file(scratch / "a.c3d").take.start.timecode->subframe(), 0.4, 1e-6);
  EXPECT_EQ(part.take.start.timecode->text(), "00:00:00:00");
  EXPECT_EQ(part.take.frame_count, 180);
  EXPECT_LT((*part.take.at(0, 3) - *file.take.at(118, 3)).norm(), 1e-5);
  ASSERT_EQ(marks_of(part).at(1).text, "jump");
  EXPECT_NEAR(marks_of(part)[1].time_s, 1.5 - 118 / 120.0, 1e-4);
  EXPECT_THAT(run_sinew({"convert", scratch / "a.c3d", scratch / "c.c3d", "--range",
                         "10:00:00:00-10:00:01:00"})
                  .err,
              HasSubstr("23:59:59:00"));
}

using TimecodeStage = StageTest;

TEST(FedTimecode, MotivesIsReadFromItsFrame) {
  std::string packet = natnet_frame(1, {{0, 1, 2}}, {4, 1});
  // Before the time and the tail.
  packet.replace(packet.size() - 38 - 16, 8, packed(10 << 24 | 4 << 16 | 31 << 8 | 12, 3));
  const FedFrame frame = natnet::decode_frame(*payload_of(packet, natnet::Message::kFrame), {4, 1});
  EXPECT_EQ(frame.timecode, (Timecode::Digits{10, 4, 31, 12}));
  EXPECT_EQ(frame.subframe, 3);
}

TEST_F(TimecodeStage, FollowsThatOfQtm) {
  const Address qtm = free_port(SOCK_STREAM);
  serve({"--ltc", write_sound(scratch / "ltc.wav", {ltc_signal({5, 0, 0, 0}, 24, false, 50)}),
         "--qtm-out", qtm.text(), "--qtm-discovery", "0"});
  const auto is_locked = [](const auto& update) { return update.frame().timecode().locked(); };
  Spectator(link).until(is_locked);
  const Process second({program("sinew"), "serve", "--listen", "127.0.0.1:0", "--qtm", qtm.text()});
  const v1::Frame fed = Spectator(parse_watch_url(second.first_line())).until(is_locked).frame();
  const v1::Frame own = Spectator(link).frame();
  EXPECT_EQ(fed.timecode().rate(), 24);
  EXPECT_NEAR(fed.timecode().frames() / 24 - fed.time_of_day_s(),
              own.timecode().frames() / 24 - own.time_of_day_s(), 0.1);
}

TEST_F(TimecodeStage, ASoundDeviceGivesItAndItsLossIsAnnounced) {
  std::string raw;
  for (const float sample : ltc_signal({7, 0, 0, 0}, 25, false, 4)) {
    const auto value = static_cast<std::int32_t>(0x1p31 * sample);
    for (int channel = 0; channel < 2; ++channel)
      raw.append(reinterpret_cast<const char*>(&value), sizeof(value));
  }
  raw.append(8 * 30 * kSampleRate, '\0');
  // ALSA itself plays the device.
  const std::string devices =
      R"(pcm.jack { type file slave.pcm { type null } file "/dev/null" infile ")" +
      scratch.write("ltc.raw", raw).string() + "\" }";
  setenv("ALSA_CONFIG_PATH", scratch.write("alsa.conf", devices).c_str(), 1);
  serve({"--ltc", "jack"});
  unsetenv("ALSA_CONFIG_PATH");
  Spectator viewer(link);
  const v1::Timecode timecode =
      viewer.until([](const auto& update) { return update.frame().timecode().locked(); })
          .frame()
          .timecode();
  EXPECT_THAT(timecode.text(), testing::StartsWith("07:00:0"));
  EXPECT_EQ(timecode.rate(), 25);
  viewer.await_notice("timecode_lost");
  EXPECT_GT(viewer.frame().timecode().frames(), timecode.frames());
}

}  // namespace
}  // namespace sinew::test
