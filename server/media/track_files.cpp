#include "server/media/track_files.hpp"

#include <cmath>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "formats/file.hpp"
#include "media/rgb_image.hpp"
#include "media/video_writer.hpp"

namespace sinew::server {
namespace {

// Less than this is the clocks' own unsteadiness.
constexpr double kShortestSoundGapS = 0.03;
constexpr int kLongestVideoSide = 1280;
// The take itself needs the rest.
constexpr std::uintmax_t kRoomKeptFromVideo = 200'000'000;

media::VideoSettings settings_for(int width, int height) {
  const auto [across, down] = media::video_size(width, height, kLongestVideoSide);
  return {across, down, 30, true};
}

// Its samples are the device's own. How they lie on the take's clock is in the list.
class SoundTrackFile final : public TrackFile {
 public:
  SoundTrackFile(Roll& roll, const std::string& name, const SoundBlock& first, double start_s)
      : roll_(roll),
        medium_(roll.claim(name, false)),
        format_(first.format),
        start_s_(start_s),
        writer_(medium_.file, format_, timecode()) {}

  bool add(const MediaPiece& piece) override {
    const auto& block = std::get<SoundBlock>(piece);
    const double gap_s = block.captured_s - (steady_.empty() ? start_s_ : steady_.at(seconds()));
    const std::int64_t gap =
        steady_.empty() || gap_s > kShortestSoundGapS ? std::llround(gap_s * format_.rate) : 0;
    const std::int64_t length = std::ssize(block.samples) / format_.channels;
    if (block.format != format_ || writer_.length() + gap + length > writer_.most_length())
      return false;
    if (gap > 0 && !steady_.empty())
      roll_.note_trouble(
          fmt::format("{} has {:.2f} s of silence where none came", medium_.name, gap_s));
    writer_.write_silence(gap);
    const std::int64_t skipped = std::clamp<std::int64_t>(-gap, 0, length);
    if (skipped < length)
      steady_.add(seconds(), block.captured_s + static_cast<double>(skipped) / format_.rate);
    writer_.write(std::span(block.samples).subspan(skipped * format_.channels));
    return true;
  }

  void flush() override { writer_.flush(); }

  void list() override {
    if (steady_.empty()) return;
    start_s_ = steady_.at(0);
    writer_.set_start(timecode());
    writer_.flush();
    medium_.seconds = seconds();
    roll_.list(medium_, steady_);
  }

  void finish() override { list(); }

 private:
  double seconds() const { return static_cast<double>(writer_.length()) / format_.rate; }

  Timecode timecode() const {
    const TakeClock::Reading clock = roll_.clock();
    return clock.timecode.after(clock.steady.inverse_at(start_s_));
  }

  Roll& roll_;
  formats::Medium medium_;
  formats::SoundFormat format_;
  double start_s_;
  formats::SoundWriter writer_;
  ClockFit steady_;
};

class VideoTrackFile final : public TrackFile {
 public:
  VideoTrackFile(Roll& roll, std::string name) : roll_(roll), name_(std::move(name)) {}

  bool add(const MediaPiece& piece) override {
    using Kind = media::PixelRows::Kind;
    const auto& [snapshot, captured_s] = std::get<TimedPicture>(piece);
    const vision::Snapshot image = decoded(snapshot);
    if (image.bytes.empty()) return true;
    if (!writer_) {
      check_room();
      medium_ = roll_.claim(name_, true);
      writer_.emplace(medium_.file, medium_.file, settings_for(image.width, image.height));
      steady_.add(0, captured_s);
    }
    medium_.seconds = std::max(captured_s - steady_.at(0), medium_.seconds);
    writer_->add({image.bytes.data(), image.width, image.height, image.width * image.channels,
                  image.channels == 1 ? Kind::kGrey : Kind::kBgr},
                 medium_.seconds);
    return true;
  }

  void list() override {
    if (writer_) roll_.list(medium_, steady_);
    check_room();
  }

  void finish() override {
    if (!writer_) return;
    writer_->finish();
    roll_.list(medium_, steady_);
  }

 private:
  void check_room() const {
    std::error_code unknown;
    if (space(roll_.take().parent_path(), unknown).available < kRoomKeptFromVideo)
      throw formats::FileError(roll_.take(), "the disk's last 200 MB are kept for the motion");
  }

  Roll& roll_;
  std::string name_;
  formats::Medium medium_;
  std::optional<media::VideoWriter> writer_;
  ClockFit steady_;
};

}  // namespace

std::unique_ptr<TrackFile> open_track_file(Roll& roll, const std::string& name,
                                           const MediaPiece& piece, bool is_first) {
  const auto* block = std::get_if<SoundBlock>(&piece);
  if (block == nullptr) return std::make_unique<VideoTrackFile>(roll, name);
  return std::make_unique<SoundTrackFile>(roll, name, *block,
                                          is_first ? roll.clock().steady.at(0) : block->captured_s);
}

double bytes_per_second_of(const MediaPiece& piece) {
  const auto* block = std::get_if<SoundBlock>(&piece);
  return block != nullptr ? block->format.bits / 8.0 * block->format.rate * block->format.channels
                          : settings_for(1280, 720).bits_per_second() / 8;
}

}  // namespace sinew::server
