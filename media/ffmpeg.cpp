#include "media/ffmpeg.hpp"

extern "C" {
#include <libavutil/display.h>
}

#include <array>
#include <cmath>
#include <mutex>

#include "formats/file.hpp"
#include "formats/output/run_files.hpp"

namespace sinew::media {

void silence_ffmpeg() {
  static std::once_flag once;
  std::call_once(once, av_log_set_level, AV_LOG_QUIET);
}

std::string ffmpeg_cause(int error) {
  if (error == AVERROR_EXIT) return "it does not answer";
  if (error == AVERROR_EOF) return "the stream has ended";
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  av_strerror(error, text.data(), text.size());
  return text.data();
}

double start_of(const AVStream& stream) {
  return stream.start_time == AV_NOPTS_VALUE
             ? 0
             : static_cast<double>(stream.start_time) * av_q2d(stream.time_base);
}

int quarter_turns_of(const AVStream& stream) {
  const auto* matrix = av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr);
  if (matrix == nullptr) return 0;
  const double degrees = -av_display_rotation_get(reinterpret_cast<const std::int32_t*>(matrix));
  return std::isfinite(degrees) ? (static_cast<int>(std::lround(degrees / 90)) + 4) % 4 : 0;
}

struct Decoder::Reading {
  static constexpr int kBufferBytes = 32768;

  explicit Reading(ByteSource bytes) : source(std::move(bytes)) {}
  ~Reading() {
    av_freep(static_cast<void*>(&io->buffer));
    avio_context_free(&io);
  }
  Reading(const Reading&) = delete;
  Reading& operator=(const Reading&) = delete;

  static int read(void* opaque, std::uint8_t* buffer, int size) {
    Reading& self = *static_cast<Reading*>(opaque);
    if (self.next >= self.source.size) return AVERROR_EOF;
    try {
      if (self.next - self.piece_at >= self.piece.size()) {
        self.piece = self.source.read(self.next);
        self.piece_at = self.next;
      }
    } catch (const std::exception&) {
      return AVERROR(EIO);
    }
    const std::size_t count =
        self.piece.copy(reinterpret_cast<char*>(buffer), size, self.next - self.piece_at);
    self.next += count;
    return count > 0 ? static_cast<int>(count) : AVERROR_EOF;
  }

  // FFmpeg asks for nothing but the size, or a place from the start.
  static std::int64_t seek(void* opaque, std::int64_t offset, int whence) {
    Reading& self = *static_cast<Reading*>(opaque);
    if (whence == AVSEEK_SIZE) return static_cast<std::int64_t>(self.source.size);
    self.next = offset;
    return offset;
  }

  ByteSource source;
  std::size_t next = 0;
  std::string piece;
  std::size_t piece_at = 0;
  AVIOContext* io = avio_alloc_context(static_cast<std::uint8_t*>(av_malloc(kBufferBytes)),
                                       kBufferBytes, 0, this, read, nullptr, seek);
};

Decoder::Decoder(std::filesystem::path path, AVMediaType kind, ByteSource bytes)
    : path_(std::move(path)) {
  silence_ffmpeg();
  AVFormatContext* container = avformat_alloc_context();
  if (bytes.read) {
    reading_ = std::make_unique<Reading>(std::move(bytes));
    container->pb = reading_->io;
  } else {
    formats::note_input(path_);
  }
  // A playlist must not reach out to the network, nor a server's file to this machine's.
  AVDictionary* options = nullptr;
  av_dict_set(&options, "protocol_whitelist", "file", 0);
  int status = avformat_open_input(&container, ("file:" + path_.string()).c_str(),
                                   reading_ ? av_find_input_format("mp4") : nullptr, &options);
  av_dict_free(&options);
  container_.reset(container);
  if (status >= 0) status = avformat_find_stream_info(container, nullptr);
  if (status < 0) fail("cannot be read as a sound or a video: " + ffmpeg_cause(status));
  const AVCodec* codec = nullptr;
  const int index = av_find_best_stream(container, kind, -1, -1, &codec, 0);
  // A song's cover is no video.
  if (index < 0 || (container->streams[index]->disposition & AV_DISPOSITION_ATTACHED_PIC) != 0)
    return;
  stream_ = container->streams[index];
  codec_.reset(avcodec_alloc_context3(codec));
  status = avcodec_parameters_to_context(codec_.get(), stream_->codecpar);
  codec_->pkt_timebase = stream_->time_base;
  if (status >= 0) status = avcodec_open2(codec_.get(), codec, nullptr);
  if (status < 0) fail("cannot be decoded: " + ffmpeg_cause(status));
}

Decoder::~Decoder() = default;

void Decoder::fail(const std::string& cause) const { throw formats::FileError(path_, cause); }

bool Decoder::next(AVFrame& frame) {
  while (true) {
    const int status = avcodec_receive_frame(codec_.get(), &frame);
    if (status == 0 || status == AVERROR_EOF) return status == 0;
    av_packet_unref(packet_.get());
    const int read = av_read_frame(container_.get(), packet_.get());
    if (read == AVERROR(EIO)) fail("cannot be read to its end");
    if (read < 0 && avcodec_send_packet(codec_.get(), nullptr) < 0) return false;
    if (read >= 0 && packet_->stream_index == stream_->index)
      avcodec_send_packet(codec_.get(), packet_.get());
  }
}

void Decoder::seek(double time_s) {
  av_seek_frame(container_.get(), stream_->index,
                std::llround((start_of(*stream_) + time_s) / av_q2d(stream_->time_base)),
                AVSEEK_FLAG_BACKWARD);
  avcodec_flush_buffers(codec_.get());
}

}  // namespace sinew::media
