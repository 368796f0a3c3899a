#pragma once

#include "server/stream/excerpt_cache.hpp"
#include "server/stream/transport.hpp"

namespace sinew::server {

// Plays a take to one viewer, on the network's thread.
class Player : public std::enable_shared_from_this<Player> {
 public:
  struct Screen {
    // `insists` is for a frame that must be shown whatever the viewer's rate, as after a seek.
    std::function<void(const ShownFrame&, bool insists)> show;
    std::function<void(SharedPacket playback)> tell;
    // The most frames a second that it wants; 0 for all.
    std::function<double()> rate;
  };

  Player(WebServer& web, ExcerptCache& cache, std::string token, Screen screen)
      : web_(web), cache_(cache), token_(std::move(token)), screen_(std::move(screen)) {}

  // Throws std::invalid_argument.
  void steer(const v1::Steer& steer);
  // Goes on from where this is. If it has a length, it does not wait for frames that are late.
  void follow(Transport transport);
  void tell(const std::string& error = {}) const;

 private:
  void restart();
  void end_waiting();
  void tick();
  void seek_admission();
  void take_admission(const HttpAnswer& answer, const v1::Excerpt& take);
  void watch_growth();
  void drop_last_excerpts();
  void lengthen(std::int64_t frames, double rate);
  void stop_for(const std::string& error, bool passes);
  ExcerptCache::Source source() const;
  void tick_after(double seconds);
  WebServer::Task next_tick();
  // Null while it is not there, and then another tick will come.
  const EncodedExcerpt* excerpt_at(std::int64_t frame);
  void show(std::int64_t unwrapped, double now_s);

  WebServer& web_;
  ExcerptCache& cache_;
  std::string token_;
  Screen screen_;
  Transport transport_;
  // The take and character that the excerpts are of.
  std::pair<std::string, std::string> loaded_;
  // That take's start, once the server has let this viewer's token play it.
  std::optional<double> admitted_;
  // The take and character that the server is being asked about.
  std::optional<std::pair<std::string, std::string>> asking_;
  std::shared_ptr<EncodedExcerpt> behind_, encoded_, ahead_;
  // As Transport::unwrapped_frame(); absent after a jump.
  std::optional<std::int64_t> shown_;
  // Since when a viewer's own playback has waited for an excerpt.
  std::optional<double> waits_since_s_;
  bool follows_ = false;
  bool watches_growth_ = false;
  // A tick that was planned before this changed does nothing.
  std::uint64_t plan_ = 0;
};

}  // namespace sinew::server
