#include "cli/cameras/camera_node.hpp"

#include <spdlog/spdlog.h>

#include "client/socket_client.hpp"
#include "formats/calibration/rig_file.hpp"
#include "platform/steady_time.hpp"
#include "proto/ingest.hpp"
#include "server/fresh_queue.hpp"
#include "vision/live_camera.hpp"
#include "vision/paced_source.hpp"
#include "vision/viewfinder.hpp"

namespace sinew::cli {
namespace {

constexpr std::chrono::milliseconds kNodeHeartbeat{250};
constexpr std::chrono::milliseconds kNodeRetryPause{500};
constexpr std::size_t kNodeBacklog = 16;

// Between the camera's thread and the sender. The camera's state always gets through, and of its
// images the newest.
class NodeOutbox {
 public:
  void put(CameraEvent event) {
    const std::scoped_lock lock(mutex_);
    if (std::holds_alternative<SpottedImage>(event)) {
      images_.push(std::move(event));
    } else {
      log_change(event);
      state_ = std::move(event);
      start_over();
    }
    filled_.notify_one();
  }

  // For a server that knows nothing yet.
  void reset() {
    const std::scoped_lock lock(mutex_);
    start_over();
  }

  std::optional<CameraEvent> take(std::chrono::milliseconds patience) {
    std::unique_lock lock(mutex_);
    if (!filled_.wait_for(lock, patience, [&] { return state_is_news_ || !images_.empty(); })) {
      return std::nullopt;
    }
    return std::exchange(state_is_news_, false) ? state_ : images_.pop();
  }

 private:
  void start_over() {
    state_is_news_ = state_.has_value();
    images_ = server::FreshQueue<CameraEvent>(kNodeBacklog);
  }

  void log_change(const CameraEvent& event) const {
    if (const auto* opened = std::get_if<CameraOpened>(&event)) {
      spdlog::info("the camera gives {}x{} at {:g} Hz", opened->width, opened->height,
                   opened->rate);
      for (const std::string& mismatch : opened->mismatches) spdlog::warn("{}", mismatch);
      return;
    }
    const auto* before = state_ ? std::get_if<CameraLost>(&*state_) : nullptr;
    const std::string& cause = std::get<CameraLost>(event).cause;
    if (before == nullptr || before->cause != cause) spdlog::warn("{}; trying again", cause);
  }

  std::mutex mutex_;
  std::condition_variable filled_;
  std::optional<CameraEvent> state_;
  bool state_is_news_ = false;
  server::FreshQueue<CameraEvent> images_{kNodeBacklog};
};

// Passes on what the operator's desk asks, and the camera's answer unless that is `sent` already.
void serve_desk(client::SocketClient& client, vision::Viewfinder& viewfinder,
                vision::Viewfinder::SharedReport& sent) {
  try {
    if (const auto order = client.receive({}))
      viewfinder.pass_on(proto::decode_camera_order(*order));
  } catch (const std::invalid_argument& error) {
    spdlog::warn("an order of the server is not followed: {}", error.what());
  }
  const vision::Viewfinder::SharedReport report = viewfinder.latest();
  if (std::exchange(sent, report) == report) return;
  client.send(
      proto::encode(proto::NodeMessage{.sent_s = platform::steady_seconds(), .report = *report}));
}

// `trouble` is the last that was logged, and is cleared once the server has kept the node a while.
void send_to_server(const proto::ServerLink& server, const std::string& name, NodeOutbox& outbox,
                    vision::Viewfinder& viewfinder, const std::function<bool()>& stop,
                    std::string& trouble) {
  client::SocketClient client(server, proto::kIngestRoute);
  while (!client.is_open()) {
    if (stop()) return;
    client.receive(std::chrono::milliseconds(20));
  }
  client.send(proto::encode(proto::NodeMessage{platform::steady_seconds(), name}));
  outbox.reset();
  // It answers an order of an earlier connection.
  vision::Viewfinder::SharedReport sent = viewfinder.latest();
  double accepted_s = platform::steady_seconds() + 1;
  while (!stop()) {
    std::optional<CameraEvent> event = outbox.take(kNodeHeartbeat);
    client.send(
        proto::encode(proto::NodeMessage{platform::steady_seconds(), {}, std::move(event)}));
    serve_desk(client, viewfinder, sent);
    if (platform::steady_seconds() < accepted_s) continue;
    spdlog::info("sending as camera {} to {}", name, server.text());
    accepted_s = HUGE_VAL;
    trouble.clear();
  }
}

}  // namespace

void run_camera_node(const Camera& camera, std::size_t place, const proto::ServerLink& server,
                     const std::function<bool()>& stop) {
  const bool is_recording = formats::kind_of_source(camera.source) == formats::SourceKind::kFile;
  const auto viewfinder = std::make_shared<vision::Viewfinder>();
  const auto open = [=] {
    auto source = vision::open_centroids(camera, place);
    source->attach(viewfinder);
    return is_recording ? vision::play_as_live(std::move(source)) : std::move(source);
  };
  NodeOutbox outbox;
  // A file that is not there now will not be there later.
  const vision::LiveCamera thread(open, is_recording ? open() : nullptr,
                                  [&](CameraEvent event) { outbox.put(std::move(event)); });
  std::string trouble;
  while (!stop()) {
    try {
      send_to_server(server, camera.name, outbox, *viewfinder, stop, trouble);
    } catch (const client::Refused&) {
      throw;
    } catch (const client::ConnectionError& error) {
      if (std::exchange(trouble, error.what()) != error.what()) {
        spdlog::warn("{}; trying again", error.what());
      }
      std::this_thread::sleep_for(kNodeRetryPause);
    }
  }
}

}  // namespace sinew::cli
