#include <spdlog/spdlog.h>

#include <cstdio>
#include <thread>

#include "cli/commands.hpp"
#include "cli/live/server_options.hpp"
#include "client/watch_backlog.hpp"
#include "client/watch_client.hpp"
#include "platform/steady_time.hpp"
#include "platform/this_process.hpp"
#include "platform/url.hpp"
#include "proto/messages.hpp"
#include "proto/stream.hpp"

namespace sinew::cli {
namespace {

struct WatchCall {
  std::string url;
  std::optional<std::int64_t> frames;
  double retry_s = 5;
};

constexpr double kLongestWaitForPipeS = 5;

client::WatchBacklog::Mode backlog_mode(const std::string& query) {
  if (platform::query_value(query, "review") == "true")
    return client::WatchBacklog::Mode::kPlayback;
  if (!platform::query_value(query, "take")) return client::WatchBacklog::Mode::kLive;
  return platform::query_value(query, "loop") == "true" ? client::WatchBacklog::Mode::kPlayback
                                                        : client::WatchBacklog::Mode::kWhole;
}

class StreamPrinter {
 public:
  explicit StreamPrinter(const WatchCall& call) : call_(call), server_(server_at(call.url)) {}

  void run() {
    while (true) {
      try {
        follow();
        return;
      } catch (const proto::StreamError& error) {
        throw std::runtime_error(server_.text() + ": " + error.what());
      } catch (const client::ConnectionError& error) {
        if (print_backlog()) return;
        if (!was_connected_ || dynamic_cast<const client::Refused*>(&error) != nullptr) throw;
        if (!try_again(error)) return;
      }
    }
  }

 private:
  // Once it is time to give up, it throws unless the server had said goodbye.
  bool try_again(const client::ConnectionError& error) {
    if (!lost_s_) {
      lost_s_ = platform::steady_seconds();
      loss_ = std::current_exception();
      was_told_ = dynamic_cast<const client::StreamEnded*>(&error) != nullptr;
      if (call_.retry_s > 0)
        spdlog::warn("{}; trying again for {:g} s", error.what(), call_.retry_s);
    }
    if (platform::steady_seconds() < *lost_s_ + call_.retry_s) {
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
      return true;
    }
    if (!was_told_ || call_.frames) std::rethrow_exception(loss_);
    return false;
  }

  // It goes on reading while the output is busy, so that nothing grows old in a socket.
  void follow() {
    client::WatchClient client(server_, resume_);
    while (true) {
      while (!backlog_.empty() && output_is_ready()) {
        if (print(backlog_.pop(platform::steady_seconds()))) return;
      }
      const auto patience = std::chrono::milliseconds(backlog_.empty() ? 100 : 1);
      const std::optional<std::string> message = client.receive(patience);
      backlog_.note_listening(platform::steady_seconds());
      if (!message) continue;
      was_connected_ = true;
      lost_s_.reset();
      backlog_.push(*message, platform::steady_seconds());
    }
  }

  // Returns whether that was all that is wanted.
  bool print_backlog() {
    while (!backlog_.empty()) {
      if (print(backlog_.pop(platform::steady_seconds()))) return true;
    }
    return false;
  }

  // Lines in a pipe cannot be replaced by newer ones, so it is given one at a time.
  bool output_is_ready() {
    if (!platform::has_unread_output()) {
      drained_s_ = platform::steady_seconds();
      return true;
    }
    // A program may wait for all of a short output before it reads any.
    return (call_.frames || last_frame_) &&
           platform::steady_seconds() > drained_s_ + kLongestWaitForPipeS;
  }

  // Returns whether that was all that is wanted.
  bool print(const std::string& message) {
    const proto::StreamDecoder::Update update = decoder_.decode(message);
    const std::string json = proto::update_as_json(message);
    if (json == "{}") return false;
    fmt::print("{}\n", json);
    if (std::fflush(stdout) != 0) throw std::runtime_error("cannot write to standard output");
    // The scene, which comes first, is printed even if no frame is wanted.
    has_scene_ = has_scene_ || std::holds_alternative<proto::StreamScene>(update);
    if (const auto* frame = std::get_if<proto::StreamFrame>(&update)) {
      ++frames_;
      if (plays_take_) resume_ = "frame=" + std::to_string(frame->stamp.index + 1);
      if (frame->stamp.index == last_frame_) return true;
    } else if (std::holds_alternative<std::monostate>(update) && plays_take_) {
      note_playback(message);
    }
    return has_scene_ && frames_ == call_.frames;
  }

  // A take of its own is printed once, unless it loops.
  void note_playback(const std::string& message) {
    v1::Update update;
    if (!proto::parse_bytes(message, update) || !update.has_playback()) return;
    const v1::Playback& playback = update.playback();
    if (!playback.error().empty() && frames_ == 0) throw std::runtime_error(playback.error());
    if (playback.frames() == 0 || playback.loop()) return;
    const std::int64_t end = playback.speed() > 0 ? playback.frames() - 1 : 0;
    last_frame_ = playback.paused() ? static_cast<std::int64_t>(playback.frame()) : end;
  }

  const WatchCall& call_;
  proto::ServerLink server_;
  bool plays_take_ = platform::query_value(server_.query, "take").has_value();
  client::WatchBacklog backlog_{backlog_mode(server_.query)};
  proto::StreamDecoder decoder_;
  bool has_scene_ = false;
  double drained_s_ = platform::steady_seconds();
  std::string resume_;
  std::int64_t frames_ = 0;
  std::optional<std::int64_t> last_frame_;
  bool was_connected_ = false;
  std::optional<double> lost_s_;
  std::exception_ptr loss_;
  bool was_told_ = false;
};

}  // namespace

void add_watch(CLI::App& command) {
  const auto call = std::make_shared<WatchCall>();
  command
      .add_option("URL", call->url,
                  "ws://HOST:PORT/v1/watch, HOST:PORT, or a link from `sinew share`")
      ->required();
  command.add_option("--frames", call->frames, "Stop after the scene and this many frames")
      ->type_name("N")
      ->check(CLI::Range(0, std::numeric_limits<int>::max()).description(""));
  command.add_option("--retry", call->retry_s, "How long to try again once the stream is lost")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.0, 1e9).description(""))
      ->capture_default_str();
  command.callback([call] { StreamPrinter(*call).run(); });
}

}  // namespace sinew::cli
