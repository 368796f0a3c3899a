#include "server/media/sound_input.hpp"

#include <fmt/format.h>

#include "core/time/clock_fit.hpp"
#include "formats/paths.hpp"
#include "formats/text/words.hpp"
#include "media/sound_device.hpp"
#include "platform/steady_time.hpp"

namespace sinew::server {
namespace {

constexpr int kSoundBlocksASecond = 100;

SoundBlock empty_block(const formats::SoundFormat& format) {
  return {format, std::vector<float>(static_cast<std::size_t>(format.rate / kSoundBlocksASecond) *
                                     format.channels)};
}

media::SoundDevice open_sound_device(const std::string& source) {
  const std::size_t hash = std::min(source.rfind('#'), source.size());
  const double channels =
      hash < source.size() ? formats::parse_number(source.substr(hash + 1)).value_or(0) : 2;
  if (!(channels >= 1 && channels <= 64))
    throw std::runtime_error(source + ": after # come 1 to 64 channels");
  return {source.substr(0, hash),
          media::SoundDevice::Role::kRecord,
          {48000, static_cast<int>(channels)}};
}

}  // namespace

// Its samples are timed by a line through their arrivals, which are uneven.
class SoundInput::Device {
 public:
  explicit Device(const std::string& source) : device_(open_sound_device(source)) {}

  SoundBlock read() {
    SoundBlock block = empty_block(device_.format());
    block.follows_break = !device_.read(block.samples) || clock_.empty();
    if (block.follows_break) clock_ = ClockFit(kMemoryS);
    const double first_s = std::exchange(heard_s_, heard_s_ + block.seconds());
    // One that has no clock of its own, such as ALSA's file plug-in, is held to real time.
    if (!clock_.empty()) platform::sleep_until_steady(clock_.at(heard_s_) - kEarliestS, {});
    const double arrived_s = platform::steady_seconds() - device_.delay_s();
    if (clock_.empty() || arrived_s > clock_.at(heard_s_) - kEarliestS / 2)
      clock_.add(heard_s_, arrived_s);
    block.captured_s = clock_.at(first_s);
    return block;
  }

 private:
  static constexpr double kMemoryS = 30;
  static constexpr double kEarliestS = 0.2;

  media::SoundDevice device_;
  ClockFit clock_;
  double heard_s_ = 0;
};

SoundInput::SoundInput(std::string source, NoticeBoard& board)
    : source_(std::move(source)), board_(board) {
  const std::filesystem::path path = source_;
  // Without a colon or a dot, a name such as "default" is a device's unless there is such a file.
  if (formats::is_there(path) || (path.has_extension() && source_.find(':') == std::string::npos)) {
    file_.emplace(path);
    return;
  }
  try {
    device_ = std::make_unique<Device>(source_);
  } catch (const std::runtime_error& error) {
    std::vector<std::string> names;
    for (const auto& [name, description] : media::sound_inputs()) names.push_back(name);
    throw std::runtime_error(
        fmt::format("{}; this machine has {}", error.what(),
                    names.empty() ? "none" : fmt::to_string(fmt::join(names, " "))));
  }
}

SoundInput::~SoundInput() { thread_ = {}; }

void SoundInput::start() {
  thread_ = std::jthread(
      [this](const std::stop_token& stop) { file_ ? play_file(stop) : follow_device(stop); });
}

void SoundInput::tell(const std::string& trouble) {
  if (std::exchange(is_lost_, !trouble.empty()) == !trouble.empty()) return;
  board_.post(std::array{Notice{"sound_lost", std::filesystem::path(source_).filename(),
                                is_lost_ ? trouble : source_ + " gives sound again", !is_lost_}});
}

void SoundInput::play_file(const std::stop_token& stop) {
  const double start_s = platform::steady_seconds();
  SoundBlock block = empty_block(file_->format());
  const int rate = block.format.rate;
  try {
    for (std::int64_t first = 0; first < file_->length() && !stop.stop_requested();
         first += rate / kSoundBlocksASecond) {
      file_->read(first, block.samples);
      block.captured_s = start_s + static_cast<double>(first) / rate;
      platform::sleep_until_steady(block.captured_s + block.seconds(), stop);
      for (const Listener& listener : listeners_) listener(block);
    }
    if (!stop.stop_requested()) tell(source_ + " has been played to its end");
  } catch (const std::exception& error) {
    tell(error.what());
  }
}

void SoundInput::follow_device(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    try {
      if (!device_) device_ = std::make_unique<Device>(source_);
      const SoundBlock block = device_->read();
      tell("");
      for (const Listener& listener : listeners_) listener(block);
    } catch (const std::exception& error) {
      device_.reset();
      tell(std::string(error.what()) + "; it is tried again");
      platform::sleep_until_steady(platform::steady_seconds() + 0.5, stop);
    }
  }
}

}  // namespace sinew::server
