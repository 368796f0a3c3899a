#pragma once

#include "proto/address.hpp"
#include "server/net/http.hpp"
#include "server/performance.hpp"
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
    // Null if nothing can be recorded.
    Recorder* recorder;
    std::filesystem::path takes;
  };

  // The input may be null.
  CaptureDesk(const Show& show, Input* input, const Parts& parts);
  ~CaptureDesk();

  // Before any request, if there is an input.
  void attend(std::shared_ptr<LivePerformance> performance);
  void set_status(const proto::StreamStatus& status);

  HttpAnswer answer(const HttpRequest& request, const v1::Access& access);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace sinew::server
