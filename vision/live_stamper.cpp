#include "vision/live_stamper.hpp"

#include <algorithm>

namespace sinew::vision {

std::optional<formats::ImageTime> LiveStamper::stamp(const ImageStamp& own, double asked_s,
                                                     double arrived_s) {
  // Less is a thread that was scheduled late, and the image is still of use.
  constexpr double kStaleAfterS = 0.04;
  // No buffer takes this long to empty.
  constexpr double kLongestSkipS = 1;
  if (images_ == 0) last_kept_s_ = arrived_s;
  formats::ImageTime time{own.number.value_or(images_), arrived_s};
  images_ += 1;
  // With no stamp, only the wait shows that an image is new.
  bool stale = arrived_s - asked_s < 0.1 * period_s_;
  if (own.time_s) {
    const ArrivalClock::Reading reading = clock_.observe(*own.time_s, arrived_s);
    const bool is_ours = own.steady && *own.time_s <= arrived_s && *own.time_s > arrived_s - 1;
    time.time_s = is_ours ? *own.time_s : reading.time_s;
    // While a buffer empties, each image comes earlier for its stamp than the one before.
    stale = reading.early_s > period_s_ / 2 ||
            arrived_s - reading.time_s > std::max(kStaleAfterS, 2 * period_s_);
  }
  if (stale && arrived_s - last_kept_s_ < kLongestSkipS) return std::nullopt;
  last_kept_s_ = arrived_s;
  return time;
}

}  // namespace sinew::vision
