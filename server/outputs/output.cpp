#include "server/outputs/output.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "platform/this_process.hpp"
#include "server/fresh_queue.hpp"

namespace sinew::server {

class Outputs::Lane {
 public:
  struct Shown {
    std::shared_ptr<const proto::StreamScene> scene;
    std::shared_ptr<const proto::StreamFrame> frame;
  };

  explicit Lane(std::unique_ptr<Output> output) : output_(std::move(output)) {}

  void push(Shown shown) {
    {
      const std::scoped_lock lock(mutex_);
      waiting_.push(std::move(shown));
    }
    arrived_.notify_one();
  }

 private:
  static constexpr std::size_t kMostWaitingFrames = 16;

  void run(const std::stop_token& stop) {
    platform::lower_priority(1);
    std::shared_ptr<const proto::StreamScene> scene;
    for (bool has_failed = false; !stop.stop_requested();) {
      std::unique_lock lock(mutex_);
      if (!arrived_.wait(lock, stop, [this] { return !waiting_.empty(); })) return;
      const Shown shown = waiting_.pop();
      lock.unlock();
      try {
        if (scene != shown.scene) output_->set_scene(*shown.scene);
        scene = shown.scene;
        output_->send(*shown.frame);
      } catch (const std::exception& error) {
        if (!std::exchange(has_failed, true)) spdlog::warn("an output fails: {}", error.what());
      }
    }
  }

  std::unique_ptr<Output> output_;
  std::mutex mutex_;
  std::condition_variable_any arrived_;
  FreshQueue<Shown> waiting_{kMostWaitingFrames};
  std::jthread thread_{[this](const std::stop_token& stop) { run(stop); }};
};

Outputs::Outputs(std::vector<std::unique_ptr<Output>> outputs) {
  for (std::unique_ptr<Output>& output : outputs)
    lanes_.push_back(std::make_unique<Lane>(std::move(output)));
}

Outputs::~Outputs() = default;

void Outputs::publish(const std::shared_ptr<const proto::StreamScene>& scene,
                      proto::StreamFrame frame) {
  if (lanes_.empty()) return;
  const auto shared = std::make_shared<const proto::StreamFrame>(std::move(frame));
  for (const std::unique_ptr<Lane>& lane : lanes_) lane->push({scene, shared});
}

std::vector<std::optional<std::size_t>> actors_of(std::span<const ActorPeer> peers,
                                                  const proto::StreamScene& scene) {
  std::vector<std::optional<std::size_t>> places;
  std::size_t unnamed = 0;
  for (const ActorPeer& peer : peers) {
    const auto named =
        std::ranges::find(scene.actors, peer.actor, &proto::StreamScene::Actor::name);
    const std::size_t place = peer.actor.empty() ? unnamed++ : named - scene.actors.begin();
    places.push_back(place < scene.actors.size() ? std::optional(place) : std::nullopt);
  }
  return places;
}

}  // namespace sinew::server
