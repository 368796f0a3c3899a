#include "core/reconstruct/reconstructor.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "core/reconstruct/bumps/stage_watch.hpp"
#include "core/reconstruct/camera_array.hpp"
#include "core/reconstruct/timing/image_counter.hpp"

namespace sinew::inline core {
namespace {

constexpr CameraArray::Reach kLiveReach{1, 40'000};
// In frames. Paths are carried this far past their last image rather than wait a frame more.
constexpr double kCarriedPast = 0.1;
// The lag changes by this much in a frame, so that the points do not jerk, unless it is too short
// by the second.
constexpr double kLagSlew = 0.02;
constexpr double kLagJump = 0.25;
constexpr double kLagMemoryS = 1;
// A stamp that differs by more from its frame's index is of a clock that was set anew.
constexpr double kFarthestFromIndex = 4;
constexpr double kOwnRateSigma = 0.3;
constexpr float kMostSpareSlackPx = 1.5;

// Where a camera's own count of its images stands.
struct LiveCount {
  ImageCounter counter;
  // The frames from one of its images to the next.
  double period = 1;
  std::optional<std::int64_t> index;
  double time = 0;
};

}  // namespace

class Reconstructor::State {
 public:
  State(const Rig& rig, const ReconstructOptions& options)
      : cameras(rig, options, kLiveReach), watch(rig, options.rate), rate_(options.rate) {
    start_counts();
  }

  void process(const CentroidFrame& frame) {
    const bool is_cut = frame.stamp.cut || (last_time_ && frame.stamp.index <= points.stamp.index);
    if (is_cut || frame.rates != own_rates_) {
      own_rates_ = frame.rates;
      cameras.cut();
      start_counts();
      last_time_.reset();
    }
    points.stamp = frame.stamp;
    for (std::size_t camera = 0; camera < counts_.size(); ++camera) add_image(frame, camera);
    follow_lag();
    const double time = static_cast<double>(frame.stamp.index) - lag_;
    // When the lag has just grown, the points wait for time to catch up with them.
    is_new = time > last_time_.value_or(time - 1) + 0.25;
    if (!is_new) return;
    last_time_ = time;
    cameras.reconstruct(time);
    points.points.clear();
    for (const FoundPoint* point : cameras.points())
      points.points.push_back(point->match.position());
    notices.assign(cameras.notices().begin(), cameras.notices().end());
    watch.observe(cameras, notices);
    find_spare_rays();
  }

  double delay_s() const { return std::max(0.0, lag_ - first_behind_) / rate_; }

  CameraArray cameras;
  StageWatch watch;
  PointFrame points;
  std::vector<SightRay> spare_rays;
  std::vector<Notice> notices;
  bool is_new = false;

 private:
  void start_counts() {
    counts_.clear();
    for (std::size_t camera = 0; camera < cameras.rig().cameras.size(); ++camera) {
      const double period = own_rates_.empty() ? 1 : rate_ / own_rates_.at(camera);
      const bool is_own = std::abs(period - 1) > 0.02;
      if (is_own && !cameras.clocks().is_free_running()) cameras.start_free_running(kOwnRateSigma);
      counts_.push_back({ImageCounter(is_own ? rate_ / period : rate_), is_own ? period : 1});
    }
  }

  void find_spare_rays() {
    spare_rays.clear();
    for (std::size_t camera = 0; camera < counts_.size(); ++camera) {
      const View& view = cameras.view(camera);
      if (view.left_out || !cameras.watch().is_sound(camera)) continue;
      for (const Observation& seen : view.observations()) {
        if (seen.is_free() && !seen.covered && !seen.clutter && seen.slack_px < kMostSpareSlackPx)
          spare_rays.push_back({view.position(), seen.ray});
      }
    }
    if (spare_rays.size() > kMostSpareRays) spare_rays.clear();
  }

  void add_image(const CentroidFrame& frame, std::size_t camera) {
    const bool has_stamps = !frame.times_s.empty();
    LiveCount& count = counts_[camera];
    if (has_stamps && !frame.times_s[camera]) return;
    const ClockFilter& clocks = cameras.clocks();
    const std::int64_t index = frame.stamp.index;
    const auto by_index = static_cast<double>(index - count.index.value_or(index));
    const auto periods =
        std::llround(count.period == 1 ? by_index : std::max(by_index / count.period, 1.0));
    const double by_stamp = has_stamps ? count.period * static_cast<double>(count.counter.step(
                                                            *frame.times_s[camera], periods))
                                       : by_index;
    // While no marker shows how a camera drifts, its own count would wander off without bound.
    const bool counts_itself = clocks.is_free_running() && clocks.variance(camera) < 1 &&
                               std::abs(by_stamp - by_index) <= kFarthestFromIndex;
    count.time = count.index ? count.time + (counts_itself ? by_stamp : by_index)
                             : static_cast<double>(index);
    count.index = index;
    cameras.add_image(camera, count.time, frame.cameras[camera]);

    const double behind = static_cast<double>(index) - count.time - clocks.offset(camera);
    if (camera == 0) first_behind_ = behind;
    // A slower camera's next image is a while off, and a rolling shutter's first row is early.
    const double early = rate_ * cameras.rig().cameras[camera].readout_s.lpNorm<1>() / 4;
    farthest_behind_[0] =
        std::max(farthest_behind_[0], behind + std::max(count.period - 1, 0.0) + early);
  }

  // Whole frames, so that the points are of the first camera's instants.
  void follow_lag() {
    const double needed = std::max(farthest_behind_[0], farthest_behind_[1]);
    if (needed == kNothing) return;
    if (needed - kCarriedPast > wanted_lag_ || needed < wanted_lag_ - 1 + kCarriedPast / 2) {
      wanted_lag_ = std::ceil(needed - kCarriedPast);
    }
    const bool jumps = needed > lag_ + kLagJump || lag_ > wanted_lag_ + 1.5;
    lag_ = jumps ? wanted_lag_ : std::clamp(wanted_lag_, lag_ - kLagSlew, lag_ + kLagSlew);
    if (++frames_remembered_ < kLagMemoryS * rate_ / 2) return;
    frames_remembered_ = 0;
    farthest_behind_ = {kNothing, farthest_behind_[0]};
  }

  static constexpr double kNothing = -1e18;

  double rate_;
  std::vector<double> own_rates_;
  std::vector<LiveCount> counts_;
  std::optional<double> last_time_;
  // All in frames behind the frame's index: the points, the first camera's image, and the oldest
  // image of this stretch of frames and of the one before.
  double lag_ = 0;
  double wanted_lag_ = 0;
  double first_behind_ = 0;
  std::array<double, 2> farthest_behind_{kNothing, kNothing};
  double frames_remembered_ = 0;
};

Reconstructor::Reconstructor(const Rig& rig, const ReconstructOptions& options)
    : state_(std::make_unique<State>(rig, options)) {}
Reconstructor::~Reconstructor() = default;
Reconstructor::Reconstructor(Reconstructor&&) noexcept = default;
Reconstructor& Reconstructor::operator=(Reconstructor&&) noexcept = default;

const PointFrame& Reconstructor::reconstruct(const CentroidFrame& frame) {
  const std::size_t count = rig().cameras.size();
  if (frame.cameras.size() != count || (!frame.times_s.empty() && frame.times_s.size() != count)) {
    throw std::invalid_argument("a frame of centroids must have one list for each camera");
  }
  state_->process(frame);
  return state_->points;
}

std::span<const std::size_t> Reconstructor::trajectories() const {
  return state_->cameras.trajectories();
}

std::span<const Notice> Reconstructor::notices() const {
  return state_->is_new ? std::span<const Notice>(state_->notices) : std::span<const Notice>{};
}

std::span<const SightRay> Reconstructor::spare_rays() const { return state_->spare_rays; }

const Rig& Reconstructor::rig() const { return state_->cameras.rig(); }

double Reconstructor::delay_s() const { return state_->delay_s(); }

std::size_t Reconstructor::centroids_used(std::size_t camera) const {
  return std::ranges::count_if(
      state_->cameras.view(camera).observations(),
      [](const Observation& observation) { return !observation.is_free(); });
}

}  // namespace sinew::inline core
