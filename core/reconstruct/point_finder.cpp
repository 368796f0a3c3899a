#include "core/reconstruct/point_finder.hpp"

#include <algorithm>
#include <cmath>

#include "core/math/vectorised.hpp"

namespace sinew::inline core {
namespace {

// The tolerance, in median errors.
constexpr double kToleranceInMedians = 7;
// The share of a frame's median error that goes into the running one, and the points it is of.
constexpr double kNoiseGain = 0.2;
constexpr std::size_t kNoisePoints = 16;
constexpr double kLeastNoisePx = 0.01;
// So many rays do not meet by chance, and need not wait for their rivals.
constexpr std::size_t kSureRays = 5;
// The search for new points stops here for this frame, however cluttered the images are. The unit
// is one test of two rays; looking for a point in one view costs about twenty.
constexpr std::ptrdiff_t kSearchWork = 2'000'000;
constexpr std::ptrdiff_t kLookUpWork = 20;
// A marker is on something, so there are others this near it.
constexpr double kCompanyM = 0.4;

bool is_seed(const Observation& observation) {
  return observation.is_free() && !observation.covered;
}

std::ptrdiff_t count_uncovered(const Match& match) {
  return std::ranges::count_if(match.rays(),
                               [](const auto& ray) { return !ray.observation->covered; });
}

bool is_all_free(const Match& match) {
  return std::ranges::all_of(match.rays(),
                             [](const auto& ray) { return ray.observation->is_free(); });
}

}  // namespace

PointFinder::PointFinder(std::size_t cameras, double least_tolerance_px, double most_tolerance_px)
    : least_tolerance_px_(least_tolerance_px),
      most_tolerance_px_(most_tolerance_px),
      seeds_(cameras) {
  // Neighbours first: they share the most markers.
  for (std::size_t apart = 1; apart < cameras; ++apart) {
    for (std::size_t a = 0; a + apart < cameras; ++a) view_pairs_.emplace_back(a, a + apart);
  }
}

double PointFinder::tolerance_px() const {
  if (!noise_px_) return most_tolerance_px_;
  return std::clamp(kToleranceInMedians * *noise_px_, least_tolerance_px_, most_tolerance_px_);
}

// It stays spare until pool_used_ counts it.
FoundPoint& PointFinder::spare() {
  if (pool_used_ == pool_.size()) pool_.emplace_back();
  FoundPoint& point = pool_[pool_used_];
  point.expected.reset();
  point.velocity.reset();
  return point;
}

bool PointFinder::match_at(Match& match, const Vec3& position, double tolerances) {
  match.gather(views_, position, tolerances * tolerance_px());
  return match.settle(tolerance_px());
}

void PointFinder::accept(FoundPoint& point) {
  vectorised([&] {
    auto ray = point.match.rays().begin();
    for (std::size_t camera = 0; camera < views_.size(); ++camera) {
      if (ray != point.match.rays().end() && ray->camera == camera) {
        (ray++)->observation->owner = static_cast<int>(found_.size());
      } else {
        views_[camera].cover(point.match.position());
      }
    }
    found_.push_back(&point);
  });
}

void PointFinder::follow_expected() {
  for (std::size_t i = 0; i < expected_.size(); ++i) {
    FoundPoint& point = spare();
    Match& match = point.match;
    match.gather(views_, expected_[i].position, tolerance_px(), expected_[i].radius_m);
    const std::size_t gathered = match.rays().size();
    if (!match.settle(tolerance_px())) continue;
    // Where a wrong observation was the nearest, the right one may be beside it.
    const bool is_doubtful = match.rays().size() < std::min(gathered, kSureRays + 1);
    if (is_doubtful && !match_at(match, match.position(), 1.5)) continue;
    point.expected = i;
    followed_.push_back(&point);
    pool_used_ += 1;
  }
  std::ranges::sort(followed_, {}, [](const FoundPoint* point) {
    return point->match.strain() - 2.0 * static_cast<double>(point->match.rays().size());
  });
}

// A hidden marker's search may end on its neighbour. The point is then whose was expected nearer.
// False if the point that took its rays is another.
bool PointFinder::contest(const FoundPoint& loser) {
  constexpr double kSamePointM = 0.004;
  for (const Match::Ray& ray : loser.match.rays()) {
    if (ray.observation->is_free()) continue;
    FoundPoint& winner = *found_[ray.observation->owner];
    const Vec3& position = winner.match.position();
    if ((position - loser.match.position()).norm() > kSamePointM) continue;
    const auto residual = [&](std::size_t i) { return (expected_[i].position - position).norm(); };
    if (!winner.expected || residual(*loser.expected) < residual(*winner.expected)) {
      winner.expected = loser.expected;
    }
    return true;
  }
  return false;
}

void PointFinder::accept_followed(std::size_t least_rays) {
  for (FoundPoint*& point : followed_) {
    if (point == nullptr || point->match.rays().size() < least_rays) continue;
    Match& match = point->match;
    bool is_sound =
        is_all_free(match) || (!contest(*point) && match_at(match, match.position(), 1.5));
    if (is_sound && match.rays().size() < least_rays) continue;
    is_sound =
        is_sound && count_uncovered(match) > 0 &&
        (match.rays().size() > 2 || expected_[*point->expected].proven || is_likely_pair(match));
    if (is_sound) accept(*point);
    point = nullptr;
  }
}

void PointFinder::search_pair(std::size_t a, std::size_t b) {
  const Vec3& from_a = views_[a].position();
  const Vec3& from_b = views_[b].position();
  const Vec3 baseline = (from_b - from_a).normalized();
  const double tolerance = tolerance_px();
  const double per_px_a = 1 / views_[a].focal_px();
  const double per_px_b = 1 / views_[b].focal_px();
  for (const Observation* in_a : seeds_[a]) {
    if (work_left_ < 0) return;
    work_left_ -= std::ssize(seeds_[b]);
    const Vec3 plane_normal = baseline.cross(in_a->ray).normalized();
    const double angle = (tolerance + in_a->slack_px) * per_px_a + tolerance * per_px_b;
    for (const Observation* in_b : seeds_[b]) {
      if (std::abs(plane_normal.dot(in_b->ray)) > angle + in_b->slack_px * per_px_b) continue;
      const std::optional<Vec3> point = crossing(from_a, in_a->ray, from_b, in_b->ray);
      if (!point) continue;
      work_left_ -= kLookUpWork * std::ssize(views_);
      Match& match = spare().match;
      if (match_at(match, *point, 2 + (in_a->slack_px + in_b->slack_px) / (2 * tolerance))) {
        leads_.push_back({match.position(), match.rays().size(), match.strain()});
      }
    }
  }
}

void PointFinder::search_free_glimpses() {
  for (std::size_t camera = 0; camera < views_.size(); ++camera) {
    seeds_[camera].clear();
    if (views_[camera].left_out) continue;
    for (const Observation& observation : views_[camera].observations()) {
      if (is_seed(observation)) seeds_[camera].push_back(&observation);
    }
  }
  work_left_ = kSearchWork;
  for (std::size_t done = 0; done < view_pairs_.size() && work_left_ >= 0; ++done) {
    const auto [a, b] = view_pairs_[next_pair_];
    next_pair_ = next_pair_ + 1 < view_pairs_.size() ? next_pair_ + 1 : 0;
    if (seeds_[a].empty() || seeds_[b].empty()) continue;
    const std::size_t leads_before = leads_.size();
    const std::size_t found_before = found_.size();
    search_pair(a, b);
    accept_leads(std::span(leads_).subspan(leads_before), kSureRays);
    if (found_.size() == found_before) continue;
    for (std::vector<const Observation*>& seeds : seeds_) {
      std::erase_if(seeds, [](const Observation* observation) { return !is_seed(*observation); });
    }
  }
}

// Each is matched again when its turn comes, as those before it may have taken its rays.
void PointFinder::accept_leads(std::span<Lead> leads, std::size_t least_rays) {
  std::ranges::sort(leads, [](const Lead& a, const Lead& b) {
    return std::tie(b.rays, a.strain) < std::tie(a.rays, b.strain);
  });
  for (Lead& lead : leads) {
    if (lead.rays < least_rays) break;
    FoundPoint& point = spare();
    lead.rays = match_at(point.match, lead.position, 1.5) ? point.match.rays().size() : 0;
    if (lead.rays < least_rays || count_uncovered(point.match) < 2) continue;
    pool_used_ += 1;
    accept(point);
    lead.rays = 0;
  }
}

// Something must explain why the other cameras that face it do not see it.
bool PointFinder::is_likely_pair(const Match& match) const {
  const auto faces_it = [&](const View& view) {
    return !view.left_out && !view.observations().empty() && view.image_of(match.position());
  };
  std::size_t company = 0;
  std::size_t resting = 0;
  const bool is_fixed =
      match.rays()[0].observation->clutter && match.rays()[1].observation->clutter;
  for (const FoundPoint* other : found_) {
    if ((other->match.position() - match.position()).squaredNorm() > square(kCompanyM)) continue;
    if (!is_fixed) return true;
    company += 1;
    resting += other->expected && expected_[*other->expected].resting ? 1 : 0;
  }
  // What never moves may be a marker on someone who stands still.
  if (is_fixed) return views_.size() < 3 || (company >= 2 && resting == company);
  return std::ranges::count_if(views_, faces_it) < 5;
}

// Any two markers in one plane with two cameras make such a pair, so it must have no other reading.
void PointFinder::accept_lone_pairs() {
  pairs_.clear();
  paired_.clear();
  for (const Lead& lead : leads_) {
    FoundPoint& point = spare();
    if (lead.rays == 0 || !match_at(point.match, lead.position, 1)) continue;
    const auto rays = point.match.rays();
    const auto is_same = [&](const FoundPoint* other) {
      return std::ranges::equal(rays, other->match.rays(), {}, &Match::Ray::observation,
                                &Match::Ray::observation);
    };
    if (count_uncovered(point.match) < 2 ||
        rays[0].observation->clutter != rays[1].observation->clutter ||
        !is_likely_pair(point.match) || std::ranges::any_of(pairs_, is_same)) {
      continue;
    }
    pool_used_ += 1;
    pairs_.push_back(&point);
    for (const Match::Ray& ray : rays) paired_.push_back(ray.observation);
  }
  std::ranges::sort(paired_);
  const auto has_rival = [&](const Match::Ray& ray) {
    return std::ranges::equal_range(paired_, ray.observation).size() > 1;
  };
  for (FoundPoint* point : pairs_) {
    if (std::ranges::none_of(point->match.rays(), has_rival)) accept(*point);
  }
}

void PointFinder::find_once() {
  pool_used_ = 0;
  found_.clear();
  followed_.clear();
  leads_.clear();
  follow_expected();
  accept_followed(3);
  search_free_glimpses();
  accept_leads(leads_, 3);
  accept_followed(2);
  accept_lone_pairs();
}

double PointFinder::measured_noise_px() {
  errors_.clear();
  // Pairs that met by chance would widen the tolerance, and so breed more.
  const auto is_proven = [&](const FoundPoint* point) {
    return point->match.rays().size() > 2 ||
           (point->expected && expected_[*point->expected].proven);
  };
  const std::size_t proven = std::ranges::count_if(found_, is_proven);
  const bool takes_all = 4 * proven < found_.size();
  const std::size_t stride = 1 + (takes_all ? found_.size() : proven) / kNoisePoints;
  for (std::size_t i = 0, count = 0; i < found_.size(); ++i) {
    if ((!takes_all && !is_proven(found_[i])) || count++ % stride != stride / 2) continue;
    const auto rays = found_[i]->match.rays();
    // The fit has absorbed three of the rays' two errors each.
    const double measurements = 2.0 * static_cast<double>(rays.size());
    const double unabsorbed = std::sqrt(measurements / (measurements - 3));
    for (const Match::Ray& ray : rays) errors_.push_back(unabsorbed * ray.residual_px.norm());
  }
  const auto middle = errors_.begin() + std::ssize(errors_) / 2;
  std::ranges::nth_element(errors_, middle);
  // A wide tolerance lets in wrong rays, which would keep it wide; the best rays show that it is.
  const auto fifth = errors_.begin() + std::ssize(errors_) / 5;
  const double median = *middle;
  std::nth_element(errors_.begin(), fifth, middle);
  return std::max(errors_.size() < 30 ? median : std::min(median, 2.5 * *fifth), kLeastNoisePx);
}

std::span<FoundPoint* const> PointFinder::find(std::span<View> views,
                                               std::span<const ExpectedPoint> expected) {
  views_ = views;
  expected_ = expected;
  find_once();
  if (found_.empty()) {
    noise_px_.reset();
  } else if (noise_px_) {
    *noise_px_ += kNoiseGain * (measured_noise_px() - *noise_px_);
  } else {
    // That was with the loosest tolerance, which only served to find the right one.
    noise_px_ = measured_noise_px();
    for (View& view : views) view.prepare();
    find_once();
  }
  for (FoundPoint* point : found_) point->match.polish(*noise_px_);
  return found_;
}

}  // namespace sinew::inline core
