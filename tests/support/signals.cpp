#include "tests/support/signals.hpp"

#include <algorithm>
#include <bitset>
#include <cmath>

#include "core/math/random.hpp"
#include "formats/media/sound_file.hpp"

namespace sinew::test {
namespace {

std::bitset<80> ltc_word(const Timecode::Digits& digits, bool drop_frame) {
  std::bitset<80> word;
  for (int field = 0; field < 4; ++field) {
    const int value = digits[3 - field];
    word |= std::bitset<80>(value % 10 | value / 10 << 8) << (16 * field);
  }
  word[10] = drop_frame;
  return word | std::bitset<80>(0xBFFC) << 64;
}

void count_on(Timecode::Digits& digits, int frames, bool drop_frame) {
  const std::array limits{24, 60, 60, frames};
  for (int field = 3; field >= 0 && ++digits[field] == limits[field]; --field) digits[field] = 0;
  if (drop_frame && digits[3] == 0 && digits[2] == 0 && digits[1] % 10 != 0) digits[3] = 2;
}

}  // namespace

Samples ltc_signal(Timecode::Digits start, double rate, bool drop_frame, double seconds,
                   double pace) {
  Samples samples;
  float level = 0.2F;
  for (std::int64_t half = 0; std::ssize(samples) < seconds * kSampleRate; ++half) {
    if (half > 0 && half % 160 == 0) count_on(start, std::lround(rate), drop_frame);
    if (half % 2 == 0 || ltc_word(start, drop_frame)[half % 160 / 2]) level = -level;
    samples.resize(std::llround((half + 1) * kSampleRate / (160 * rate * pace)), level);
  }
  samples.resize(std::llround(seconds * kSampleRate));
  return samples;
}

Samples claps(const std::vector<double>& times_s, double seconds) {
  Random random(1);
  Samples samples(std::llround(seconds * kSampleRate));
  for (float& sample : samples) sample = random.uniform(-0.002, 0.002);
  for (const double time_s : times_s) {
    const std::size_t first = std::llround(time_s * kSampleRate);
    for (std::size_t i = 0; i < 4000 && first + i < samples.size(); ++i)
      samples[first + i] += (i == 0 ? 0.9 : random.uniform(-0.9, 0.9)) * std::exp(i / -500.0);
  }
  return samples;
}

std::string write_sound(const std::filesystem::path& path, const std::vector<Samples>& channels,
                        const Timecode& start) {
  Samples mixed;
  for (std::size_t i = 0; i < channels[0].size(); ++i) {
    for (const Samples& channel : channels) mixed.push_back(channel.at(i));
  }
  SoundWriter writer(path, {kSampleRate, static_cast<int>(channels.size()), 16}, start);
  writer.write(mixed);
  writer.flush();
  return path;
}

std::vector<Samples> read_sound(const std::filesystem::path& path) {
  SoundReader reader(path);
  std::vector<Samples> channels(reader.format().channels);
  Samples mixed(reader.length() * channels.size());
  reader.read(0, mixed);
  for (std::size_t i = 0; i < mixed.size(); ++i) channels[i % channels.size()].push_back(mixed[i]);
  return channels;
}

double first_loud_s(const Samples& samples) {
  const auto loud = std::ranges::find_if(samples, [](float one) { return std::abs(one) > 0.25; });
  return static_cast<double>(loud - samples.begin()) / kSampleRate;
}

}  // namespace sinew::test
