#pragma once

#include <span>
#include <vector>

#include "core/reconstruct/bumps/rig_notices.hpp"
#include "core/reconstruct/clutter.hpp"
#include "core/reconstruct/options.hpp"
#include "core/reconstruct/timing/offset_search.hpp"
#include "core/reconstruct/trajectories.hpp"

namespace sinew::inline core {

// A rig's cameras at work: takes each one's images, gives the points of any instant, and learns
// from those when the cameras expose and whether they are still in their places. Live and offline
// work differ only in how they feed it. Times are in frames.
class CameraArray {
 public:
  // How far and how hard it looks for cameras that are out of step.
  struct Reach {
    double seconds = 0;
    // Blobs looked at in a frame.
    std::ptrdiff_t work = 0;
  };

  CameraArray(const Rig& rig, const ReconstructOptions& options, const Reach& reach);

  // `time` is by the camera's own count; clocks().offset() takes it to the common time.
  void add_image(std::size_t camera, double time, std::span<const Centroid> centroids);
  // Instants must follow one another, unless cut() is called between them.
  void reconstruct(double time);
  // Forgets the images and the points, but not what it knows of the cameras.
  void cut();

  // Of the last instant.
  std::span<FoundPoint* const> points() const { return points_; }
  std::span<const std::size_t> trajectories() const { return numbers_; }
  const View& view(std::size_t camera) const { return views_[camera]; }
  const CameraWatch& watch() const { return watch_; }
  std::optional<double> noise_px() const { return finder_.noise_px(); }
  std::span<const Notice> notices() const { return notices_.notices(); }
  // No camera can be out by as much as a frame.
  bool is_in_step() const { return search_.is_done(); }
  // An offset was found that had never been known, so those before were wrong.
  bool has_reset_clocks() const { return has_reset_clocks_; }

  const Rig& rig() const { return rig_; }
  void set_pose(std::size_t camera, const Rigid3& camera_from_world);
  std::span<const CameraMove> moves(std::size_t camera) const { return guards_[camera].moves(); }
  const ClockFilter& clocks() const { return clocks_; }
  void start_free_running(double sigma) { clocks_.start_free_running(sigma); }
  // The offsets stay 0, unless a vote finds one.
  void keep_shared_shutter() { learns_time_ = false; }

 private:
  std::size_t best_camera(std::size_t other_than) const;
  void shift_clocks(const ClockShift& shift);
  void guard_cameras(double time, double noise_px);
  void check_offsets();

  Rig rig_;
  double rate_;
  std::vector<ImageTracks> tracks_;
  std::vector<View> views_;
  std::vector<Clutter> clutter_;
  std::vector<BumpGuard> guards_;
  PointFinder finder_;
  Trajectories trajectories_;
  ClockFilter clocks_;
  OffsetSearch search_;
  CameraWatch watch_;
  RigNotices notices_;
  bool learns_time_ = true;
  bool has_reset_clocks_ = false;
  std::optional<double> last_time_;
  double frames_unfit_ = 0;
  std::span<FoundPoint* const> points_;
  std::span<const std::size_t> numbers_;
};

}  // namespace sinew::inline core
