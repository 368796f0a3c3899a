#pragma once

#include "core/label/body_match.hpp"
#include "core/label/point_tracks.hpp"

namespace sinew {

// What earlier frames say about one marker of an actor who is being followed.
class MarkerHistory {
 public:
  // It has a new point, which was this much less likely than its fit makes it look.
  void arrive(double debt);
  // Each takes in one frame. `miss` is from the marker's place to its point, in the bone's frame.
  void see(const Vec3& miss, double cost, double seconds);
  void miss(double seconds);
  // Where the pose has it, whether seen or not.
  void move(const Vec3& place, double seconds);

  // From its place on the bone to where skin has lately held it, in the bone's frame.
  const Vec3& skin() const { return skin_; }
  // From 0 to 1: how long its last point has fitted well.
  double trust() const { return trust_; }

  // What is left of that debt. It is paid off by fitting well.
  double debt() const { return debt_; }

  // These are costs like MissCost's, for a frame that is `seconds` after the last taken in.
  // Of saying that its last point was not this marker.
  double hold() const;
  // Of giving it this point, having none: the point was there beside it, or lay while it moved.
  double objection(const PointTracks::Track& track, double seconds) const;
  // Of turning up this far from its place, with the pose bent to suit. The freer a marker is to be
  // anywhere, the less it means that some point fits.
  double surprise(double squared_distance, const MissCost& cost) const;
  // How far it may well have gone from its place while hidden.
  double roam_m() const;

 private:
  Vec3 skin_ = Vec3::Zero();
  double trust_ = 0;
  double debt_ = 0;
  double hidden_s_ = 0;
  // It has been near `rest_` for this long, having come from elsewhere or not.
  Vec3 rest_ = Vec3::Zero();
  double still_s_ = 0;

  bool has_moved_ = false;
};

}  // namespace sinew
