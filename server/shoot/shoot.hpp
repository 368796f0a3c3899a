#pragma once

#include <filesystem>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "server/media/media_recorder.hpp"
#include "server/shoot/other_recorders.hpp"
#include "server/shoot/shoot_memory.hpp"
#include "server/shoot/timecode_source.hpp"
#include "server/takes/recorder.hpp"
#include "sinew/v1/control.pb.h"
#include "sinew/v1/desk.pb.h"

namespace sinew::server {

// The one button: it slates a take, and rolls the recorder, the sound and video, and other makers'
// recorders. Any thread may call it. Commands throw std::invalid_argument or FileError.
class Shoot {
 public:
  // All of it must outlive the shoot.
  struct Parts {
    Recorder& recorder;
    MediaRecorder& media;
    TimecodeSource& timecode;
    ShootMemory& memory;
    NoticeBoard& board;
    std::filesystem::path takes;
  };

  Shoot(Parts parts, const OtherRecorderSetup& others);

  // Ends any take, and gives the name that the new one got. With no name it has the slate's.
  std::string start(const std::string& name, const std::string& description = {});
  // This waits a few seconds for the take and its media to be on disk.
  Recorder::Stopped stop();
  // This does not. It does nothing if no take is being recorded.
  void stop_at_once();
  v1::Remark mark(const std::string& text, const std::string& author) const {
    return parts_.recorder.mark(text, author);
  }
  // Empty if there is none.
  std::string recording() const;
  double recorded_s() const { return parts_.recorder.recorded_s(); }
  bool is_writing(const std::string& take) const;

  // Gives the next take's name.
  std::string set_slate(const v1::SetSlate& change);
  void describe(v1::Desk& desk) const;

 private:
  std::pair<std::string, v1::Slate> next_take() const;
  // It needs the lock.
  void cut();

  Parts parts_;
  OtherRecorders others_;
  mutable std::mutex mutex_;
  std::vector<v1::Slate> shots_;
  std::string recording_;
};

}  // namespace sinew::server
