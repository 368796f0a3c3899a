#include "core/reconstruct/timing/offset_vote.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace sinew::inline core {
namespace {

constexpr std::size_t kVotersPerImage = 5;
// A blob must cross its plane this fast, in pixels a frame, and the other at the same pace to
// within a share.
constexpr float kLeastCrossingPx = 0.3F;
constexpr float kPaceShare = 0.25F;
constexpr float kPaceNoisePx = 0.3F;
// The bins that count as one peak: few for a sound rig, and more where its errors blur the votes.
constexpr std::array<std::ptrdiff_t, 3> kPeakBins{4, 8, 16};
constexpr int kLeastVotes = 12;

float distance_to_line(const Eigen::Vector3f& line, const Pixel& pixel) {
  return line.x() * pixel.x() + line.y() * pixel.y() + line.z();
}

}  // namespace

OffsetVote::OffsetVote(const Side& first, const Side& second, double rate, double voting_images)
    : bin_frames_(std::max(0.125, 0.001 * rate)),
      lowest_(first.tracks.images().front().time - second.tracks.images().back().time),
      next_time_(first.tracks.images().front().time + 2),
      last_time_(first.tracks.images().back().time - 1),
      stride_(std::max(1.0, (last_time_ - next_time_) / voting_images)) {
  // A camera that was away for long must not make the ballot long.
  const double span = 2.0 * (first.tracks.images().size() + second.tracks.images().size());
  const double highest = last_time_ - second.tracks.images().front().time;
  const double likely = first.tracks.images().back().time - second.tracks.images().back().time;
  lowest_ = std::max(lowest_, likely - span);
  votes_.resize(
      static_cast<std::size_t>(std::clamp(highest - lowest_, 0.0, 2 * span) / bin_frames_) +
          kPeakBins.back(),
      Eigen::Array2i::Zero());
}

// The blobs that cross their planes fastest tell the time best.
void OffsetVote::choose_planes(const Side& first, const Side& second, std::size_t image) {
  const auto& images = first.tracks.images();
  if (image + 1 >= images.size()) return;
  const Vec3 baseline = (second.view.position() - first.view.position()).normalized();
  const auto line_of = [&](const Vec3& ray) {
    const Vec3 normal = second.view.camera_from_world().rotation * baseline.cross(ray);
    const Vec3 line(normal.x(), normal.y(), normal.z() * second.view.focal_px());
    return Eigen::Vector3f((line / normal.head<2>().norm()).cast<float>());
  };
  planes_time_ = images[image].time;
  const auto gap = static_cast<float>(images[image + 1].time - planes_time_);
  for (const Dot& dot : images[image].dots) {
    if (dot.after == PixelIndex::kNone || !images[image + 1].dots[dot.after].firm) continue;
    const Pixel step = (images[image + 1].dots[dot.after].pixel - dot.pixel) / gap;
    if (step.norm() < kLeastCrossingPx) continue;
    const Vec3 now = first.view.ray_through(dot.pixel);
    const Vec3 next = first.view.ray_through(dot.pixel + step);
    const auto pace = static_cast<float>(first.view.focal_px() *
                                         std::abs(baseline.cross(now).normalized().dot(next)));
    if (pace > kLeastCrossingPx)
      planes_.emplace_back(pace, Planes{line_of(now), line_of(next), dot.late});
  }
  std::ranges::sort(planes_, std::greater{}, &std::pair<float, Planes>::first);
  // Spread over the faster half, as the very fastest are all on one limb.
  const std::size_t stride = std::max<std::size_t>(1, planes_.size() / (2 * kVotersPerImage));
  const std::size_t kept = std::min(planes_.size(), kVotersPerImage);
  for (std::size_t i = 1; i < kept; ++i) planes_[i] = planes_[i * stride];
  planes_.resize(kept);
}

std::ptrdiff_t OffsetVote::poll(const Planes& planes, double time, const ImageTracks& second) {
  std::ptrdiff_t work = 1;
  voters_ += 1;
  const DotImage* old = nullptr;
  for (const DotImage& young : second.images()) {
    work += std::ssize(young.dots);
    std::swap(old_sides_, young_sides_);
    // One more, for those that come from no dot.
    young_sides_.resize(young.dots.size() + 1);
    young_sides_[0] = 0;
    static_assert(PixelIndex::kNone == -1);
    for (std::size_t i = 0; i < young.dots.size(); ++i) {
      const Dot& dot = young.dots[i];
      const float after = young_sides_[i + 1] = distance_to_line(planes.now, dot.pixel);
      const float before = old == nullptr ? 0 : old_sides_[dot.before + 1];
      // Few cross, so this one branch is well predicted.
      if (!(before * after < 0) || !dot.firm) continue;
      const Pixel& from = old->dots[dot.before].pixel;
      const auto gap = static_cast<float>(young.time - old->time);
      const float share = before / (before - after);
      const float lag =
          distance_to_line(planes.next, from + (share + 1 / gap) * (dot.pixel - from));
      if (std::abs(lag) > kPaceShare * std::abs(after - before) / gap + kPaceNoisePx) continue;
      const double bin =
          (time + planes.late - dot.late - old->time - share * gap - lowest_) / bin_frames_;
      if (bin >= 0 && bin < static_cast<double>(votes_.size())) {
        votes_[static_cast<int>(bin)][before < 0 ? 0 : 1] += 1;
      }
    }
    old = &young;
  }
  return work;
}

bool OffsetVote::count(const Side& first, const Side& second, std::ptrdiff_t work) {
  if (first.tracks.images().empty()) return true;
  while (work > 0) {
    if (!planes_.empty()) {
      work -= poll(planes_.back().second, planes_time_, second.tracks);
      planes_.pop_back();
      continue;
    }
    if (next_time_ > last_time_) return true;
    const std::size_t image = first.tracks.nearest_image(next_time_);
    next_time_ += stride_;
    if (voters_ == 0 || first.tracks.images()[image].time > planes_time_) {
      choose_planes(first, second, image);
    }
    work -= 20 * std::ssize(first.tracks.images()[image].dots);
  }
  return false;
}

std::optional<OffsetVote::Winner> OffsetVote::peak_of(std::ptrdiff_t bins,
                                                      double least_share) const {
  std::vector<Eigen::Array2i> sums(votes_.size() - bins + 1, Eigen::Array2i::Zero());
  for (std::ptrdiff_t bin = 0; bin < std::ssize(sums); ++bin) {
    for (std::ptrdiff_t i = 0; i < bins; ++i) sums[bin] += votes_[bin + i];
  }
  const auto both = [](const Eigen::Array2i& votes) { return votes.sum(); };
  const std::ptrdiff_t peak = std::ranges::max_element(sums, {}, both) - sums.begin();
  int rival = 0;
  std::array<std::ptrdiff_t, 2> peaks{peak, peak};
  for (std::ptrdiff_t bin = 0; bin < std::ssize(sums); ++bin) {
    if (std::abs(bin - peak) > 8 + 2 * bins) {
      rival = std::max(rival, sums[bin].sum());
      continue;
    }
    for (int way = 0; way < 2; ++way) {
      if (sums[bin][way] > sums[peaks[way]][way]) peaks[way] = bin;
    }
  }
  const double lead = sums[peak].sum() - rival;
  if (sums[peak].sum() < kLeastVotes || lead < least_share * voters_ || square(lead) < 9 * rival) {
    return std::nullopt;
  }
  // An error of calibration makes blobs that rise through their planes early, and those that fall
  // late.
  std::array<double, 2> offsets{lowest_, lowest_};
  for (int way = 0; way < 2; ++way) {
    const int votes = sums[peaks[way]][way];
    if (votes < kLeastVotes / 3) return std::nullopt;
    for (std::ptrdiff_t bin = peaks[way]; bin < peaks[way] + bins; ++bin) {
      offsets[way] += bin_frames_ * (static_cast<double>(bin) + 0.5) * votes_[bin][way] / votes;
    }
  }
  return Winner{(offsets[0] + offsets[1]) / 2, std::abs(offsets[0] - offsets[1]) / 4 +
                                                   bin_frames_ * static_cast<double>(bins - 3) / 4};
}

double OffsetVote::lead_at(double offset, double reach) const {
  constexpr double kSurroundings = 5;
  const auto within = [&](double frames) {
    const auto bin = [&](double at) {
      return std::lround(
          std::clamp((at - lowest_) / bin_frames_, 0.0, static_cast<double>(votes_.size())));
    };
    int sum = 0;
    for (auto i = bin(offset - frames), end = bin(offset + frames); i < end; ++i)
      sum += votes_[i].sum();
    return sum;
  };
  const int near = within(reach);
  return near - (within(kSurroundings * reach) - near) / (kSurroundings - 1);
}

std::optional<OffsetVote::Winner> OffsetVote::winner(double least_share) const {
  for (const std::ptrdiff_t bins : kPeakBins) {
    if (auto peak = peak_of(bins, least_share)) return peak;
  }
  return std::nullopt;
}

}  // namespace sinew::inline core
