#include "media/cut_video.hpp"

#include <cmath>

#include "formats/output/partial_file.hpp"
#include "media/recording.hpp"
#include "media/video_reader.hpp"
#include "media/video_writer.hpp"

namespace sinew::media {

void cut_video(const formats::Medium& video, const VideoCut& cut) {
  constexpr double kHighestVideoRate = 120;
  VideoReader reader(video.file, {}, cut.quarter_turns);
  const std::shared_ptr<const RgbImage> first = reader.at(video.file_time(0));
  const RgbImage black{first->width, first->height,
                       std::vector<std::uint8_t>(first->pixels.size())};
  const FrameRate rate =
      cut.rate > 0 ? cut.rate
                   : FrameRate(std::min(probe_recording(video.file).video_rate, kHighestVideoRate));
  const formats::PartialFile partial(cut.output);
  VideoWriter writer(cut.output, partial.path(),
                     {first->width, first->height, rate, false, cut.timecode});
  for (std::int64_t frame = 0; frame < std::max(cut.seconds * rate - 1e-3, 1.0); ++frame) {
    const double time_s = video.file_time(static_cast<double>(frame) / rate);
    const bool has_picture = time_s > -1 / rate && time_s < video.seconds + 1 / rate;
    const RgbImage& image = has_picture ? *reader.at(time_s) : black;
    writer.add({image.pixels.data(), image.width, image.height, 3 * image.width},
               static_cast<double>(frame) / rate);
  }
  writer.finish();
  partial.commit();
}

}  // namespace sinew::media
