#include "core/sound/onsets.hpp"

#include <algorithm>
#include <cmath>

#include "core/math/types.hpp"

namespace sinew::inline core {
namespace {

constexpr double kOnsetRate = 200;

// For each hop, the mean square of the sound itself and of its treble.
std::vector<Vec2> band_powers(std::span<const float> samples, double rate) {
  std::vector<Vec2> powers(static_cast<std::size_t>(samples.size() * kOnsetRate / rate) + 1,
                           Vec2::Zero());
  for (std::size_t i = 1; i < samples.size(); ++i) {
    powers[static_cast<std::size_t>(i * kOnsetRate / rate)] +=
        Vec2(square(samples[i]), square(samples[i] - samples[i - 1])) * (kOnsetRate / rate);
  }
  return powers;
}

// How much louder each hop is than the loudest of those just before it, so that the swell of a low
// note's own wave is no onset.
std::vector<double> onset_strengths(const std::vector<Vec2>& powers) {
  constexpr std::size_t kHopsBefore = 4;
  Vec2 floor = Vec2::Constant(1e-12);
  for (const Vec2& power : powers) floor += power / static_cast<double>(powers.size());
  std::vector<double> strengths(powers.size());
  for (std::size_t i = 0; i < powers.size(); ++i) {
    Vec2 before = Vec2::Zero();
    for (std::size_t k = i - std::min(i, kHopsBefore); k < i; ++k)
      before = before.cwiseMax(powers[k]);
    strengths[i] = ((powers[i] + floor).array() / (before + floor).array()).log().max(0).sum();
  }
  return strengths;
}

// In hops. Of a tempo and its half or double, people tap the one nearer to 120 to the minute.
std::optional<double> beat_period(const std::vector<double>& strengths) {
  const auto count = std::ssize(strengths);
  const Eigen::Map<const Eigen::VectorXd> raw(strengths.data(), count);
  if (count < 3 * kOnsetRate) return std::nullopt;
  // Widened, as a period is no whole number of hops.
  Eigen::VectorXd wide = raw.head(count - 2) + 2 * raw.segment(1, count - 2) + raw.tail(count - 2);
  wide.array() -= wide.mean();
  std::optional<double> period;
  double best = 0.12 * wide.squaredNorm();
  for (auto lag = static_cast<Eigen::Index>(0.3 * kOnsetRate); lag <= kOnsetRate; ++lag) {
    const double liking = std::exp(-square(std::log2(lag / (0.5 * kOnsetRate))) / 2);
    const double score = liking * wide.head(wide.size() - lag).dot(wide.tail(wide.size() - lag));
    if (score <= best) continue;
    best = score;
    period = lag;
  }
  return period;
}

}  // namespace

std::optional<double> find_clap(std::span<const float> samples, double rate) {
  constexpr double kClearRatio = 2;
  constexpr std::ptrdiff_t kEchoHops = 40;
  const std::vector<Vec2> powers = band_powers(samples, rate);
  std::vector<double> rises(powers.size());
  for (std::size_t i = 2; i + 1 < powers.size(); ++i)
    rises[i] = powers[i].y() + powers[i + 1].y() - 4 * (powers[i - 1].y() + powers[i - 2].y());
  const std::ptrdiff_t hop = std::ranges::max_element(rises) - rises.begin();
  for (std::ptrdiff_t i = 0; i < std::ssize(rises); ++i) {
    if (std::abs(i - hop) > kEchoHops && kClearRatio * rises[i] >= rises[hop]) return std::nullopt;
  }
  if (!(rises[hop] > 0)) return std::nullopt;
  const auto first = static_cast<std::size_t>(static_cast<double>(hop) * rate / kOnsetRate);
  const auto near = samples.subspan(
      first, std::min(static_cast<std::size_t>(2 * rate / kOnsetRate), samples.size() - first));
  const auto size_of = [](float sample) { return std::abs(sample); };
  const float peak = size_of(std::ranges::max(near, {}, size_of));
  const auto start = std::ranges::find_if(near, [&](float one) { return size_of(one) > peak / 3; });
  return static_cast<double>(first + (start - near.begin())) / rate;
}

std::vector<double> find_beats(std::span<const float> samples, double rate) {
  constexpr double kTightness = 100;
  const std::vector<double> strengths = onset_strengths(band_powers(samples, rate));
  const std::optional<double> period = beat_period(strengths);
  if (!period) return {};
  const double strongest = std::ranges::max(strengths);
  const auto count = std::ssize(strengths);
  // The best sum of a chain of beats that ends at each hop, and its beat before that.
  std::vector<double> sums(count);
  std::vector<std::ptrdiff_t> before(count, -1);
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    for (auto step = std::lround(0.7 * *period); step <= std::min<double>(1.4 * *period, i);
         ++step) {
      const double sum = sums[i - step] - kTightness * square(std::log(step / *period));
      if (sum <= sums[i]) continue;
      sums[i] = sum;
      before[i] = i - step;
    }
    sums[i] += 4 * strengths[i] / strongest;
  }
  std::vector<std::ptrdiff_t> hops;
  for (auto i = std::ranges::max_element(sums) - sums.begin(); i >= 0; i = before[i])
    hops.push_back(i);
  // A chain may run on into the silence at either end.
  const auto is_heard = [&](std::ptrdiff_t hop) { return strengths[hop] > strongest / 10; };
  while (!hops.empty() && !is_heard(hops.back())) hops.pop_back();
  std::vector<double> beats;
  for (auto hop = std::ranges::find_if(hops, is_heard); hop != hops.end(); ++hop)
    beats.push_back((static_cast<double>(*hop) + 0.5) / kOnsetRate);
  std::ranges::reverse(beats);
  return beats;
}

}  // namespace sinew::inline core
