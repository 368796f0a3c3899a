#include <oscpack/osc/OscReceivedElements.h>

#include "formats/tables/shot_list.hpp"
#include "server/shoot/capture_trigger.hpp"
#include "server/shoot/shoot_memory.hpp"
#include "tests/shoot/shoot.hpp"

namespace sinew::test {
namespace {

TEST(ShotList, ReadsAsPeopleSaveItAndNamesWhatIsWrong) {
  const Scratch scratch;
  const auto shots_in = [&](const std::string& text) {
    std::string all;
    for (const v1::Slate& shot : read_shot_list(scratch.write("shots.csv", text)))
      all += shot.scene() + "=" + shot.description() + "|";
    return all;
  };
  for (const char* text :
       {"scene,shot,description\n12,A,\"Up, and\nover\"\n,B,Falls\n",
        "\xEF\xBB\xBF"
        "Day one;;\r\n\r\nDESCRIPTION;Shot No.;Scene\r\nUp, and over;A;12\r\n;;\r\n"
        "Falls;B;12\r\n",
        "Name\tNotes\n---\t-\n12_A\tUp, and over\n12_B\tFalls"})
    EXPECT_EQ(shots_in(text), "12_A=Up, and over|12_B=Falls|") << text;
  EXPECT_THAT([&] { shots_in("scene\nrun\nrun\n"); },
              ThrowsMessage<FileError>(testing::ContainsRegex("shots.csv.*3.*listed above")));
  EXPECT_THAT([&] { shots_in("a,b\n1,2\n"); }, ThrowsMessage<FileError>(HasSubstr("titles")));
}

using Slates = StageTest;

TEST_F(Slates, CountUpFollowTheListAndOutlastAKill) {
  serve(
      {"--shots", scratch.write("shots.csv", "scene,description\nfight,Two punches\nfall,Down\n")});
  EXPECT_EQ(command(R"({"start_take": {}})").take(), "fight_001");
  await_recorded(0.1);
  EXPECT_EQ(command(R"({"start_take": {}})").take(), "fight_002");
  await_recorded(0.1);
  command(R"({"stop_take": {}})");
  remove(takes / "fight_002.sinew");
  EXPECT_EQ(command(R"({"set_slate": {"step": 1, "take": 7}})").take(), "fall_007");
  stop(SIGKILL);
  serve({});
  EXPECT_EQ(desk().next_take(), "fall_007");
  EXPECT_EQ(command(R"({"set_slate": {"step": -1}})").take(), "fight_003");
  const v1::Slate slate = TakeFile(takes / "fight_001.sinew").header().slate;
  EXPECT_EQ(std::tuple(slate.scene(), slate.take(), slate.description()),
            std::tuple("fight", 1, "Two punches"));
  stop(SIGTERM);
  serve({"--fresh"});
  EXPECT_EQ(desk().next_take(), "take_001");
}

TEST_F(Slates, WhatDoesNotComeBackIsAnnounced) {
  create_directories(takes);
  scratch.write(std::string("takes/") + kShootMemoryFile,
                "version = 1\n[[prop]]\nname = 'Sword'\n[[character]]\nactor = ''\n"
                "file = 'gone.glb'\n");
  serve({});
  for (const char* kind : {"cast_prop_missing", "cast_character_missing"})
    Spectator(link).await_notice(kind);
  EXPECT_EQ(command(R"({"start_take": {}})").take(), "take_001");
}

TEST(CaptureTriggers, EachMakersFormIsReadEvenWithAQuoteInItsName) {
  const auto vicon = read_capture_trigger(
      R"(<?xml version="1.0" encoding="UTF-8" standalone="no"?><CaptureStart><Name VALUE="a&amp;b"/>)"
      R"(<Notes VALUE="low"/><Delay VALUE="33"/><PacketID VALUE="9"/></CaptureStart>)");
  ASSERT_TRUE(vicon);
  EXPECT_EQ(std::tie(vicon->name, vicon->description, vicon->delay_s),
            std::tuple("a&b", "low", 0.033));
  EXPECT_EQ(read_capture_trigger(R"(<CaptureStop><Name VALUE="6" high"/></CaptureStop>)")->name,
            "6\" high");
  EXPECT_FALSE(read_capture_trigger("<Other/>"));
  // As much as one datagram holds.
  const std::string letters(60'000, 'a');
  EXPECT_EQ(
      read_capture_trigger("<CaptureStop><Name VALUE=\"" + letters + "\"/></CaptureStop>")->name,
      letters.substr(0, 500));
}

using Recorders = StageTest;

TEST_F(Recorders, OneStartNamesAndRollsThemAllAndAnEchoChangesNothing) {
  const Address in = free_port(SOCK_DGRAM);
  const Address out = free_port(SOCK_DGRAM);
  UdpSocket other(out, UdpSocket::Role::kReceive);
  const Address face = free_port(SOCK_DGRAM);
  UdpSocket phone(face, UdpSocket::Role::kReceive);
  serve({"--trigger-in", in.text(), "--trigger-out", out.text(), "--live-link-face", face.text()});
  UdpSocket master(in, UdpSocket::Role::kSend);
  for (int repeat = 0; repeat < 2; ++repeat) {
    master.send(R"(<CaptureStart><Name VALUE="duel_004"/></CaptureStart>)");
    EXPECT_THAT(next_datagram(master), HasSubstr("<CaptureStart><Name VALUE=\"duel_004\""));
  }
  const std::string passed_on = next_datagram(other);
  EXPECT_THAT(passed_on, HasSubstr("<CaptureStart><Name VALUE=\"duel_004\""));
  master.send(passed_on);
  const std::string osc = next_datagram(phone);
  const osc::ReceivedMessage message(osc::ReceivedPacket(osc.data(), osc.size()));
  const char* scene = nullptr;
  osc::int32 number = 0;
  message.ArgumentStream() >> scene >> number;
  EXPECT_EQ(std::string(message.AddressPattern()) + " " + scene, "/RecordStart duel");
  EXPECT_EQ(number, 4);

  await_recorded(0.2);
  master.send(R"(<CaptureStop><Name VALUE="duel_004"/></CaptureStop>)");
  EXPECT_THAT(next_datagram(master), HasSubstr("<CaptureStop"));
  EXPECT_THAT(next_datagram(master), HasSubstr("<CaptureComplete"));
  EXPECT_THAT(next_datagram(other), HasSubstr("<CaptureStop RESULT=\"SUCCESS\""));
  EXPECT_THAT(next_datagram(phone), testing::StartsWith("/RecordStop"));
  EXPECT_EQ(get<v1::TakeList>("/v1/takes").takes_size(), 1);
}

TEST_F(Recorders, OnlyNamedSendersAreObeyed) {
  const Address in = free_port(SOCK_DGRAM);
  serve({"--trigger-in", in.text(), "--trigger-from", "127.0.0.2"});
  UdpSocket(in, UdpSocket::Role::kSend).send("<CaptureStart/>");
  Spectator(link).await_notice("trigger_refused");
  EXPECT_EQ(get<v1::TakeList>("/v1/takes").takes_size(), 0);
}

}  // namespace
}  // namespace sinew::test
