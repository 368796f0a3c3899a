#pragma once

#include <deque>
#include <span>

#include "server/takes/take_writer.hpp"

namespace sinew::server {

// Gets one take's rows onto a disk. What its own file refuses goes to NAME-rescued in a rescue
// folder, or else waits in memory, and both are moved into its own file once that takes rows again.
// For one thread; it reports failures, and throws none.
class TakeStore {
 public:
  struct Status {
    // Of its own file.
    std::string name;
    // Empty unless that file had to be recovered into a rescue folder.
    std::filesystem::path elsewhere;
    // Why that file lacks rows, and why the rescue files do; empty if nothing has failed.
    std::string failure, rescue_failure;
    // The same as `failure`, without a path.
    std::string cause;
    // The rescue files that have rows.
    std::vector<std::filesystem::path> rescues;
    // Of the rows that are in memory alone.
    std::size_t waiting_bytes = 0;
    // Every row is in some file that has a name.
    bool is_safe = true;
    // Its own file is finished, with every row that there still is.
    bool is_whole = false;
    bool was_recovered = false;
    // With a file that another program overwrote.
    std::int64_t frames_destroyed = 0;
  };

  TakeStore(const std::filesystem::path& folder,
            std::span<const std::filesystem::path> rescue_folders, const std::string& name,
            const formats::TakeHeader& header);

  // The last rows have `finishes` set. `bytes` is what they count for in the status.
  void add(formats::TakeRows rows, std::size_t bytes);
  // True if it has more to write at once.
  bool flush();
  // For a server that stops: does what can be done without the take's own file.
  void leave_in_rescue_folder();

  Status status() const;

 private:
  struct Batch {
    formats::TakeRows rows;
    std::size_t bytes = 0;
  };

  struct Rescue {
    std::filesystem::path folder;
    // Only while it has rows.
    std::optional<TakeWriter> writer;
    // Its rows before this frame are in the take's own file.
    std::int64_t first = 0;
    std::int64_t frames = 0;
  };

  // To the take's own file, if `rescue` is null.
  void write_waiting(Rescue* rescue);
  void return_rescued_rows(Rescue& rescue);
  void write_rescue(Rescue& rescue);
  bool has_rescued_rows() const;
  void note_failure(const std::exception& error, std::string cause);
  // Tries each folder until `work` throws nothing.
  void in_some_rescue_folder(const std::function<void(Rescue&)>& work);

  formats::TakeHeader header_;
  TakeWriter own_;
  std::vector<Rescue> rescues_;
  std::deque<Batch> waiting_;
  // The last that was written to either file.
  std::optional<formats::TakeCast> cast_;
  bool finishes_ = false;
  bool is_whole_ = false;
  bool is_elsewhere_ = false;
  std::int64_t rescued_frames_destroyed_ = 0;
  std::string failure_, cause_, rescue_failure_;
};

}  // namespace sinew::server
