#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
}

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "media/byte_source.hpp"

// What the users of FFmpeg's libraries share.
namespace sinew::media {

// FFmpeg frees its objects through a pointer to their pointer.
template <auto Free>
struct FfmpegFree {
  template <class T>
  void operator()(T* object) const {
    Free(&object);
  }
};

using OwnCodec = std::unique_ptr<AVCodecContext, FfmpegFree<avcodec_free_context>>;
using OwnFrame = std::unique_ptr<AVFrame, FfmpegFree<av_frame_free>>;
using OwnPacket = std::unique_ptr<AVPacket, FfmpegFree<av_packet_free>>;

// Failures are reported once, by us.
void silence_ffmpeg();
std::string ffmpeg_cause(int error);

double start_of(const AVStream& stream);
// How a player would turn its images, in quarters clockwise.
int quarter_turns_of(const AVStream& stream);

// A media file, with a decoder for its best stream of one kind. Throws FileError.
class Decoder {
 public:
  // If `bytes` are given, the path only names them.
  Decoder(std::filesystem::path path, AVMediaType kind, ByteSource bytes = {});
  ~Decoder();
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  AVFormatContext& container() const { return *container_; }
  // Null if it has none of that kind.
  AVStream* stream() const { return stream_; }
  // False at the end. Damaged packets are passed over.
  bool next(AVFrame& frame);
  // To the last key frame before that time since the stream's start.
  void seek(double time_s);
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  struct Reading;

  std::filesystem::path path_;
  std::unique_ptr<Reading> reading_;
  std::unique_ptr<AVFormatContext, FfmpegFree<avformat_close_input>> container_;
  AVStream* stream_ = nullptr;
  OwnCodec codec_;
  OwnPacket packet_{av_packet_alloc()};
};

}  // namespace sinew::media
