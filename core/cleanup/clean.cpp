#include "core/cleanup/clean.hpp"

#include <algorithm>
#include <map>

#include "core/cleanup/fills.hpp"
#include "core/cleanup/passes.hpp"
#include "core/cleanup/range_repair.hpp"
#include "core/math/statistics.hpp"

namespace sinew::inline core::cleanup {
namespace {

constexpr double kTooShortToLearnS = 0.03;
// Above the first, the skeleton is asked too. Above the second, a gap stays open.
constexpr double kGoodFillM = 0.025;
constexpr double kWorstFillM = 0.1;
constexpr double kSkeletonDriftM = 0.025;
// Before a marker's first frame or after its last, nothing checks a fill.
constexpr double kWorstOpenEndedFillM = 0.015;
constexpr double kNearPieceM = 0.02;
constexpr double kFarthestPieceM = 0.06;

struct Gap {
  std::size_t marker = 0;
  FrameRange frames;
  FillMethod method = FillMethod::kBest;
  bool by_hand = false;
};

class Cleaner {
 public:
  Cleaner(MarkerTake& take, const CleanOptions& options)
      : options_(options), bench_(take, options.markers) {}

  Cleaning clean() {
    std::ranges::for_each(options_.corrections, std::bind_front(&Cleaner::correct, this));
    for (const Repair& swap : options_.crossed_sides) {
      const auto is_settled = [&](std::size_t f) {
        return bench_.is_locked(f, swap.marker) && bench_.is_locked(f, swap.other);
      };
      if (!ranges_where(swap.frames, is_settled).empty()) continue;
      bench_.swap(swap.marker, swap.other, swap.frames);
      bench_.repairs.push_back(swap);
    }
    bench_.measure_links();
    undo_swaps(bench_);
    options_.progress(0.3);
    remove_spikes(bench_);
    for (const Repair& repair : bench_.repairs) {
      if (repair.kind == RepairKind::kSpike)
        spikes_[{repair.marker, repair.frames.begin}] = &repair - bench_.repairs.data();
    }
    if (!options_.pieces.empty()) {
      for (const Gap& gap : gaps()) join_pieces(gap);
    }
    const std::vector<Gap> open = gaps();
    for (const Gap& gap : open) {
      options_.progress(0.4 + 0.6 * (&gap - open.data()) / open.size());
      fill(gap);
    }
    for (const Repair& correction : options_.corrections) {
      if (correction.kind == RepairKind::kSmooth) smooth(correction);
    }
    question_strays(bench_);
    if (options_.smooth_hz > 0) smooth_markers(bench_, options_.smooth_hz);
    std::ranges::stable_sort(bench_.repairs, {},
                             [](const Repair& repair) { return repair.frames.begin; });
    std::ranges::stable_sort(bench_.questions, {},
                             [](const OpenQuestion& asked) { return asked.frames.begin; });
    return {std::move(bench_.repairs), std::move(bench_.questions), std::move(bench_.filled)};
  }

 private:
  void correct(const Repair& correction) {
    const auto& [kind, marker, frames, other, method, confidence, error, by_hand, cutoff_hz] =
        correction;
    if (kind == RepairKind::kSmooth) return;
    if (kind == RepairKind::kSwap) {
      bench_.swap(marker, other, frames);
      bench_.lock(other, frames);
    }
    for (std::size_t f = frames.begin; f < frames.end; ++f) {
      Sample& sample = bench_.take.at(f, marker);
      if (kind == RepairKind::kDelete || kind == RepairKind::kFill) sample.reset();
      if (kind == RepairKind::kJoin && bench_.take.at(f, other))
        std::swap(sample, bench_.take.at(f, other));
      if (kind == RepairKind::kJoin && sample) bench_.lock(marker, {f, f + 1});
    }
    if (kind == RepairKind::kFill) return;
    if (kind != RepairKind::kJoin) bench_.lock(marker, frames);
    bench_.repairs.push_back(correction);
  }

  // After the fills, so that it runs through them.
  void smooth(const Repair& correction) {
    MarkerTake& take = bench_.take;
    const auto is_seen = [&](std::size_t f) { return take.at(f, correction.marker).has_value(); };
    for (const FrameRange& seen : ranges_where(take.frame_count, is_seen)) {
      if (!seen.overlaps(correction.frames)) continue;
      std::vector<Eigen::Vector4d> path;
      for (std::size_t f = seen.begin; f < seen.end; ++f)
        path.emplace_back(take.at(f, correction.marker)->homogeneous());
      const FrameRange own{std::max(seen.begin, correction.frames.begin) - seen.begin,
                           std::min(seen.end, correction.frames.end) - seen.begin};
      repair_range(path, own, RangeRepair::kSmooth, correction.cutoff_hz / take.rate);
      for (std::size_t f = own.begin; f < own.end; ++f)
        take.at(seen.begin + f, correction.marker) = path[f].head<3>();
    }
    bench_.repairs.push_back(correction);
  }

  // The shortest first, so that the long ones have more neighbours.
  std::vector<Gap> gaps() const {
    std::vector<Gap> all;
    for (const std::size_t marker : bench_.markers) {
      for (const FrameRange& frames : bench_.gaps_of(marker)) {
        Gap& gap = all.emplace_back(marker, frames);
        for (const Repair& asked : options_.corrections) {
          if (asked.kind == RepairKind::kFill && asked.marker == marker &&
              asked.frames.overlaps(frames)) {
            gap = {marker, frames, asked.method, true};
          }
        }
      }
    }
    std::ranges::stable_sort(all, {}, [](const Gap& gap) { return gap.frames.size(); });
    return all;
  }

  std::optional<Fill> skeleton_fill(const Gap& gap) {
    if (!options_.solve_skeleton) return std::nullopt;
    if (!modelled_) modelled_ = options_.solve_skeleton(bench_.take);
    const Carrier model = [&](std::size_t frame) -> std::optional<Rigid3> {
      if (frame >= modelled_->frame_count || !modelled_->at(frame, gap.marker)) return std::nullopt;
      return Rigid3{.translation = *modelled_->at(frame, gap.marker)};
    };
    return carried_fill(bench_, gap.marker, gap.frames, model, FillMethod::kSkeleton,
                        kSkeletonDriftM);
  }

  std::optional<Fill> best_fill(const Gap& gap, bool may_solve) {
    const Neighbours neighbours(bench_, gap.marker, gap.frames);
    const auto allows = [&](FillMethod method) {
      return gap.method == method || gap.method == FillMethod::kBest;
    };
    std::optional<Fill> best;
    const auto consider = [&](std::optional<Fill> fill) {
      if (fill && (!best || fill->expected_error_m < best->expected_error_m))
        best = std::move(fill);
    };
    const bool is_short = gap.frames.size() < kTooShortToLearnS * bench_.take.rate;
    if (gap.method == FillMethod::kLearned || (allows(FillMethod::kLearned) && !is_short)) {
      best = learned_fill(bench_, gap.marker, gap.frames, neighbours);
    }
    if (!best && allows(FillMethod::kRigid))
      best = rigid_fill(bench_, gap.marker, gap.frames, neighbours);
    if (best && best->expected_error_m < (is_short ? kGoodFillM / 10 : kGoodFillM)) return best;
    if (allows(FillMethod::kSpline)) consider(spline_fill(bench_, gap.marker, gap.frames));
    if (may_solve && allows(FillMethod::kSkeleton) &&
        (!best || best->expected_error_m > kGoodFillM)) {
      consider(skeleton_fill(gap));
    }
    return best;
  }

  // The mean distance of a column's points from a fill, if they are not seen beside the marker.
  double piece_residual(const Gap& gap, const Fill& guess, std::size_t column,
                        const FrameRange& piece) const {
    Spread residual;
    for (std::size_t f = piece.begin; f < piece.end; ++f) {
      if (bench_.is_locked(f, column)) return HUGE_VAL;
      residual.add((*bench_.take.at(f, column) - guess.points[f - gap.frames.begin]).norm());
    }
    for (const std::size_t beside : {piece.begin - 1, piece.end}) {
      if (beside >= bench_.take.frame_count || !bench_.take.at(beside, column) ||
          !bench_.take.at(beside, gap.marker))
        continue;
      const double apart =
          (*bench_.take.at(beside, column) - *bench_.take.at(beside, gap.marker)).norm();
      if (apart > kNearPieceM / 2 && apart < 2 * kFarthestPieceM) return HUGE_VAL;
    }
    return residual.mean();
  }

  void join_pieces(const Gap& gap) {
    if (gap.by_hand) return;
    std::vector<std::tuple<double, std::size_t, FrameRange>> pieces;
    for (const std::size_t column : options_.pieces) {
      const auto is_seen = [&](std::size_t f) { return bench_.take.at(f, column).has_value(); };
      for (const FrameRange& piece : ranges_where(gap.frames, is_seen))
        pieces.emplace_back(0, column, piece);
    }
    const std::optional<Fill> guess = pieces.empty() ? std::nullopt : best_fill(gap, false);
    if (!guess) return;
    const double tolerance = std::min(kNearPieceM + 2 * guess->expected_error_m, kFarthestPieceM);
    for (auto& [residual, column, piece] : pieces)
      residual = piece_residual(gap, *guess, column, piece);
    std::ranges::sort(pieces, {}, [](const auto& piece) { return std::get<0>(piece); });
    for (const auto& [residual, column, piece] : pieces) {
      const auto is_taken = [&](std::size_t f) {
        return bench_.take.at(f, gap.marker).has_value();
      };
      if (residual > tolerance || !ranges_where(piece, is_taken).empty()) continue;
      bench_.swap(gap.marker, column, piece);
      bench_.repairs.push_back(
          {RepairKind::kJoin, gap.marker, piece, column, {}, 1 - square(residual / tolerance) / 2});
    }
  }

  void fill(const Gap& gap) {
    const bool open_ended = gap.frames.begin == 0 || gap.frames.end == bench_.take.frame_count;
    const auto leave = [&](const char* reason) {
      bench_.questions.push_back({gap.marker, gap.frames, reason});
    };
    if (!gap.by_hand && gap.frames.size() > options_.longest_gap_s * bench_.take.rate) {
      leave("the gap is longer than the longest to fill");
      return;
    }
    const std::optional<Fill> made = best_fill(gap, !open_ended || gap.by_hand);
    if (!made || (!gap.by_hand &&
                  made->expected_error_m > (open_ended ? kWorstOpenEndedFillM : kWorstFillM))) {
      leave("too little is seen round the gap to fill it well");
      return;
    }
    for (std::size_t f = gap.frames.begin; f < gap.frames.end; ++f) {
      bench_.take.at(f, gap.marker) = made->points[f - gap.frames.begin];
      bench_.filled[bench_.index(f, gap.marker)] = true;
    }
    // A spike's own fill is no second repair.
    const auto spike = spikes_.find({gap.marker, gap.frames.begin});
    Repair& repair = spike != spikes_.end()
                         ? bench_.repairs[spike->second]
                         : bench_.repairs.emplace_back(RepairKind::kFill, gap.marker, gap.frames);
    repair.method = made->method;
    repair.expected_error_m = made->expected_error_m;
    repair.confidence /= 1 + square(made->expected_error_m / 0.015);
    repair.by_hand = gap.by_hand;
  }

  const CleanOptions& options_;
  RepairState bench_;
  // By marker and first frame, each spike's place among the repairs.
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> spikes_;
  std::optional<MarkerTake> modelled_;
};

}  // namespace

Cleaning clean_markers(MarkerTake& take, const CleanOptions& options) {
  return Cleaner(take, options).clean();
}

}  // namespace sinew::inline core::cleanup
