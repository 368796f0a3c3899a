#include "server/takes/take_store.hpp"

#include <algorithm>
#include <limits>

#include "server/takes/take_folder.hpp"

namespace sinew::server {
namespace {

// A commit needs room for all of it at once.
constexpr std::size_t kLargestBatchBytes = 1'000'000;
constexpr std::int64_t kFramesReturnedAtOnce = 256;
constexpr std::int64_t kPastEveryFrame = std::numeric_limits<std::int64_t>::max();
constexpr std::filesystem::perms kForAnyone{0666};
// The temporary folder is open to every user of the machine.
constexpr std::filesystem::perms kForOwner{0600};

template <class Item>
void move_onto(std::vector<Item>& list, std::vector<Item>& more) {
  std::ranges::move(more, std::back_inserter(list));
}

std::int64_t first_frame_of(const formats::TakeRows& rows) {
  std::int64_t first = kPastEveryFrame;
  for (const formats::TakeRows::Row& row : rows.inputs) first = std::min(first, row.frame);
  for (const formats::TakeRows::Row& row : rows.frames) first = std::min(first, row.frame);
  for (const v1::Remark& one : rows.remarks) first = std::min<std::int64_t>(first, one.frame());
  for (const v1::Loss& loss : rows.losses) first = std::min<std::int64_t>(first, loss.first());
  return first;
}

}  // namespace

TakeStore::TakeStore(const std::filesystem::path& folder,
                     std::span<const std::filesystem::path> rescue_folders, const std::string& name,
                     const formats::TakeHeader& header)
    : header_(header), own_(folder, name, header, kForAnyone), rescues_(rescue_folders.size()) {
  for (std::size_t i = 0; i < rescues_.size(); ++i) rescues_[i].folder = rescue_folders[i];
}

void TakeStore::add(formats::TakeRows rows, std::size_t bytes) {
  finishes_ = std::exchange(rows.finishes, false) || finishes_;
  if (first_frame_of(rows) == kPastEveryFrame) return;
  if (waiting_.empty() || waiting_.back().bytes > kLargestBatchBytes) waiting_.emplace_back();
  Batch& batch = waiting_.back();
  move_onto(batch.rows.inputs, rows.inputs);
  move_onto(batch.rows.frames, rows.frames);
  move_onto(batch.rows.casts, rows.casts);
  move_onto(batch.rows.remarks, rows.remarks);
  move_onto(batch.rows.losses, rows.losses);
  batch.bytes += bytes;
  if (rows.timecode) batch.rows.timecode = rows.timecode;
}

void TakeStore::write_waiting(Rescue* rescue) {
  for (; !waiting_.empty(); waiting_.pop_front()) {
    formats::TakeRows& rows = waiting_.front().rows;
    (rescue == nullptr ? own_ : *rescue->writer).append(rows, cast_);
    if (!rows.casts.empty()) cast_ = std::move(rows.casts.back());
    if (rescue == nullptr) continue;
    rescue->first = std::min(rescue->first, first_frame_of(rows));
    rescue->frames += std::ssize(rows.inputs);
  }
}

// A piece at a time, so that new frames do not pile up behind a long rescue.
void TakeStore::return_rescued_rows(Rescue& rescue) {
  const formats::TakeFile* const file = rescue.writer->file();
  std::int64_t end = kPastEveryFrame;
  formats::TakeRows rows;
  try {
    if (file != nullptr && rescue.first < file->frame_count() - kFramesReturnedAtOnce)
      end = rescue.first + kFramesReturnedAtOnce;
    if (file != nullptr) rows = file->rows(rescue.first, end);
  } catch (const formats::DamagedDatabase&) {
    rescued_frames_destroyed_ += std::exchange(rescue.frames, 0);
    rescue.writer.reset();
    return;
  }
  own_.append(rows, cast_);
  rescue.first = end;
  if (end != kPastEveryFrame) return;
  std::error_code ignored;
  if (file != nullptr && !file->has_moved()) std::filesystem::remove(file->path(), ignored);
  rescued_frames_destroyed_ += rescue.writer->frames_destroyed();
  rescue.frames = 0;
  rescue.writer.reset();
}

void TakeStore::write_rescue(Rescue& rescue) {
  if (!rescue.writer) {
    rescue.writer.emplace(rescue.folder, suffixed_take_name(own_.name(), "-rescued"), header_,
                          kForOwner);
    rescue.first = kPastEveryFrame;
  }
  try {
    write_waiting(&rescue);
  } catch (const std::exception&) {
    if (rescue.first != kPastEveryFrame) throw;
    std::error_code ignored;
    if (const formats::TakeFile* const file = rescue.writer->file())
      std::filesystem::remove(file->path(), ignored);
    rescue.writer.reset();
    throw;
  }
}

void TakeStore::in_some_rescue_folder(const std::function<void(Rescue&)>& work) {
  for (Rescue& rescue : rescues_) {
    try {
      work(rescue);
      rescue_failure_.clear();
      return;
    } catch (const std::exception& error) {
      rescue_failure_ = error.what();
    }
  }
}

bool TakeStore::has_rescued_rows() const {
  return std::ranges::any_of(rescues_, [](const Rescue& one) { return one.writer.has_value(); });
}

void TakeStore::note_failure(const std::exception& error, std::string cause) {
  failure_ = error.what();
  cause_ = std::move(cause);
}

bool TakeStore::flush() {
  try {
    // Before the new rows, so that a disk with a little room is not left with holes.
    for (Rescue& rescue : rescues_) {
      if (rescue.writer) return_rescued_rows(rescue);
    }
    write_waiting(nullptr);
    if (finishes_ && !has_rescued_rows()) {
      own_.append({.finishes = true}, cast_);
      is_whole_ = true;
    }
    failure_.clear();
    rescue_failure_.clear();
    return has_rescued_rows();
  } catch (const formats::FileError& error) {
    note_failure(error, error.cause());
  } catch (const std::system_error& error) {
    note_failure(error, error.code().message());
  } catch (const std::exception& error) {
    note_failure(error, error.what());
  }
  if (!waiting_.empty()) in_some_rescue_folder([&](Rescue& rescue) { write_rescue(rescue); });
  return false;
}

void TakeStore::leave_in_rescue_folder() {
  if (own_.has_moved()) {
    in_some_rescue_folder([&](const Rescue& rescue) {
      own_.recover_into(rescue.folder);
      is_elsewhere_ = true;
    });
  }
  for (Rescue& rescue : rescues_) {
    try {
      if (rescue.writer && waiting_.empty()) rescue.writer->append({.finishes = true}, cast_);
    } catch (const std::exception& error) {
      rescue_failure_ = error.what();
    }
  }
}

TakeStore::Status TakeStore::status() const {
  Status status{own_.name(), {}, failure_, rescue_failure_, cause_};
  if (is_elsewhere_ && own_.file() != nullptr) status.elsewhere = own_.file()->path();
  bool has_moved = own_.has_moved();
  for (const Rescue& rescue : rescues_) {
    if (!rescue.writer) continue;
    if (rescue.writer->file() != nullptr) status.rescues.push_back(rescue.writer->file()->path());
    has_moved = has_moved || rescue.writer->has_moved();
  }
  for (const Batch& batch : waiting_) status.waiting_bytes += batch.bytes;
  status.is_whole = is_whole_;
  status.is_safe = is_whole_ || (waiting_.empty() && !has_moved);
  status.was_recovered = own_.recoveries() > 0;
  status.frames_destroyed = own_.frames_destroyed() + rescued_frames_destroyed_;
  return status;
}

}  // namespace sinew::server
