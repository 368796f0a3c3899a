#include "formats/media/cut_sound.hpp"

#include <samplerate.h>

#include <cmath>

#include "formats/file.hpp"
#include "formats/media/sound_file.hpp"
#include "formats/output/partial_file.hpp"

namespace sinew::formats {
namespace {

constexpr std::int64_t kSoundBlock = 8192;
constexpr double kUnheardDriftS = 0.0005;

}  // namespace

void cut_sound(const Medium& sound, const std::filesystem::path& output, double seconds,
               const Timecode& start) {
  SoundReader reader(sound.file);
  const SoundFormat format = reader.format();
  const PartialFile partial(output);
  std::optional<SoundWriter> writer(std::in_place, partial.path(), format, start, output);
  const bool drifts = std::abs(sound.pace - 1) * seconds > kUnheardDriftS;
  int error = 0;
  const std::unique_ptr<SRC_STATE, SRC_STATE* (*)(SRC_STATE*)> resampler(
      drifts ? src_new(SRC_SINC_MEDIUM_QUALITY, format.channels, &error) : nullptr, src_delete);
  std::vector<float> read(kSoundBlock * format.channels);
  std::vector<float> resampled(read.size());
  const std::int64_t length = std::llround(seconds * format.rate);
  for (std::int64_t next = std::llround(sound.file_time(0) * format.rate);
       writer->length() < length;) {
    reader.read(next, read);
    SRC_DATA step{read.data(), resampled.data(), kSoundBlock, kSoundBlock,
                  kSoundBlock, kSoundBlock,      0,           sound.pace};
    if (resampler) error = src_process(resampler.get(), &step);
    if (error != 0) throw FileError(sound.file, src_strerror(error));
    next += step.input_frames_used;
    writer->write(
        std::span(drifts ? resampled : read)
            .first(std::min<std::int64_t>(step.output_frames_gen, length - writer->length()) *
                   format.channels));
  }
  writer->flush();
  writer.reset();
  partial.commit();
}

}  // namespace sinew::formats
