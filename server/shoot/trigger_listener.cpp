#include "server/shoot/trigger_listener.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "platform/steady_time.hpp"
#include "server/takes/take_folder.hpp"

namespace sinew::server {
namespace {

// A sender repeats itself on each of its networks.
constexpr double kTriggerEchoS = 1;

}  // namespace

TriggerListener::TriggerListener(const proto::Address& address,
                                 const std::vector<std::string>& senders)
    : socket_(address, senders, "--trigger-in", "--trigger-from") {}

void TriggerListener::obey(const CaptureTrigger& trigger, Shoot& shoot) {
  using enum CaptureTrigger::Kind;
  const double now_s = platform::steady_seconds();
  const std::string recording = shoot.recording();
  const bool is_ending = std::ranges::count(endings_, recording, &Ending::take) > 0;
  if (trigger.kind == kStop && !recording.empty() && !is_ending) {
    // Another recorder may answer the stop between two takes when the second has begun.
    const bool is_of_earlier = !trigger.name.empty() && as_take_name(trigger.name) != recording &&
                               trigger.name != started_.name && shoot.recorded_s() < kTriggerEchoS;
    if (!is_of_earlier)
      endings_.push_back({recording, now_s + trigger.delay_s, socket_.way_back()});
  }
  if (trigger.kind != kStart) return;
  const std::string name = trigger.name.empty() ? "" : as_take_name(trigger.name);
  const bool is_repeat = trigger.name == started_.name && recording == started_take_ &&
                         (!name.empty() || now_s < started_s_ + kTriggerEchoS);
  // Starting early loses nothing, so its delay is not waited for.
  if (is_ending || recording.empty() || !(is_repeat || name == recording)) {
    started_take_ = shoot.start(name, trigger.description);
    started_ = trigger;
    started_s_ = now_s;
  }
  socket_.way_back()(own_trigger_datagram({kStart, shoot.recording()}));
}

void TriggerListener::tend_endings(Shoot& shoot) {
  for (Ending& ending : endings_) {
    if (ending.is_stopped || platform::steady_seconds() < ending.due_s) continue;
    if (shoot.recording() == ending.take) shoot.stop_at_once();
    ending.is_stopped = true;
    ending.reply(own_trigger_datagram({CaptureTrigger::Kind::kStop, ending.take}));
  }
  endings_.remove_if([&](const Ending& ending) {
    const bool is_saved = ending.is_stopped && !shoot.is_writing(ending.take);
    if (is_saved)
      ending.reply(own_trigger_datagram({CaptureTrigger::Kind::kComplete, ending.take}));
    return is_saved;
  });
}

void TriggerListener::start(Shoot& shoot, NoticeBoard& board) {
  thread_ = std::jthread([this, &shoot, &board](const std::stop_token& stop) {
    auto complain = [&board, told = std::string()](const std::string& trouble) mutable {
      if (std::exchange(told, trouble) != trouble)
        board.post(std::array{Notice{"trigger_refused", "",
                                     trouble.empty() ? "triggers are obeyed again" : trouble,
                                     trouble.empty()}});
    };
    while (!stop.stop_requested()) {
      const auto datagram = socket_.receive(std::chrono::milliseconds(10));
      const auto trigger =
          datagram ? read_capture_trigger({datagram->bytes.data(), datagram->bytes.size()})
                   : std::nullopt;
      try {
        tend_endings(shoot);
        if (!trigger || is_own_trigger(*trigger)) continue;
        if (!datagram->from_peer)
          throw std::invalid_argument("its sender is not in --trigger-from");
        obey(*trigger, shoot);
        complain("");
      } catch (const std::exception& error) {
        complain(fmt::format("another recorder's trigger was not obeyed: {}", error.what()));
      }
    }
  });
}

}  // namespace sinew::server
