#include "server/media/track.hpp"

#include <fmt/format.h>

#include <utility>

#include "formats/file.hpp"
#include "platform/steady_time.hpp"
#include "platform/this_process.hpp"

namespace sinew::server {
namespace {

constexpr std::size_t kMostWaitingMediaBytes = 128U << 20U;
constexpr double kTrackRoundS = 0.05;
constexpr double kListEveryS = 1;
constexpr double kRetryMediaAfterS = 5;
// A take's first frame may be older than the command that started it.
constexpr double kSoundKeptS = 2;
// Pieces that were captured before a take's end have come by then.
constexpr double kLatestPieceS = 0.5;
constexpr double kShortestPictureGapS = 0.028;

double captured_at(const MediaPiece& piece) {
  return std::visit([](const auto& one) { return one.captured_s; }, piece);
}

double end_of(const MediaPiece& piece) {
  const auto* block = std::get_if<SoundBlock>(&piece);
  return captured_at(piece) + (block != nullptr ? block->seconds() : kShortestPictureGapS);
}

std::size_t bytes_of(const MediaPiece& piece) {
  const auto* block = std::get_if<SoundBlock>(&piece);
  return block != nullptr ? sizeof(float) * block->samples.size()
                          : std::get<TimedPicture>(piece).image.bytes.size();
}

}  // namespace

Track::Track(std::string name, bool is_video, NoticeBoard& board)
    : name_(std::move(name)),
      board_(board),
      bytes_per_second_(is_video ? bytes_per_second_of(TimedPicture()) : 0),
      thread_([this, is_video](const std::stop_token& stop) {
        // Encoding must yield to the cameras.
        if (is_video) platform::lower_priority(10);
        run(stop);
      }) {}

void Track::roll(std::shared_ptr<Roll> roll) {
  const std::scoped_lock lock(mutex_);
  new_rolls_.push_back(std::move(roll));
  is_rolling_ = true;
}

bool Track::wants_picture(double captured_s) {
  if (!is_rolling_ || captured_s < pictured_s_ + kShortestPictureGapS) return false;
  pictured_s_ = captured_s;
  return true;
}

void Track::push(MediaPiece piece) {
  bytes_per_second_ = bytes_per_second_of(piece);
  const std::scoped_lock lock(mutex_);
  if (waiting_bytes_ > kMostWaitingMediaBytes) {
    has_dropped_ = true;
    return;
  }
  waiting_bytes_ += bytes_of(piece);
  waiting_.push_back(std::move(piece));
}

void Track::tell(const std::string& trouble) {
  if (std::exchange(has_trouble_, !trouble.empty()) == !trouble.empty()) return;
  board_.post(
      std::array{Notice{"media_failed", name_,
                        has_trouble_ ? trouble : name_ + " is recorded again", !has_trouble_}});
}

void Track::fail(Recording& recording, const std::string& cause) {
  const std::string text = fmt::format("{} is not recorded whole: {}", name_, cause);
  recording.roll->note_trouble(text);
  tell(text + "; the motion goes on");
}

void Track::feed(Recording& recording, const TakeClock::Reading& clock) {
  for (const MediaPiece& piece : recent_) {
    const double captured_s = captured_at(piece);
    if (captured_s <= recording.fed_s) continue;
    recording.fed_s = captured_s;
    if (end_of(piece) <= clock.steady.at(0) || captured_s >= clock.end_s.value_or(HUGE_VAL))
      continue;
    if (recording.file && recording.file->add(piece)) continue;
    if (recording.file) {
      std::exchange(recording.file, nullptr)->finish();
    } else if (platform::steady_seconds() < recording.due_s) {
      continue;
    }
    recording.file = open_track_file(*recording.roll, name_, piece,
                                     !std::exchange(recording.has_had_file, true));
    recording.file->add(piece);
    recording.due_s = 0;
  }
}

bool Track::tend(Recording& recording, bool is_stopping) {
  const TakeClock::Reading clock = recording.roll->clock();
  const double now_s = platform::steady_seconds();
  const auto is_over = [&] {
    return is_stopping || (clock.end_s && (recording.fed_s >= *clock.end_s ||
                                           now_s > *clock.end_s + kLatestPieceS));
  };
  try {
    if (!clock.steady.empty()) feed(recording, clock);
    if (recording.file && is_over()) std::exchange(recording.file, nullptr)->finish();
    if (recording.file) recording.file->flush();
    if (recording.file && now_s >= recording.due_s) {
      recording.due_s = now_s + kListEveryS;
      recording.file->list();
      tell("");
    }
  } catch (const std::exception& error) {
    const auto* of_file = dynamic_cast<const formats::FileError*>(&error);
    fail(recording, of_file != nullptr ? of_file->cause() : error.what());
    recording.file.reset();
    recording.due_s = now_s + kRetryMediaAfterS;
  }
  const bool has_run = !clock.steady.empty() && clock.steady.last_s() > 2 * kLatestPieceS;
  if (has_run && !recording.has_had_file) fail(recording, "nothing comes from it");
  if (is_over()) recording.roll->end_track();
  return !is_over();
}

void Track::run(const std::stop_token& stop) {
  for (bool is_stopping = false; !is_stopping;) {
    platform::sleep_until_steady(platform::steady_seconds() + kTrackRoundS, stop);
    is_stopping = stop.stop_requested();
    std::unique_lock lock(mutex_);
    for (std::shared_ptr<Roll>& roll : std::exchange(new_rolls_, {}))
      recordings_.push_back({std::move(roll)});
    for (MediaPiece& piece : std::exchange(waiting_, {})) recent_.push_back(std::move(piece));
    waiting_bytes_ = 0;
    const bool has_dropped = std::exchange(has_dropped_, false);
    is_rolling_ = !recordings_.empty();
    lock.unlock();
    recordings_.remove_if([&](Recording& recording) { return !tend(recording, is_stopping); });
    if (has_dropped && !recordings_.empty())
      fail(recordings_.back(), "the disk or the processor is too slow for it");
    const auto is_old = [&](const MediaPiece& piece) {
      const double kept_s =
          std::holds_alternative<SoundBlock>(piece) ? kSoundKeptS : 2 * kTrackRoundS;
      return captured_at(piece) < platform::steady_seconds() - kept_s;
    };
    while (!recent_.empty() && is_old(recent_.front())) recent_.pop_front();
  }
}

}  // namespace sinew::server
