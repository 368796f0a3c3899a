#pragma once

#include <filesystem>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "server/media/track.hpp"
#include "server/shoot/timecode_source.hpp"

namespace sinew::server {

class CameraBank;

struct MediaSetup {
  // As SoundInput takes them. One device may serve for both.
  std::string ltc;
  std::vector<std::string> sounds;
  // Names of the rig's cameras, or other sources of pictures.
  std::vector<std::string> videos;
};

// A server's sound and reference cameras: it reads LTC from them, and records them with each take.
// Any thread may call it.
class MediaRecorder {
 public:
  // `cameras` may be null. `rig` gives the present one. It throws if a source cannot be opened.
  MediaRecorder(const MediaSetup& setup, const CameraBank* cameras, const Rig& first_rig,
                std::function<Rig()> rig, TimecodeSource& timecode, NoticeBoard& board);
  ~MediaRecorder();

  void start();
  // Records until the clock stops.
  void roll(const std::filesystem::path& take, const std::shared_ptr<const TakeClock>& clock);
  // Waits a moment for a stopped take's files, and gives what went wrong with them, if anything
  // did. `saved_as` is where the take itself has ended up.
  std::string await(const std::filesystem::path& take, const std::filesystem::path& saved_as);
  bool is_writing(const std::string& take) const;
  double bytes_per_second() const;

 private:
  SoundInput& sound_input(const std::string& source);
  std::shared_ptr<Track> add_track(const std::string& name, bool is_video);

  std::function<Rig()> rig_;
  NoticeBoard& board_;
  std::vector<std::shared_ptr<Track>> tracks_;
  std::list<SoundInput> sounds_;
  std::vector<std::shared_ptr<void>> videos_;
  mutable std::mutex mutex_;
  std::vector<std::shared_ptr<Roll>> rolls_;
};

}  // namespace sinew::server
