#include "core/reconstruct/timing/resample.hpp"

#include <array>
#include <cmath>
#include <initializer_list>

namespace sinew::inline core {
namespace {

// In its camera's periods. An image is used for instants this near it, and a blob with no path for
// nearer ones.
constexpr float kFarthestInstant = 1.25F;
constexpr float kFarthestWithoutPath = 0.1F;
constexpr float kUnknownSpeedPx = 10;
// Slack, in estimated errors.
constexpr float kSlackInErrors = 3;
// With more slack than the first, a path may have a wrong link on one side; with more than the
// second, an observation would fit anything.
constexpr float kSuspectSlackPx = 0.6F;
constexpr float kUselessSlackPx = 6;
constexpr float kMostUnsurePx = 2;

// A blob's path through five images, with the nearest in the middle and the instant on the side of
// the higher indices. Times are from the instant.
struct BlobPath {
  std::array<float, 5> times{};
  std::array<const Dot*, 5> dots{};
};

struct PathReading {
  Pixel pixel;
  float slack_px = 0;
  float speed_px = 0;
};

// Newton's polynomial through the first four of these places that the path has. Its last term tells
// how wrong it may be.
PathReading read_path(const BlobPath& path, std::initializer_list<int> places) {
  std::array<float, 4> times{};
  std::array<Pixel, 4> differences;
  std::array<float, 4> terms{};
  PathReading reading{Pixel::Zero()};
  float product = 1;
  int count = 0;
  for (const int place : places) {
    if (path.dots[place] == nullptr || count == 4) continue;
    times[count] = path.times[place];
    Pixel difference = path.dots[place]->pixel;
    for (int i = 0; i < count; ++i) {
      difference = (difference - differences[i]) * (1 / (times[count] - times[i]));
    }
    differences[count] = difference;
    reading.pixel += product * difference;
    if (count > 0) terms[count] = std::abs(product) * difference.norm();
    product *= -times[count++];
  }
  reading.speed_px = count > 1 ? differences[1].norm() : kUnknownSpeedPx;
  const std::array<float, 4> errors{std::abs(product) * kUnknownSpeedPx / kSlackInErrors,
                                    std::abs(product) * (0.1F + 0.1F * reading.speed_px),
                                    0.6F * terms[2] + 0.01F * std::abs(product) * reading.speed_px,
                                    terms[3] + 0.1F * terms[2]};
  reading.slack_px = kSlackInErrors * errors[count - 1];
  return reading;
}

PathReading best_reading(const BlobPath& path) {
  PathReading best = read_path(path, {2, 3, 1, 4, 0});
  if (best.slack_px < kSuspectSlackPx) return best;
  for (const auto& [next, last] : {std::pair(3, 4), std::pair(1, 0)}) {
    if (path.dots[last] == nullptr) continue;
    const PathReading one_sided = read_path(path, {2, next, last});
    if (one_sided.slack_px < best.slack_px) best = one_sided;
  }
  return best;
}

// The five images round one, as far as there are any.
struct ImagesAround {
  ImagesAround(const std::deque<DotImage>& all, std::ptrdiff_t middle, double time, float period)
      : forward(time >= all[middle].time), per_frame(1 / period) {
    for (int place = 0; place < 5; ++place) {
      const std::ptrdiff_t at = middle + (forward ? place - 2 : 2 - place);
      if (at < 0 || at >= std::ssize(all)) continue;
      images[place] = &all[at];
      times[place] = per_frame * static_cast<float>(all[at].time - time);
    }
  }

  BlobPath path_of(const Dot& dot) const {
    BlobPath path{times};
    path.dots[2] = &dot;
    path.times[2] += per_frame * dot.late;
    for (const int way : {1, -1}) {
      for (int place = 2 + way; place >= 0 && place < 5 && images[place] != nullptr; place += way) {
        const Dot& from = *path.dots[place - way];
        const int link = (way > 0) == forward ? from.after : from.before;
        if (link == PixelIndex::kNone) break;
        path.dots[place] = &images[place]->dots[link];
        path.times[place] += per_frame * path.dots[place]->late;
      }
    }
    return path;
  }

  bool forward;
  float per_frame;
  std::array<const DotImage*, 5> images{};
  std::array<float, 5> times{};
};

}  // namespace

[[gnu::flatten]] void resample(const ImageTracks& tracks, double time, double sigma,
                               std::vector<Observation>& observations) {
  observations.clear();
  if (tracks.images().empty()) return;
  const ImagesAround around(tracks.images(), tracks.nearest_image(time), time, tracks.period());
  const float away = std::abs(around.times[2]);
  // With a sigma of 0 the cameras share a shutter, and a missing image is just missing.
  if (away > (sigma > 0 ? kFarthestInstant : kFarthestWithoutPath)) return;
  for (const Dot& dot : around.images[2]->dots) {
    if (sigma == 0) {
      observations.push_back({dot.pixel, dot.extent_px, dot.smear_px});
      continue;
    }
    const BlobPath path = around.path_of(dot);
    const bool has_path = path.dots[1] != nullptr || path.dots[3] != nullptr;
    if (!has_path && std::abs(path.times[2]) > kFarthestWithoutPath) continue;
    const PathReading reading = best_reading(path);
    if (reading.slack_px > kUselessSlackPx) continue;
    const float unsure_px =
        std::min(kSlackInErrors * static_cast<float>(sigma) * around.per_frame * reading.speed_px,
                 kMostUnsurePx);
    const float smear_px = path.dots[3] == nullptr
                               ? dot.smear_px
                               : std::max(dot.smear_px, away * path.dots[3]->smear_px);
    observations.push_back({reading.pixel, dot.extent_px,
                            smear_px + std::min(reading.slack_px + unsure_px, kUselessSlackPx)});
  }
}

}  // namespace sinew::inline core
