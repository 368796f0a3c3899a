#pragma once

#include "core/label/search/body_matcher.hpp"
#include "core/track/point_tracks.hpp"

namespace sinew::inline core {

// Looks for a whole body, in any pose, among some points of one frame. It keeps that frame and
// works in short steps, which can be spread over the frames that follow.
class BodySearch {
 public:
  // Each `attempt` starts from another part of the body. The matcher must outlast the search.
  void begin(BodyMatcher& matcher, const PointTracks& tracks, std::vector<PointIndex> free,
             std::size_t attempt, std::size_t width);
  // To be called in each later frame.
  void follow(const PointTracks& tracks);

  Work step();
  bool done() const { return phase_ == Phase::kDone; }

  // Goes on from another actor's match to the same body.
  void resume(BodyMatcher& matcher, BodyMatch match);

  // The frame that is searched, and the best match to it. That has no labels if nothing was found.
  std::span<const Vec3> points() const { return points_; }
  const BodyMatch& match() const { return best_; }
  // How many of the free points are on or near the matched body, but have no name.
  std::size_t unexplained() const;
  // The labels, carried along the points' tracks to the present frame.
  Labels present_labels() const;

 private:
  enum class Phase : std::uint8_t { kBeam, kPose, kMend, kDone };

  void pose_answer(const Labels& labels);
  void mend_part(const RelabelGroup& part);
  Phase after_poses();

  Phase phase_ = Phase::kDone;
  BodyMatcher* matcher_ = nullptr;
  std::vector<Vec3> points_;
  std::vector<PointIndex> free_;
  Labels present_;
  BeamSearch beam_;
  std::span<const Labels> answers_;
  // The answer or the part whose turn it is.
  std::size_t next_ = 0;
  BodyMatch best_;
};

// A body is found only with points for this share of its markers.
inline constexpr double kFoundShare = 0.6;

}  // namespace sinew::inline core
