#pragma once

#include "server/desk/camera_bank.hpp"
#include "server/performance.hpp"

namespace sinew::server {

// A rig as a take stores it: without the sources, which may hold passwords.
std::string rig_for_takes(Rig rig);

// Holds the rig and the cast of a running server, and changes them in the rig's file, in the takes
// to come and live. Any thread may read; one at a time may change.
class SetupStore {
 public:
  enum class RigChange : std::uint8_t { kTuning, kMasks, kPoses };

  // Of `show`, it keeps the setup and the rig. The others may be null, and must outlive it.
  SetupStore(const Show& show, std::shared_ptr<CameraBank> cameras, Recorder* recorder);
  // Before any change.
  void attend(std::shared_ptr<LivePerformance> performance) {
    performance_ = std::move(performance);
  }

  // In its own axes.
  Rig rig() const;
  pipeline::LiveSetup setup() const;
  // Empty if changes are not saved.
  const std::filesystem::path& rig_file() const { return rig_file_; }
  // Null without an input.
  LivePerformance* performance() const { return performance_.get(); }
  // Throws an HttpError if the input is no rig.
  CameraBank& cameras() const;

  // If one of these throws, as while a take is being recorded, nothing has changed. The first gives
  // a warning if the change cannot be saved, and the second calls `save` before it takes effect.
  std::string change_rig(const Rig& rig, RigChange change);
  void change_cast(const pipeline::LiveSetup& setup, const std::function<void()>& save = [] {});

 private:
  void between_takes(const std::function<void(formats::TakeHeader&)>& change);
  void save_rig(const Rig& rig, RigChange change);

  std::filesystem::path rig_file_;
  std::shared_ptr<CameraBank> cameras_;
  Recorder* recorder_;
  std::shared_ptr<LivePerformance> performance_;
  // What the file held when it was last read or written, and whether a tuning wrote that.
  std::string rig_file_text_;
  bool was_tuned_ = false;
  mutable std::mutex mutex_;
  Rig rig_;
  pipeline::LiveSetup setup_;
};

}  // namespace sinew::server
