#include "media/video_writer.hpp"

extern "C" {
#include <libavutil/opt.h>
#include <libswscale/swscale.h>
}

#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "formats/file.hpp"
#include "media/ffmpeg.hpp"

namespace sinew::media {

struct VideoWriter::State {
  explicit State(std::filesystem::path own_name) : name(std::move(own_name)) {}
  ~State() {
    if (file != nullptr) avio_closep(&file->pb);
    avformat_free_context(file);
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  void check(int result) const {
    if (result < 0) throw formats::FileError(name, "cannot be written: " + ffmpeg_cause(result));
  }

  OwnCodec new_codec(AVCodecID id) const {
    const AVCodec* kind = avcodec_find_encoder(id);
    if (kind == nullptr) throw formats::FileError(name, "this FFmpeg has no encoder for it");
    OwnCodec codec(avcodec_alloc_context3(kind));
    if ((file->oformat->flags & AVFMT_GLOBALHEADER) != 0)
      codec->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    return codec;
  }

  AVStream& add_stream(AVCodecContext& codec) const {
    check(avcodec_open2(&codec, nullptr, nullptr));
    AVStream& stream = *avformat_new_stream(file, nullptr);
    stream.time_base = codec.time_base;
    check(avcodec_parameters_from_context(stream.codecpar, &codec));
    return stream;
  }

  void add_video(const VideoSettings& settings) {
    video = new_codec(file->oformat->video_codec);
    picture->width = video->width = settings.width;
    picture->height = video->height = settings.height;
    picture->format = video->pix_fmt = AV_PIX_FMT_YUV420P;
    picture->pts = -1;
    video->colorspace = AVCOL_SPC_SMPTE170M;
    video->framerate = av_d2q(settings.rate, 240'000);
    video->time_base = settings.is_live ? AVRational{1, 90'000} : av_inv_q(video->framerate);
    video->bit_rate = std::llround(settings.bits_per_second());
    // Short groups let a viewer scrub.
    video->gop_size = static_cast<int>(std::ceil(settings.rate / 2));
    video->max_b_frames = 0;
    av_opt_set(video->priv_data, "preset", settings.is_live ? "ultrafast" : "veryfast", 0);
    if (settings.is_live) {
      av_opt_set(video->priv_data, "tune", "zerolatency", 0);
      video->thread_count = 1;
    }
    AVStream& stream = add_stream(*video);
    stream.avg_frame_rate = video->framerate;
    if (settings.timecode)
      av_dict_set(&stream.metadata, "timecode", settings.timecode->text().c_str(), 0);
    check(av_frame_get_buffer(picture.get(), 0));
  }

  void add_sound(int rate) {
    const bool is_webm = formats::extension_of(name) == ".webm";
    sound = new_codec(is_webm ? AV_CODEC_ID_VORBIS : AV_CODEC_ID_AAC);
    sound->sample_fmt = AV_SAMPLE_FMT_FLTP;
    sound->sample_rate = rate;
    sound->time_base = {1, rate};
    if (!is_webm) sound->bit_rate = 192'000;
    av_channel_layout_default(&sound->ch_layout, 2);
    add_stream(*sound);
  }

  // Null ends the stream.
  void encode(AVCodecContext& codec, const AVFrame* frame) const {
    check(avcodec_send_frame(&codec, frame));
    while (avcodec_receive_packet(&codec, packet.get()) == 0) {
      packet->stream_index = &codec == video.get() ? 0 : 1;
      if (packet->stream_index == 0)
        packet->duration = av_rescale_q(1, av_inv_q(codec.framerate), codec.time_base);
      av_packet_rescale_ts(packet.get(), codec.time_base,
                           file->streams[packet->stream_index]->time_base);
      check(av_interleaved_write_frame(file, packet.get()));
    }
  }

  void encode_sound(std::size_t count) {
    const OwnFrame frame(av_frame_alloc());
    frame->format = sound->sample_fmt;
    frame->nb_samples = static_cast<int>(count);
    frame->pts = std::exchange(sound_sent, sound_sent + frame->nb_samples);
    check(av_channel_layout_copy(&frame->ch_layout, &sound->ch_layout));
    check(av_frame_get_buffer(frame.get(), 0));
    for (std::size_t i = 0; i < 2 * count; ++i)
      reinterpret_cast<float*>(frame->data[i % 2])[i / 2] = unsent[i];
    unsent.erase(unsent.begin(), unsent.begin() + 2L * frame->nb_samples);
    encode(*sound, frame.get());
  }

  std::filesystem::path name;
  AVFormatContext* file = nullptr;
  OwnCodec video, sound;
  OwnFrame picture{av_frame_alloc()};
  OwnPacket packet{av_packet_alloc()};
  std::unique_ptr<SwsContext, void (*)(SwsContext*)> scaler{nullptr, sws_freeContext};
  std::vector<float> unsent;
  std::int64_t sound_sent = 0;
};

VideoWriter::VideoWriter(const std::filesystem::path& name, const std::filesystem::path& path,
                         const VideoSettings& settings)
    : state_(std::make_unique<State>(name)) {
  silence_ffmpeg();
  State& s = *state_;
  s.check(avformat_alloc_output_context2(&s.file, nullptr, nullptr,
                                         ("video" + formats::extension_of(name)).c_str()));
  s.add_video(settings);
  if (settings.sound_rate > 0) s.add_sound(settings.sound_rate);
  if (settings.is_live) {
    av_opt_set(s.file->priv_data, "movflags", "frag_keyframe+empty_moov+default_base_moof", 0);
    av_opt_set_int(s.file->priv_data, "frag_duration", 500'000, 0);
    s.file->flush_packets = 1;
  }
  s.check(avio_open(&s.file->pb, ("file:" + path.string()).c_str(), AVIO_FLAG_WRITE));
  s.check(avformat_write_header(s.file, nullptr));
}

VideoWriter::~VideoWriter() = default;

void VideoWriter::add(const PixelRows& picture, double time_s) {
  constexpr std::array kFormats{AV_PIX_FMT_RGB24, AV_PIX_FMT_BGR24, AV_PIX_FMT_GRAY8};
  State& s = *state_;
  AVFrame& frame = *s.picture;
  s.check(av_frame_make_writable(&frame));
  s.scaler.reset(sws_getCachedContext(s.scaler.release(), picture.width, picture.height,
                                      kFormats.at(static_cast<std::size_t>(picture.kind)),
                                      frame.width, frame.height, AV_PIX_FMT_YUV420P, SWS_BILINEAR,
                                      nullptr, nullptr, nullptr));
  if (!s.scaler) s.check(AVERROR(EINVAL));
  const std::array<const std::uint8_t*, 4> planes{picture.top};
  const std::array<int, 4> strides{picture.stride};
  sws_scale(s.scaler.get(), planes.data(), strides.data(), 0, picture.height, frame.data,
            frame.linesize);
  frame.pts =
      std::max<std::int64_t>(frame.pts + 1, std::llround(time_s / av_q2d(s.video->time_base)));
  s.encode(*s.video, &frame);
}

void VideoWriter::add_sound(std::span<const float> samples) {
  State& s = *state_;
  s.unsent.insert(s.unsent.end(), samples.begin(), samples.end());
  while (std::ssize(s.unsent) >= 2L * s.sound->frame_size) s.encode_sound(s.sound->frame_size);
}

void VideoWriter::finish() {
  State& s = *state_;
  if (!s.unsent.empty()) s.encode_sound(s.unsent.size() / 2);
  if (s.sound) s.encode(*s.sound, nullptr);
  s.encode(*s.video, nullptr);
  s.check(av_write_trailer(s.file));
  s.check(avio_closep(&s.file->pb));
}

}  // namespace sinew::media
