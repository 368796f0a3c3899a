#include "core/time/timecode_reader.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/math/types.hpp"

namespace sinew::inline core {
namespace {

constexpr std::size_t kReadingsForRate = 24;

// How readings fall behind a count at a whole rate.
struct CountLag {
  // In seconds for each second, with its standard error.
  double slope = 0;
  double slope_sigma = 0;
  double worst_s = 0;
};

CountLag lag_behind(const std::deque<TimecodeReading>& readings, const Timecode& kind) {
  const auto count_of = [&](const TimecodeReading& reading) {
    return Timecode::from_digits(reading.digits, kind.rate, kind.drop_frame);
  };
  const auto count = std::ssize(readings);
  Eigen::ArrayXd times(count);
  Eigen::ArrayXd lags(count);
  for (Eigen::Index i = 0; i < count; ++i) {
    if (readings[i].digits[3] >= kind.rate) return {.worst_s = HUGE_VAL};
    times[i] = readings[i].time_s - readings[0].time_s;
    lags[i] =
        times[i] - count_of(readings[0]).seconds_until(count_of(readings[i]).frames / kind.rate);
  }
  times -= times.mean();
  lags -= lags.mean();
  const double spread = times.square().sum();
  const double slope = (times * lags).sum() / spread;
  return {slope, std::sqrt((lags - slope * times).square().mean() / spread), lags.abs().maxCoeff()};
}

}  // namespace

void TimecodeReader::find_rate() {
  std::optional<Timecode> best;
  CountLag lag{.worst_s = HUGE_VAL};
  for (const int rate : {24, 25, 30, 48, 50, 60}) {
    // A signal without the flag shows it at the next minute, by the numbers that it leaves out.
    for (const bool drops : {false, true}) {
      const bool is_flagged = recent_.back().drop_frame;
      if (drops ? rate % 30 != 0 : is_flagged && rate % 30 == 0) continue;
      const CountLag own = lag_behind(recent_, {rate, drops});
      if (!(own.worst_s < std::min(0.3 / rate, lag.worst_s - 1e-6))) continue;
      best = {rate, drops};
      lag = own;
    }
  }
  if (!best) return;
  const bool is_same_count = kind_ && std::lround(kind_->rate.hz()) == best->rate.numerator();
  // Drop-frame and plain counts are alike within a minute.
  const bool may_drop = is_same_count && kind_->drop_frame && carrier_rate_ > 0;
  const bool is_sharp = lag.slope_sigma < 1e-4;
  if (is_same_count && (may_drop || (!is_sharp && kind_->drop_frame == best->drop_frame))) return;
  const bool is_slow =
      is_sharp ? lag.slope > 5e-4 : best->drop_frame || carrier_rate_.denominator() > 1;
  if (is_slow && best->rate.numerator() % 6 == 0) best->rate = best->rate / 1.001;
  kind_ = best;
}

std::optional<Timecode> TimecodeReader::read(const TimecodeReading& reading) {
  const auto [hours, minutes, seconds, frames] = reading.digits;
  if (hours > 23 || minutes > 59 || seconds > 59 || std::ranges::min(reading.digits) < 0) return {};
  recent_.push_back(reading);
  if (recent_.size() > kReadingsForRate) recent_.pop_front();
  if (recent_.size() == kReadingsForRate) find_rate();
  if (!kind_ || frames >= std::round(kind_->rate.hz())) return {};
  return Timecode::from_digits(reading.digits, kind_->rate, kind_->drop_frame);
}

}  // namespace sinew::inline core
