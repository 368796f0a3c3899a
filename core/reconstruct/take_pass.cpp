#include "core/reconstruct/take_pass.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "core/math/statistics.hpp"
#include "core/reconstruct/camera_array.hpp"

namespace sinew::inline core {
namespace {

constexpr CameraArray::Reach kOfflineReach{6, 2'000'000};
// Once the starts are known, a far offset could only be another repetition of the motion.
constexpr CameraArray::Reach kLinedUpReach{0.3, 2'000'000};
constexpr std::size_t kImagesAhead = 3;
// In frames: how well an offset must be known to be noted.
constexpr double kKnownOffset = 0.2;
constexpr double kPlannedOffset = 0.03;

std::size_t frames_in_pass(const Timetable& times) {
  constexpr double kLongestGaps = 100'000;
  std::vector<double> ends{-1, -1};
  double longest = 0;
  double images = 0;
  for (const std::vector<double>& camera : times) {
    if (camera.empty()) continue;
    ends.push_back(camera.back());
    // A camera's drift must not add a frame.
    const auto count = static_cast<double>(camera.size());
    const double span = camera.back() - camera.front() + 1;
    longest = std::max(longest, span < 1.001 * count + 0.5 ? count : span);
    images += count;
  }
  std::ranges::sort(ends, std::greater{});
  const double frames = std::round(
      std::max(times[0].empty() ? 0 : times[0].back() + 1, std::min(longest, ends[1] + 1)));
  if (frames > 10 * images + kLongestGaps) {
    throw std::invalid_argument("the time stamps leap so far that most frames would have no image");
  }
  return static_cast<std::size_t>(frames);
}

class PassRunner {
 public:
  PassRunner(const Rig& rig, const StoredFootage& footage, const TakePlan& plan,
             const ReconstructOptions& options)
      : footage_(footage),
        plan_(plan),
        rate_(options.rate),
        cameras_(rig, options, plan.is_lined_up ? kLinedUpReach : kOfflineReach),
        next_images_(rig.cameras.size()) {
    if (plan.free_running) cameras_.start_free_running(kPlannedOffset);
    if (plan.shares_shutter) cameras_.keep_shared_shutter();
    pass_.points.cameras.resize(rig.cameras.size());
    pass_.offsets.resize(rig.cameras.size());
  }

  void reconstruct(double time) {
    for (; next_move_ < plan_.moves.size(); ++next_move_) {
      const CameraMove& move = plan_.moves[next_move_];
      if (move.time >= time) break;
      cameras_.set_pose(move.camera, move.camera_from_world);
    }
    for (std::size_t camera = 0; camera < next_images_.size(); ++camera) feed(camera, time);
    cameras_.reconstruct(time);

    for (std::size_t i = 0; i < cameras_.points().size(); ++i) {
      const Match& match = cameras_.points()[i]->match;
      samples_.emplace_back(cameras_.trajectories()[i], match.position());
      for (const Match::Ray& ray : match.rays()) {
        pass_.points.cameras[ray.camera].blobs_used += 1;
        pass_.points.cameras[ray.camera].error_px += ray.residual_px.norm();
      }
    }
    frame_ends_.push_back(samples_.size());
    if (cameras_.noise_px()) noises_px_.push_back(static_cast<float>(*cameras_.noise_px()));
    for (const Notice& notice : cameras_.notices()) {
      pass_.points.notices.emplace_back(time / rate_, notice);
    }
    for (std::size_t camera = 0; camera < next_images_.size(); ++camera) note(camera, time);
  }

  TakePass finish() && {
    TakePoints& points = pass_.points;
    points.take = take();
    points.rig = cameras_.rig();
    points.free_running = cameras_.clocks().is_free_running();
    points.error_px = median(std::move(noises_px_));
    for (std::size_t camera = 0; camera < points.cameras.size(); ++camera) {
      points.cameras[camera].error_px /= std::max<double>(points.cameras[camera].blobs_used, 1);
      std::ranges::copy(cameras_.moves(camera), std::back_inserter(pass_.new_moves));
    }
    return std::move(pass_);
  }

 private:
  void feed(std::size_t camera, double time) {
    const std::vector<double>& times = plan_.times[camera];
    const double own_time = time - cameras_.clocks().offset(camera);
    for (std::size_t& next = next_images_[camera];
         next < times.size() && (next < kImagesAhead || times[next - kImagesAhead] <= own_time);
         ++next) {
      const std::span<const Centroid> centroids = footage_.centroids(camera, next);
      pass_.points.cameras[camera].blobs += centroids.size();
      pass_.points.cameras[camera].streaks += std::ranges::count_if(centroids, is_streak);
      cameras_.add_image(camera, times[next], centroids);
    }
  }

  void note(std::size_t camera, double time) {
    const View& view = cameras_.view(camera);
    TakePoints::CameraFigures& figures = pass_.points.cameras[camera];
    figures.frames_left_out += view.left_out ? 1 : 0;
    figures.observations += view.observations().size();
    figures.moving_blobs +=
        std::ranges::count_if(view.observations(), [](const Observation& observation) {
          return !observation.is_free() || !observation.clutter;
        });
    std::vector<OffsetReading>& readings = pass_.offsets[camera];
    if (cameras_.has_reset_clocks()) readings.clear();
    const ClockFilter& clocks = cameras_.clocks();
    const CameraWatch& watch = cameras_.watch();
    const double variance = clocks.variance(camera);
    const bool is_known = clocks.is_free_running() && variance < square(kKnownOffset);
    // A camera that shared the shutter until it slipped was right until then.
    const bool was_known = !clocks.is_free_running() && cameras_.is_in_step();
    if (frame_ends_.size() % 2 == 0 && (is_known || was_known) && !view.left_out &&
        watch.last_agreement(camera) > 0.7 * watch.usual_agreement()) {
      readings.push_back({time - clocks.offset(camera), clocks.offset(camera),
                          is_known ? variance : square(kKnownOffset)});
    }
  }

  MarkerTake take() const {
    MarkerTake take{.rate = rate_, .frame_count = frame_ends_.size()};
    for (const auto& [column, position] : samples_) {
      if (column >= take.names.size()) take.names.resize(column + 1);
    }
    take.samples.resize(take.frame_count * take.names.size());
    std::size_t at = 0;
    for (std::size_t frame = 0; frame < take.frame_count; ++frame) {
      for (; at < frame_ends_[frame]; ++at)
        take.at(frame, samples_[at].first) = samples_[at].second;
    }
    return take;
  }

  const StoredFootage& footage_;
  const TakePlan& plan_;
  double rate_;
  CameraArray cameras_;
  std::vector<std::size_t> next_images_;
  std::size_t next_move_ = 0;
  // Each with its column.
  std::deque<std::pair<std::size_t, Vec3>> samples_;
  std::vector<std::size_t> frame_ends_;
  std::vector<float> noises_px_;
  TakePass pass_;
};

}  // namespace

TakePass run_pass(const Rig& rig, const StoredFootage& footage, const TakePlan& plan,
                  const ReconstructOptions& options, const std::function<void(double)>& progress) {
  const std::size_t frames = frames_in_pass(plan.times);
  PassRunner runner(rig, footage, plan, options);
  for (std::size_t frame = 0; frame < frames; ++frame) {
    if (frame % 256 == 0) progress(static_cast<double>(frame) / static_cast<double>(frames));
    runner.reconstruct(static_cast<double>(frame));
  }
  return std::move(runner).finish();
}

}  // namespace sinew::inline core
