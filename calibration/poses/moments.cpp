#include "calibration/poses/moments.hpp"

#include <algorithm>

namespace sinew::calibration {
namespace {

// The observations of one point, and their rays.
class RayBundle {
 public:
  explicit RayBundle(const Setup& setup) : setup_(&setup) {}

  void add(std::size_t camera, const Vec2& pixel) {
    const CameraEstimate& station = (*setup_)[camera];
    seen_.emplace_back(&station, pixel);
    lines_.push_back({station.position(), station.ray(pixel)});
  }

  std::optional<Vec3> point(double tolerance_px) const {
    std::optional<Vec3> best = meeting_point(lines_);
    if (!best || lines_.size() == 2 || agreeing(*best, tolerance_px).size() == lines_.size()) {
      return best;
    }
    // Each ray with a few others is enough to hit on a sound pair.
    double least = cost(*best, tolerance_px);
    for (std::size_t step = 1; step <= std::min<std::size_t>(3, lines_.size() / 2); ++step) {
      for (std::size_t i = 0; i < lines_.size(); ++i) {
        const auto guess = meeting_point(std::array{lines_[i], lines_[(i + step) % lines_.size()]});
        const double its_cost = guess ? cost(*guess, tolerance_px) : INFINITY;
        if (its_cost >= least) continue;
        least = its_cost;
        best = guess;
      }
    }
    return meeting_point(agreeing(*best, tolerance_px)).value_or(*best);
  }

  double cost(const Vec3& point, double tolerance_px) const {
    double sum = 0;
    for (const auto& [station, pixel] : seen_) {
      sum += square(std::min(station->error_px(pixel, point), tolerance_px));
    }
    return sum;
  }

 private:
  std::vector<SightLine> agreeing(const Vec3& point, double tolerance_px) const {
    std::vector<SightLine> lines;
    for (std::size_t i = 0; i < seen_.size(); ++i) {
      if (seen_[i].first->error_px(seen_[i].second, point) < tolerance_px) {
        lines.push_back(lines_[i]);
      }
    }
    return lines;
  }

  const Setup* setup_;
  std::vector<std::pair<const CameraEstimate*, Vec2>> seen_;
  std::vector<SightLine> lines_;
};

using Glimpses = std::vector<std::optional<ImagePoint>>;

// A rolling shutter exposes each point at the time of its row.
Glimpses glimpses_of(const CameraEstimate& camera, const TargetTrack& track, double time_s) {
  const double stamp_s = camera.clock.reading(time_s);
  Glimpses glimpses = glimpses_at(track, stamp_s);
  for (std::size_t point = 0; point < glimpses.size() && !camera.readout_s.isZero(); ++point) {
    for (int round = 0; round < 2 && glimpses[point]; ++round) {
      const Glimpses then = glimpses_at(
          track, stamp_s - camera.readout_s.dot(camera.lens.from_middle(glimpses[point]->pixel)));
      glimpses[point] = then.empty() ? std::nullopt : then[point];
    }
  }
  return glimpses;
}

// Turns a view of a reversible target round, if it then agrees better with the first camera's.
void match_way(const Setup& setup, const Moment& moment, std::size_t camera, Glimpses& glimpses) {
  constexpr double kAnyErrorPx = 1000;
  const auto cost = [&] {
    double sum = 0;
    for (const Observation& first : moment.observations) {
      if (first.camera != moment.observations.front().camera) break;
      if (!glimpses[first.point]) continue;
      RayBundle pair(setup);
      pair.add(first.camera, first.glimpse.pixel);
      pair.add(camera, glimpses[first.point]->pixel);
      if (const auto point = pair.point(kAnyErrorPx)) sum += pair.cost(*point, kAnyErrorPx);
    }
    return sum;
  };
  const double as_it_is = cost();
  std::ranges::reverse(glimpses);
  if (cost() >= as_it_is) std::ranges::reverse(glimpses);
}

// How far the inner markers lie toward the last one, in all.
double lopsidedness(std::span<const Vec3> points) {
  double sum = 0;
  for (const Vec3& point : points) {
    sum += (point - points.front()).norm() - (point - points.back()).norm();
  }
  return sum;
}

// In space, unlike in an image, even a small asymmetry tells a wand's ends apart.
void orient_wand(const Target& wand, Moment& moment) {
  std::vector<Vec3> points;
  for (const std::optional<Vec3>& point : moment.points) {
    if (!point) return;
    points.push_back(*point);
  }
  if ((lopsidedness(points) > 1e-9) == (lopsidedness(wand.points) > 1e-9)) return;
  std::ranges::reverse(moment.points);
  for (Observation& seen : moment.observations) seen.point = points.size() - 1 - seen.point;
}

Moment moment_at(const Setup& setup, std::span<const TargetTrack> tracks, const Target& target,
                 double time_s, double tolerance_px) {
  Moment moment{time_s};
  std::vector<RayBundle> bundles(target.points.size(), RayBundle(setup));
  for (std::size_t camera = 0; camera < setup.size(); ++camera) {
    Glimpses glimpses = glimpses_of(setup[camera], tracks[camera], time_s);
    if (target.reversible && !glimpses.empty()) match_way(setup, moment, camera, glimpses);
    for (std::size_t point = 0; point < glimpses.size(); ++point) {
      if (!glimpses[point]) continue;
      moment.observations.push_back({camera, point, *glimpses[point]});
      bundles[point].add(camera, glimpses[point]->pixel);
    }
  }
  for (const RayBundle& bundle : bundles) moment.points.push_back(bundle.point(tolerance_px));
  for (Observation& seen : moment.observations) {
    if (const std::optional<Vec3>& point = moment.points[seen.point]) {
      seen.error_px = setup[seen.camera].error_px(seen.glimpse.pixel, *point);
    }
  }
  if (target.reversible && target.kind == TargetKind::kWand) orient_wand(target, moment);
  return moment;
}

// The times of all views, thinned to one for each period of the fastest camera.
std::vector<double> view_times(const Setup& setup, std::span<const TargetTrack> tracks) {
  std::vector<double> times;
  double period = INFINITY;
  for (std::size_t camera = 0; camera < setup.size(); ++camera) {
    const CameraClock& clock = setup[camera].clock;
    for (const TargetView& view : tracks[camera].views) {
      times.push_back((view.time_s - clock.offset_s) / (1 + clock.drift));
    }
    period = std::min(period, tracks[camera].period_s);
  }
  std::ranges::sort(times);
  std::vector<double> thinned;
  for (const double time : times) {
    if (thinned.empty() || time - thinned.back() > 0.85 * period) thinned.push_back(time);
  }
  return thinned;
}

}  // namespace

std::optional<Vec3> meeting_point(std::span<const SightLine> lines) {
  // Two lines at this angle give a determinant of twice its squared sine.
  constexpr double kLeastAngle = radians(1.5);
  if (lines.size() < 2) return std::nullopt;
  std::optional<Vec3> point;
  for (int pass = 0; pass < 2; ++pass) {
    Mat3 normal = Mat3::Zero();
    Vec3 gradient = Vec3::Zero();
    for (const auto& [origin, direction] : lines) {
      const double weight = point ? 1 / ((*point - origin).squaredNorm() + 1e-6) : 1;
      const Mat3 across = weight * (Mat3::Identity() - direction * direction.transpose());
      normal += across;
      gradient += across * origin;
    }
    if (!point && !(normal.determinant() > 2 * square(kLeastAngle))) return std::nullopt;
    point = normal.inverse() * gradient;
  }
  return point->allFinite() ? point : std::nullopt;
}

std::vector<double> shared_times(const Setup& setup, std::span<const TargetTrack> tracks,
                                 std::size_t per_camera) {
  std::vector<std::pair<double, std::vector<std::size_t>>> shared;
  std::vector<double> strides(setup.size());
  for (const double time : view_times(setup, tracks)) {
    std::vector<std::size_t> seeing;
    for (std::size_t camera = 0; camera < setup.size(); ++camera) {
      if (view_near(tracks[camera], setup[camera].clock.reading(time)) != nullptr) {
        seeing.push_back(camera);
      }
    }
    if (seeing.size() < 2) continue;
    for (const std::size_t camera : seeing) strides[camera] += 1.0 / per_camera;
    shared.emplace_back(time, std::move(seeing));
  }
  std::vector<double> times;
  std::vector<double> waited(setup.size());
  for (const auto& [time, seeing] : shared) {
    bool due = false;
    for (const std::size_t camera : seeing) {
      waited[camera] += 1;
      due = due || waited[camera] >= strides[camera];
    }
    if (!due) continue;
    times.push_back(time);
    for (const std::size_t camera : seeing) {
      waited[camera] = std::clamp(waited[camera] - strides[camera], 0.0, 1.0);
    }
  }
  return times;
}

std::vector<Moment> observe(const Setup& setup, std::span<const TargetTrack> tracks,
                            const Target& target, std::span<const double> times,
                            double tolerance_px) {
  std::vector<Moment> moments;
  moments.reserve(times.size());
  for (const double time : times) {
    moments.push_back(moment_at(setup, tracks, target, time, tolerance_px));
  }
  return moments;
}

}  // namespace sinew::calibration
