#pragma once

#include <condition_variable>
#include <list>
#include <set>
#include <thread>

#include "server/notice_board.hpp"
#include "server/shoot/take_clock.hpp"
#include "server/takes/take_backlog.hpp"
#include "server/takes/take_store.hpp"

namespace sinew::server {

// One that outlasts a reboot, and then the temporary folder, which may be on another disk.
std::vector<std::filesystem::path> usual_rescue_folders();

struct RecorderOptions {
  // Empty if nothing is recorded or served.
  std::filesystem::path folder;
  // What may wait in memory for a disk. Frames beyond it are lost, and the take says which.
  std::size_t most_waiting_bytes = 1000'000'000;
  // Where frames go that a take's own file refuses: to the first that takes them.
  std::vector<std::filesystem::path> rescue_folders = usual_rescue_folders();
};

// Writes each take on a thread of its own, so that one take's trouble holds up no other. Any thread
// may call it, and only start(), what stop() gives, and finish() wait for the disk. Commands throw
// std::invalid_argument.
class Recorder {
 public:
  struct State {
    // Empty while none is being recorded.
    std::string take;
    std::size_t waiting_bytes = 0;
    std::size_t frames_lost = 0;
  };
  struct Started {
    std::string take;
    std::shared_ptr<const TakeClock> clock;
  };

  struct Stopped {
    std::string take;
    // Empty if all went as usual.
    std::string warning;
    // Every frame is in the take's file.
    bool is_saved = true;
  };

  // Of `header`, the times are left to each take.
  Recorder(RecorderOptions options, formats::TakeHeader header, NoticeBoard& board);
  ~Recorder();

  // Ends any take, and begins one with the next input.
  Started start(const std::string& name, const v1::Slate& slate = {});
  // What it gives waits a few seconds for the take to be on disk.
  std::function<Stopped()> stop();
  // That which start() would give a take.
  std::string free_name(const std::string& wanted) const;
  // 0 while none is being recorded.
  double recorded_s();
  // What a take needs of the disk at present; 0 until frames have come.
  double bytes_per_second() const;
  // At the present frame.
  v1::Remark mark(const std::string& text, const std::string& author);
  bool is_writing(const std::string& take) const;
  // Lets `change` alter the header of the takes to come, and starts none meanwhile. False, and it
  // is not called, if one is being recorded.
  bool between_takes(const std::function<void(formats::TakeHeader&)>& change);

  // Every frame that is captured, whether or not the stages have time for it.
  void add_input(const pipeline::InputFrame& input, double captured_s, const Timecode& timecode);
  void add_frame(std::int64_t index, const std::shared_ptr<const RecordedCast>& cast,
                 const std::string& update);
  void add_notice(const Notice& notice);

  // Also tells the board of trouble with the disk.
  State review();

  // Once frames have stopped. It waits until every frame is on some disk, or until a further stop
  // signal. It throws FileError if a take's own file lacks any, saying where they are.
  void finish();

 private:
  struct Take {
    std::string name;
    formats::TakeHeader header;
    // The live indices of its first frame and its latest.
    std::optional<std::int64_t> first;
    std::int64_t last = -1;
    std::optional<double> stopped_s;
    std::shared_ptr<TakeClock> clock;
    std::shared_ptr<const RecordedCast> cast;
    TakeBacklog backlog;
    std::optional<v1::Loss> loss;
    std::size_t frames_lost = 0;
    // Its last rows have gone to the store, so no later frame is the take's.
    bool is_closed = false;
    // Since when the store has been busy with rows, or has held some in memory.
    std::optional<double> storing_since_s;
    // The store's last word, with the bytes that it has been given since.
    TakeStore::Status stored;
    bool is_done = false;
    // Last, as it uses the rest.
    std::jthread writer;

    std::size_t waiting_bytes() const { return backlog.bytes + stored.waiting_bytes; }
  };

  // These need the lock.
  Take* recording();
  bool is_known(const std::string& name) const;
  std::size_t waiting_bytes() const;
  bool has_room(const Take& take, std::size_t bytes) const;
  static bool admit(Take& take, std::int64_t frame, std::size_t bytes);
  static void add_remark(Take& take, v1::Remark& remark);
  void tell(const char* kind, bool stands, const std::string& text);
  void tell_of_disk();
  void take_status(Take& take, TakeStore::Status status);
  bool all_are_done() const;
  static void end(Take& take);

  Stopped await_saved(const Take& take);
  // These run on the take's thread. The second is true if it has more to write at once.
  void write_take(const std::stop_token& done, Take& take);
  bool write_backlog(Take& take, std::optional<TakeStore>& store);
  void await_room(std::unique_lock<std::mutex>& lock);

  RecorderOptions options_;
  formats::TakeHeader header_;
  double rate_;
  NoticeBoard& board_;
  // One start() at a time.
  std::mutex naming_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::int64_t solved_ = -1;
  // Running means of a frame's two rows.
  double input_bytes_ = 0;
  double frame_bytes_ = 0;
  // When finish() was called.
  std::optional<double> ending_s_;
  bool gives_up_ = false;
  bool is_low_ = false;
  std::size_t frames_lost_ = 0;
  // Of takes whose files were moved away. A second take of such a name would be mistaken for it.
  std::set<std::string> vacated_names_;
  std::map<std::string, bool> told_;
  std::list<std::shared_ptr<Take>> takes_;
};

}  // namespace sinew::server
