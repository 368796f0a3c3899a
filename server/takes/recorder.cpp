#include "server/takes/recorder.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <csignal>
#include <ctime>

#include "platform/glib/user_folders.hpp"
#include "platform/stop_signals.hpp"
#include "platform/text.hpp"
#include "server/access/access.hpp"
#include "server/takes/take_folder.hpp"

namespace sinew::server {
namespace {

constexpr double kCommitEveryS = 0.1;
// A kill would now lose more than it should.
constexpr double kSlowDiskS = 0.5;
// The stages have finished a take's last frame by then, or have dropped it.
constexpr double kTimeToSolveS = 1;
constexpr double kTimeToSaveS = 3;
constexpr std::uintmax_t kLittleSpaceBytes = 200'000'000;
constexpr std::size_t kRowOverheadBytes = 96;
constexpr std::size_t kMostWaitingRemarks = 10000;

void set_start(formats::TakeHeader& header, double unix_s) {
  const auto whole = static_cast<std::time_t>(unix_s);
  std::tm local{};
  localtime_r(&whole, &local);
  header.started_unix_s = unix_s;
  header.time_of_day_s = 3600 * local.tm_hour + 60 * local.tm_min + local.tm_sec + (unix_s - whole);
}

void follow_size(double& mean, std::size_t bytes) {
  mean += (mean == 0 ? 1 : 0.1) * (static_cast<double>(bytes) - mean);
}

std::string listed_paths(std::span<const std::filesystem::path> paths, std::string_view between) {
  std::vector<std::string> names(paths.begin(), paths.end());
  return fmt::to_string(fmt::join(names, between));
}

// Why a take's own file lacks frames, and where they are. Empty if it lacks none.
std::string unsaved_text(const TakeStore::Status& stored, std::size_t frames_dropped,
                         const char* fate_in_memory) {
  std::vector<std::string> parts;
  if (!stored.elsewhere.empty()) parts.push_back("its file is " + stored.elsewhere.string());
  if (!stored.is_whole) {
    parts.push_back(stored.failure.empty() ? "the disk is slow" : stored.failure);
    if (!stored.rescues.empty())
      parts.push_back(fmt::format("the rest is in {}", listed_paths(stored.rescues, " and ")));
    if (!stored.is_safe || stored.waiting_bytes > 0) parts.emplace_back(fate_in_memory);
  }
  if (const std::size_t lost = frames_dropped + stored.frames_destroyed; lost > 0) {
    parts.push_back(fmt::format("{} of its frames were lost; the take says which", lost));
  }
  return fmt::to_string(fmt::join(parts, "; "));
}

std::string recovery_text(const TakeStore::Status& stored) {
  return fmt::format("its file was moved, deleted or overwritten, so the take is in {}.sinew",
                     stored.name);
}

}  // namespace

std::vector<std::filesystem::path> usual_rescue_folders() {
  return {platform::state_folder() / "sinew/rescued", platform::temporary_folder()};
}

Recorder::Recorder(RecorderOptions options, formats::TakeHeader header, NoticeBoard& board)
    : options_(std::move(options)), header_(std::move(header)), rate_(header_.rate), board_(board) {
  // A limit on a file's size is then an error like a full disk.
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
}

Recorder::~Recorder() {
  try {
    finish();
  } catch (const std::exception& error) {
    spdlog::error("{}", error.what());
  }
}

Recorder::Take* Recorder::recording() {
  return takes_.empty() || takes_.back()->stopped_s ? nullptr : takes_.back().get();
}

bool Recorder::is_known(const std::string& name) const {
  return std::ranges::any_of(
      takes_, [&](const auto& take) { return take->name == name && !take->is_done; });
}

bool Recorder::is_writing(const std::string& take) const {
  const std::scoped_lock lock(mutex_);
  return is_known(take);
}

std::string Recorder::free_name(const std::string& wanted) const {
  for (int number = 1;; ++number) {
    std::string name =
        wanted.empty() ? fmt::format("take_{:03}", number) : numbered_take_name(wanted, number);
    // In this order, as a take has its file before it is done.
    if (const std::scoped_lock lock(mutex_); is_known(name) || vacated_names_.contains(name))
      continue;
    if (!is_take_name_used(options_.folder, name)) return name;
  }
}

void Recorder::end(Take& take) {
  take.stopped_s = platform::steady_seconds();
  take.clock->stop();
}

Recorder::Started Recorder::start(const std::string& name, const v1::Slate& slate) {
  const std::scoped_lock one_at_a_time(naming_);
  prepare_take_folder(options_.folder);
  const auto take = std::make_shared<Take>();
  take->name = free_name(name);
  take->header = header_;
  take->header.slate = slate;
  take->clock = std::make_shared<TakeClock>(rate_);
  set_start(take->header, unix_seconds());
  const std::scoped_lock lock(mutex_);
  if (ending_s_) throw std::invalid_argument("the server is stopping");
  take->writer =
      std::jthread([this, &own = *take](const std::stop_token& done) { write_take(done, own); });
  if (Take* before = recording()) end(*before);
  return {takes_.emplace_back(take)->name, take->clock};
}

bool Recorder::between_takes(const std::function<void(formats::TakeHeader&)>& change) {
  const std::scoped_lock one_at_a_time(naming_);
  if (const std::scoped_lock lock(mutex_); recording() != nullptr) return false;
  change(header_);
  return true;
}

std::function<Recorder::Stopped()> Recorder::stop() {
  const std::scoped_lock lock(mutex_);
  if (recording() == nullptr) throw std::invalid_argument("no take is being recorded");
  end(*takes_.back());
  return [this, take = takes_.back()] { return await_saved(*take); };
}

Recorder::Stopped Recorder::await_saved(const Take& take) {
  std::unique_lock lock(mutex_);
  changed_.wait_until(lock, platform::steady_time(*take.stopped_s + kTimeToSaveS),
                      [&] { return take.is_done; });
  const TakeStore::Status& stored = take.stored;
  std::string trouble = unsaved_text(stored, take.frames_lost, "frames wait in memory");
  if (trouble.empty()) return {take.name, stored.was_recovered ? recovery_text(stored) : ""};
  if (!stored.is_whole) trouble += "; keep the server running, and it saves the take once it can";
  return {take.name, platform::as_utf8(trouble), false};
}

double Recorder::recorded_s() {
  const std::scoped_lock lock(mutex_);
  const Take* const take = recording();
  return take != nullptr && take->first ? static_cast<double>(take->last - *take->first + 1) / rate_
                                        : 0;
}

double Recorder::bytes_per_second() const {
  // Pages are not quite full.
  constexpr double kFileOverhead = 1.05;
  const std::scoped_lock lock(mutex_);
  return kFileOverhead * (input_bytes_ + frame_bytes_) * rate_;
}

void Recorder::add_remark(Take& take, v1::Remark& remark) {
  remark.set_take(take.name);
  remark.set_frame(take.first ? take.last - *take.first : 0);
  remark.set_timecode(formats::timecode_of(take.header, remark.frame()));
  remark.set_made_unix_s(unix_seconds());
  take.backlog.rows.remarks.push_back(remark);
  if (!take.backlog.since_s) take.backlog.since_s = platform::steady_seconds();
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
  remark.set_text(platform::as_utf8(notice.text));
  add_remark(*take, remark);
}

std::size_t Recorder::waiting_bytes() const {
  std::size_t bytes = 0;
  for (const auto& take : takes_) bytes += take->waiting_bytes();
  return bytes;
}

bool Recorder::has_room(const Take& take, std::size_t bytes) const {
  const std::size_t most = options_.most_waiting_bytes;
  // A take whose file works does not lose frames for the memory that stuck ones hold.
  return (take.stored.failure.empty() ? take.waiting_bytes() : waiting_bytes()) + bytes <= most;
}

bool Recorder::admit(Take& take, std::int64_t frame, std::size_t bytes) {
  if (!take.backlog.since_s) take.backlog.since_s = platform::steady_seconds();
  if (take.loss && frame >= take.loss->first() && frame <= take.loss->last()) return false;
  take.backlog.bytes += bytes + kRowOverheadBytes;
  return true;
}

void Recorder::add_input(const pipeline::InputFrame& input, double captured_s,
                         const Timecode& timecode) {
  constexpr std::int64_t kFramesBetweenWeighings = 31;
  const std::int64_t index = std::visit([](const auto& frame) { return frame.stamp.index; }, input);
  std::unique_lock lock(mutex_);
  if (recording() == nullptr && index % kFramesBetweenWeighings != 0) return;
  lock.unlock();
  std::string message = encode_input(input);
  lock.lock();
  follow_size(input_bytes_, message.size());
  Take* const take = recording();
  if (take == nullptr || index <= take->last) return;
  if (!take->first) {
    take->first = index;
    set_start(take->header, unix_seconds() - (platform::steady_seconds() - captured_s));
  }
  const std::int64_t before = std::exchange(take->last, index) - *take->first;
  const std::int64_t frame = index - *take->first;
  take->clock->add(static_cast<double>(frame) / rate_, captured_s, timecode);
  if (!timecode.is_time_of_day) take->header.timecode = take->clock->read().timecode;
  if (!has_room(*take, message.size())) {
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
                     waiting_bytes() / 1000'000));
  }
  if (admit(*take, frame, message.size())) {
    take->backlog.rows.inputs.push_back({frame, std::move(message)});
  }
}

void Recorder::add_frame(std::int64_t index, const std::shared_ptr<const RecordedCast>& cast,
                         const std::string& update) {
  const std::scoped_lock lock(mutex_);
  solved_ = index;
  follow_size(frame_bytes_, update.size());
  for (const auto& shared : takes_) {
    Take& take = *shared;
    if (take.is_closed || !take.first || index < *take.first || index > take.last) continue;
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

void Recorder::tell_of_disk() {
  const double now_s = platform::steady_seconds();
  double waited_s = 0;
  const Take* failing = nullptr;
  for (const auto& take : takes_) {
    const auto since_s = take->storing_since_s ? take->storing_since_s : take->backlog.since_s;
    if (since_s && take->first) waited_s = std::max(waited_s, now_s - *since_s);
    if (!take->stored.failure.empty()) failing = take.get();
  }
  if (failing == nullptr) {
    tell("disk_failed", false, "the disk takes frames again");
  } else {
    // Notices reach viewers, who are not told the server's paths.
    tell("disk_failed", true,
         fmt::format("{}: {}; frames go to another folder, or else up to {} MB of them wait in "
                     "memory, and capture goes on",
                     failing->name, failing->stored.cause, options_.most_waiting_bytes / 1000'000));
  }
  if (waited_s > kSlowDiskS && failing == nullptr) {
    tell("disk_slow", true,
         "the disk is not keeping up; frames wait in memory, and capture goes on");
  } else if (waited_s < kSlowDiskS / 2) {
    tell("disk_slow", false, "the disk has caught up");
  }
  tell("disk_low", is_low_,
       is_low_ ? "under 200 MB are free for takes" : "there is room for takes again");
  if (takes_.empty()) tell("frames_lost", false, "the take that lost frames is on disk");
  if (std::ranges::none_of(takes_, [](const auto& take) { return take->stored.was_recovered; }))
    tell("take_moved", false, "the take whose file was moved is on disk");
}

Recorder::State Recorder::review() {
  const std::scoped_lock lock(mutex_);
  if (!ending_s_) takes_.remove_if([](const auto& take) { return take->is_done; });
  tell_of_disk();
  const bool has_slipped = recording() != nullptr && recording()->clock->read().has_slipped;
  tell("take_slipped", has_slipped,
       has_slipped
           ? "the take's frames have fallen out of step with the clock, so its timecode, sound and "
             "video are off from here on; the source was held up, or is too slow"
           : "the take that fell out of step with the clock is over");
  return {recording() != nullptr ? recording()->name : "", waiting_bytes(), frames_lost_};
}

void Recorder::take_status(Take& take, TakeStore::Status status) {
  if (status.was_recovered && status.name != take.name) {
    vacated_names_.insert(take.name);
    told_["take_moved"] = false;
    tell("take_moved", true, take.name + ": " + recovery_text(status));
  }
  take.name = status.name;
  if (status.waiting_bytes == 0) take.storing_since_s.reset();
  take.stored = std::move(status);
}

bool Recorder::write_backlog(Take& take, std::optional<TakeStore>& store) {
  std::unique_lock lock(mutex_);
  // Its time of day is that of its first frame.
  if (!take.first && !take.stopped_s) return false;
  if (!store) store.emplace(options_.folder, options_.rescue_folders, take.name, take.header);
  take.is_closed = take.stopped_s && (ending_s_ || solved_ >= take.last ||
                                      platform::steady_seconds() > *take.stopped_s + kTimeToSolveS);
  const bool finishes = take.is_closed;
  const bool is_last_chance = ending_s_ && platform::steady_seconds() > *ending_s_ + kTimeToSaveS;
  const double rate = take.header.rate;
  TakeBacklog backlog = std::exchange(take.backlog, {});
  backlog.rows.timecode = take.header.timecode;
  const std::size_t bytes = backlog.bytes;
  take.stored.waiting_bytes += bytes;
  if (!take.storing_since_s) take.storing_since_s = backlog.since_s;
  lock.unlock();

  formats::TakeRows rows = finished_rows(std::move(backlog), rate);
  rows.finishes = finishes;
  store->add(std::move(rows), bytes);
  const bool has_more = store->flush();
  const bool leaves = is_last_chance && !store->status().failure.empty();
  if (leaves) store->leave_in_rescue_folder();
  TakeStore::Status status = store->status();
  const bool is_over = status.is_whole || (leaves && status.is_safe);
  if (is_over) store.reset();
  std::error_code unknown;
  const bool is_low =
      std::filesystem::space(options_.folder, unknown).available < kLittleSpaceBytes;

  lock.lock();
  is_low_ = is_low;
  take_status(take, std::move(status));
  if (!is_over && !gives_up_) return has_more;
  take.is_done = true;
  changed_.notify_all();
  // Whoever removes the take joins this thread under the lock, so it must not ask for that again.
  take.writer.request_stop();
  return true;
}

void Recorder::write_take(const std::stop_token& done, Take& take) {
  std::optional<TakeStore> store;
  while (!done.stop_requested()) {
    const double next_s = platform::steady_seconds() + kCommitEveryS;
    if (!write_backlog(take, store)) platform::sleep_until_steady(next_s, done);
  }
}

bool Recorder::all_are_done() const {
  return std::ranges::all_of(takes_, [](const auto& take) { return take->is_done; });
}

// Only a signal after the warning gives up, as some supervisors send their one request twice.
void Recorder::await_room(std::unique_lock<std::mutex>& lock) {
  std::optional<int> signals_at_warning;
  while (!changed_.wait_for(lock, std::chrono::milliseconds(50), [&] { return all_are_done(); })) {
    if (signals_at_warning) {
      gives_up_ = platform::stop_signal_count() > *signals_at_warning;
      continue;
    }
    const auto stuck = std::ranges::find_if(takes_, [](const auto& take) {
      return !take->is_done && !take->stored.is_safe && !take->stored.rescue_failure.empty();
    });
    if (stuck == takes_.end() || platform::steady_seconds() < *ending_s_ + kSlowDiskS) continue;
    signals_at_warning = platform::stop_signal_count();
    spdlog::warn(
        "waiting for room, as frames of {} are on no disk ({}; {}). Make room in {} or {}, or "
        "stop the server again to lose them",
        (*stuck)->name, (*stuck)->stored.failure, (*stuck)->stored.rescue_failure,
        options_.folder.string(), listed_paths(options_.rescue_folders, " or "));
  }
}

void Recorder::finish() {
  std::unique_lock no_new_take(naming_);
  std::unique_lock lock(mutex_);
  if (ending_s_) return;
  takes_.remove_if([](const auto& take) { return take->is_done; });
  ending_s_ = platform::steady_seconds();
  no_new_take.unlock();
  if (Take* take = recording()) end(*take);
  await_room(lock);
  std::string report;
  for (const auto& take : takes_) {
    const TakeStore::Status& stored = take->stored;
    const std::string trouble =
        unsaved_text(stored, take->frames_lost, "the frames that were on no disk are lost");
    if (!trouble.empty()) report += fmt::format(". {}: {}", take->name, trouble);
    if (trouble.empty() && stored.was_recovered) spdlog::warn("{}", recovery_text(stored));
  }
  if (!report.empty())
    throw formats::FileError(options_.folder, "not every frame could be written" + report);
}

}  // namespace sinew::server
