#include "server/media/video_inputs.hpp"

#include <thread>
#include <utility>

#include "platform/steady_time.hpp"
#include "platform/this_process.hpp"
#include "vision/live_stamper.hpp"
#include "vision/sources/sources.hpp"

namespace sinew::server {
namespace {

constexpr int kNodeVideoWidth = 640;

// Until it ends or is stopped.
void relay_pictures(vision::FrameSource& source, Track& track, const std::stop_token& stop) {
  const vision::VideoFormat format = source.format();
  vision::LiveStamper stamper(format.rate);
  const double start_s = platform::steady_seconds();
  for (double images = 0; !stop.stop_requested(); ++images) {
    const double asked_s = platform::steady_seconds();
    if (!source.grab()) throw std::runtime_error("it gives no more pictures");
    double captured_s = start_s + images / format.rate;
    if (format.live) {
      const auto time = stamper.stamp(source.stamp(), asked_s, platform::steady_seconds());
      if (!time) continue;
      captured_s = time->time_s;
    }
    platform::sleep_until_steady(captured_s, stop);
    if (track.wants_picture(captured_s))
      track.push(TimedPicture{vision::snapshot_of(source), captured_s});
  }
}

}  // namespace

std::shared_ptr<void> film_rig_camera(vision::Viewfinder& viewfinder,
                                      const std::shared_ptr<Track>& track) {
  const auto tap = std::make_shared<vision::Viewfinder::VideoTap>(
      [track](vision::FrameSource& source, double captured_s) {
        if (track->wants_picture(captured_s))
          track->push(TimedPicture{vision::snapshot_of(source), captured_s});
      });
  viewfinder.set_video_tap(tap);
  return tap;
}

std::shared_ptr<void> film_node(const std::shared_ptr<vision::Viewfinder>& viewfinder,
                                const std::shared_ptr<Track>& track) {
  return std::make_shared<std::jthread>([viewfinder, track](const std::stop_token& stop) {
    constexpr double kBetweenPreviewsS = 1.0 / 15;
    while (!stop.stop_requested()) {
      const double asked_s = platform::steady_seconds();
      if (track->wants_picture(asked_s) &&
          viewfinder->await(viewfinder->order({}, kNodeVideoWidth), asked_s + 0.5)) {
        const std::string jpeg = viewfinder->latest()->jpeg;
        track->push(
            TimedPicture{{{jpeg.begin(), jpeg.end()}}, (asked_s + platform::steady_seconds()) / 2});
      }
      platform::sleep_until_steady(asked_s + kBetweenPreviewsS, stop);
    }
  });
}

std::shared_ptr<void> film_source(const std::string& source, const std::shared_ptr<Track>& track,
                                  NoticeBoard& board) {
  const Camera camera{.source = source};
  return std::make_shared<std::jthread>([camera, track, &board,
                                         opened = vision::open_video(camera)](
                                            const std::stop_token& stop) mutable {
    platform::lower_priority();
    const bool is_live = opened->format().live;
    const std::string name = vision::redacted_source(camera.source);
    for (bool is_lost = false; !stop.stop_requested() && (is_live || !is_lost);) {
      try {
        if (!opened) opened = vision::open_video(camera);
        if (std::exchange(is_lost, false))
          board.post(std::array{
              Notice{"video_lost", track->name(), name + " gives pictures again", true}});
        relay_pictures(*opened, *track, stop);
      } catch (const std::exception& error) {
        if (!std::exchange(is_lost, true))
          board.post(std::array{Notice{"video_lost", track->name(), name + ": " + error.what()}});
      }
      opened.reset();
      platform::sleep_until_steady(platform::steady_seconds() + 0.5, stop);
    }
  });
}

}  // namespace sinew::server
