#include "vision/live_camera.hpp"

#include "platform/steady_time.hpp"
#include "vision/live_stamper.hpp"

namespace sinew::vision {
namespace {

constexpr double kReopenPauseS = 0.5;

void relay_images(CentroidSource& source, const LiveCamera::Listener& listener,
                  const std::stop_token& stop) {
  const VideoFormat format = source.format();
  CameraOpened opened{format.width, format.height, format.rate, source.mismatches()};
  listener(opened);
  LiveStamper stamper(format.rate);
  while (!stop.stop_requested()) {
    const double asked_s = platform::steady_seconds();
    if (!source.grab()) throw std::runtime_error("it gives no more images");
    const std::optional<formats::ImageTime> time =
        stamper.stamp(source.stamp(), asked_s, platform::steady_seconds());
    if (!time) continue;
    SpottedImage image = source.look();
    image.exposure.time_s = time->time_s;
    image.exposure.number = time->number;
    listener(std::move(image));
    source.offer_image(time->time_s);
    // It has been tuned.
    if (source.mismatches() == opened.mismatches) continue;
    opened.mismatches = source.mismatches();
    listener(opened);
  }
}

void run_live_camera(const std::stop_token& stop, const LiveCamera::Opener& open,
                     std::unique_ptr<CentroidSource> source, const LiveCamera::Listener& listener) {
  while (!stop.stop_requested()) {
    try {
      if (!source) source = open();
      relay_images(*source, listener, stop);
    } catch (const std::exception& error) {
      listener(CameraLost{error.what()});
    }
    // A device that is held open comes back under another number.
    source.reset();
    platform::sleep_until_steady(platform::steady_seconds() + kReopenPauseS, stop);
  }
}

}  // namespace

LiveCamera::LiveCamera(Opener open, std::unique_ptr<CentroidSource> opened, Listener listener)
    : thread_(run_live_camera, std::move(open), std::move(opened), std::move(listener)) {}

}  // namespace sinew::vision
