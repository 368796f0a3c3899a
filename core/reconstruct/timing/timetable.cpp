#include "core/reconstruct/timing/timetable.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/math/statistics.hpp"
#include "core/math/types.hpp"
#include "core/reconstruct/timing/image_counter.hpp"

namespace sinew::inline core {
namespace {

// A smaller difference of rate may be the clocks' and not the shutters', and the markers show it.
constexpr double kPlainRateDifference = 4e-4;
// Readings that differ by this many frames, this few readings apart, have a lost image between.
constexpr double kStepFrames = 0.4;
constexpr std::size_t kStepReadings = 4;
// The curve is straight for about this long on either side.
constexpr double kStraightS = 10;
constexpr std::ptrdiff_t kLeastReadings = 100;
constexpr double kLikelyDrift = 1e-3;

// A line by weighted least squares.
class LineFit {
 public:
  explicit LineFit(double origin) : origin_(origin) {}

  void add(double x, double y, double weight) {
    const double from = x - origin_;
    sums_ += weight * Vec3(1, from, from * from);
    moments_ += weight * y * Vec2(1, from);
  }
  double spread() const { return sums_[2] - square(sums_[1]) / sums_[0]; }
  // `stiffness` draws it toward 0.
  double slope(double stiffness) const {
    return (moments_[1] - moments_[0] * sums_[1] / sums_[0]) / (spread() + stiffness);
  }
  double at(double x, double stiffness) const {
    return moments_[0] / sums_[0] + slope(stiffness) * (x - origin_ - sums_[1] / sums_[0]);
  }

 private:
  double origin_;
  Vec3 sums_ = Vec3::Zero();
  Vec2 moments_ = Vec2::Zero();
};

struct CountedImages {
  // From 0.
  std::vector<double> counts;
  // The stamps' line: at count 0, its slope, and that slope's standard deviation.
  double first_s = 0;
  double period_s = 0;
  double period_sigma_s = 0;
  // Its rate varies, so the counts are its stamps, in its usual periods.
  bool varies = false;

  double last_s() const { return first_s + period_s * (counts.empty() ? 0 : counts.back()); }
};

// The take's rate, unless the camera plainly has another.
double usual_rate(std::span<const ExposureStamp> stamps, double rate) {
  constexpr std::size_t kStride = 8;
  std::vector<double> periods;
  for (std::size_t i = kStride; i < stamps.size(); ++i) {
    periods.push_back((stamps[i].time_s - stamps[i - kStride].time_s) / kStride);
  }
  // Lost images only lengthen a period.
  const double period_s = quantile(std::move(periods), 0.2);
  return period_s > 0 && std::abs(period_s * rate - 1) > 0.06 ? 1 / period_s : rate;
}

// Jitter is new in each stamp. Stamps that stray far more than that from an even pace show a
// shutter that does not keep one.
bool pace_varies(std::span<const ExposureStamp> stamps, std::span<const double> strays_s,
                 double rate) {
  std::vector<double> jitters;
  std::vector<double> sizes;
  for (std::size_t i = 1; i < stamps.size(); ++i) {
    if (stamps[i].time_s <= stamps[i - 1].time_s) return false;
    jitters.push_back(std::abs(strays_s[i] - strays_s[i - 1]));
    sizes.push_back(std::abs(strays_s[i]));
  }
  return median(std::move(sizes)) > 1.5 * median(std::move(jitters)) + 0.02 / rate;
}

CountedImages count_images(std::span<const ExposureStamp> stamps, double take_rate) {
  const double rate = usual_rate(stamps, take_rate);
  CountedImages images{{}, stamps.empty() ? 0 : stamps[0].time_s, 1 / rate, 1 / rate};
  std::vector<double>& counts = images.counts;
  ImageCounter counter(rate);
  for (std::size_t i = 0; i < stamps.size(); ++i) {
    const std::int64_t usual =
        i == 0 ? 0 : std::max(rate == take_rate ? stamps[i].number - stamps[i - 1].number : 0, 1L);
    const auto step = static_cast<double>(counter.step(stamps[i].time_s, usual));
    counts.push_back(i > 0 ? counts.back() + step : 0);
    // Images that came late, and then in a burst, were exposed evenly.
    for (std::size_t late = i; late > 0 && late + 8 > i && counts[late - 1] >= counts[late];
         --late) {
      counts[late - 1] = counts[late] - 1;
    }
  }
  if (stamps.size() < 3) return images;
  const double first = counts[0];
  for (double& count : counts) count -= first;
  LineFit line(0);
  for (std::size_t i = 0; i < stamps.size(); ++i) {
    line.add(counts[i], stamps[i].time_s - stamps[0].time_s, 1);
  }
  double squares = 0;
  std::vector<double> strays_s;
  for (std::size_t i = 0; i < stamps.size(); ++i)
    squares +=
        square(strays_s.emplace_back(stamps[i].time_s - stamps[0].time_s - line.at(counts[i], 0)));
  images.varies = pace_varies(stamps, strays_s, rate);
  if (images.varies) {
    for (std::size_t i = 0; i < stamps.size(); ++i)
      counts[i] = (stamps[i].time_s - stamps[0].time_s) * rate;
    return images;
  }
  // Otherwise the clock was set anew on the way.
  if (!(std::abs(line.slope(0) * rate - 1) < 0.1)) return images;
  images.first_s += line.at(0, 0);
  images.period_s = line.slope(0);
  images.period_sigma_s = std::sqrt(squares / static_cast<double>(stamps.size()) / line.spread());
  return images;
}

// A video's frames start with its first image, even if that was damaged and is left out.
double images_lost_at_start(std::span<const std::vector<ExposureStamp>> stamps, double rate) {
  if (stamps[0].empty()) return 0;
  const ExposureStamp& first = stamps[0][0];
  const auto starts_at_zero = [](const std::vector<ExposureStamp>& camera) {
    return !camera.empty() && camera[0].number == 0 && camera[0].time_s == 0;
  };
  const auto number = static_cast<double>(first.number);
  const bool is_plain = std::abs(first.time_s * rate - number) < 0.25;
  return is_plain && std::ranges::any_of(stamps, starts_at_zero) ? number : 0;
}

std::vector<std::span<const OffsetReading>> smooth_stretches(std::span<const OffsetReading> all) {
  std::vector<std::span<const OffsetReading>> stretches;
  std::size_t start = 0;
  for (std::size_t i = 1; i <= all.size(); ++i) {
    const std::size_t earlier = std::max(start + kStepReadings, i) - kStepReadings;
    if (i < all.size() && std::abs(all[i].offset - all[earlier].offset) < kStepFrames) continue;
    if (i - start > kStepReadings || (i == all.size() && stretches.empty())) {
      stretches.push_back(all.subspan(start, i - start));
    }
    start = i;
  }
  return stretches;
}

LineFit line_near(std::span<const OffsetReading> stretch, double time, double rate) {
  const auto place = [&](double at) {
    return std::ranges::lower_bound(stretch, at, {}, &OffsetReading::time) - stretch.begin();
  };
  const std::ptrdiff_t first =
      std::max(0L, std::min(place(time - kStraightS * rate), place(time) - kLeastReadings));
  const std::ptrdiff_t end = std::min(
      std::ssize(stretch), std::max(place(time + kStraightS * rate), place(time) + kLeastReadings));
  LineFit line(time);
  for (const OffsetReading& reading : stretch.subspan(first, end - first)) {
    line.add(reading.time, reading.offset, 1 / reading.variance);
  }
  return line;
}

}  // namespace

std::vector<Timetable> timetables_from_stamps(std::span<const std::vector<ExposureStamp>> stamps,
                                              double rate) {
  std::vector<CountedImages> cameras;
  for (const std::vector<ExposureStamp>& camera : stamps)
    cameras.push_back(count_images(camera, rate));
  const CountedImages& first = cameras.at(0);
  const double lost = images_lost_at_start(stamps, rate);
  // A first camera that has the take's rate sets its frames.
  const bool keeps_time = std::abs(first.period_s * rate - 1) < 0.04 && !first.varies;
  const double first_pace = keeps_time ? 1 : first.period_s * rate;
  Timetable one_clock;
  Timetable one_start;
  bool differ = false;
  for (const CountedImages& camera : cameras) {
    const double difference = std::abs(camera.period_s - first.period_s);
    const bool has_own_rate = difference > kPlainRateDifference * first.period_s &&
                              (camera.varies || first.varies ||
                               difference > 4 * (camera.period_sigma_s + first.period_sigma_s));
    const double pace = first_pace * (has_own_rate ? camera.period_s / first.period_s : 1);
    const bool overlaps = camera.first_s <= first.last_s() && first.first_s <= camera.last_s();
    const double start = overlaps ? std::round((camera.first_s - first.first_s) * rate) : 0;
    differ = differ || std::abs(start) > std::max(rate / 2, lost);
    one_clock.push_back(camera.counts);
    one_start.push_back(camera.counts);
    for (double& time : one_clock.back()) time = lost + start + pace * time;
    for (double& time : one_start.back()) time = pace * time;
  }
  if (differ) return {one_clock, one_start};
  return {one_clock};
}

void correct_times(std::span<const OffsetReading> readings, double rate, std::span<double> times) {
  constexpr double kStiffness = 1 / square(kLikelyDrift);
  const std::vector<std::span<const OffsetReading>> stretches = smooth_stretches(readings);
  if (stretches.empty()) return;
  auto stretch = stretches.begin();
  std::optional<LineFit> line;
  double fitted_at = 0;
  for (double& time : times) {
    // A camera gives no readings from when it slips until it is found again.
    while (time > stretch->back().time + 2 && stretch + 1 != stretches.end()) {
      ++stretch;
      line.reset();
    }
    if (!line || time > fitted_at + rate / 4) {
      fitted_at = time;
      line = line_near(*stretch, time, rate);
    }
    time += line->at(time, kStiffness);
  }
}

}  // namespace sinew::inline core
