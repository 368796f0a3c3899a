#include "vision/sound/sound_offsets.hpp"

extern "C" {
#include <libswresample/swresample.h>
}

#include <opencv2/core.hpp>

#include "formats/file.hpp"
#include "vision/sources/ffmpeg_stream.hpp"

namespace sinew::vision {
namespace {

constexpr int kSoundHz = 4000;
constexpr std::size_t kMostSoundSamples = std::size_t{180} * kSoundHz;
// Echoes are nearer to the peak than this, in samples.
constexpr int kEchoSamples = kSoundHz / 10;
constexpr double kClearPeak = 2;

struct SoundTrack {
  std::vector<float> samples;
  // Of the first, after the first image.
  double start_s = 0;
};

double start_of(const AVStream& stream) {
  return stream.start_time == AV_NOPTS_VALUE
             ? 0
             : static_cast<double>(stream.start_time) * av_q2d(stream.time_base);
}

SoundTrack read_sound(const FfmpegStream& file) {
  AVFormatContext& container = file.container();
  const AVCodec* codec = nullptr;
  const int index = av_find_best_stream(&container, AVMEDIA_TYPE_AUDIO, -1, -1, &codec, 0);
  // Slow motion stretches the images, and may not stretch the sound.
  if (index < 0 || file.slow_motion_rate(file.rate().value_or(0))) return {};
  const std::unique_ptr<AVCodecContext, FfmpegFree<avcodec_free_context>> decoder(
      avcodec_alloc_context3(codec));
  const std::unique_ptr<SwrContext, FfmpegFree<swr_free>> resampler(swr_alloc());
  const std::unique_ptr<AVPacket, FfmpegFree<av_packet_free>> packet(av_packet_alloc());
  const std::unique_ptr<AVFrame, FfmpegFree<av_frame_free>> heard(av_frame_alloc());
  const std::unique_ptr<AVFrame, FfmpegFree<av_frame_free>> mono(av_frame_alloc());
  if (avcodec_parameters_to_context(decoder.get(), container.streams[index]->codecpar) < 0 ||
      avcodec_open2(decoder.get(), codec, nullptr) < 0)
    return {};
  SoundTrack track{{}, start_of(*container.streams[index]) - start_of(file.video())};
  for (; track.samples.size() < kMostSoundSamples && av_read_frame(&container, packet.get()) >= 0;
       av_packet_unref(packet.get())) {
    if (packet->stream_index != index || avcodec_send_packet(decoder.get(), packet.get()) < 0)
      continue;
    while (avcodec_receive_frame(decoder.get(), heard.get()) == 0) {
      if (heard->ch_layout.order == AV_CHANNEL_ORDER_UNSPEC)
        av_channel_layout_default(&heard->ch_layout, heard->ch_layout.nb_channels);
      av_frame_unref(mono.get());
      av_channel_layout_default(&mono->ch_layout, 1);
      mono->format = AV_SAMPLE_FMT_FLT;
      mono->sample_rate = kSoundHz;
      if (swr_convert_frame(resampler.get(), mono.get(), heard.get()) < 0) return track;
      const auto* first = reinterpret_cast<const float*>(mono->data[0]);
      track.samples.insert(track.samples.end(), first, first + mono->nb_samples);
    }
  }
  return track;
}

cv::Mat spectrum_of(const SoundTrack& track, int size) {
  cv::Mat padded = cv::Mat::zeros(1, size, CV_32F);
  std::ranges::copy(track.samples, padded.ptr<float>());
  cv::Mat spectrum;
  cv::dft(padded, spectrum, cv::DFT_COMPLEX_OUTPUT);
  return spectrum;
}

// Cross-correlation of their phases alone, so that neither a hum nor a microphone's colour counts.
std::optional<double> second_after_first(const SoundTrack& first, const SoundTrack& second) {
  if (std::min(first.samples.size(), second.samples.size()) < kSoundHz) return std::nullopt;
  const int size =
      cv::getOptimalDFTSize(static_cast<int>(first.samples.size() + second.samples.size()));
  cv::Mat_<cv::Vec2f> product;
  cv::mulSpectrums(spectrum_of(first, size), spectrum_of(second, size), product, 0, true);
  for (cv::Vec2f& bin : product) bin /= std::hypot(bin[0], bin[1]) + 1e-12F;
  cv::Mat likeness;
  cv::idft(product, likeness, cv::DFT_REAL_OUTPUT);
  likeness = cv::abs(likeness);
  double peak = 0;
  double rival = 0;
  cv::Point at;
  cv::minMaxLoc(likeness, nullptr, &peak, nullptr, &at);
  for (int i = -kEchoSamples; i <= kEchoSamples; ++i)
    likeness.at<float>((at.x + i + size) % size) = 0;
  cv::minMaxLoc(likeness, nullptr, &rival);
  if (!(peak > kClearPeak * rival)) return std::nullopt;
  const int lag = std::cmp_less(at.x, first.samples.size()) ? at.x : at.x - size;
  return static_cast<double>(lag) / kSoundHz + first.start_s - second.start_s;
}

}  // namespace

std::vector<std::optional<double>> offsets_by_sound(std::span<const std::string> recordings) {
  std::vector<SoundTrack> tracks(recordings.size());
  for (std::size_t i = 0; i < tracks.size() && (i == 0 || !tracks[0].samples.empty()); ++i) {
    try {
      tracks[i] = read_sound(FfmpegStream(recordings[i], false));
    } catch (const formats::FileError&) {
      // It is no video, but a sequence of images or a file of centroids.
      continue;
    }
  }
  std::vector<std::optional<double>> offsets(tracks.size());
  for (std::size_t i = 1; i < tracks.size(); ++i) {
    offsets[i] = second_after_first(tracks[0], tracks[i]);
    if (offsets[i]) offsets[0] = 0;
  }
  return offsets;
}

}  // namespace sinew::vision
