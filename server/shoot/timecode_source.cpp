#include "server/shoot/timecode_source.hpp"

#include <cmath>
#include <ctime>

#include "platform/steady_time.hpp"
#include "server/access/access.hpp"

namespace sinew::server {

double time_of_day(double steady_s) {
  const double unix_s = unix_seconds() - (platform::steady_seconds() - steady_s);
  const auto whole = static_cast<std::time_t>(unix_s);
  std::tm local{};
  localtime_r(&whole, &local);
  return std::fmod(unix_s + static_cast<double>(local.tm_gmtoff), 24 * 3600);
}

void TimecodeSource::observe(double time_s, const Timecode& timecode) {
  const std::scoped_lock lock(mutex_);
  clock_.observe(time_s, timecode);
}

Timecode TimecodeSource::at(double time_s) const {
  if (const std::scoped_lock lock(mutex_); const std::optional<Timecode> own = clock_.at(time_s))
    return *own;
  return Timecode::of_day(time_of_day(time_s), capture_rate_);
}

void TimecodeSource::hold(bool is_held) {
  const std::scoped_lock lock(mutex_);
  clock_.hold(is_held);
}

std::vector<Notice> TimecodeSource::take_notices() {
  const std::scoped_lock lock(mutex_);
  return clock_.take_notices(platform::steady_seconds(), is_expected_);
}

}  // namespace sinew::server
