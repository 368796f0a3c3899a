#include <algorithm>
#include <map>

#include "core/cleanup/passes.hpp"

namespace sinew::inline core::cleanup {
namespace {

// Costs are in units of log-likelihood, roughly.
constexpr double kStepNoiseM = 0.003;
constexpr double kUnknownStep = 3;
constexpr double kToggle = 7;
constexpr double kStrainASecond = 30;
// Each second of a swap must be paid for by evidence, so that names that fit as well stay.
constexpr double kSwappedASecond = 3;
constexpr double kLeastGain = 8;
constexpr double kJumpM = 0.012;
constexpr double kSuspectStrain = 4;
constexpr double kLongestBondM = 0.7;
constexpr double kLoosestBond = 0.15;
constexpr double kBlockS = 0.5;
constexpr std::size_t kBlocksAround = 4;
constexpr int kMostRounds = 12;

// How far `to` is at this frame from where `from` was heading. A spike or a swap beside the step
// spoils the pace on one side, so the best of both is taken.
std::optional<double> step_residual(const MarkerTake& take, std::size_t from, std::size_t to,
                                    std::size_t frame) {
  if (frame == 0 || !take.at(frame - 1, from) || !take.at(frame, to)) return std::nullopt;
  const Vec3 step = *take.at(frame, to) - *take.at(frame - 1, from);
  Sample before;
  Sample after;
  if (frame >= 2 && take.at(frame - 2, from))
    before = *take.at(frame - 1, from) - *take.at(frame - 2, from);
  if (frame + 1 < take.frame_count && take.at(frame + 1, to))
    after = *take.at(frame + 1, to) - *take.at(frame, to);
  const Vec3 first = before.value_or(after.value_or(Vec3::Zero()));
  const Vec3 second = after.value_or(first);
  return std::sqrt(std::min({(step - first).squaredNorm(), (step - second).squaredNorm(),
                             (step - (first + second) / 2).squaredNorm()}));
}

double step_cost(const MarkerTake& take, std::size_t from, std::size_t to, std::size_t frame) {
  const std::optional<double> residual = step_residual(take, from, to, frame);
  return residual ? 3 * std::log1p(square(*residual / kStepNoiseM)) : kUnknownStep;
}

// What is saved in a frame by exchanging the two.
double strain_saved(const RepairState& bench, std::size_t a, std::size_t b, std::size_t frame) {
  double saved = 0;
  for (const auto& [own, other] : {std::pair{a, b}, {b, a}}) {
    const Sample& point = bench.take.at(frame, own);
    if (!point) continue;
    const auto as_it_is = bench.strain(own, *point, frame, other);
    const auto as_other = bench.strain(other, *point, frame, own);
    if (as_it_is && as_other) saved += *as_it_is - *as_other;
  }
  return (kStrainASecond * saved - kSwappedASecond) / bench.take.rate;
}

struct FoundSwap {
  std::size_t a = 0, b = 0;
  FrameRange frames;
  double gain = 0;
};

// The best division of a window into swapped and sound frames, by Viterbi's algorithm.
void find_swaps(const RepairState& bench, std::size_t a, std::size_t b, const FrameRange& window,
                std::vector<FoundSwap>& found) {
  const MarkerTake& take = bench.take;
  const std::size_t count = window.size();
  std::vector<double> toggle(count + 1, kToggle);
  std::vector<double> saved(count);
  for (std::size_t i = 0; i <= count; ++i) {
    const std::size_t f = window.begin + i;
    if (f > 0 && f < take.frame_count) {
      toggle[i] += step_cost(take, a, b, f) + step_cost(take, b, a, f) - step_cost(take, a, a, f) -
                   step_cost(take, b, b, f);
    }
    if (i < count)
      saved[i] =
          bench.is_locked(f, a) || bench.is_locked(f, b) ? -1e6 : strain_saved(bench, a, b, f);
  }
  std::array<double, 2> cost{0, HUGE_VAL};
  std::vector<std::array<bool, 2>> toggled(count + 1);
  for (std::size_t i = 0; i <= count; ++i) {
    toggled[i] = {cost[1] + toggle[i] < cost[0], cost[0] + toggle[i] < cost[1]};
    cost = {std::min(cost[0], cost[1] + toggle[i]),
            std::min(cost[1], cost[0] + toggle[i]) - (i < count ? saved[i] : 0)};
  }
  bool swapped = false;
  for (std::size_t i = count + 1; i-- > 0;) {
    if (swapped) found.back().gain += saved[i];
    if (!toggled[i][swapped ? 1 : 0]) continue;
    swapped = !swapped;
    if (swapped) found.push_back({a, b, {0, window.begin + i}});
    found.back().frames.begin = window.begin + i;
    found.back().gain -= toggle[i];
  }
}

// Whether some other marker keeps its distance from this one, as one does on any body or prop.
bool has_bond(const RepairState& bench, std::size_t marker) {
  return std::ranges::any_of(bench.witnesses(marker), [](const MarkerLink& link) {
    return link.length_m < kLongestBondM &&
           link.deviation_m < kLoosestBond * link.length_m + kStepNoiseM;
  });
}

// Whether `b` jumps to where `a` would be, or lies where `a` should.
bool may_be(const RepairState& bench, std::size_t a, std::size_t b, std::size_t frame,
            bool strained) {
  const MarkerTake& take = bench.take;
  if (!take.at(frame, b) || a == b) return false;
  if (!strained)
    return step_residual(take, a, b, frame).value_or(HUGE_VAL) <
           0.6 * *step_residual(take, b, b, frame);
  return bench.strain(a, *take.at(frame, b), frame, b).value_or(HUGE_VAL) < kSuspectStrain;
}

using SuspectPairs = std::map<std::pair<std::size_t, std::size_t>, std::vector<std::size_t>>;

// The blocks of frames in which each pair is suspect.
SuspectPairs suspect_pairs(const RepairState& bench, const std::vector<bool>& blocks_to_check) {
  SuspectPairs pairs;
  const std::size_t block = bench.frames_in(kBlockS);
  const std::size_t stride = bench.frames_in(0.05);
  for (std::size_t f = 0; f < bench.take.frame_count; ++f) {
    if (!blocks_to_check[f / block]) continue;
    for (const std::size_t b : bench.markers) {
      const Sample& point = bench.take.at(f, b);
      const bool jumps = step_residual(bench.take, b, b, f) > kJumpM;
      if (!jumps && !(point && f % stride == 0 && bench.strain(b, *point, f, b) > kSuspectStrain))
        continue;
      for (const std::size_t a : bench.markers) {
        if (may_be(bench, a, b, f, !jumps))
          pairs[{std::min(a, b), std::max(a, b)}].push_back(f / block);
      }
    }
  }
  return pairs;
}

std::vector<FoundSwap> all_swaps(const RepairState& bench, const SuspectPairs& pairs) {
  const std::size_t block = bench.frames_in(kBlockS);
  std::vector<FoundSwap> found;
  for (const auto& [pair, blocks] : pairs) {
    if (!has_bond(bench, pair.first) || !has_bond(bench, pair.second)) continue;
    std::vector<FrameRange> windows;
    for (const std::size_t each : blocks) {
      const FrameRange window =
          bench.around({each * block, (each + 1) * block}, kBlocksAround * block);
      if (windows.empty() || window.begin > windows.back().end) windows.push_back(window);
      windows.back().end = window.end;
    }
    for (const FrameRange& window : windows)
      find_swaps(bench, pair.first, pair.second, window, found);
  }
  std::erase_if(found, [](const FoundSwap& swap) { return swap.gain < kLeastGain; });
  std::ranges::sort(found, std::greater<>(), &FoundSwap::gain);
  return found;
}

// Whether a marker, or one that it is judged by, has changed there.
bool is_touched(const RepairState& bench, std::size_t marker, const FrameRange& frames,
                const std::vector<bool>& changed) {
  for (std::size_t f = frames.begin; f < frames.end; ++f) {
    if (changed[bench.index(f, marker)]) return true;
    for (const MarkerLink& link : bench.witnesses(marker)) {
      if (changed[bench.index(f, link.other)]) return true;
    }
  }
  return false;
}

}  // namespace

void undo_swaps(RepairState& bench) {
  const std::size_t block = bench.frames_in(kBlockS);
  std::vector<bool> to_check(bench.take.frame_count / block + 1, true);
  for (int round = 0; round < kMostRounds; ++round) {
    const std::vector<FoundSwap> found = all_swaps(bench, suspect_pairs(bench, to_check));
    if (found.empty()) return;
    to_check.assign(to_check.size(), false);
    std::vector<bool> changed(bench.take.samples.size());
    for (const auto& [a, b, frames, gain] : found) {
      const FrameRange near = bench.around(frames, 1);
      for (std::size_t f = near.begin; f < near.end; ++f) to_check[f / block] = true;
      // It is judged again in the next round: beside a true swap, its mirror image fits too.
      if (is_touched(bench, a, near, changed) || is_touched(bench, b, near, changed)) continue;
      for (std::size_t f = frames.begin; f < frames.end; ++f)
        changed[bench.index(f, a)] = changed[bench.index(f, b)] = true;
      bench.swap(a, b, frames);
      bench.repairs.push_back({RepairKind::kSwap, a, frames, b, {}, 1 - std::exp(-gain / 15)});
    }
    if (round < 2) bench.measure_links();
  }
}

}  // namespace sinew::inline core::cleanup
