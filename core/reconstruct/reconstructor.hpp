#pragma once

#include <vector>

#include "core/body/markers.hpp"
#include "core/camera/camera.hpp"
#include "core/camera/centroids.hpp"
#include "core/reconstruct/match.hpp"

namespace sinew {

struct ReconstructOptions {
  // Frames a second.
  double rate = 120;
  // How far a centroid may be from its point's image. Between these bounds the tolerance follows
  // the errors that the rig shows: a loose one breeds ghosts, and a tight one loses markers.
  double least_tolerance_px = 0.4;
  double most_tolerance_px = 4;
  // How far a known point may be from where it was expected. Farther, it is found anew.
  double follow_radius_m = 0.02;
};

// Finds the points in space that the cameras' centroids are images of, in the rig's frame.
//
// Each centroid serves one point, and better evidence chooses first: known points that three
// cameras see, new ones that three see, known ones that two see, and last those new pairs of rays
// that have no rival. So a ghost, which is made of other markers' rays, finds them taken.
class Reconstructor {
 public:
  explicit Reconstructor(const Rig& rig, const ReconstructOptions& options = {});

  // The result is valid until the next call.
  const PointFrame& reconstruct(const CentroidFrame& frame);

  // How many of a camera's centroids went into the last frame's points. One that is badly
  // calibrated has few.
  std::size_t centroids_used(std::size_t camera) const { return views_[camera].count_claimed(); }

 private:
  struct Track {
    Vec3 position;
    // Per frame.
    Vec3 velocity = Vec3::Zero();
  };
  // A place where a marker may be.
  struct Candidate {
    Vec3 position;
    std::size_t rays = 0;
    double error_px = 0;
    const Track* track = nullptr;
  };
  struct Found {
    Match match;
    const Track* track;
  };

  void find_points(const CentroidFrame& frame, double frames_passed);
  void propose(const Match& first_guess, const Track* track, std::vector<Candidate>& candidates);
  void propose_crossings(View& a, View& b);
  void search_free_sightings();
  void accept_best(std::span<Candidate> candidates, std::size_t least_rays);
  void accept_lone_pairs();
  void accept(const Match& match, const Track* track);
  double measured_noise_px();
  double tolerance_px() const;

  ReconstructOptions options_;
  std::vector<View> views_;
  std::vector<std::pair<std::size_t, std::size_t>> view_pairs_;
  std::size_t next_pair_ = 0;
  // The median reprojection error of late; absent until points have been seen.
  std::optional<double> noise_px_;
  std::vector<Track> tracks_;
  std::vector<Track> next_tracks_;
  std::vector<Candidate> followed_;
  std::vector<Candidate> fresh_;
  std::vector<Match> pairs_;
  std::vector<const Glimpse*> paired_;
  std::vector<Found> found_;
  std::vector<double> errors_;
  std::ptrdiff_t work_left_ = 0;
  PointFrame points_;
};

}  // namespace sinew
