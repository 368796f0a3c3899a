#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "core/time/take_start.hpp"
#include "formats/take/database.hpp"
#include "sinew/v1/takes.pb.h"

namespace sinew::formats {

struct TakeHeader {
  double rate = 0;
  double started_unix_s = 0;
  // Local, since midnight.
  double time_of_day_s = 0;
  std::string source;
  // As TOML; empty if there were no cameras.
  std::string rig;
  // Of frame 0, if it has one that is not the time of day.
  std::optional<Timecode> timecode;
  // Without a scene if it has none.
  v1::Slate slate;
};

// Who and what is in the volume, from one frame on.
struct TakeCast {
  struct Document {
    // "actor" for one that was saved beforehand, "live actor" or "prop".
    std::string kind;
    std::string name;
    std::string toml;
  };

  std::int64_t frame = 0;
  // An encoded Scene.
  std::string scene;
  std::vector<Document> documents;
};

// What one commit adds to a take.
struct TakeRows {
  struct Row {
    std::int64_t frame = 0;
    std::string message;
  };

  // Encoded Inputs and Frames.
  std::vector<Row> inputs, frames;
  std::vector<TakeCast> casts;
  std::vector<v1::Remark> remarks;
  // One lengthens any that starts at the same frame.
  std::vector<v1::Loss> losses;
  bool finishes = false;
  // Takes the place of the header's, since the fit improves as the take goes on.
  std::optional<Timecode> timecode;
};

// A recorded take: one SQLite file. Its frames count from 0. Every failure is a FileError.
class TakeFile {
 public:
  explicit TakeFile(const std::filesystem::path& path);
  // Lays a new take out in an empty file.
  TakeFile(const std::filesystem::path& path, TakeHeader header);

  const std::filesystem::path& path() const { return database_.path(); }
  const TakeHeader& header() const { return header_; }
  std::int64_t frame_count() const;
  // The same, for one who will spend memory on each frame. It is slower, and refuses a count that
  // the rows are far too few for.
  std::int64_t checked_frame_count() const;
  v1::TakeInfo info() const;
  std::vector<v1::Remark> remarks() const;

  // The frames at which a cast begins, rising.
  std::vector<std::int64_t> cast_frames() const;
  v1::Scene scene(std::int64_t cast_frame) const;
  std::vector<TakeCast::Document> documents(std::int64_t cast_frame) const;

  // Those that there are from `first` until before `end`. A take that is still being recorded is
  // held up only for a moment at a time.
  void read_frames(std::int64_t first, std::int64_t end,
                   const std::function<void(std::int64_t, v1::Frame&)>& visit) const;
  void read_inputs(std::int64_t first, std::int64_t end,
                   const std::function<void(std::int64_t, const v1::Input&)>& visit) const;
  // Given a frame and its bytes, it says whether they are sound.
  using RowVisitor = std::function<bool(std::int64_t, std::string_view)>;
  void read_encoded_frames(std::int64_t first, std::int64_t end, const RowVisitor& visit) const;

  // All that it has of the frames from `first` until before `end`, to be added to another file.
  TakeRows rows(std::int64_t first, std::int64_t end) const;

  // Rows that it has already are not doubled, so a commit whose outcome is unknown may be repeated.
  void append(const TakeRows& rows);
  void set_circled(bool circled);

  // A note is known by when it was made. Its `owner` is any text that stands for who may change it.
  void add_note(const v1::Remark& note, const std::string& owner);
  std::map<double, std::string> note_owners() const;
  // An empty text deletes it.
  void change_note(double made_unix_s, const std::string& text);
  // Its notes with their owners, and its circle.
  void copy_review_of(const TakeFile& other);

  // Nothing is committed to the file, by any program, while `work` runs.
  void while_unchanged(const std::function<void()>& work) const;

  // As in Database: these work on a file that has been moved or deleted.
  bool has_moved() const { return database_.has_moved(); }
  std::uintmax_t size_bytes() const { return database_.size_bytes(); }
  void copy_to(const std::filesystem::path& copy) const { database_.copy_to(copy); }

 private:
  Query fact(const char* key) const;
  void read_later_facts();
  void write_timecode(const Timecode& timecode);
  void read_rows(const char* sql, std::int64_t first, std::int64_t end,
                 const RowVisitor& visit) const;

  Database database_;
  TakeHeader header_;
};

// Its frames count from 0. Without a timecode of its own, it has the time of day.
TakeStart start_of(const TakeHeader& header);
// As HH:MM:SS:FF.
std::string timecode_of(const TakeHeader& header, std::int64_t frame);

}  // namespace sinew::formats
