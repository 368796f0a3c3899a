#pragma once

#include <array>
#include <memory>
#include <string>

#include "proto/stream.hpp"

// Updates as all viewers share them. Each form is made once, on the network's thread, and only if a
// viewer wants it.
namespace sinew::web {

class Packet {
 public:
  explicit Packet(std::string binary) : binary_(std::move(binary)) {}

  const std::string& bytes(bool json) {
    if (json && json_.empty()) json_ = update_as_json(binary_);
    return json ? json_ : binary_;
  }

 private:
  std::string binary_;
  std::string json_;
};

class ScenePackets {
 public:
  explicit ScenePackets(StreamScene scene) : scene_(std::move(scene)) {}

  const std::shared_ptr<Packet>& packet(bool with_skins) {
    std::shared_ptr<Packet>& made = packets_[with_skins ? 1 : 0];
    if (!made) made = std::make_shared<Packet>(encode(scene_, with_skins));
    return made;
  }

 private:
  StreamScene scene_;
  std::array<std::shared_ptr<Packet>, 2> packets_;
};

// A frame carries its scene, so that a viewer who skips frames cannot miss a change of scene.
struct FramePacket {
  std::shared_ptr<ScenePackets> scene;
  std::shared_ptr<Packet> frame;
};

}  // namespace sinew::web
