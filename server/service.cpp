#include "server/service.hpp"

#include <algorithm>
#include <thread>

#include "proto/stream.hpp"

namespace sinew {
namespace {

constexpr std::uint32_t kOnlyActor = 1;

// A queue holds this much. Less drops frames whenever a thread is scheduled late; more shows a
// stale pose for longer when the work cannot keep up.
constexpr double kSlackS = 0.1;

std::size_t backlog_at(double rate) { return std::clamp(std::ceil(kSlackS * rate), 4.0, 128.0); }

StreamScene scene_of(const Show& show, double delay_s) {
  const LiveSetup& setup = show.setup;
  StreamScene::Actor actor{kOnlyActor, setup.character.name, {}, {}, setup.character};
  if (setup.actor) {
    actor.name = setup.actor->name;
    actor.skeleton = setup.actor->skeleton;
    for (const WornMarker& marker : setup.actor->markers) actor.marker_names.push_back(marker.name);
  }
  return {show.name, setup.rate, delay_s, setup.rig.cameras, {std::move(actor)}};
}

StreamFrame for_viewers(const LiveFrame& live, double rate, double latency_s) {
  StreamFrame frame{live.stamp, static_cast<double>(live.stamp.index) / rate, latency_s};
  frame.points = live.strays;
  StreamFrame::Actor& actor = frame.actors.emplace_back();
  actor.id = kOnlyActor;
  actor.markers = live.markers;
  if (live.actor) actor.pose = live.actor->pose;
  if (live.character) {
    actor.character_pose = live.character->pose;
    actor.tracked = live.character->tracked;
    actor.feet = live.character->feet;
  }
  return frame;
}

}  // namespace

void Service::start(Show show) {
  const double rate = show.setup.rate = show.input->rate();
  const auto pipeline = std::make_shared<LivePipeline>(show.setup);
  for (IncomingRoute& route : show.input->routes()) web_.add_route(std::move(route));
  web_.start(encode(scene_of(show, pipeline->delay_s())), backlog_at(rate));
  const auto work = [this, pipeline, rate, observer = std::move(show.observer)](
                        const InputFrame& input, Clock::time_point captured) {
    const LiveFrame& live = pipeline->process(input);
    const double latency_s = std::chrono::duration<double>(Clock::now() - captured).count();
    web_.publish(encode(for_viewers(live, rate, latency_s)));
    if (observer) observer(live, latency_s);
  };
  stage_ = std::make_unique<StageThread>(backlog_at(rate), work);
  input_ = std::move(show.input);
  input_->start([stage = stage_.get()](InputFrame frame, Clock::time_point captured) {
    stage->push(std::move(frame), captured);
  });
}

void Service::serve_until(const std::function<bool()>& done) {
  while (!done()) {
    stage_->rethrow_failure();
    std::this_thread::sleep_for(std::chrono::milliseconds(25));
  }
  input_.reset();
  frames_dropped_ = stage_->frames_dropped();
  stage_.reset();
}

}  // namespace sinew
