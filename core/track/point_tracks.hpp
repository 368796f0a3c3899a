#pragma once

#include <span>
#include <vector>

#include "core/track/point_assignment.hpp"
#include "core/track/point_slabs.hpp"

namespace sinew::inline core {

// Follows points from frame to frame by their motion alone, whatever their names.
class PointTracks {
 public:
  struct Track {
    // In the frame before.
    PointIndex previous = kNoPoint;
    // No other point is near where its velocity pointed; and then, it is right there.
    bool unrivalled = false;
    bool sure = false;
    // How long ago it appeared, and how long it has lain at `rest`.
    double age_s = 0;
    double still_s = 0;
    Vec3 rest = Vec3::Zero();
    Vec3 velocity = Vec3::Zero();
    // How far off that may be, in metres a second.
    double speed_sigma = 0;
  };

  // Goes on to a frame that is `seconds` after the last.
  void advance(std::span<const Vec3> points, double seconds);
  // Ends every track.
  void cut();

  std::span<const Vec3> points() const { return points_; }
  const PointSlabs& slabs() const { return slabs_; }
  const Track& operator[](PointIndex point) const { return tracks_[point]; }
  // What has become of a point of the frame before.
  PointIndex successor(PointIndex previous) const {
    return previous == kNoPoint ? kNoPoint : successors_[previous];
  }

  // For when the body shows better than the motion which point continues which.
  void relink(PointIndex previous, PointIndex point);

 private:
  // Where a track is expected, and the squared distances from there of the two nearest points.
  struct Forecast {
    Vec3 place;
    double nearest;
    double second;
  };

  void forecast(PointIndex previous);
  void link(PointIndex previous, PointIndex point);
  void guess_velocity(PointIndex point);

  double seconds_ = 0;
  std::vector<Vec3> points_, old_points_;
  std::vector<Track> tracks_, old_tracks_;
  std::vector<Forecast> forecasts_;
  std::vector<PointIndex> successors_;
  PointSlabs slabs_;
  PointAssignment assignment_;
};

}  // namespace sinew::inline core
