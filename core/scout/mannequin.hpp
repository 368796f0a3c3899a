#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "core/scout/set_layout.hpp"
#include "core/solve/tree_solver.hpp"

namespace sinew {

// The trunk, the head, and from kFirstLimb on the legs and the arms, the left before the right.
using BodyPart = std::size_t;
inline constexpr BodyPart kTrunkPart = 0;
inline constexpr BodyPart kHeadPart = 1;
inline constexpr BodyPart kFirstLimb = 2;
inline constexpr std::size_t kBodyParts = 6;

// The joint that a part hangs from, on human_figure().
JointIndex root_of(BodyPart part);
BodyPart part_of(JointIndex joint);

// For each of a set's sites, the column that is taken for it.
using SiteColumns = std::vector<std::optional<std::size_t>>;

// One way to see a marker set in some frames.
struct Sighting {
  // Against human_figure().
  double size = 1;
  SiteColumns columns;
  // One per frame, of human_figure() among the points divided by `size`.
  std::vector<Pose> poses;
  // The log of the odds that these columns are the set's markers, and not there by chance.
  double score = 0;
};

// human_figure() wearing a marker set, to be posed among trajectories that have no names.
class Mannequin {
 public:
  // `likely_size` is that at which the points would be as close together as markers usually are.
  Mannequin(const SetLayout& layout, MarkerTake frames, double likely_size);

  const SetLayout& layout() const { return layout_; }
  const MarkerTake& frames() const { return frames_; }
  double likely_size() const { return likely_size_; }
  const std::vector<std::size_t>& sites_of(BodyPart part) const { return sites_of_[part]; }
  const Vec3& at_rest(std::size_t site) const { return at_rest_[site]; }

  // Where that frame shows the site's column, divided by the size.
  Sample point(const Sighting& sighting, std::size_t frame, std::size_t site) const;

  // Draws one frame's pose toward its columns. Misses count as if divided by `leeway`.
  void follow(const Sighting& sighting, std::size_t frame, Pose& pose, int steps, double leeway);
  // The same for every frame.
  void follow(Sighting& sighting, int steps, double leeway);

  // Gives these sites the columns that suit the poses best. One that another site has is taken from
  // it if that gains more than it loses.
  void match(Sighting& sighting, std::span<const std::size_t> sites, double leeway);
  void match_all(Sighting& sighting, double leeway) { match(sighting, all_sites_, leeway); }

  // Takes a step toward the size that suits the poses best.
  void resize(Sighting& sighting);

  // Each part's share of one frame's score.
  std::array<double, kBodyParts> part_scores(const Sighting& sighting, std::size_t frame,
                                             const Pose& pose, double leeway = 1);
  void score(Sighting& sighting, double leeway = 1);

 private:
  // From the site to the point, in the bone's frame and in units of the site's slack.
  Vec3 miss(std::size_t site, const Placement& bone, const Vec3& point) const;
  double size_cost(double size) const;

  const SetLayout& layout_;
  MarkerTake frames_;
  double likely_size_;
  TreeSolver tree_;
  std::vector<Placement> world_;
  std::vector<std::size_t> all_sites_;
  std::array<std::vector<std::size_t>, kBodyParts> sites_of_;
  std::vector<Vec3> at_rest_;
  // Per site: what it gains by a column in its very place. Per column: the frames that show it.
  std::vector<double> rewards_, frames_seen_;
  // The score of a sighting with no columns, whose markers have all been left off.
  double bare_score_ = 0;
};

}  // namespace sinew
