#include "vision/sources/ffmpeg_stream.hpp"

#include <cmath>

#include "core/math/statistics.hpp"
#include "formats/calibration/rig_file.hpp"
#include "formats/file.hpp"
#include "formats/text/words.hpp"
#include "vision/sources/sources.hpp"

namespace sinew::vision {
namespace {

using Deadline = std::chrono::steady_clock::time_point;

int is_past_deadline(void* deadline) {
  return std::chrono::steady_clock::now() > *static_cast<const Deadline*>(deadline) ? 1 : 0;
}

AVDictionary* opening_options(bool live) {
  AVDictionary* options = nullptr;
  if (live) {
    // UDP loses parts of images.
    av_dict_set(&options, "rtsp_flags", "prefer_tcp", 0);
    av_dict_set_int(&options, "analyzeduration", AV_TIME_BASE, 0);
    // It would wait for a megabyte to be sure of a bare row of JPEGs.
    av_dict_set_int(&options, "formatprobesize", 32768, 0);
  } else {
    // A file may be a playlist, which must not reach out to the network.
    av_dict_set(&options, "protocol_whitelist", "file", 0);
  }
  return options;
}

}  // namespace

FfmpegStream::FfmpegStream(const std::string& source, bool live)
    : name_(redacted_source(source)), live_(live) {
  media::silence_ffmpeg();
  if (live) deadline_ = std::chrono::steady_clock::now() + kTimeToOpenSource;
  AVFormatContext* container = avformat_alloc_context();
  container->interrupt_callback = {is_past_deadline, &deadline_};
  AVDictionary* options = opening_options(live);
  const std::string url = live ? source : "file:" + source;
  int status = avformat_open_input(&container, url.c_str(), nullptr, &options);
  av_dict_free(&options);
  container_.reset(container);
  if (status >= 0) status = avformat_find_stream_info(container, nullptr);
  if (status >= 0) status = av_find_best_stream(container, AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
  if (status < 0) {
    fail(live ? "cannot be opened: " + media::ffmpeg_cause(status)
              : "is not a video that can be read");
  }
  video_ = container->streams[status];
}

void FfmpegStream::fail(const std::string& cause) const { throw formats::FileError(name_, cause); }

bool FfmpegStream::has_times() const {
  const std::string_view name = container_->iformat->name;
  const bool is_row_of_images = name == "mjpeg" || name.ends_with("_pipe");
  return (container_->iformat->flags & AVFMT_NOTIMESTAMPS) == 0 && !is_row_of_images;
}

std::optional<double> FfmpegStream::rate() const {
  const auto usable = [](double rate) { return rate > 0 && rate <= formats::kHighestCameraRate; };
  const double mean = av_q2d(video_->avg_frame_rate);
  const double base = av_q2d(video_->r_frame_rate);
  // Lost images lower the mean, and uneven stamps raise the base.
  if (usable(base) && (!usable(mean) || (base > 0.99 * mean && base < 1.25 * mean))) return base;
  return usable(mean) ? std::optional(mean) : std::nullopt;
}

std::optional<double> FfmpegStream::slow_motion_rate(double played) const {
  const AVDictionaryEntry* entry =
      av_dict_get(container_->metadata, "com.android.capture.fps", nullptr, 0);
  const std::optional<double> shot =
      entry != nullptr ? formats::parse_number(entry->value) : std::nullopt;
  return shot > 1.5 * played && shot <= formats::kHighestCameraRate ? shot : std::nullopt;
}

int FfmpegStream::periods_per_image(double rate) {
  constexpr std::size_t kPacketsTimed = 32;
  if (std::string_view(container_->iformat->name) != "avi") return 1;
  std::vector<double> steps;
  std::optional<std::int64_t> last;
  for (const AVPacket* packet = nullptr;
       steps.size() < kPacketsTimed && (packet = next()) != nullptr; last = packet->dts) {
    if (last)
      steps.push_back((static_cast<double>(packet->dts) - static_cast<double>(*last)) *
                      av_q2d(video_->time_base) * rate);
  }
  return static_cast<int>(std::clamp(std::round(quantile(std::move(steps), 0.1)), 1.0, 1000.0));
}

std::int64_t FfmpegStream::stated_frames(double rate) const {
  if (live_ || !has_times() ||
      container_->duration_estimation_method == AVFMT_DURATION_FROM_BITRATE) {
    return 0;
  }
  double seconds = video_->duration * av_q2d(video_->time_base);
  // Sound may run on after the images.
  if (seconds <= 0 && container_->nb_streams == 1) {
    seconds = container_->duration * av_q2d({1, AV_TIME_BASE});
  }
  const std::int64_t timed = std::llround(std::clamp(seconds * rate, 0.0, 1e15));
  // A trimmed MP4 counts images that it does not show.
  return video_->nb_frames > 0 && timed > 0 ? std::min(video_->nb_frames, timed) : timed;
}

const AVPacket* FfmpegStream::next() {
  if (live_) deadline_ = std::chrono::steady_clock::now() + kTimeForImage;
  while (true) {
    av_packet_unref(packet_.get());
    const int status = av_read_frame(container_.get(), packet_.get());
    if (status < 0 && live_) {
      fail(media::ffmpeg_cause(is_past_deadline(&deadline_) != 0 ? AVERROR_EXIT : status));
    }
    if (status < 0) return nullptr;
    if (packet_->stream_index == video_->index && packet_->size > 0) return packet_.get();
  }
}

}  // namespace sinew::vision
