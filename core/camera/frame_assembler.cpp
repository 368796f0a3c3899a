#include "core/camera/frame_assembler.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace sinew {
namespace {

// In frame periods.
constexpr double kStalledAfter = 2.5;
constexpr double kRegroupMargin = 0.2;

}  // namespace

FrameAssembler::FrameAssembler(std::size_t cameras, double rate)
    : period_s_(1 / rate), slots_(cameras) {}

bool FrameAssembler::is_whole(double now_s) const {
  return std::ranges::all_of(slots_, [&](const Slot& slot) {
    // Until the first frame is out, a camera that has said nothing may yet be about to.
    if (!slot.latest_s) return last_s_.has_value();
    return slot.waiting || now_s - *slot.latest_s > kStalledAfter * period_s_;
  });
}

// After a lost image, a frame would hold the end of one instant and the start of the next for ever.
// The longest pause between arrivals is where one instant ends.
void FrameAssembler::drop_images_of_earlier_instant() {
  std::vector<double> times;
  for (const Slot& slot : slots_) {
    if (slot.waiting) times.push_back(*slot.latest_s);
  }
  std::ranges::sort(times);
  double longest_pause = (1 + kRegroupMargin) * period_s_ - (times.back() - times.front());
  double start_s = times.front();
  for (std::size_t i = 1; i < times.size(); ++i) {
    if (times[i] - times[i - 1] <= longest_pause) continue;
    longest_pause = times[i] - times[i - 1];
    start_s = times[i];
  }
  for (Slot& slot : slots_) slot.waiting = slot.waiting && *slot.latest_s >= start_s;
}

FrameAssembler::Assembled FrameAssembler::take_waiting() {
  Assembled assembled{{}, std::numeric_limits<double>::infinity()};
  for (Slot& slot : slots_) {
    std::vector<Centroid>& centroids = assembled.frame.cameras.emplace_back();
    if (!std::exchange(slot.waiting, false)) continue;
    centroids = std::move(slot.centroids);
    assembled.time_s = std::min(assembled.time_s, *slot.latest_s);
  }
  const double periods = (assembled.time_s - last_s_.value_or(assembled.time_s)) / period_s_;
  assembled.frame.stamp.index = last_index_ += std::max(1L, std::lround(periods));
  last_s_ = assembled.time_s;
  return assembled;
}

std::optional<FrameAssembler::Assembled> FrameAssembler::add(std::size_t camera, double time_s,
                                                             std::vector<Centroid> centroids) {
  std::optional<Assembled> assembled;
  if (slots_.at(camera).waiting) assembled = take_waiting();
  slots_[camera] = {time_s, true, std::move(centroids)};
  if (assembled || !is_whole(time_s)) return assembled;
  drop_images_of_earlier_instant();
  if (is_whole(time_s)) assembled = take_waiting();
  return assembled;
}

}  // namespace sinew
