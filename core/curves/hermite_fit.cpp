#include "core/curves/hermite_fit.hpp"

#include <algorithm>

#include "core/curves/cubic.hpp"

namespace sinew::inline core {
namespace {

// A piece's length is found to within this share, which bounds the tries for each sample.
constexpr std::size_t kPieceLengthSteps = 16;
// A longer piece may fit where a shorter does not, so this many further lengths are tried.
constexpr std::size_t kFurtherPieceTries = 3;

HermiteValue piece_at(const HermiteKey& from, const HermiteKey& to, std::size_t sample) {
  const auto span = static_cast<double>(to.sample - from.sample);
  const double t = static_cast<double>(sample - from.sample) / span;
  return hermite<HermiteValue>(from.value, span * from.slope_out, span * to.slope_in, to.value, t);
}

HermiteValue sampled_slope(std::span<const HermiteValue> samples, std::size_t at) {
  const std::size_t before = at > 0 ? at - 1 : 0;
  const std::size_t after = std::min(at + 1, samples.size() - 1);
  return (samples[after] - samples[before]) / static_cast<double>(after - before);
}

// Sets the slope out of `from`, and gives the key that ends the piece.
HermiteKey fit_piece(std::span<const HermiteValue> samples, HermiteKey& from, std::size_t end) {
  // The samples' own slopes decide what the samples between leave open.
  constexpr double kRidge = 1e-5;
  const auto span = static_cast<double>(end - from.sample);
  Eigen::Matrix2d normal = kRidge * Eigen::Matrix2d::Identity();
  HermiteValue out = kRidge * span * sampled_slope(samples, from.sample);
  HermiteValue in = kRidge * span * sampled_slope(samples, end);
  for (std::size_t i = from.sample + 1; i < end; ++i) {
    const double t = static_cast<double>(i - from.sample) / span;
    const Vec2 shares = slope_shares(t);
    const HermiteValue left = samples[i] - from.value - ease(t) * (samples[end] - from.value);
    normal += shares * shares.transpose();
    out += shares[0] * left;
    in += shares[1] * left;
  }
  const Eigen::Matrix2d solved = normal.inverse() / span;
  from.slope_out = solved(0, 0) * out + solved(0, 1) * in;
  return {end, samples[end], solved(1, 0) * out + solved(1, 1) * in};
}

}  // namespace

std::vector<HermiteKey> fit_hermite(std::span<const HermiteValue> samples, const HermiteTest& fits,
                                    const HermiteJoin& joins) {
  std::vector<HermiteKey> keys{{0, samples[0]}};
  while (keys.back().sample + 1 < samples.size()) {
    HermiteKey& from = keys.back();
    const std::size_t most = samples.size() - 1 - from.sample;
    const auto serves = [&](std::size_t length) {
      const HermiteKey to = fit_piece(samples, from, from.sample + length);
      for (std::size_t i = from.sample + 1; i < to.sample; ++i) {
        if (!fits(i, piece_at(from, to, i))) return false;
      }
      return !joins || joins(from.value, to.value);
    };
    std::size_t good = 1;
    while (good < most && serves(std::min(2 * good, most))) good = std::min(2 * good, most);
    const std::size_t step = 1 + good / kPieceLengthSteps;
    for (std::size_t bad = std::min(2 * good, most); bad > good + step;) {
      const std::size_t middle = (good + bad) / 2;
      (serves(middle) ? good : bad) = middle;
    }
    const std::size_t furthest = std::min(most, good + (kFurtherPieceTries + 1) * step);
    for (std::size_t length = good + 2 * step; length <= furthest; length += step) {
      if (serves(length)) good = length;
    }
    const HermiteKey to = fit_piece(samples, from, from.sample + good);
    keys.push_back(to);
  }
  return keys;
}

std::vector<HermiteValue> evaluate_hermite(std::span<const HermiteKey> keys) {
  std::vector<HermiteValue> values{keys[0].value};
  values.reserve(keys.back().sample + 1);
  for (std::size_t k = 1; k < keys.size(); ++k) {
    while (values.size() <= keys[k].sample)
      values.push_back(piece_at(keys[k - 1], keys[k], values.size()));
  }
  return values;
}

}  // namespace sinew::inline core
