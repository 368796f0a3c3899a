#include "calibration/wand_finder.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/math/statistics.hpp"

namespace sinew::calibration {
namespace {

// The search for a wand takes the cube of this.
constexpr std::size_t kMostMovingBlobs = 64;
// How far a marker moves between two images at most, as an angle.
constexpr double kWandStepRad = 0.05;

// How often each small cell of the image holds a blob.
class BlobHistogram {
 public:
  explicit BlobHistogram(std::span<const Exposure> exposures)
      : still_count_(std::max<std::size_t>(12, exposures.size() / 10)) {
    for (const Exposure& exposure : exposures) {
      for (const Centroid& blob : exposure.centroids) counts_[cell_of(blob.pixel)] += 1;
    }
  }

  bool is_still(const Vec2& pixel) const {
    std::size_t count = 0;
    for (const std::int64_t row : {-kRow, std::int64_t{0}, kRow}) {
      for (const std::int64_t column : {-1, 0, 1}) {
        const auto found = counts_.find(cell_of(pixel) + row + column);
        if (found != counts_.end()) count += found->second;
      }
    }
    return count >= still_count_;
  }

 private:
  static constexpr double kCellPx = 1.5;
  static constexpr std::int64_t kRow = 1 << 20;

  static std::int64_t cell_of(const Vec2& pixel) {
    return std::llround(pixel.y() / kCellPx) * kRow + std::llround(pixel.x() / kCellPx);
  }

  std::size_t still_count_;
  std::unordered_map<std::int64_t, std::size_t> counts_;
};

struct MovingBlob {
  Vec2 pixel;
  // Without the lens's distortion, so that a wand is straight.
  Vec2 straight;
  double radius_px;
};

// Indices of blobs, one per marker.
using Pick = std::vector<std::size_t>;

double log_odds(double share) { return std::log(share / (1 - share)); }

// Takes the blobs between two ends that best match the wand's inner markers, and gives their cost.
std::optional<double> fill_between_ends(std::span<const MovingBlob> blobs, const Target& wand,
                                        Pick& pick) {
  // With nothing else in view the spacing may be anything, so that a wrong one can be reported.
  const double most_skew = blobs.size() == pick.size() ? 3 : 0.7;
  const Vec2 start = blobs[pick.front()].straight;
  const Vec2 span = blobs[pick.back()].straight - start;
  const double length = span.norm();
  double total = 0;
  double last_share = 0;
  for (std::size_t marker = 1; marker + 1 < pick.size(); ++marker) {
    const double wanted = (wand.points[marker] - wand.points.front()).norm() / wand.length();
    std::optional<double> least;
    double its_share = 0;
    for (std::size_t i = 0; i < blobs.size(); ++i) {
      const Vec2 offset = blobs[i].straight - start;
      const double share = offset.dot(span) / square(length);
      const double aside = (offset - share * span).norm();
      if (!(share > last_share + 1e-6 && share < 1 - 1e-6 && aside < 1 + 0.015 * length)) continue;
      const double skew = std::abs(log_odds(share) - log_odds(wanted));
      const double cost = square(aside / 0.4) + square(skew / 0.15);
      if (skew > most_skew || (least && cost >= *least)) continue;
      least = cost;
      its_share = share;
      pick[marker] = i;
    }
    if (!least) return std::nullopt;
    total += *least;
    last_share = its_share;
  }
  return total;
}

Pick pick_line(std::span<const MovingBlob> blobs, const Target& wand, const TargetView* last,
               double step_px) {
  Pick best;
  double least = INFINITY;
  Pick pick(wand.points.size());
  for (pick.front() = 0; pick.front() < blobs.size(); ++pick.front()) {
    for (pick.back() = 0; pick.back() < blobs.size(); ++pick.back()) {
      std::optional<double> cost = fill_between_ends(blobs, wand, pick);
      if (!cost) continue;
      if (last != nullptr) {
        const Vec2 ends = *last->pixels.front() + *last->pixels.back();
        const double moved = (blobs[pick.front()].pixel + blobs[pick.back()].pixel - ends).norm();
        *cost += 4 * std::min(1.0, moved / (2 * step_px));
      }
      if (*cost >= least) continue;
      least = *cost;
      best = pick;
    }
  }
  return best;
}

// One or two markers have no shape to know them by: they are alone, or where they just were.
Pick pick_lone(std::span<const MovingBlob> blobs, std::size_t count, const TargetView* last,
               double step_px) {
  if (blobs.size() == count) return spaced_indices(count, count);
  if (last == nullptr) return {};
  Pick pick;
  for (const std::optional<Vec2>& pixel : last->pixels) {
    const auto distance = [&](const MovingBlob& blob) { return (blob.pixel - *pixel).norm(); };
    const auto nearest = std::ranges::min_element(blobs, {}, distance);
    if (distance(*nearest) > step_px) return {};
    pick.push_back(nearest - blobs.begin());
  }
  return pick;
}

// Blobs that touch pull on each other's centres.
bool stand_apart(std::span<const MovingBlob> blobs, const Pick& pick) {
  const auto touch = [&](std::size_t a, std::size_t b) {
    return (blobs[a].pixel - blobs[b].pixel).norm() < 2 + blobs[a].radius_px + blobs[b].radius_px;
  };
  return std::ranges::adjacent_find(pick, touch) == pick.end();
}

std::vector<MovingBlob> moving_blobs(const Exposure& exposure, const BlobHistogram& haunts,
                                     const Lens& lens) {
  std::vector<MovingBlob> blobs;
  for (const Centroid& blob : exposure.centroids) {
    if (haunts.is_still(blob.pixel)) continue;
    const Vec2 straight = lens.focal.x() * lens.to_ideal(blob.pixel);
    if (straight.allFinite())
      blobs.push_back({blob.pixel, straight, std::sqrt(blob.area_px / kPi)});
  }
  return blobs;
}

}  // namespace

double period_of(std::span<const Exposure> exposures) {
  std::vector<double> steps;
  for (std::size_t i = 1; i < exposures.size(); ++i) {
    const double step = exposures[i].time_s - exposures[i - 1].time_s;
    if (step > 0) steps.push_back(step);
  }
  return steps.empty() ? 1 : median(std::move(steps));
}

TargetTrack find_wand(std::span<const Exposure> exposures, const Lens& lens, const Target& target) {
  const BlobHistogram haunts(exposures);
  const std::size_t count = target.points.size();
  const double step_px = kWandStepRad * lens.focal.x();
  TargetTrack track{.period_s = period_of(exposures), .images = exposures.size()};
  for (const Exposure& exposure : exposures) {
    const std::vector<MovingBlob> blobs = moving_blobs(exposure, haunts, lens);
    track.images_with_blobs += exposure.centroids.empty() ? 0 : 1;
    track.images_with_motion += blobs.empty() ? 0 : 1;
    if (blobs.size() < count || blobs.size() > kMostMovingBlobs) continue;

    const TargetView* last = track.views.empty() ? nullptr : &track.views.back();
    if (last != nullptr && exposure.time_s <= last->time_s) continue;
    if (last != nullptr && exposure.time_s - last->time_s > 2.5 * track.period_s) last = nullptr;
    const Pick pick = count > 2 ? pick_line(blobs, target, last, step_px)
                                : pick_lone(blobs, count, last, step_px);
    if (pick.empty() || !stand_apart(blobs, pick)) continue;
    TargetView& view = track.views.emplace_back(TargetView{exposure.time_s});
    for (const std::size_t blob : pick) view.pixels.emplace_back(blobs[blob].pixel);
  }
  if (target.reversible) keep_one_way(track);
  return track;
}

}  // namespace sinew::calibration
