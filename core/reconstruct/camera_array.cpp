#include "core/reconstruct/camera_array.hpp"

#include <algorithm>

#include "core/reconstruct/timing/resample.hpp"

namespace sinew::inline core {
namespace {

constexpr double kLeastImagesKept = 32;
constexpr double kMostImagesKept = 4000;
// While the rig is unfit, all offsets are checked this often.
constexpr double kRecheckS = 3;
// In frames, of a lateness that was found together with a pose.
constexpr double kLatenessSigma = 0.15;

}  // namespace

CameraArray::CameraArray(const Rig& rig, const ReconstructOptions& options, const Reach& reach)
    : rig_(rig),
      rate_(options.rate),
      views_(rig.cameras.begin(), rig.cameras.end()),
      clutter_(views_.size()),
      finder_(views_.size(), options.least_tolerance_px, options.most_tolerance_px),
      trajectories_(rate_),
      clocks_(views_.size()),
      search_(views_.size(), rate_, reach.work),
      watch_(views_.size(), rate_),
      notices_(rig, rate_) {
  const double kept = std::clamp(reach.seconds * rate_, kLeastImagesKept, kMostImagesKept);
  for (const Camera& camera : rig.cameras) {
    guards_.emplace_back(tracks_.size(), rate_);
    tracks_.emplace_back(camera, rate_, static_cast<std::size_t>(kept));
  }
  // No two rows are exposed together, so every blob must be moved in time.
  if (has_rolling_shutter(rig)) clocks_.start_free_running(kLatenessSigma);
}

void CameraArray::add_image(std::size_t camera, double time, std::span<const Centroid> centroids) {
  tracks_[camera].add(time, centroids, clocks_.is_free_running() || !search_.is_done());
}

void CameraArray::cut() {
  for (ImageTracks& tracks : tracks_) tracks.clear();
  trajectories_.clear();
  last_time_.reset();
}

void CameraArray::set_pose(std::size_t camera, const Rigid3& camera_from_world) {
  views_[camera].set_pose(camera_from_world);
  views_[camera].left_out = false;
  rig_.cameras[camera].camera_from_world = camera_from_world;
  guards_[camera].start_over();
  watch_.forget(camera);
}

std::size_t CameraArray::best_camera(std::size_t other_than) const {
  std::size_t best = other_than == 0 ? 1 : 0;
  for (std::size_t camera = 0; camera < views_.size(); ++camera) {
    if (camera != other_than && watch_.agreement(camera) > watch_.agreement(best)) best = camera;
  }
  return best;
}

void CameraArray::shift_clocks(const ClockShift& shift) {
  clocks_.shift(shift);
  for (const std::size_t camera : shift.cameras) {
    watch_.forget(camera);
    has_reset_clocks_ = has_reset_clocks_ || !shift.slipped;
    if (shift.slipped && std::abs(shift.frames) > 0.6) notices_.slipped(camera, shift.frames);
  }
}

void CameraArray::guard_cameras(double time, double noise_px) {
  std::size_t agreeing = 0;
  std::size_t judged = 0;
  double worst_bias_px = 0;
  for (std::size_t camera = 0; camera < views_.size(); ++camera) {
    if (!watch_.has_evidence(camera)) continue;
    judged += 1;
    if (views_[camera].left_out) continue;
    agreeing += watch_.agreement(camera) > 0.5 ? 1 : 0;
    worst_bias_px = std::max(worst_bias_px, watch_.bias_px(camera));
  }
  const bool is_sound =
      agreeing >= 2 && 2 * agreeing >= judged && judged >= 3 && noise_px < kPoorErrorPx;
  for (std::size_t camera = 0; camera < views_.size(); ++camera) {
    View& view = views_[camera];
    BumpGuard& guard = guards_[camera];
    const bool was_suspect = guard.is_suspect();
    const BumpGuard::Correction cure = guard.step(
        {time, points_, noise_px, finder_.tolerance_px(), watch_.bias_px(camera) >= worst_bias_px,
         is_sound, clocks_.is_free_running(), search_.was_in_step(camera)},
        view, watch_);
    rig_.cameras[camera].camera_from_world = view.camera_from_world();
    if (cure.lateness != 0) {
      const bool slipped = !cure.moved && search_.was_in_step(camera);
      shift_clocks({camera, best_camera(camera), cure.lateness, kLatenessSigma, {camera}, slipped});
    }
    if (cure.moved) {
      watch_.forget(camera);
      notices_.moved(guard.moves().back());
    }
    if (view.left_out || (guard.is_suspect() && !was_suspect)) search_.suspect(camera);
    notices_.watch_camera(camera, view.left_out, time - guard.left_out_since());
  }
}

void CameraArray::check_offsets() {
  // With two cameras, or when many slip at once, none stands out as the one at fault.
  if (!notices_.is_rig_unfit()) {
    frames_unfit_ = 0;
  } else if (search_.is_done() && --frames_unfit_ < 0) {
    frames_unfit_ = kRecheckS * rate_;
    for (std::size_t camera = 0; camera < views_.size(); ++camera) search_.suspect(camera);
  }
  search_.learn(points_, watch_, finder_.tolerance_px());
  const std::optional<ClockShift> shift = search_.search(tracks_, views_, watch_, clocks_);
  if (!shift) return;
  shift_clocks(*shift);
  for (const std::size_t camera : shift->cameras) guards_[camera].start_over();
}

void CameraArray::reconstruct(double time) {
  notices_.clear();
  has_reset_clocks_ = false;
  clocks_.advance(time - last_time_.value_or(time));
  last_time_ = time;
  std::size_t with_images = 0;
  for (std::size_t camera = 0; camera < views_.size(); ++camera) {
    View& view = views_[camera];
    const double own_time = time - clocks_.offset(camera);
    resample(tracks_[camera], own_time, clocks_.sigma(camera), view.observations());
    view.prepare();
    clutter_[camera].mark(view);
    const std::deque<DotImage>& images = tracks_[camera].images();
    with_images +=
        !images.empty() && images.back().time > own_time - 2 * tracks_[camera].period() ? 1 : 0;
  }
  points_ = finder_.find(views_, trajectories_.expect(time));
  numbers_ = trajectories_.update(time, points_);
  for (std::size_t camera = 0; camera < views_.size(); ++camera) {
    clutter_[camera].learn(views_[camera], points_, time / rate_);
  }

  const double noise_px = finder_.noise_px().value_or(finder_.tolerance_px());
  if (learns_time_ || clocks_.is_free_running()) clocks_.learn(points_, noise_px, rate_);
  watch_.observe(views_, points_, noise_px, finder_.tolerance_px());
  guard_cameras(time, noise_px);
  notices_.watch_rig(watch_, finder_.noise_px(), with_images);
  check_offsets();
}

}  // namespace sinew::inline core
