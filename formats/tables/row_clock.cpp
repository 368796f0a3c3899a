#include "formats/tables/row_clock.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "formats/file.hpp"
#include "formats/marker_rules.hpp"
#include "formats/tables/row_times.hpp"

namespace sinew::formats {
namespace {

// Rates that differ by less than this share are one rate, rounded somewhere.
constexpr double kRoundedRateShare = 0.025;

struct RowTiming {
  // Of each row, from 0.
  std::vector<double> frames;
  double rate = 0;
};

bool are_near_rates(double a, double b) { return std::abs(a / b - 1) < kRoundedRateShare; }

std::vector<double> consecutive_frames(std::size_t rows) {
  std::vector<double> frames(rows);
  std::iota(frames.begin(), frames.end(), 0.0);
  return frames;
}

// Numbers that do not rise say nothing. Without a rate, neither do those of a table that kept every
// nth frame.
std::vector<double> numbered_frames(std::vector<double> numbers, std::size_t rows, bool has_rate) {
  if (numbers.size() < 2 ||
      std::ranges::adjacent_find(numbers, std::greater_equal()) != numbers.end())
    return consecutive_frames(rows);
  const double first = numbers[0];
  const double stride = numbers[1] - first;
  const auto differs = [&](double a, double b) { return b - a != stride; };
  if (!has_rate && rows > 2 && std::ranges::adjacent_find(numbers, differs) == numbers.end())
    return consecutive_frames(rows);
  for (double& number : numbers) number -= first;
  return numbers;
}

// The frames and the rate that the times bear out, with the stated rate if they allow it.
std::optional<RowTiming> timing_by_times(const RowTimes& times, const std::vector<double>& numbered,
                                         double stated) {
  std::vector<std::vector<double>> candidates{numbered};
  if (times.usual_step_s() > 0) {
    const double usual = 1 / times.usual_step_s();
    const bool is_stated = stated > 0 && std::abs(usual / stated - 1) < 0.2;
    if (is_stated) candidates.push_back(times.frames_at(stated));
    candidates.push_back(times.frames_at(usual));
  }
  for (const std::vector<double>& frames : candidates) {
    if (stated > 0 && times.fit(frames, stated)) return RowTiming{frames, stated};
  }
  for (const std::vector<double>& frames : candidates) {
    if (times.fit(frames, times.rate_of(frames))) return RowTiming{frames, times.rate_of(frames)};
  }
  for (const double rate : {stated, times.rate_of(numbered)}) {
    if (rate > 0 && times.fit_with_jitter(numbered, rate)) return RowTiming{numbered, rate};
  }
  return std::nullopt;
}

double agreed_rate(const std::filesystem::path& path, const RowTimes& times, double found,
                   double stated, bool time_unit_stated) {
  if (stated == 0) {
    if (!time_unit_stated && found < 1.001) {
      throw FileError(path, fmt::format("its times name no unit, and give {:g} Hz as seconds or "
                                        "{:g} Hz as milliseconds; title them time (s) or time (ms)",
                                        found, 1000 * found));
    }
    spdlog::info("{}: it states no rate; its times give {:g} Hz", path.string(), found);
    return found;
  }
  if (found == stated) return stated;
  const std::string both =
      fmt::format("the header says {:g} Hz, but the times give {:g} Hz", stated, found);
  if (!are_near_rates(found, stated)) throw FileError(path, both + kWhichRateAdvice);
  // Times with one step were added up from a rounded one. Otherwise the header is what was rounded.
  const double rate = times.has_one_step() ? stated : found;
  spdlog::warn("{}: {}; it is read at {:g} Hz", path.string(), both, rate);
  return rate;
}

}  // namespace

void RowClock::add_row(std::optional<std::int64_t> number, std::optional<double> time_s,
                       std::size_t points) {
  if (number && !rows_.empty() && *number <= numbers_.back() &&
      (!time_s || *time_s <= times_s_.back())) {
    lines_.fail(fmt::format("frame {} comes after frame {}", *number, numbers_.back()));
  }
  if (number) numbers_.push_back(static_cast<double>(*number));
  if (time_s) times_s_.push_back(*time_s);
  rows_.push_back({lines_.line_number(), points});
}

std::size_t RowClock::frames_so_far() const {
  const double numbered = numbers_.empty() ? 0 : numbers_.back() - numbers_.front() + 1;
  return static_cast<std::size_t>(std::max<double>(rows_.size(), numbered));
}

void RowClock::place_rows(MarkerFile& file, const Options& options) {
  const std::filesystem::path& path = lines_.file().path();
  const double stated = file.take.rate;
  RowTiming timing{numbered_frames(numbers_, rows(), stated > 0), stated};
  if (times_s_.size() > 1 && std::ranges::max(times_s_) > std::ranges::min(times_s_)) {
    if (!options.time_unit_stated &&
        std::abs(RowTimes(times_s_).usual_step_s() * stated / 1000 - 1) < 0.2) {
      for (double& time : times_s_) time /= 1000;
    }
    const RowTimes times(times_s_);
    const auto found = times_s_.back() > times_s_.front()
                           ? timing_by_times(times, timing.frames, stated)
                           : std::nullopt;
    if (found) timing = *found;
    if (options.given_rate == 0 && !found) {
      const std::size_t row = times.oddest_row();
      throw FileError(
          path, fmt::format("line {}: the times follow no one rate: {:g} s comes after {:g} s; "
                            "`sinew convert --from-rate` spaces the rows evenly",
                            rows_[row].line, times_s_[row], times_s_[row - 1]));
    }
    if (options.given_rate == 0)
      timing.rate = agreed_rate(path, times, timing.rate, stated, options.time_unit_stated);
  } else if (times_s_.size() > 1) {
    times_s_.clear();
  }
  if (timing.rate == 0) timing.rate = options.given_rate;
  if (timing.rate == 0) {
    throw FileError(path, std::string("it states no rate, and has no column of rising times") +
                              kWhichRateAdvice);
  }
  check_frame_rate(path, file.take.rate = timing.rate);
  if (!numbers_.empty()) file.take.start.frame = std::llround(numbers_[0]);
  if (!times_s_.empty()) set_start_time(file, times_s_[0]);
  spread_samples(timing.frames, file.take);
}

void RowClock::spread_samples(const std::vector<double>& frames, MarkerTake& take) const {
  const std::filesystem::path& path = lines_.file().path();
  for (std::size_t row = 0; row < rows(); ++row) {
    if (frames[row] - static_cast<double>(row) <= kMostSkippedFrames) continue;
    throw FileError(path, fmt::format("line {}: by here, more than {} frames have no row",
                                      rows_[row].line, kMostSkippedFrames));
  }
  take.frame_count = rows_.empty() ? 0 : static_cast<std::size_t>(frames.back()) + 1;
  if (take.frame_count > rows()) {
    spdlog::warn("{}: {} frames have no row, and are read as gaps", path.string(),
                 take.frame_count - rows());
  }
  const std::size_t width = take.names.size();
  check_take_size(path, take.frame_count, width);
  std::size_t source = take.samples.size();
  take.samples.resize(take.frame_count * width);
  // From the back, so that a long take is never in memory twice.
  for (std::size_t row = rows(); row-- > 0;) {
    source -= rows_[row].points;
    const std::size_t target = static_cast<std::size_t>(frames[row]) * width;
    if (target == source) break;
    for (std::size_t m = rows_[row].points; m-- > 0;)
      take.samples[target + m] = std::exchange(take.samples[source + m], std::nullopt);
  }
}

}  // namespace sinew::formats
