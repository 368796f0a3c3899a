#include "server/takes/recorder.hpp"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <csignal>
#include <ctime>

#include "core/text/letters.hpp"
#include "server/access.hpp"
#include "server/takes/take_folder.hpp"

namespace sinew {
namespace {

constexpr double kCommitEveryS = 0.1;
// A kill would now lose more than it should.
constexpr double kSlowDiskS = 0.5;
// The stages have finished a take's last frame by then, or have dropped it.
constexpr double kTimeToSolveS = 1;
constexpr std::chrono::seconds kTimeToSave{3};
constexpr std::uintmax_t kLittleSpaceBytes = 200'000'000;
constexpr std::size_t kRowOverheadBytes = 96;
constexpr std::size_t kMostWaitingRemarks = 10000;

void set_start(TakeHeader& header, double unix_s) {
  const auto whole = static_cast<std::time_t>(unix_s);
  std::tm local{};
  localtime_r(&whole, &local);
  header.started_unix_s = unix_s;
  header.time_of_day_s = 3600 * local.tm_hour + 60 * local.tm_min + local.tm_sec + (unix_s - whole);
}

std::string loss_warning(std::size_t frames) {
  return frames == 0 ? "" : fmt::format("{} of its frames were lost; the take says which", frames);
}

}  // namespace

Recorder::Recorder(RecorderOptions options, TakeHeader header, NoticeBoard& board)
    : options_(std::move(options)), header_(std::move(header)), board_(board) {
  // A limit on a file's size is then an error like a full disk.
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  writer_ = std::jthread([this](const std::stop_token& stop) { write_until_stopped(stop); });
}

Recorder::~Recorder() {
  try {
    finish();
  } catch (const std::exception& error) {
    spdlog::error("{}", error.what());
  }
}

Recorder::Take* Recorder::recording() {
  return takes_.empty() || takes_.back().stopped_s ? nullptr : &takes_.back();
}

bool Recorder::is_known(const std::string& name) const {
  return std::ranges::count(takes_, name, &Take::name) > 0;
}

bool Recorder::is_writing(const std::string& take) const {
  const std::scoped_lock lock(mutex_);
  return is_known(take);
}

std::string Recorder::free_name(const std::string& wanted,
                                const std::filesystem::path& folder) const {
  for (int number = 1;; ++number) {
    std::string name = number == 1 ? wanted : fmt::format("{}_{}", wanted, number);
    if (wanted.empty()) name = fmt::format("take_{:03}", number);
    std::error_code ignored;
    // In this order, as a take has its file before it leaves the list.
    if (!is_writing(name) &&
        !exists(std::filesystem::symlink_status(take_path(folder, name), ignored))) {
      return name;
    }
  }
}

std::string Recorder::start(const std::string& name) {
  const std::scoped_lock one_at_a_time(naming_);
  prepare_take_folder(options_.folder);
  Take take{free_name(name, options_.folder), header_};
  set_start(take.header, unix_seconds());
  const std::scoped_lock lock(mutex_);
  if (ending_) throw std::invalid_argument("the server is stopping");
  if (Take* before = recording()) before->stopped_s = steady_seconds();
  return takes_.emplace_back(std::move(take)).name;
}

bool Recorder::between_takes(const std::function<void(TakeHeader&)>& change) {
  const std::scoped_lock one_at_a_time(naming_);
  if (const std::scoped_lock lock(mutex_); recording() != nullptr) return false;
  change(header_);
  return true;
}

Recorder::Stopped Recorder::stop() {
  std::unique_lock lock(mutex_);
  Take* const take = recording();
  if (take == nullptr) throw std::invalid_argument("no take is being recorded");
  take->stopped_s = steady_seconds();
  const std::string name = take->name;
  if (!saved_.wait_for(lock, kTimeToSave, [&] { return !is_known(name); })) {
    return {name, "it is not yet on disk, and waits in memory; keep the server running"};
  }
  return last_saved_.take == name ? last_saved_ : Stopped{name};
}

void Recorder::add_remark(Take& take, v1::Remark& remark) {
  remark.set_take(take.name);
  remark.set_frame(take.first ? take.last - *take.first : 0);
  remark.set_timecode(timecode_of(take.header, remark.frame()));
  remark.set_made_unix_s(unix_seconds());
  take.backlog.rows.remarks.push_back(remark);
  if (!take.backlog.since_s) take.backlog.since_s = steady_seconds();
}

v1::Remark Recorder::mark(const std::string& text, const std::string& author) {
  const std::scoped_lock lock(mutex_);
  Take* const take = recording();
  if (take == nullptr) throw std::invalid_argument("no take is being recorded");
  if (take->backlog.rows.remarks.size() > 2 * kMostWaitingRemarks) {
    throw std::invalid_argument("too many marks wait for the disk");
  }
  v1::Remark remark;
  remark.set_kind("mark");
  remark.set_text(text);
  remark.set_author(author);
  add_remark(*take, remark);
  return remark;
}

void Recorder::add_notice(const Notice& notice) {
  const std::scoped_lock lock(mutex_);
  Take* const take = recording();
  if (take == nullptr || take->backlog.rows.remarks.size() > kMostWaitingRemarks) return;
  v1::Remark remark;
  remark.set_kind("notice");
  remark.set_text(as_utf8(notice.text));
  add_remark(*take, remark);
}

bool Recorder::admit(Take& take, std::int64_t frame, std::size_t bytes) {
  if (!take.backlog.since_s) take.backlog.since_s = steady_seconds();
  if (take.loss && frame >= take.loss->first() && frame <= take.loss->last()) return false;
  take.backlog.bytes += bytes + kRowOverheadBytes;
  waiting_bytes_ += bytes + kRowOverheadBytes;
  return true;
}

void Recorder::add_input(const InputFrame& input, double captured_s) {
  std::unique_lock lock(mutex_);
  if (recording() == nullptr) return;
  lock.unlock();
  std::string message = encode_input(input);
  const std::int64_t index = std::visit([](const auto& frame) { return frame.stamp.index; }, input);
  lock.lock();
  Take* const take = recording();
  if (take == nullptr || index <= take->last) return;
  if (!take->first) {
    take->first = index;
    set_start(take->header, unix_seconds() - (steady_seconds() - captured_s));
  }
  const std::int64_t before = std::exchange(take->last, index) - *take->first;
  const std::int64_t frame = index - *take->first;
  if (waiting_bytes_ + message.size() > options_.most_waiting_bytes) {
    std::vector<v1::Loss>& losses = take->backlog.rows.losses;
    const bool goes_on = take->loss && take->loss->last() == before;
    if (!goes_on) take->loss.emplace().set_first(frame);
    take->loss->set_last(frame);
    if (goes_on && !losses.empty()) losses.pop_back();
    losses.push_back(*take->loss);
    ++take->frames_lost;
    ++frames_lost_;
    tell("frames_lost", true,
         fmt::format("frames of {} are being lost: {} MB already wait for the disk", take->name,
                     waiting_bytes_ / 1000'000));
  }
  if (admit(*take, frame, message.size())) {
    take->backlog.rows.inputs.push_back({frame, std::move(message)});
  }
}

void Recorder::add_frame(std::int64_t index, const std::shared_ptr<const RecordedCast>& cast,
                         const std::string& update) {
  const std::scoped_lock lock(mutex_);
  solved_ = index;
  for (Take& take : takes_) {
    if (!take.first || index < *take.first || index > take.last) continue;
    const std::int64_t frame = index - *take.first;
    if (!admit(take, frame, update.size())) continue;
    if (std::exchange(take.cast, cast) != cast) take.backlog.casts.emplace_back(frame, cast);
    take.backlog.rows.frames.push_back({frame, update});
  }
}

void Recorder::tell(const char* kind, bool stands, const std::string& text) {
  if (std::exchange(told_[kind], stands) == stands) return;
  board_.post(std::array{Notice{kind, options_.folder.filename().string(), text, !stands}});
}

Recorder::State Recorder::review() {
  const std::scoped_lock lock(mutex_);
  const double now_s = steady_seconds();
  double waited_s = 0;
  for (const Take& take : takes_) {
    if (const auto since_s = take.batch_since_s ? take.batch_since_s : take.backlog.since_s) {
      waited_s = std::max(waited_s, take.first ? now_s - *since_s : 0);
    }
  }
  if (waited_s > kSlowDiskS && !told_["disk_failed"]) {
    tell("disk_slow", true,
         "the disk is not keeping up; frames wait in memory, and capture goes on");
  } else if (waited_s < kSlowDiskS / 2) {
    tell("disk_slow", false, "the disk has caught up");
    if (takes_.empty()) tell("frames_lost", false, "the take that lost frames is on disk");
  }
  return {recording() != nullptr ? recording()->name : "", waiting_bytes_, frames_lost_};
}

bool Recorder::write(Take& take, const std::filesystem::path& folder) {
  std::unique_lock lock(mutex_);
  if (!take.first && !take.stopped_s) return false;
  const TakeHeader header = take.header;
  if (!take.batch) {
    const bool finishes = take.stopped_s && (ending_ || solved_ >= take.last ||
                                             steady_seconds() > *take.stopped_s + kTimeToSolveS);
    if (!finishes && !take.backlog.since_s) return false;
    TakeBacklog backlog = std::exchange(take.backlog, {});
    take.batch_since_s = backlog.since_s;
    take.batch_bytes = backlog.bytes;
    // No frame that comes later is the take's.
    if (finishes) take.last = -1;
    lock.unlock();
    take.batch = finished_rows(std::move(backlog), header.rate);
    take.batch->finishes = finishes;
  } else {
    lock.unlock();
  }
  if (!take.claimed) {
    std::filesystem::path path = take_path(folder, take.name);
    // Another program has taken the name meanwhile.
    while (!claim_file(path)) path = take_path(folder, free_name(take.name, folder));
    take.claimed = path;
  }
  if (!take.file) take.file.emplace(*take.claimed, header);
  take.file->append(*take.batch);
  const bool is_whole = std::exchange(take.batch, std::nullopt)->finishes;
  lock.lock();
  take.name = take.claimed->stem();
  waiting_bytes_ -= std::exchange(take.batch_bytes, 0);
  take.batch_since_s.reset();
  return is_whole;
}

void Recorder::write_all() {
  std::unique_lock lock(mutex_);
  for (auto take = takes_.begin(); take != takes_.end();) {
    lock.unlock();
    try {
      const bool is_whole = write(*take, options_.folder);
      std::error_code unknown;
      const bool is_tight =
          std::filesystem::space(options_.folder, unknown).available < kLittleSpaceBytes;
      if (is_whole) take->file.reset();
      lock.lock();
      tell("disk_failed", false, "the disk takes frames again");
      tell("disk_low", is_tight,
           is_tight ? "under 200 MB are free for takes" : "there is room for takes again");
      if (!is_whole) {
        ++take;
        continue;
      }
      last_saved_ = {take->name, loss_warning(take->frames_lost)};
      take = takes_.erase(take);
      saved_.notify_all();
    } catch (const FileError& error) {
      lock.lock();
      tell("disk_failed", true,
           fmt::format("{}; up to {} MB of frames wait in memory, and capture goes on",
                       error.what(), options_.most_waiting_bytes / 1000'000));
      return;
    }
  }
}

void Recorder::write_until_stopped(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    const double next_s = steady_seconds() + kCommitEveryS;
    write_all();
    sleep_until_steady(next_s, stop);
  }
}

// The new file has the frames that the old one lacks, under the same numbers.
void Recorder::rescue(Take& take, std::string& report) {
  const std::string name = take.name;
  try {
    const std::filesystem::path folder = std::filesystem::temp_directory_path();
    take.file.reset();
    take.claimed.reset();
    take.name = free_name(name + "-rescued", folder);
    if (take.batch && take.cast && take.batch->casts.empty()) {
      take.batch->casts.push_back(finished_cast(0, *take.cast));
    }
    while (!write(take, folder)) continue;
    report += fmt::format("; the rest of {} is in {}", name, take.claimed->string());
  } catch (const std::exception& error) {
    report += fmt::format("; the rest of {} is lost ({})", name, error.what());
  }
}

void Recorder::finish() {
  if (!writer_.joinable()) return;
  const std::scoped_lock no_new_take(naming_);
  {
    std::unique_lock lock(mutex_);
    ending_ = true;
    if (Take* take = recording()) take->stopped_s = steady_seconds();
    saved_.wait_for(lock, kTimeToSave, [this] { return takes_.empty(); });
  }
  writer_ = {};
  write_all();
  std::string report;
  for (Take& take : takes_) rescue(take, report);
  if (!report.empty())
    throw FileError(options_.folder, "not every frame could be written" + report);
}

}  // namespace sinew
