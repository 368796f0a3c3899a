#pragma once

#include "core/label/part_relabeller.hpp"

namespace sinew::inline core {

// Follows one actor from the frame in which they were found until they are lost. In each frame,
// every tracker takes each of the four steps before any takes the next, so that no actor has first
// pick of the points. The plan must outlast it.
class BodyTracker {
 public:
  // `actor` is the number that its claims carry. It claims the points of `labels`.
  BodyTracker(const BodyPlan& plan, int actor, Labels labels, SharedFrame& frame);

  // Poses the body on the points that continue its markers, and claims those beyond doubt.
  void carry(SharedFrame& frame);
  // Asks for points for its other markers, and takes what the assignment gave them.
  void ask(const SharedFrame& frame, PointAssignment& assignment);
  void take(const Labels& assigned, SharedFrame& frame);
  void mend(SharedFrame& frame);
  // Learns from the frame. Returns false if the actor is lost.
  bool finish(const SharedFrame& frame);

  // Gives up its points.
  void release(SharedFrame& frame) const;

  const BodyMatch& match() const { return match_; }
  // How much speaks for a marker's name, up to 1; 0 if it is not to be given out.
  double confidence(std::size_t marker) const;
  // Points that moved away from their markers in this frame, as one does that falls off.
  const std::vector<PointIndex>& shed() const { return shed_; }
  double followed_s() const { return followed_s_; }
  // How far its markers have lately been from where the saved actor has them.
  double misfit_m() const;

 private:
  void predict(double seconds);
  void claim(SharedFrame& frame) const;
  void drop_taken(const SharedFrame& frame);
  void note_arrivals(const SharedFrame& frame);
  void learn(std::size_t marker, double largest_correction_m, const SharedFrame& frame);
  double leash_m() const;

  int actor_;
  BodyMatcher matcher_;
  PartRelabeller mender_;
  BodyMatch match_;
  std::vector<MarkerHistory> histories_;
  // The labels of the frame before, and the points that their tracks have led to.
  Labels before_, carried_;
  Pose pose_before_;
  // Where the pose had each marker when it was fitted to the carried points alone.
  std::vector<Vec3> expected_;
  // Per second: the root's motion, and each joint's rotation.
  Vec3 velocity_ = Vec3::Zero();
  std::vector<Vec3> rotations_;
  // The markers that have asked for a point, and the first one's number in the assignment.
  MarkerList asking_;
  std::size_t first_claimant_ = 0;
  std::vector<PointIndex> shed_;
  double usual_residual_m_ = 0;
  double followed_s_ = 0;
  // For how long too few markers have had a point.
  double faint_s_ = 0;
};

}  // namespace sinew::inline core
