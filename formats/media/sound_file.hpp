#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/time/timecode.hpp"

namespace sinew::formats {

// Sound files, through libsndfile. Samples run from -1 to 1, with the channels of each instant side
// by side. Every failure is a FileError.

struct SoundFormat {
  int rate = 48000;
  int channels = 1;
  // 16 or 24.
  int bits = 24;

  bool operator==(const SoundFormat&) const = default;
};

class SoundHandle;

// WAV, FLAC, Ogg, MP3 and the like.
class SoundReader {
 public:
  explicit SoundReader(const std::filesystem::path& path);
  ~SoundReader();

  const SoundFormat& format() const { return format_; }
  std::int64_t length() const { return length_; }
  double seconds() const { return static_cast<double>(length_) / format_.rate; }
  // What a broadcast WAV says of its first sample.
  std::optional<double> seconds_since_midnight() const;

  // From the instant `first` on, with silence where the file has none.
  void read(std::int64_t first, std::span<float> samples);
  // The whole, as one channel at about that rate, which is given back exactly.
  std::vector<float> read_mono(double& rate);

 private:
  std::unique_ptr<SoundHandle> file_;
  SoundFormat format_;
  std::int64_t length_ = 0;
  std::int64_t next_ = 0;
};

// A broadcast WAV. It is whole after each flush(), whatever becomes of the program.
class SoundWriter {
 public:
  // `name` is the file's for messages, where `path` is only its place until it is done.
  SoundWriter(const std::filesystem::path& path, const SoundFormat& format, const Timecode& start,
              const std::filesystem::path& name = {});
  ~SoundWriter();

  std::int64_t length() const { return length_; }
  // A WAV holds 4 GB.
  std::int64_t most_length() const { return 4'200'000'000 / (format_.channels * format_.bits / 8); }

  void write(std::span<const float> samples);
  void write_silence(std::int64_t length);
  void set_start(const Timecode& start);
  void flush();

 private:
  std::unique_ptr<SoundHandle> file_;
  SoundFormat format_;
  std::int64_t length_ = 0;
};

}  // namespace sinew::formats
