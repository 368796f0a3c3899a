#pragma once

#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "core/reconstruct/match.hpp"

namespace sinew::inline core {

// Where a known marker should be.
struct ExpectedPoint {
  Vec3 position = Vec3::Zero();
  double radius_m = 0;
  // Three cameras have agreed on it.
  bool proven = false;
  bool resting = false;
};

struct FoundPoint {
  Match match;
  // Which of the expected points it is, if any.
  std::optional<std::size_t> expected;
  // In metres a frame, once its trajectory is known.
  std::optional<Vec3> velocity;
};

// Finds the points in space that the observations of one instant are images of.
//
// Each observation serves one point, and better evidence chooses first: known points that three
// cameras see, new ones that three see, known ones that two see, and last those new pairs of rays
// that have no rival. So a ghost, which is made of other markers' rays, finds them taken.
class PointFinder {
 public:
  // How far a centroid may be from its point's image. Between these bounds the tolerance follows
  // the errors that the rig shows: a loose one breeds ghosts, and a tight one loses markers.
  PointFinder(std::size_t cameras, double least_tolerance_px, double most_tolerance_px);

  // Sets the owner of each observation to its place in the result, which is valid until the next
  // call.
  std::span<FoundPoint* const> find(std::span<View> views, std::span<const ExpectedPoint> expected);

  double tolerance_px() const;
  // The median reprojection error of late; absent until points have been seen.
  std::optional<double> noise_px() const { return noise_px_; }

 private:
  // A place where a new marker may be.
  struct Lead {
    Vec3 position;
    std::size_t rays = 0;
    double strain = 0;
  };

  void find_once();
  FoundPoint& spare();
  bool match_at(Match& match, const Vec3& position, double tolerances);
  void accept(FoundPoint& point);
  void follow_expected();
  void accept_followed(std::size_t least_rays);
  bool contest(const FoundPoint& loser);
  void search_pair(std::size_t a, std::size_t b);
  void search_free_glimpses();
  void accept_leads(std::span<Lead> leads, std::size_t least_rays);
  bool is_likely_pair(const Match& match) const;
  void accept_lone_pairs();
  double measured_noise_px();

  double least_tolerance_px_;
  double most_tolerance_px_;
  std::optional<double> noise_px_;
  std::vector<std::pair<std::size_t, std::size_t>> view_pairs_;
  std::size_t next_pair_ = 0;
  std::ptrdiff_t work_left_ = 0;

  // Of the current call.
  std::span<View> views_;
  std::span<const ExpectedPoint> expected_;
  // Matches keep their memory from frame to frame.
  std::deque<FoundPoint> pool_;
  std::size_t pool_used_ = 0;
  std::vector<FoundPoint*> followed_;
  std::vector<FoundPoint*> pairs_;
  std::vector<FoundPoint*> found_;
  // For each view, the observations that may start a point.
  std::vector<std::vector<const Observation*>> seeds_;
  std::vector<Lead> leads_;
  std::vector<const Observation*> paired_;
  std::vector<double> errors_;
};

}  // namespace sinew::inline core
