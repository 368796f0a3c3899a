#pragma once

#include "server/dressing_room.hpp"
#include "server/gate.hpp"
#include "server/stream/transport.hpp"
#include "server/takes/closet.hpp"
#include "server/takes/recorder.hpp"

namespace sinew {

// Reads a POST's JSON into `command`, calls `obey`, and gives its Answer or else the error as one.
HttpAnswer answer_command(const HttpRequest& request, google::protobuf::Message& command,
                          const std::function<void(v1::Answer&)>& obey);

// Carries out the commands of /v1/control, on the callers' threads.
class ControlDesk {
 public:
  // All of it must outlive the desk's use.
  struct Stage {
    Gate& gate;
    Closet& closet;
    DressingRoom& dressing_room;
    // Null if nothing can be recorded.
    Recorder* recorder;
    Outlet& outlet;
    std::filesystem::path takes;
    // The start of a link; may be empty.
    std::string public_url;
  };

  explicit ControlDesk(Stage stage) : stage_(std::move(stage)) {}

  HttpAnswer answer(const HttpRequest& request, const v1::Access& access);

 private:
  void obey(const v1::Command& command, const v1::Access& access, v1::Answer& answer);
  void operate(const v1::Command& command, const v1::Access& access, v1::Answer& answer);
  Recorder& recorder() const;
  void add_note(const v1::AddNote& note, const v1::Access& access);
  void circle(const v1::CircleTake& circle, const v1::Access& access);
  void announce(const v1::Remark& remark);
  void steer_review(const v1::Steer& steer);
  void share(const v1::Share& share, const v1::Access& giver, v1::Answer& answer) const;

  Stage stage_;
  std::mutex mutex_;
  v1::Update remarks_;
  Transport review_;
};

}  // namespace sinew
