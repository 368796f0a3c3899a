#include "core/camera/frame_assembler.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace sinew::inline core {
namespace {

// In frame periods. A camera's image is taken to be lost after the first time, if another camera
// has already given its next.
constexpr double kOverdueAfter = 1.7;
constexpr double kStalledAfter = 2.5;
constexpr double kPauseBetweenInstants = 0.65;
// An image gives way to the camera's next, once that has itself waited so long.
constexpr double kStaleAfter = 0.6;

}  // namespace

FrameAssembler::FrameAssembler(std::size_t cameras, double rate)
    : period_s_(1 / rate), slots_(cameras) {}

void FrameAssembler::set_rates(const std::vector<double>& rates) {
  rates_ = rates;
  for (std::size_t camera = 0; camera < rates.size(); ++camera)
    slots_.at(camera).is_slower = rates[camera] * period_s_ < 0.95;
}

bool FrameAssembler::is_ready(double now_s) const {
  std::size_t deepest = 0;
  for (const Slot& slot : slots_) deepest = std::max(deepest, slot.waiting.size());
  const double patience_s = period_s_ * (deepest > 1 ? kOverdueAfter : kStalledAfter);
  return deepest > 2 || std::ranges::all_of(slots_, [&](const Slot& slot) {
           if (slot.is_slower) return true;
           // Until the first frame is out, a camera that has said nothing may yet be about to.
           if (!slot.latest_s) return last_s_.has_value() || deepest > 1;
           return !slot.waiting.empty() || now_s - *slot.latest_s > patience_s;
         });
}

// After a lost image, a frame would hold the end of one instant and the start of the next for ever.
// A long pause between arrivals is where one instant ends.
double FrameAssembler::end_of_first_instant() const {
  std::vector<double> times;
  for (const Slot& slot : slots_) {
    if (!slot.waiting.empty()) times.push_back(slot.waiting.front().arrived_s);
  }
  std::ranges::sort(times);
  const auto pause = std::ranges::adjacent_find(
      times, [&](double a, double b) { return b - a > kPauseBetweenInstants * period_s_; });
  return pause != times.end() ? *pause : times.back();
}

FrameAssembler::Assembled FrameAssembler::take_waiting(double now_s) {
  const double end_s = end_of_first_instant();
  Assembled assembled{{}, std::numeric_limits<double>::infinity()};
  assembled.frame.rates = rates_;
  double sum_s = 0;
  double count = 0;
  for (auto& [latest_s, waiting, is_slower] : slots_) {
    std::vector<Centroid>& centroids = assembled.frame.cameras.emplace_back();
    std::optional<double>& stamp_s = assembled.frame.times_s.emplace_back();
    if (waiting.empty() || waiting.front().arrived_s > end_s) continue;
    if (waiting.size() > 1 && now_s - waiting[1].arrived_s > kStaleAfter * period_s_) {
      waiting.pop_front();
    }
    centroids = std::move(waiting.front().centroids);
    stamp_s = waiting.front().stamp_s;
    assembled.time_s = std::min(assembled.time_s, waiting.front().arrived_s);
    sum_s += waiting.front().arrived_s;
    count += 1;
    waiting.pop_front();
  }
  const double periods = (sum_s / count - last_s_.value_or(sum_s / count)) / period_s_;
  // Short of two periods, a long wait is more often lateness than a lost frame.
  assembled.frame.stamp.index = last_index_ += std::max(1L, std::lround(periods - 0.2));
  last_s_ = sum_s / count;
  return assembled;
}

std::optional<FrameAssembler::Assembled> FrameAssembler::add(std::size_t camera, double time_s,
                                                             std::vector<Centroid> centroids,
                                                             std::optional<double> stamp_s) {
  Slot& slot = slots_.at(camera);
  slot.latest_s = time_s;
  slot.waiting.push_back({time_s, stamp_s.value_or(time_s), std::move(centroids)});
  if ((slot.is_slower && slot.waiting.size() < 3) || !is_ready(time_s)) return std::nullopt;
  return take_waiting(time_s);
}

}  // namespace sinew::inline core
