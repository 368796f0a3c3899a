#pragma once

#include <map>
#include <vector>

#include "server/net/web_server.hpp"
#include "server/stream/packet.hpp"
#include "sinew/v1/takes.pb.h"

namespace sinew::server {

// A frame carries its scene, so that a viewer who skips frames cannot miss a change of scene.
struct ShownFrame {
  SharedPacket scene;
  // Without a packet, there is only the scene to send.
  FramePacket frame;
};

// A stretch of a take on some character, ready to send. All viewers of it share it.
struct EncodedExcerpt {
  static constexpr std::int64_t kFrames = 128;

  std::int64_t first = 0;
  // Nothing below is there until this is.
  bool loaded = false;
  std::string error;
  // Asking again may help.
  bool error_passes = false;
  std::uint32_t take_frames = 0;
  double rate = 0;
  std::map<std::int64_t, ShownFrame> frames;
  // Each is called once it has loaded.
  std::vector<WebServer::Task> waiting;
};

// Fetches excerpts from a server's routes, and keeps each while a viewer holds it. An excerpt may
// have been fetched with another viewer's token, so each viewer is admitted with its own first. For
// the network's thread.
class ExcerptCache {
 public:
  struct Source {
    std::string take;
    std::string character;
    std::string token;
    // Tells the take from others that have had its name. It comes from admit().
    double started_unix_s = 0;
  };
  // The answer has the status 200 if the token may play that take on that character. The
  // excerpt has no frames.
  using Admitted = std::function<void(const HttpAnswer& answer, const v1::Excerpt& take)>;

  ExcerptCache(WebServer& web, const Responder& routes) : web_(web), routes_(routes) {}

  void admit(const Source& source, Admitted then);

  // The one that starts at `first`, a multiple of EncodedExcerpt::kFrames.
  std::shared_ptr<EncodedExcerpt> get(const Source& source, std::int64_t first);

 private:
  using Key = std::tuple<std::string, double, std::string, std::int64_t>;

  // These two run on the threads that may wait.
  EncodedExcerpt fetch(const Source& source, std::int64_t first);
  SharedPacket fetch_scene(const Source& source, std::int64_t frame);

  WebServer& web_;
  const Responder& routes_;
  std::map<Key, std::weak_ptr<EncodedExcerpt>> cache_;
  std::mutex scenes_mutex_;
  std::map<Key, std::weak_ptr<Packet>> scenes_;
};

}  // namespace sinew::server
