#pragma once

#include <atomic>
#include <thread>

#include "server/desk/camera_bank.hpp"
#include "server/desk/surveys.hpp"

namespace sinew::server {

// Collects footage for a survey and then solves it, on a thread of its own. Any thread may call it.
class ProcedureRun {
 public:
  ProcedureRun(Survey survey, CameraBank& cameras);

  v1::Procedure state() const;
  // Both throw an HttpError if it is not the time.
  void finish();
  Rig found_rig() const;
  // The destructor does this too, and then waits for the solver's next pause.
  void abandon() { thread_.request_stop(); }

 private:
  void run(std::shared_ptr<CameraBank::RecordedImages> tape, const std::stop_token& stop);
  Footage collect(CameraBank::RecordedImages& tape, v1::Procedure& figures,
                  const std::stop_token& stop);
  void publish(const v1::Procedure& figures);

  Survey survey_;
  std::atomic<bool> finishing_ = false;
  mutable std::mutex mutex_;
  v1::Procedure state_;
  std::optional<Rig> found_;
  std::jthread thread_;
};

}  // namespace sinew::server
