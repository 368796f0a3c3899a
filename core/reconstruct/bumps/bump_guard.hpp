#pragma once

#include <optional>
#include <vector>

#include "core/reconstruct/bumps/camera_reposer.hpp"
#include "core/reconstruct/bumps/camera_watch.hpp"

namespace sinew::inline core {

// A camera was found in a new pose. Times are in frames.
struct CameraMove {
  std::size_t camera = 0;
  // When it last agreed in its old pose; absent if it never did.
  std::optional<double> time;
  // When it was in use again.
  double mended_time = 0;
  Rigid3 old_camera_from_world;
  Rigid3 camera_from_world;

  double rotation() const {
    return old_camera_from_world.rotation.angularDistance(camera_from_world.rotation);
  }
  double shift_m() const {
    return (camera_from_world * old_camera_from_world.inverse()).translation.norm();
  }
};

// Looks after one camera. If it disagrees with the others it is left out, and taken back when it
// agrees again, in its old pose or in one that is found for it. If it only agrees less well than
// they do, it stays in use, and is moved if a clearly better pose is found.
class BumpGuard {
 public:
  struct Frame {
    double time = 0;
    std::span<FoundPoint* const> points;
    double noise_px = 0;
    double tolerance_px = 0;
    // No other camera that is in use has a larger bias.
    bool has_worst_bias = false;
    // Enough others are in use, and agree, to judge it by.
    bool can_be_judged = false;
    bool is_free_running = false;
    // Otherwise, what it disagrees in may well be the time.
    bool was_in_step = false;
  };
  struct Correction {
    // The last of moves() is new. Its pose is refined for a while.
    bool moved = false;
    // What its offset lacks.
    double lateness = 0;
  };

  BumpGuard(std::size_t camera, double rate) : camera_(camera), rate_(rate) {}

  Correction step(const Frame& frame, View& view, const CameraWatch& watch);
  // What has been gathered no longer holds, as after a change of the camera's offset.
  void start_over();

  const std::vector<CameraMove>& moves() const { return moves_; }
  // It disagrees, and no cause has been found.
  bool is_suspect() const { return mender_ && !is_refining_; }
  double left_out_since() const { return left_out_since_; }

 private:
  void suspect(const Frame& frame, const View& view);
  Correction adopt(const Frame& frame, View& view);
  void judge(const Frame& frame, View& view, const CameraWatch& watch);
  bool is_better(const Frame& frame, const CameraWatch& watch) const;

  std::size_t camera_;
  double rate_;
  std::optional<double> agreed_time_;
  double frames_disagreeing_ = 0;
  double suspect_since_ = 0;
  double left_out_since_ = 0;
  std::optional<CameraReposer> mender_;
  // The mender works on until then, unless the camera is left out; and rests until then.
  double mend_until_ = 0;
  std::optional<double> rest_until_;
  bool is_refining_ = false;
  std::vector<CameraMove> moves_;
};

}  // namespace sinew::inline core
