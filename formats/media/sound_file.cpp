#include "formats/media/sound_file.hpp"

#include <fmt/format.h>
#include <sndfile.h>

#include <algorithm>
#include <cmath>

#include "formats/file.hpp"
#include "formats/output/run_files.hpp"

namespace sinew::formats {

class SoundHandle {
 public:
  SoundHandle(const std::filesystem::path& path, int mode, SF_INFO& info,
              std::filesystem::path name)
      // With a folder before it, "-" is no standard stream.
      : name_(std::move(name)), file_(sf_open(absolute(path).c_str(), mode, &info), sf_close) {
    if (!file_) fail(mode == SFM_READ ? "cannot be read as a sound" : "cannot be written");
  }

  SNDFILE* get() const { return file_.get(); }
  [[noreturn]] void fail(const char* what) const {
    refuse(fmt::format("{}: {}", what, sf_strerror(get())));
  }
  [[noreturn]] void refuse(const std::string& cause) const { throw FileError(name_, cause); }

 private:
  std::filesystem::path name_;
  std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> file_;
};

SoundReader::SoundReader(const std::filesystem::path& path) {
  note_input(path);
  SF_INFO info{};
  file_ = std::make_unique<SoundHandle>(path, SFM_READ, info, path);
  if (info.samplerate < 1000 || info.samplerate > 768'000 || info.channels > 64 ||
      info.frames > sf_count_t{86'400} * info.samplerate)
    file_->refuse("a sound has 1 to 768 kHz and up to 64 channels, and lasts up to a day");
  const bool is_short = (info.format & SF_FORMAT_SUBMASK) == SF_FORMAT_PCM_16;
  format_ = {info.samplerate, info.channels, is_short ? 16 : 24};
  length_ = info.frames;
}

SoundReader::~SoundReader() = default;

std::optional<double> SoundReader::seconds_since_midnight() const {
  SF_BROADCAST_INFO info{};
  if (sf_command(file_->get(), SFC_GET_BROADCAST_INFO, &info, sizeof(info)) == SF_FALSE) return {};
  const double samples = info.time_reference_low + 0x1p32 * info.time_reference_high;
  // Programs that know no time write 0.
  return samples > 0 ? std::optional(samples / format_.rate) : std::nullopt;
}

void SoundReader::read(std::int64_t first, std::span<float> samples) {
  std::ranges::fill(samples, 0);
  const std::int64_t begin = std::max<std::int64_t>(first, 0);
  const std::int64_t end = std::min(first + std::ssize(samples) / format_.channels, length_);
  if (begin >= end) return;
  if (begin != next_ && sf_seek(file_->get(), begin, SEEK_SET) < 0) file_->fail("cannot be read");
  next_ = begin +
          sf_readf_float(file_->get(), &samples[(begin - first) * format_.channels], end - begin);
  if (sf_error(file_->get()) != SF_ERR_NO_ERROR) file_->fail("it is damaged");
  std::ranges::replace_if(samples, [](float sample) { return !std::isfinite(sample); }, 0);
}

std::vector<float> SoundReader::read_mono(double& rate) {
  const std::int64_t step = std::max(std::llround(format_.rate / rate), 1LL);
  rate = static_cast<double>(format_.rate) / static_cast<double>(step);
  const std::size_t merged = step * format_.channels;
  std::vector<float> mono(length_ / step);
  std::vector<float> block(1024 * merged);
  for (std::size_t done = 0; done < mono.size(); done += 1024) {
    read(static_cast<std::int64_t>(done) * step, block);
    for (std::size_t i = 0; i < std::min(block.size(), (mono.size() - done) * merged); ++i)
      mono[done + i / merged] += block[i] / static_cast<float>(merged);
  }
  return mono;
}

SoundWriter::SoundWriter(const std::filesystem::path& path, const SoundFormat& format,
                         const Timecode& start, const std::filesystem::path& name)
    : format_(format) {
  const int samples = format.bits == 16 ? SF_FORMAT_PCM_16 : SF_FORMAT_PCM_24;
  SF_INFO info{
      .samplerate = format.rate, .channels = format.channels, .format = SF_FORMAT_WAV | samples};
  file_ = std::make_unique<SoundHandle>(path, SFM_WRITE, info, name.empty() ? path : name);
  // This also makes whole numbers come back exactly.
  sf_command(file_->get(), SFC_SET_CLIPPING, nullptr, SF_TRUE);
  set_start(start);
}

SoundWriter::~SoundWriter() = default;

void SoundWriter::set_start(const Timecode& start) {
  SF_BROADCAST_INFO info{.originator = "Sinew"};
  // As field recorders state them.
  fmt::format_to_n(info.description, sizeof(info.description), "sSPEED={:07.3f}-{}\r\n",
                   start.rate.hz(), start.drop_frame ? "DF" : "ND");
  const std::uint64_t samples = std::llround(start.seconds_since_midnight() * format_.rate);
  info.time_reference_low = static_cast<std::uint32_t>(samples);
  info.time_reference_high = static_cast<std::uint32_t>(samples >> 32U);
  sf_command(file_->get(), SFC_SET_BROADCAST_INFO, &info, sizeof(info));
}

void SoundWriter::write(std::span<const float> samples) {
  const std::int64_t count = std::ssize(samples) / format_.channels;
  if (length_ + count > most_length()) file_->refuse("it would pass the 4 GB that a WAV holds");
  if (sf_writef_float(file_->get(), samples.data(), count) != count)
    file_->fail("cannot be written");
  length_ += count;
}

void SoundWriter::write_silence(std::int64_t length) {
  constexpr std::int64_t kBlock = 4096;
  for (; length > 0; length -= kBlock)
    write(std::vector<float>(std::min(length, kBlock) * format_.channels));
}

void SoundWriter::flush() {
  sf_command(file_->get(), SFC_UPDATE_HEADER_NOW, nullptr, 0);
  if (sf_error(file_->get()) != SF_ERR_NO_ERROR) file_->fail("cannot be written");
}

}  // namespace sinew::formats
