#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "core/detect/set_layout.hpp"
#include "core/ik/terms.hpp"

namespace sinew::inline core {

// For each of a set's sites, the column that is taken for it.
using SiteColumns = std::vector<std::optional<std::size_t>>;

// One way to see a marker set in some frames.
struct Sighting {
  // Against the template.
  double size = 1;
  SiteColumns columns;
  // One per frame, of the template among the points divided by `size`.
  std::vector<Pose> poses;
  // The log of the odds that these columns are the set's markers, and not there by chance.
  double score = 0;
};

// A set's sites toward the points that are taken for them, each within its own slack.
struct SiteTerm {
  std::span<const Site> sites;
  std::span<const Sample> seen;
  // Residuals count as if divided by this.
  double leeway = 1;

  double add_to(TreeSolver& solver, const Pose& pose) const;
};

// A template wearing a marker set, to be posed among trajectories that have no names.
class SetModel {
 public:
  // `likely_size` is that at which the points would be as close together as markers usually are.
  SetModel(const SetLayout& layout, MarkerTake frames, double likely_size);

  const SetLayout& layout() const { return layout_; }
  const Skeleton& skeleton() const { return layout_.skeleton; }
  const std::vector<BodyPart>& parts() const { return template_of(skeleton()).parts; }
  const MarkerTake& frames() const { return frames_; }
  double likely_size() const { return likely_size_; }
  const std::vector<std::size_t>& sites_of(std::size_t part) const { return sites_of_[part]; }
  std::vector<std::size_t> sites_off_limbs() const;
  // Each part but the trunk with its twin, in the order to look for them: the head, legs, arms.
  std::vector<std::pair<std::size_t, std::size_t>> part_pairs() const;
  const Vec3& at_rest(std::size_t site) const { return at_rest_[site]; }

  // Where that frame shows the site's column, divided by the size.
  Sample point(const Sighting& sighting, std::size_t frame, std::size_t site) const;

  // The same for every site. It is valid until the next call.
  std::span<const Sample> points(const Sighting& sighting, std::size_t frame);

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
  std::vector<double> part_scores(const Sighting& sighting, std::size_t frame, const Pose& pose,
                                  double leeway = 1);
  void score(Sighting& sighting, double leeway = 1);

 private:
  double size_cost(double size) const;

  const SetLayout& layout_;
  MarkerTake frames_;
  double likely_size_;
  TreeSolver tree_;
  std::vector<Placement> world_;
  std::vector<Sample> seen_;
  std::vector<std::size_t> all_sites_;
  std::vector<std::vector<std::size_t>> sites_of_;
  std::vector<Vec3> at_rest_;
  // Per site: what it gains by a column in its very place. Per column: the frames that show it.
  std::vector<double> rewards_, frames_seen_;
  // The score of a sighting with no columns, whose markers have all been left off.
  double bare_score_ = 0;
};

}  // namespace sinew::inline core
