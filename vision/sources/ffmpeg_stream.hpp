#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "media/ffmpeg.hpp"

namespace sinew::vision {

// The packets of the video in a file or a network stream. Throws FileError.
class FfmpegStream {
 public:
  FfmpegStream(const std::string& source, bool live);
  FfmpegStream(const FfmpegStream&) = delete;
  FfmpegStream& operator=(const FfmpegStream&) = delete;

  const AVStream& video() const { return *video_; }
  // Without them, FFmpeg makes up a rate and times.
  bool has_times() const;
  std::optional<double> rate() const;
  // As Android notes it in a file that plays slower than it was shot.
  std::optional<double> slow_motion_rate(double played) const;
  // Reads some packets. An AVI that FFmpeg has copied a stream into states twice its rate, and has
  // an empty chunk between each two images.
  int periods_per_image(double rate);
  // 0 if it does not say.
  std::int64_t stated_frames(double rate) const;

  // Valid until the next call. Null at the end of a file; a stream that ends or falls silent
  // throws.
  const AVPacket* next();

  [[noreturn]] void fail(const std::string& cause) const;

 private:
  std::string name_;
  bool live_;
  std::chrono::steady_clock::time_point deadline_ = std::chrono::steady_clock::time_point::max();
  std::unique_ptr<AVFormatContext, media::FfmpegFree<avformat_close_input>> container_;
  std::unique_ptr<AVPacket, media::FfmpegFree<av_packet_free>> packet_{av_packet_alloc()};
  AVStream* video_ = nullptr;
};

}  // namespace sinew::vision
