#pragma once

#include "core/label/search/body_match.hpp"
#include "core/track/point_tracks.hpp"

namespace sinew::inline core {

// What earlier frames say about one marker of an actor who is being followed.
class MarkerHistory {
 public:
  struct Sighting {
    // From the marker's place to its point, in the bone's frame, and what that costs.
    Vec3 residual;
    double cost;
    // The point, in the frame of the bone that its limb hangs from.
    Vec3 on_base;
    // Whether the marker that it is most closely tied to has a point. If not, any point fits.
    bool witnessed;
  };

  // It has a new point, which was this much less likely than its fit makes it look.
  void arrive(double debt);
  // Each takes in one frame.
  void see(const Sighting& sighting, double seconds);
  void residual(double seconds);
  // Where the pose has it, whether seen or not.
  void move(const Vec3& place, double seconds);

  // From its place on the bone to where skin has lately held it, in the bone's frame.
  const Vec3& skin() const { return skin_; }
  // From 0 to 1: how long its last point has fitted well.
  double trust() const { return trust_; }
  // What is left of its debt, which is paid off by fitting well.
  double debt() const { return debt_; }
  // How far it may well have gone since it last had a point beyond doubt.
  double roam_m() const;

  // These three are costs like ResidualCost's.
  // Of saying that its last point was not this marker.
  double hold() const;
  // Of giving it this point, `seconds` after the last frame: the point was there beside it, or has
  // lain while the marker moved.
  double objection(const PointTracks::Track& track, double seconds) const;
  // Of turning up at a point, with the pose bent to suit. The freer a marker is to be anywhere, the
  // less it means that some point fits. `squared_residual` is from where the pose expected it.
  double surprise(const Vec3& on_base, std::optional<double> squared_residual,
                  const ResidualCost& cost) const;

 private:
  Vec3 skin_ = Vec3::Zero();
  double trust_ = 0;
  double debt_ = 0;
  double hidden_s_ = 0;
  // Where it last was beyond doubt, as in Sighting::on_base, and how long ago.
  std::optional<Vec3> home_;
  double away_s_ = 0;
  // It has been near `rest_` for this long, having come from elsewhere or not.
  Vec3 rest_ = Vec3::Zero();
  double still_s_ = 0;
  bool has_moved_ = false;
};

}  // namespace sinew::inline core
