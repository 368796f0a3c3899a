#include "server/takes/take_store.hpp"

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

TakeStore::TakeStore(const std::filesystem::path& folder, std::filesystem::path rescue_folder,
                     const std::string& name, const formats::TakeHeader& header)
    : rescue_folder_(std::move(rescue_folder)),
      header_(header),
      own_(folder, name, header, kForAnyone) {}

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
}

void TakeStore::write_waiting(TakeWriter& writer) {
  for (; !waiting_.empty(); waiting_.pop_front()) {
    formats::TakeRows& rows = waiting_.front().rows;
    writer.append(rows, cast_);
    if (!rows.casts.empty()) cast_ = std::move(rows.casts.back());
    if (&writer == &own_) continue;
    first_rescued_ = std::min(first_rescued_, first_frame_of(rows));
    rescued_frames_ += std::ssize(rows.inputs);
  }
}

// A piece at a time, so that new frames do not pile up behind a long rescue.
void TakeStore::return_rescued_rows() {
  const formats::TakeFile* const file = rescue_->file();
  std::int64_t end = kPastEveryFrame;
  formats::TakeRows rows;
  try {
    if (file != nullptr && first_rescued_ < file->frame_count() - kFramesReturnedAtOnce)
      end = first_rescued_ + kFramesReturnedAtOnce;
    if (file != nullptr) rows = file->rows(first_rescued_, end);
  } catch (const formats::DamagedDatabase&) {
    rescued_frames_destroyed_ += std::exchange(rescued_frames_, 0);
    rescue_.reset();
    return;
  }
  own_.append(rows, cast_);
  first_rescued_ = end;
  if (end != kPastEveryFrame) return;
  std::error_code ignored;
  if (file != nullptr && !file->has_moved()) std::filesystem::remove(file->path(), ignored);
  rescued_frames_destroyed_ += rescue_->frames_destroyed();
  rescued_frames_ = 0;
  rescue_.reset();
}

void TakeStore::write_rescue() {
  if (waiting_.empty()) return;
  try {
    if (!rescue_) {
      rescue_.emplace(rescue_folder_, suffixed_take_name(own_.name(), "-rescued"), header_,
                      kForOwner);
      first_rescued_ = kPastEveryFrame;
    }
    write_waiting(*rescue_);
    rescue_failure_.clear();
  } catch (const std::exception& error) {
    rescue_failure_ = error.what();
    if (!rescue_ || first_rescued_ != kPastEveryFrame) return;
    std::error_code ignored;
    if (rescue_->file() != nullptr) std::filesystem::remove(rescue_->file()->path(), ignored);
    rescue_.reset();
  }
}

bool TakeStore::flush() {
  try {
    // Before the new rows, so that a disk with a little room is not left with holes.
    if (rescue_) return_rescued_rows();
    write_waiting(own_);
    if (finishes_ && !rescue_) {
      own_.append({.finishes = true}, cast_);
      is_whole_ = true;
    }
    failure_.clear();
    rescue_failure_.clear();
    return rescue_.has_value();
  } catch (const std::exception& error) {
    failure_ = error.what();
  }
  write_rescue();
  return false;
}

void TakeStore::leave_in_rescue_folder() {
  try {
    if (own_.has_moved()) {
      own_.recover_into(rescue_folder_);
      is_elsewhere_ = true;
    }
    if (rescue_ && waiting_.empty()) rescue_->append({.finishes = true}, cast_);
  } catch (const std::exception& error) {
    rescue_failure_ = error.what();
  }
}

TakeStore::Status TakeStore::status() const {
  Status status{own_.name(), {}, failure_, rescue_failure_};
  if (is_elsewhere_ && own_.file() != nullptr) status.elsewhere = own_.file()->path();
  if (rescue_ && rescue_->file() != nullptr) status.rescue = rescue_->file()->path();
  for (const Batch& batch : waiting_) status.waiting_bytes += batch.bytes;
  status.is_whole = is_whole_;
  status.is_safe =
      is_whole_ || (waiting_.empty() && !own_.has_moved() && !(rescue_ && rescue_->has_moved()));
  status.was_recovered = own_.recoveries() > 0;
  status.frames_destroyed = own_.frames_destroyed() + rescued_frames_destroyed_;
  return status;
}

}  // namespace sinew::server
