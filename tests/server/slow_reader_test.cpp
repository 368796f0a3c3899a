#include <gmock/gmock.h>

#include "client/watch_backlog.hpp"
#include "proto/messages.hpp"
#include "proto/stream.hpp"
#include "server/stream/send_window.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew::test {
namespace {

struct ReaderFigures {
  // Both are of the last 10 of 20 seconds.
  int frames = 0;
  double oldest_s = 0;
};

// A stream of 125 Hz to a reader that is busy for a while after each frame, in steps of 1 ms.
ReaderFigures simulate_reader(int one_way_ms, int busy_ms) {
  struct Message {
    int arrives_ms = 0;
    int made_ms = 0;
    std::optional<std::uint64_t> ping;
  };
  SendWindow window;
  SkipPolicy skipping;
  std::deque<int> waiting_ms;
  std::deque<Message> down;
  std::deque<Message> up;
  ReaderFigures figures;
  int busy_until_ms = 0;
  for (int now_ms = 0; now_ms < 20'000; ++now_ms) {
    const double now_s = now_ms / 1000.0;
    for (; !up.empty() && up.front().arrives_ms <= now_ms; up.pop_front()) {
      window.take_pong(*up.front().ping, now_s, 0, skipping.is_slow(now_s));
    }
    if (now_ms % 8 == 0) waiting_ms.push_back(now_ms);
    while (true) {
      if (const auto ping = window.next_ping(now_s)) down.push_back({now_ms + one_way_ms, 0, ping});
      if (waiting_ms.empty() || !window.is_open()) break;
      if (skipping.should_skip(waiting_ms.front() / 1000.0, now_s))
        waiting_ms = {waiting_ms.back()};
      down.push_back({now_ms + one_way_ms, waiting_ms.front()});
      waiting_ms.pop_front();
      window.count_frame();
    }
    for (; !down.empty() && std::max(down.front().arrives_ms, busy_until_ms) <= now_ms;
         down.pop_front()) {
      if (down.front().ping) {
        up.push_back({now_ms + one_way_ms, 0, down.front().ping});
        continue;
      }
      busy_until_ms = now_ms + busy_ms;
      if (now_ms < 10'000) continue;
      ++figures.frames;
      figures.oldest_s = std::max(figures.oldest_s, (now_ms - down.front().made_ms) / 1000.0);
    }
  }
  return figures;
}

TEST(SendWindow, AReaderThatKeepsUpGetsEveryFrameHoweverFarAway) {
  for (const int one_way_ms : {1, 20, 75, 300}) {
    const ReaderFigures figures = simulate_reader(one_way_ms, 2);
    EXPECT_NEAR(figures.frames, 1250, 2) << one_way_ms;
    EXPECT_LT(figures.oldest_s, one_way_ms / 1000.0 + 0.01) << one_way_ms;
  }
}

TEST(SendWindow, ASlowReaderIsKeptBusyAndNearThePresent) {
  for (const int busy_ms : {10, 30, 100, 1000}) {
    const ReaderFigures figures = simulate_reader(1, busy_ms);
    EXPECT_GE(figures.frames, 9000 / busy_ms) << busy_ms;
    EXPECT_LT(figures.oldest_s, 0.2 + busy_ms / 1000.0) << busy_ms;
  }
}

TEST(SendWindow, AClientThatAnswersNoPingIsNotHeldUp) {
  SendWindow window;
  EXPECT_TRUE(window.next_ping(0));
  window.take_pong(77, 0, 0, false);
  for (int frame = 0; frame < 1000; ++frame) window.count_frame();
  EXPECT_TRUE(window.is_open());
  EXPECT_FALSE(window.next_ping(10));
}

v1::Update popped(client::WatchBacklog& backlog, double now_s) {
  v1::Update update;
  EXPECT_TRUE(parse_bytes(backlog.pop(now_s), update));
  return update;
}

TEST(WatchBacklog, SkipsToTheNewestFrameWithItsSceneItsCutAndItsAge) {
  client::WatchBacklog backlog(client::WatchBacklog::Mode::kLive);
  for (int index = 0; index < 100; ++index) {
    if (index % 40 == 0)
      backlog.push(encode(StreamScene{.name = std::to_string(index)}), index / 100.0);
    backlog.push(encode(StreamFrame{.stamp = {index, index == 7}, .latency_s = 0.004}),
                 index / 100.0);
  }
  EXPECT_EQ(popped(backlog, 1).scene().name(), "80");
  const v1::Frame frame = popped(backlog, 1).frame();
  EXPECT_EQ(frame.index(), 99);
  EXPECT_TRUE(frame.cut());
  EXPECT_NEAR(frame.latency_s(), 0.014, 1e-6);
  EXPECT_TRUE(backlog.empty());
}

TEST(WatchBacklog, DropsWhatLayInTheSocketDuringAPauseButNothingOfATake) {
  client::WatchBacklog live(client::WatchBacklog::Mode::kLive);
  client::WatchBacklog take(client::WatchBacklog::Mode::kWhole);
  for (client::WatchBacklog* backlog : {&live, &take}) {
    backlog->note_listening(0);
    backlog->note_listening(5);
    backlog->push(encode(StreamFrame{.stamp = {1}}), 5);
    backlog->push(encode(StreamFrame{.stamp = {2}}), 5.1);
  }
  EXPECT_EQ(popped(live, 5.1).frame().index(), 2);
  EXPECT_EQ(popped(take, 60).frame().index(), 1);
}

}  // namespace
}  // namespace sinew::test
