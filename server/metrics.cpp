#include "server/metrics.hpp"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <mutex>

#include "platform/text.hpp"
#include "platform/this_process.hpp"

namespace sinew::server {
namespace {

using prometheus::Counter;
using prometheus::Gauge;
using prometheus::Histogram;

void raise_to(Counter& counter, double value) { counter.Increment(value - counter.Value()); }

}  // namespace

struct Metrics::State {
  struct CameraMetrics {
    std::string name;
    Counter& images;
    Gauge& blobs;
    Gauge& healthy;
  };

  Counter& counter(const char* name, const char* help, const prometheus::Labels& labels = {}) {
    return prometheus::BuildCounter().Name(name).Help(help).Register(registry).Add(labels);
  }
  prometheus::Family<Gauge>& gauges(const char* name, const char* help) {
    return prometheus::BuildGauge().Name(name).Help(help).Register(registry);
  }
  Histogram& seconds(const char* name, const char* help, const prometheus::Labels& labels = {}) {
    const Histogram::BucketBoundaries bounds{1e-5, 2e-5, 5e-5, 1e-4, 2e-4, 5e-4, 1e-3,
                                             2e-3, 5e-3, 0.01, 0.02, 0.05, 0.1};
    return prometheus::BuildHistogram().Name(name).Help(help).Register(registry).Add(labels,
                                                                                     bounds);
  }

  prometheus::Registry registry;
  Counter& frames = counter("sinew_frames_total", "Live frames that were published.");
  Gauge& viewers = gauges("sinew_viewers", "Open connections to /v1/watch.").Add({});
  Gauge& memory = gauges("process_resident_memory_bytes", "Resident memory.").Add({});
  prometheus::Family<Gauge>& notices = gauges("sinew_notice", "1 for each notice that stands.");
  std::mutex notices_mutex;
  std::vector<Gauge*> standing;

  // A gateway has none of these.
  std::vector<Histogram*> stages;
  Histogram* latency = nullptr;
  Counter *dropped = nullptr, *lost = nullptr;
  Gauge *tracked = nullptr, *recording = nullptr, *waiting = nullptr;
  std::vector<CameraMetrics> cameras;
};

Metrics::Metrics() : state_(std::make_unique<State>()) {}

Metrics::~Metrics() = default;

void Metrics::add_capture(const Rig& rig) {
  State& s = *state_;
  for (const char* stage : pipeline::kLiveStageNames) {
    s.stages.push_back(&s.seconds("sinew_stage_seconds", "The time of each stage in a frame.",
                                  {{"stage", stage}}));
  }
  s.latency = &s.seconds("sinew_latency_seconds", "From capture until a frame is ready to send.");
  s.dropped = &s.counter("sinew_frames_dropped_total", "Frames that the stages had no time for.");
  s.lost = &s.counter("sinew_recorder_frames_lost_total", "Frames that no take could keep.");
  s.tracked = &s.gauges("sinew_actors_tracked", "Actors in the last frame.").Add({});
  s.recording = &s.gauges("sinew_recording", "1 while a take is being recorded.").Add({});
  s.waiting = &s.gauges("sinew_recorder_waiting_bytes", "What is not yet on disk.").Add({});
  for (const Camera& camera : rig.cameras) {
    const prometheus::Labels labels{{"camera", platform::as_utf8(camera.name)}};
    s.cameras.push_back(
        {camera.name,
         s.counter("sinew_camera_images_total", "Images that reached a frame.", labels),
         s.gauges("sinew_camera_blobs", "Blobs in the last image.").Add(labels),
         s.gauges("sinew_camera_healthy", "0 while a notice names the camera.").Add(labels, 1)});
  }
}

void Metrics::count_input(const pipeline::InputFrame& input) {
  const auto* frame = std::get_if<CentroidFrame>(&input);
  if (frame == nullptr) return;
  for (std::size_t i = 0; i < std::min(state_->cameras.size(), frame->cameras.size()); ++i) {
    if (frame->times_s.empty() || frame->times_s[i]) state_->cameras[i].images.Increment();
    state_->cameras[i].blobs.Set(frame->cameras[i].size());
  }
}

void Metrics::count_frame(const pipeline::LiveFrame& frame, double latency_s) {
  state_->frames.Increment();
  state_->latency->Observe(latency_s);
  for (std::size_t i = 0; i < frame.seconds.size(); ++i) {
    if (frame.seconds[i] > 0) state_->stages[i]->Observe(frame.seconds[i]);
  }
  state_->tracked->Set(std::ranges::count_if(frame.performers, [](const auto& performer) {
    return performer.character && performer.character->tracked;
  }));
}

void Metrics::count_relayed_frame() { state_->frames.Increment(); }

void Metrics::set_frames_dropped(std::size_t count) { raise_to(*state_->dropped, count); }

void Metrics::set_recorder(bool recording, std::size_t waiting_bytes, std::size_t frames_lost) {
  state_->recording->Set(recording ? 1 : 0);
  state_->waiting->Set(waiting_bytes);
  raise_to(*state_->lost, frames_lost);
}

void Metrics::set_notices(std::span<const Notice> notices) {
  const std::scoped_lock lock(state_->notices_mutex);
  for (Gauge* gauge : std::exchange(state_->standing, {})) state_->notices.Remove(gauge);
  for (const Notice& notice : notices) {
    state_->standing.push_back(&state_->notices.Add(
        {{"kind", notice.kind}, {"subject", platform::as_utf8(notice.subject)}}, 1));
  }
  for (const State::CameraMetrics& camera : state_->cameras) {
    const auto names_it = [&](const Notice& notice) {
      return notice.kind.starts_with("camera_") && notice.subject == camera.name;
    };
    camera.healthy.Set(std::ranges::any_of(notices, names_it) ? 0 : 1);
  }
}

void Metrics::set_viewers(std::size_t count) { state_->viewers.Set(count); }

std::string Metrics::text() {
  state_->memory.Set(platform::resident_bytes());
  const std::scoped_lock lock(state_->notices_mutex);
  return prometheus::TextSerializer().Serialize(state_->registry.Collect());
}

}  // namespace sinew::server
