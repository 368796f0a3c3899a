#include "media/recording.hpp"

extern "C" {
#include <libswresample/swresample.h>
}

#include <cmath>

#include "formats/text/words.hpp"
#include "media/ffmpeg.hpp"

namespace sinew::media {
namespace {

const char* tag_of(const AVDictionary* tags, const char* key) {
  const AVDictionaryEntry* entry = av_dict_get(tags, key, nullptr, 0);
  return entry != nullptr ? entry->value : nullptr;
}

// A timecode track has a rate of its own, which may be half of the video's.
std::optional<Timecode> timecode_in(const AVFormatContext& container, const AVStream& video,
                                    double rate) {
  const char* text = tag_of(video.metadata, "timecode");
  if (text == nullptr) text = tag_of(container.metadata, "timecode");
  for (const AVStream* stream : std::span(container.streams, container.nb_streams)) {
    const char* own = tag_of(stream->metadata, "timecode");
    if (own == nullptr || stream->codecpar->codec_type != AVMEDIA_TYPE_DATA) continue;
    text = own;
    if (av_q2d(stream->avg_frame_rate) > 0) rate = av_q2d(stream->avg_frame_rate);
  }
  const auto digits = text != nullptr ? parse_timecode(text) : std::nullopt;
  if (!digits) return std::nullopt;
  const bool drops = std::string_view(text).find_first_of(";.") != std::string_view::npos;
  const Timecode timecode = Timecode::from_digits(*digits, rate, drops);
  return timecode.is_sound() ? std::optional(timecode) : std::nullopt;
}

}  // namespace

RecordingFacts probe_recording(const std::filesystem::path& path) {
  const Decoder file(path, AVMEDIA_TYPE_VIDEO);
  AVFormatContext& container = file.container();
  RecordingFacts facts{std::max(static_cast<double>(container.duration) / AV_TIME_BASE, 0.0)};
  if (AVStream* video = file.stream()) {
    const double rate = av_q2d(av_guess_frame_rate(&container, video, nullptr));
    facts.video_rate = rate >= 1 && rate <= 1000 ? rate : 30;
    facts.width = video->codecpar->width;
    facts.height = video->codecpar->height;
    facts.quarter_turns = quarter_turns_of(*video);
    facts.timecode = timecode_in(container, *video, facts.video_rate);
    if (facts.timecode) facts.seconds_since_midnight = facts.timecode->seconds_since_midnight();
  }
  const int index = av_find_best_stream(&container, AVMEDIA_TYPE_AUDIO, -1, -1, nullptr, 0);
  if (index < 0) return facts;
  const AVCodecParameters& sound = *container.streams[index]->codecpar;
  if (sound.sample_rate < 1000 || sound.sample_rate > 768'000 || sound.ch_layout.nb_channels < 1 ||
      sound.ch_layout.nb_channels > 64)
    file.fail("a sound has 1 to 768 kHz and up to 64 channels");
  facts.sound = {sound.sample_rate, sound.ch_layout.nb_channels,
                 sound.format == AV_SAMPLE_FMT_S16 ? 16 : 24};
  if (file.stream() != nullptr)
    facts.sound_start_s = start_of(*container.streams[index]) - start_of(*file.stream());
  const char* reference = tag_of(container.metadata, "time_reference");
  // Programs that know no time write 0.
  const double samples = reference != nullptr ? formats::parse_number(reference).value_or(0) : 0;
  if (!facts.timecode && samples > 0 && samples < 1e12)
    facts.seconds_since_midnight = samples / sound.sample_rate;
  return facts;
}

void decode_sound(const std::filesystem::path& path, const formats::SoundFormat& format,
                  const std::function<bool(std::span<const float>)>& hear) {
  Decoder file(path, AVMEDIA_TYPE_AUDIO);
  if (file.stream() == nullptr) file.fail("it has no sound");
  const std::unique_ptr<SwrContext, FfmpegFree<swr_free>> resampler(swr_alloc());
  const OwnFrame heard(av_frame_alloc());
  const OwnFrame wanted(av_frame_alloc());
  while (file.next(*heard)) {
    // Tracks are only numbered, so that none is mixed into another or taken for a subwoofer's.
    const int channels = heard->ch_layout.nb_channels;
    av_channel_layout_uninit(&heard->ch_layout);
    av_channel_layout_default(&heard->ch_layout, channels);
    av_frame_unref(wanted.get());
    av_channel_layout_default(&wanted->ch_layout, format.channels);
    wanted->format = AV_SAMPLE_FMT_FLT;
    wanted->sample_rate = format.rate;
    if (const int status = swr_convert_frame(resampler.get(), wanted.get(), heard.get());
        status < 0)
      file.fail("its sound cannot be decoded: " + ffmpeg_cause(status));
    const auto count = static_cast<std::size_t>(wanted->nb_samples) * format.channels;
    if (!hear({reinterpret_cast<const float*>(wanted->data[0]), count})) return;
  }
}

}  // namespace sinew::media
