#include "client/desktop/draw/video_file.hpp"

#include "formats/file.hpp"
#include "formats/output/partial_file.hpp"

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libswscale/swscale.h>
}

namespace sinew::client {

struct VideoFile::Encoder {
  explicit Encoder(const std::filesystem::path& path) : partial(path) {}
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  ~Encoder() {
    sws_freeContext(scaler);
    av_packet_free(&packet);
    av_frame_free(&frame);
    avcodec_free_context(&codec);
    if (file != nullptr) avio_closep(&file->pb);
    avformat_free_context(file);
  }

  void check(int result) const {
    if (result >= 0) return;
    std::array<char, AV_ERROR_MAX_STRING_SIZE> words{};
    av_strerror(result, words.data(), words.size());
    throw formats::FileError(partial.target(), std::string("cannot be written: ") + words.data());
  }

  // Null ends the stream.
  void encode(const AVFrame* picture) const {
    check(avcodec_send_frame(codec, picture));
    while (avcodec_receive_packet(codec, packet) == 0) {
      packet->duration = 1;
      av_packet_rescale_ts(packet, codec->time_base, file->streams[0]->time_base);
      check(av_interleaved_write_frame(file, packet));
    }
  }

  formats::PartialFile partial;
  AVFormatContext* file = nullptr;
  AVCodecContext* codec = nullptr;
  AVFrame* frame = av_frame_alloc();
  AVPacket* packet = av_packet_alloc();
  SwsContext* scaler = nullptr;
};

VideoFile::VideoFile(const std::filesystem::path& path, const Eigen::Vector2i& size, double rate)
    : encoder_(std::make_unique<Encoder>(path)) {
  av_log_set_level(AV_LOG_ERROR);
  Encoder& e = *encoder_;
  // Paths are absolute, so that FFmpeg takes no part of them for a protocol.
  e.check(avformat_alloc_output_context2(&e.file, nullptr, nullptr, absolute(path).c_str()));
  const AVCodec* kind = avcodec_find_encoder(e.file->oformat->video_codec);
  if (kind == nullptr) throw formats::FileError(path, "this FFmpeg has no encoder for it");
  e.codec = avcodec_alloc_context3(kind);
  e.frame->width = e.codec->width = size.x();
  e.frame->height = e.codec->height = size.y();
  e.frame->format = e.codec->pix_fmt = AV_PIX_FMT_YUV420P;
  e.frame->pts = -1;
  e.codec->colorspace = AVCOL_SPC_SMPTE170M;
  e.codec->framerate = av_d2q(rate, 60'000);
  e.codec->time_base = av_inv_q(e.codec->framerate);
  e.codec->bit_rate = std::llround(0.15 * size.prod() * rate);
  if ((e.file->oformat->flags & AVFMT_GLOBALHEADER) != 0)
    e.codec->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  e.check(avcodec_open2(e.codec, kind, nullptr));
  AVStream* stream = avformat_new_stream(e.file, nullptr);
  stream->time_base = e.codec->time_base;
  e.check(avcodec_parameters_from_context(stream->codecpar, e.codec));
  e.check(av_frame_get_buffer(e.frame, 0));
  e.check(avio_open(&e.file->pb, e.partial.path().c_str(), AVIO_FLAG_WRITE));
  e.check(avformat_write_header(e.file, nullptr));
  e.scaler = sws_getContext(size.x(), size.y(), AV_PIX_FMT_RGB24, size.x(), size.y(),
                            AV_PIX_FMT_YUV420P, SWS_BILINEAR, nullptr, nullptr, nullptr);
}

VideoFile::~VideoFile() = default;

void VideoFile::add(std::span<const unsigned char> pixels) {
  const Encoder& e = *encoder_;
  e.check(av_frame_make_writable(e.frame));
  const std::array<int, 4> strides{-3 * e.frame->width};
  const std::array<const unsigned char*, 4> top_row{pixels.data() + pixels.size() + strides[0]};
  sws_scale(e.scaler, top_row.data(), strides.data(), 0, e.frame->height, e.frame->data,
            e.frame->linesize);
  ++e.frame->pts;
  e.encode(e.frame);
}

void VideoFile::commit() {
  const Encoder& e = *encoder_;
  e.encode(nullptr);
  e.check(av_write_trailer(e.file));
  e.check(avio_closep(&e.file->pb));
  e.partial.commit();
}

}  // namespace sinew::client
