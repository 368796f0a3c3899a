#pragma once

#include <chrono>
#include <memory>
#include <thread>
#include <vector>

#include "proto/address.hpp"
#include "sinew/v1/control.pb.h"
#include "sinew/v1/desk.pb.h"

namespace sinew::client {

struct PreviewPixels {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> rgba;
};

// The part of the panel that gave a command, and shows what came of it.
enum class DeskTopic : std::uint8_t { kCameras, kCalibration, kCast, kRecord, kShoot };

// Empty if the last command went well.
struct DeskOutcome {
  std::string text;
  bool failed = false;
  std::chrono::steady_clock::time_point when;
};

// Follows /v1/desk and sends commands, on threads of its own. No method waits for the server.
class DeskLink {
 public:
  struct View {
    // Null before the first answer, and while there is trouble.
    std::shared_ptr<const v1::Desk> desk;
    // One for each of its cameras; null where it has no preview.
    std::vector<std::shared_ptr<const PreviewPixels>> previews;
    // What is wrong, and what to do.
    std::string trouble;
    // A command has been given that `desk` does not show yet.
    bool busy = false;
  };

  explicit DeskLink(proto::ServerLink server);
  ~DeskLink();
  DeskLink(const DeskLink&) = delete;
  DeskLink& operator=(const DeskLink&) = delete;

  View view() const;
  // Both hold for a moment, so call them for each frame. An empty name is all cameras.
  void look_closely();
  void want_previews(int width, const std::string& camera);

  void send(DeskTopic topic, const v1::DeskCommand& command);
  void send(DeskTopic topic, const v1::Command& command);
  // For what is not worth sending.
  void refuse(DeskTopic topic, const std::string& reason);
  DeskOutcome outcome(DeskTopic topic) const;

 private:
  // The threads share it, as one may have to be left waiting for a server that hangs.
  class Line;
  std::shared_ptr<Line> line_;
  std::thread follower_;
  std::thread sender_;
};

}  // namespace sinew::client
