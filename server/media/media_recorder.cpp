#include "server/media/media_recorder.hpp"

#include <algorithm>
#include <utility>

#include "core/camera/posed.hpp"
#include "formats/file.hpp"
#include "formats/paths.hpp"
#include "media/ltc_decoder.hpp"
#include "pipeline/cameras/live_cameras.hpp"
#include "platform/steady_time.hpp"
#include "server/desk/camera_bank.hpp"
#include "server/media/video_inputs.hpp"

namespace sinew::server {
namespace {

constexpr double kTimeToCloseMediaS = 2;

// Puts each frame of LTC on the steady clock, by the block that it ended in.
class LtcListener {
 public:
  explicit LtcListener(TimecodeSource& timecode) : timecode_(timecode) {}

  void operator()(const SoundBlock& block) {
    if (!decoder_ || block.follows_break) {
      decoder_ = std::make_shared<media::LtcDecoder>(block.format);
      heard_s_ = 0;
    }
    for (const auto& [timecode, time_s] : decoder_->decode(block.samples))
      timecode_.observe(block.captured_s + time_s - heard_s_, timecode);
    heard_s_ += block.seconds();
  }

 private:
  TimecodeSource& timecode_;
  std::shared_ptr<media::LtcDecoder> decoder_;
  double heard_s_ = 0;
};

}  // namespace

MediaRecorder::MediaRecorder(const MediaSetup& setup, const CameraBank* cameras,
                             const Rig& first_rig, std::function<Rig()> rig,
                             TimecodeSource& timecode, NoticeBoard& board)
    : rig_(std::move(rig)), board_(board) {
  if (!setup.ltc.empty()) sound_input(setup.ltc).add_listener(LtcListener(timecode));
  for (const std::string& source : setup.sounds)
    sound_input(source).add_listener(
        [track = add_track("sound", false)](const SoundBlock& block) { track->push(block); });
  for (const std::string& source : setup.videos) {
    const auto camera = std::ranges::find(first_rig.cameras, source, &Camera::name);
    if (cameras == nullptr || camera == first_rig.cameras.end()) {
      if (source.find_first_of("/:.!") == std::string::npos && !formats::is_there(source))
        throw std::invalid_argument("--video " + source +
                                    " is no camera of the rig, and no device, stream or file");
      videos_.push_back(film_source(source, add_track("video", true), board));
      continue;
    }
    const auto& viewfinder = cameras->viewfinders().at(camera - first_rig.cameras.begin());
    const std::shared_ptr<Track> track = add_track(source, true);
    videos_.push_back(pipeline::is_node(*camera) ? film_node(viewfinder, track)
                                                 : film_rig_camera(*viewfinder, track));
  }
}

MediaRecorder::~MediaRecorder() = default;

SoundInput& MediaRecorder::sound_input(const std::string& source) {
  const auto open = std::ranges::find(sounds_, source, &SoundInput::source);
  return open != sounds_.end() ? *open : sounds_.emplace_back(source, board_);
}

std::shared_ptr<Track> MediaRecorder::add_track(const std::string& name, bool is_video) {
  std::string own = name;
  for (int number = 2; std::ranges::count(tracks_, own, &Track::name) > 0; ++number)
    own = name + std::to_string(number);
  return tracks_.emplace_back(std::make_shared<Track>(own, is_video, board_));
}

void MediaRecorder::start() {
  for (SoundInput& sound : sounds_) sound.start();
}

void MediaRecorder::roll(const std::filesystem::path& take,
                         const std::shared_ptr<const TakeClock>& clock) {
  if (tracks_.empty()) return;
  const Rig rig = rig_();
  const auto roll = std::make_shared<Roll>(
      take, clock,
      has_poses(rig) && !rig.cameras.empty() ? to_y_up(rig).cameras : std::vector<Camera>(),
      tracks_.size());
  for (const std::shared_ptr<Track>& track : tracks_) track->roll(roll);
  const std::scoped_lock lock(mutex_);
  std::erase_if(rolls_, std::mem_fn(&Roll::is_done));
  rolls_.push_back(roll);
}

std::string MediaRecorder::await(const std::filesystem::path& take,
                                 const std::filesystem::path& saved_as) {
  std::unique_lock lock(mutex_);
  const auto found = std::ranges::find(rolls_, take, &Roll::take);
  const std::shared_ptr<Roll> roll = found == rolls_.end() ? nullptr : *found;
  lock.unlock();
  if (!roll) return {};
  std::string trouble = roll->await(platform::steady_seconds() + kTimeToCloseMediaS);
  try {
    if (saved_as != take && roll->is_done()) roll->list_beside(saved_as);
  } catch (const formats::FileError& error) {
    trouble = "its media are not listed: " + error.cause();
  }
  return trouble;
}

bool MediaRecorder::is_writing(const std::string& take) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(
      rolls_, [&](const auto& roll) { return roll->take().stem() == take && !roll->is_done(); });
}

double MediaRecorder::bytes_per_second() const {
  double sum = 0;
  for (const std::shared_ptr<Track>& track : tracks_) sum += track->bytes_per_second();
  return sum;
}

}  // namespace sinew::server
