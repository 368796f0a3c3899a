#pragma once

#include <condition_variable>
#include <list>
#include <thread>

#include "server/notice_board.hpp"
#include "server/takes/take_backlog.hpp"

namespace sinew {

struct RecorderOptions {
  // Empty if nothing is recorded or served.
  std::filesystem::path folder;
  // What may wait for the disk. Frames beyond it are lost, and the take says which.
  std::size_t most_waiting_bytes = 1000'000'000;
};

// Writes takes on a thread of its own. Any thread may call it, and only start(), stop() and
// finish() wait for the disk. Commands throw std::invalid_argument.
class Recorder {
 public:
  struct State {
    // Empty while none is being recorded.
    std::string take;
    std::size_t waiting_bytes = 0;
    std::size_t frames_lost = 0;
  };
  struct Stopped {
    std::string take;
    // Empty if all of it is on disk.
    std::string warning;
  };

  // Of `header`, the times are left to each take.
  Recorder(RecorderOptions options, TakeHeader header, NoticeBoard& board);
  ~Recorder();

  // Ends any take, and begins one with the next input. Returns the name that it got.
  std::string start(const std::string& name);
  Stopped stop();
  // At the present frame.
  v1::Remark mark(const std::string& text, const std::string& author);
  bool is_writing(const std::string& take) const;
  // Lets `change` alter the header of the takes to come, and starts none meanwhile. False, and it
  // is not called, if one is being recorded.
  bool between_takes(const std::function<void(TakeHeader&)>& change);

  // Every frame that is captured, whether or not the stages have time for it.
  void add_input(const InputFrame& input, double captured_s);
  void add_frame(std::int64_t index, const std::shared_ptr<const RecordedCast>& cast,
                 const std::string& update);
  void add_notice(const Notice& notice);

  // Also tells the board if the disk is slow.
  State review();

  // Once frames have stopped. What the disk will not take goes to the temporary folder, and then
  // it throws, saying so.
  void finish();

 private:
  struct Take {
    std::string name;
    TakeHeader header;
    // The live indices of its first frame and its latest.
    std::optional<std::int64_t> first;
    std::int64_t last = -1;
    std::optional<double> stopped_s;
    std::shared_ptr<const RecordedCast> cast;
    TakeBacklog backlog;
    std::optional<v1::Loss> loss;
    std::size_t frames_lost = 0;
    // Since when the rows in `batch` have waited, and their size.
    std::optional<double> batch_since_s;
    std::size_t batch_bytes = 0;

    // The rest is the writer's alone.
    std::optional<TakeRows> batch;
    std::optional<std::filesystem::path> claimed;
    std::optional<TakeFile> file;
  };

  // These need the lock.
  Take* recording();
  bool is_known(const std::string& name) const;
  bool admit(Take& take, std::int64_t frame, std::size_t bytes);
  static void add_remark(Take& take, v1::Remark& remark);
  void tell(const char* kind, bool stands, const std::string& text);

  std::string free_name(const std::string& wanted, const std::filesystem::path& folder) const;
  void write_until_stopped(const std::stop_token& stop);
  void write_all();
  // True once the take is whole.
  bool write(Take& take, const std::filesystem::path& folder);
  void rescue(Take& take, std::string& report);

  RecorderOptions options_;
  TakeHeader header_;
  NoticeBoard& board_;
  // One start() at a time.
  std::mutex naming_;
  mutable std::mutex mutex_;
  std::condition_variable saved_;
  std::list<Take> takes_;
  std::int64_t solved_ = -1;
  bool ending_ = false;
  std::size_t waiting_bytes_ = 0;
  std::size_t frames_lost_ = 0;
  Stopped last_saved_;
  std::map<std::string, bool> told_;
  std::jthread writer_;
};

}  // namespace sinew
