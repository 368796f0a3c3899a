#include "core/reconstruct/reconstructor.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace sinew {
namespace {

// The tolerance, in median errors.
constexpr double kToleranceInMedians = 7;
// The share of a frame's median error that goes into the running one.
constexpr double kNoiseGain = 0.2;
// So many rays do not meet by chance, and need not wait for their rivals.
constexpr std::size_t kSureRays = 5;
// The search for new points stops here for this frame, however cluttered the images are. The unit
// is one test of two rays; looking for a point in one view costs about twenty.
constexpr std::ptrdiff_t kSearchWork = 4'000'000;
constexpr std::ptrdiff_t kLookUpWork = 20;

}  // namespace

Reconstructor::Reconstructor(const Rig& rig, const ReconstructOptions& options)
    : options_(options), views_(rig.cameras.begin(), rig.cameras.end()) {
  // Neighbours first: they share the most markers.
  for (std::size_t apart = 1; apart < views_.size(); ++apart) {
    for (std::size_t a = 0; a + apart < views_.size(); ++a) view_pairs_.emplace_back(a, a + apart);
  }
}

double Reconstructor::tolerance_px() const {
  if (!noise_px_) return options_.most_tolerance_px;
  return std::clamp(kToleranceInMedians * *noise_px_, options_.least_tolerance_px,
                    options_.most_tolerance_px);
}

void Reconstructor::propose(const Match& first_guess, const Track* track,
                            std::vector<Candidate>& candidates) {
  Match match = first_guess;
  if (!match.settle(tolerance_px())) return;
  candidates.push_back({match.position(), match.rays().size(), match.worst_error_px(), track});
}

void Reconstructor::propose_crossings(View& a, View& b) {
  const Vec3 baseline = (b.position() - a.position()).normalized();
  const double tolerance = tolerance_px();
  const double tolerance_angle = tolerance / a.focal_px() + tolerance / b.focal_px();
  for (Glimpse& in_a : a.sightings()) {
    if (in_a.claimed || work_left_ < 0) continue;
    work_left_ -= std::ssize(b.sightings());
    const Vec3 plane_normal = baseline.cross(in_a.ray).normalized();
    for (Glimpse& in_b : b.sightings()) {
      if (in_b.claimed || std::abs(plane_normal.dot(in_b.ray)) > tolerance_angle) continue;
      if (const auto point = crossing({&a, &in_a}, {&b, &in_b})) {
        work_left_ -= kLookUpWork * std::ssize(views_);
        propose(Match(views_, *point, 2 * tolerance), nullptr, fresh_);
      }
    }
  }
}

void Reconstructor::search_free_sightings() {
  work_left_ = kSearchWork;
  for (std::size_t done = 0; done < view_pairs_.size() && work_left_ >= 0; ++done) {
    const auto [a, b] = view_pairs_[next_pair_];
    next_pair_ = (next_pair_ + 1) % view_pairs_.size();
    const std::size_t before = fresh_.size();
    propose_crossings(views_[a], views_[b]);
    accept_best(std::span(fresh_).subspan(before), kSureRays);
  }
}

void Reconstructor::accept(const Match& match, const Track* track) {
  for (const Match::Ray& ray : match.rays()) ray.sighting->claimed = true;
  for (View& view : views_) view.cover(match.position());
  found_.push_back({match, track});
}

// Each is matched again when its turn comes, as those before it may have taken its rays.
void Reconstructor::accept_best(std::span<Candidate> candidates, std::size_t least_rays) {
  std::ranges::sort(candidates, [](const Candidate& a, const Candidate& b) {
    return std::tie(b.rays, a.error_px) < std::tie(a.rays, b.error_px);
  });
  for (Candidate& candidate : candidates) {
    if (candidate.rays < least_rays) break;
    Match match(views_, candidate.position, 1.5 * tolerance_px());
    if (match.rays().size() < least_rays || !match.settle(tolerance_px()) ||
        match.rays().size() < least_rays) {
      continue;
    }
    accept(match, candidate.track);
    candidate.rays = 0;
  }
}

// Any two markers in one plane with two cameras make such a pair, so it must have no other reading.
void Reconstructor::accept_lone_pairs() {
  pairs_.clear();
  paired_.clear();
  for (const Candidate& candidate : fresh_) {
    if (candidate.rays == 0) continue;
    Match match(views_, candidate.position, tolerance_px());
    const auto is_explained = [](const Match::Ray& ray) {
      return ray.sighting->points_on_blob > 0;
    };
    if (!match.settle(tolerance_px()) || std::ranges::any_of(match.rays(), is_explained)) continue;
    pairs_.push_back(match);
    for (const Match::Ray& ray : match.rays()) paired_.push_back(ray.sighting);
  }
  std::ranges::sort(paired_);
  const auto has_rival = [&](const Match::Ray& ray) {
    return std::ranges::equal_range(paired_, ray.sighting).size() > 1;
  };
  for (const Match& match : pairs_) {
    if (std::ranges::none_of(match.rays(), has_rival)) accept(match, nullptr);
  }
}

void Reconstructor::find_points(const CentroidFrame& frame, double frames_passed) {
  for (std::size_t i = 0; i < views_.size(); ++i) views_[i].load(frame.cameras[i]);
  found_.clear();
  followed_.clear();
  fresh_.clear();
  for (const Track& track : tracks_) {
    const Vec3 expected = track.position + frames_passed * track.velocity;
    propose(Match(views_, expected, tolerance_px(), options_.follow_radius_m), &track, followed_);
  }
  accept_best(followed_, 3);
  search_free_sightings();
  accept_best(fresh_, 3);
  accept_best(followed_, 2);
  accept_lone_pairs();
}

double Reconstructor::measured_noise_px() {
  errors_.clear();
  for (const Found& found : found_) {
    // The fit has absorbed three of the rays' two errors each.
    const double measurements = 2.0 * found.match.rays().size();
    const double unabsorbed = std::sqrt(measurements / (measurements - 3));
    for (const Match::Ray& ray : found.match.rays()) {
      errors_.push_back(unabsorbed * found.match.error_px(ray));
    }
  }
  const auto middle = errors_.begin() + std::ssize(errors_) / 2;
  std::ranges::nth_element(errors_, middle);
  return *middle;
}

const PointFrame& Reconstructor::reconstruct(const CentroidFrame& frame) {
  if (frame.cameras.size() != views_.size()) {
    throw std::invalid_argument("a frame of centroids must have one list for each camera");
  }
  const auto frames_passed = static_cast<double>(frame.stamp.index - points_.stamp.index);
  if (frame.stamp.cut || frames_passed <= 0) tracks_.clear();

  find_points(frame, frames_passed);
  if (found_.empty()) {
    noise_px_.reset();
  } else if (noise_px_) {
    *noise_px_ += kNoiseGain * (measured_noise_px() - *noise_px_);
  } else {
    // That was with the loosest tolerance, which only served to find the right one.
    noise_px_ = measured_noise_px();
    find_points(frame, frames_passed);
  }

  points_.stamp = frame.stamp;
  points_.points.clear();
  next_tracks_.clear();
  for (auto& [match, track] : found_) {
    match.polish(tolerance_px() / kToleranceInMedians);
    points_.points.push_back(match.position());
    next_tracks_.push_back({match.position()});
    if (track != nullptr) {
      next_tracks_.back().velocity = (match.position() - track->position) / frames_passed;
    }
  }
  std::swap(tracks_, next_tracks_);
  return points_;
}

}  // namespace sinew
