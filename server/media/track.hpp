#pragma once

#include <atomic>
#include <cmath>
#include <deque>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "server/media/track_files.hpp"

namespace sinew::server {

// One microphone's or camera's way into each take, on a thread of its own. If that cannot keep up,
// pieces are dropped, and nothing waits for it. Any thread may call it.
class Track {
 public:
  Track(std::string name, bool is_video, NoticeBoard& board);

  const std::string& name() const { return name_; }
  void roll(std::shared_ptr<Roll> roll);
  // Sound is wanted always, so that a take has it from its first instant. Of pictures, about 30 a
  // second are while a take is recorded.
  bool wants_picture(double captured_s);
  void push(MediaPiece piece);
  double bytes_per_second() const { return bytes_per_second_; }

 private:
  struct Recording {
    std::shared_ptr<Roll> roll;
    std::unique_ptr<TrackFile> file;
    bool has_had_file = false;
    // By the steady clock: up to when it has been given pieces, and when it is next to be listed or
    // to be tried again.
    double fed_s = -HUGE_VAL;
    double due_s = 0;
  };

  void run(const std::stop_token& stop);
  void feed(Recording& recording, const TakeClock::Reading& clock);
  // False once it is over.
  bool tend(Recording& recording, bool is_stopping);
  void fail(Recording& recording, const std::string& cause);
  void tell(const std::string& trouble);

  std::string name_;
  NoticeBoard& board_;
  std::atomic<double> bytes_per_second_;
  std::atomic<bool> is_rolling_ = false;
  std::atomic<double> pictured_s_ = 0;
  std::mutex mutex_;
  std::vector<std::shared_ptr<Roll>> new_rolls_;
  std::vector<MediaPiece> waiting_;
  std::size_t waiting_bytes_ = 0;
  bool has_dropped_ = false;
  // For the track's thread.
  std::deque<MediaPiece> recent_;
  std::list<Recording> recordings_;
  bool has_trouble_ = false;
  std::jthread thread_;
};

}  // namespace sinew::server
