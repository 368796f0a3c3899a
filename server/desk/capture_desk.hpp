#pragma once

#include "proto/address.hpp"
#include "server/net/http.hpp"
#include "server/performance.hpp"
#include "server/shoot/shoot.hpp"
#include "sinew/v1/control.pb.h"

namespace sinew::server {

// Answers /v1/desk, on the callers' threads.
class CaptureDesk {
 public:
  // All of it must outlive the desk.
  struct Parts {
    CharacterCatalog& catalog;
    CharacterChanges& character_changes;
    NoticeBoard& board;
    ShootMemory& memory;
    // Both are null if nothing can be recorded.
    Recorder* recorder;
    Shoot* shoot;
    std::filesystem::path takes;
    // Where actors and props are kept; may be empty.
    std::filesystem::path cast_folder;
    // Null unless a signal is expected.
    const TimecodeSource* timecode;
  };

  // The input may be null.
  CaptureDesk(const Show& show, Input* input, const Parts& parts);
  ~CaptureDesk();

  // Before any request, if there is an input.
  void attend(std::shared_ptr<LivePerformance> performance);
  // In its own axes.
  Rig rig() const;
  void set_status(const proto::StreamStatus& status);

  HttpAnswer answer(const HttpRequest& request, const v1::Access& access);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace sinew::server
