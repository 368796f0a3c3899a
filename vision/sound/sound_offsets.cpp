#include "vision/sound/sound_offsets.hpp"

#include <opencv2/core.hpp>

#include "formats/file.hpp"
#include "media/recording.hpp"
#include "vision/sources/ffmpeg_stream.hpp"

namespace sinew::vision {
namespace {

constexpr double kLongestComparedS = 180;
// Echoes are nearer to the peak than this, in samples.
constexpr int kEchoSamples = kSoundHz / 10;
constexpr double kClearPeak = 2;

cv::Mat spectrum_of(const SoundTrack& track, int size) {
  cv::Mat padded = cv::Mat::zeros(1, size, CV_32F);
  std::ranges::copy(track.samples, padded.ptr<float>());
  cv::Mat spectrum;
  cv::dft(padded, spectrum, cv::DFT_COMPLEX_OUTPUT);
  return spectrum;
}

}  // namespace

SoundTrack read_sound_track(const std::filesystem::path& path, double longest_s,
                            std::optional<int> channel_left_out) {
  const media::RecordingFacts facts = media::probe_recording(path);
  SoundTrack track{{}, facts.sound_start_s};
  if (!facts.sound || (channel_left_out && facts.sound->channels == 1)) return track;
  const int channels = facts.sound->channels;
  media::decode_sound(path, {kSoundHz, channels}, [&](std::span<const float> samples) {
    for (std::size_t first = 0; first < samples.size(); first += channels) {
      float& sum = track.samples.emplace_back();
      for (int c = 0; c < channels; ++c) sum += c == channel_left_out ? 0 : samples[first + c];
    }
    return static_cast<double>(track.samples.size()) < longest_s * kSoundHz;
  });
  return track;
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

std::vector<std::optional<double>> offsets_by_sound(std::span<const std::string> recordings) {
  std::vector<SoundTrack> tracks(recordings.size());
  for (std::size_t i = 0; i < tracks.size() && (i == 0 || !tracks[0].samples.empty()); ++i) {
    try {
      const FfmpegStream file(recordings[i], false);
      // Slow motion stretches the images, and may not stretch the sound.
      if (!file.slow_motion_rate(file.rate().value_or(0)))
        tracks[i] = read_sound_track(recordings[i], kLongestComparedS);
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
