#pragma once

#include <functional>
#include <utility>

#include "core/label/search/beam_search.hpp"
#include "core/label/search/chain_fit.hpp"
#include "core/track/point_assignment.hpp"

namespace sinew::inline core {

// Fits poses to labels and labels to poses, within one frame. The plan must outlast it.
class BodyMatcher {
 public:
  // What other labels cost beyond their fit, as for contradicting earlier frames.
  using Surcharge = std::function<double(const Labels&)>;

  enum class Effort : std::uint8_t { kQuick, kThorough };

  explicit BodyMatcher(const BodyPlan& plan);

  const BodyPlan& plan() const { return *plan_; }
  const ResidualCost& residual_cost() const { return residual_cost_; }
  void set_residual_scale(double scale_m) { residual_cost_ = ResidualCost(scale_m); }
  // Each marker's place on its bone, at first as the actor has it.
  std::vector<Vec3>& offsets() { return offsets_; }
  const std::vector<Vec3>& offsets() const { return offsets_; }
  // What has been spent since the last call.
  Work take_work() { return std::exchange(work_, 0); }

  // Each fits the pose to the labels: from close by, from far off, and from no pose at all.
  void follow(std::span<const Vec3> points, BodyMatch& match);
  void reach(std::span<const Vec3> points, BodyMatch& match);
  void find_pose(std::span<const Vec3> points, BodyMatch& match);

  // Gives these markers the free points that are where the pose puts them. Returns whether any
  // label has changed; the pose is then yet to be fitted.
  bool settle(const MarkerList& markers, std::span<const Vec3> points,
              std::span<const PointIndex> free, BodyMatch& match);

  // Looks for better labels or a better pose for a part, among the free points. Returns by how much
  // improved() is better than `match`, or 0 if nothing is. The part is also tried without each of
  // the `suspects`.
  double improve(const RelabelGroup& part, std::span<const Vec3> points,
                 std::span<const PointIndex> free, const BodyMatch& match, Effort effort,
                 const Surcharge& surcharge = {}, const MarkerList& suspects = {});
  const BodyMatch& improved() const { return improved_; }

  // Of the residuals, the hidden markers and how unusual the pose is.
  double cost(const BodyMatch& match) const { return chain_cost(plan_->whole, match); }

 private:
  double chain_cost(const BodyChain& chain, const BodyMatch& match) const;
  double part_cost(const RelabelGroup& part, const BodyMatch& match) const;
  void score(const MarkerList& markers, std::span<const Vec3> points, BodyMatch& match) const;
  void reach_limb(std::size_t limb, std::span<const Vec3> points, BodyMatch& match);
  void restart_limb(std::size_t limb, std::span<const Vec3> points, BodyMatch& match);
  void pose_part(const RelabelGroup& part, std::span<const Vec3> points, const Labels& posed,
                 BodyMatch& match);

  const BodyPlan* plan_;
  ResidualCost residual_cost_;
  std::vector<Vec3> offsets_;
  ChainFit whole_;
  std::vector<ChainFit> limbs_;
  BeamSearch beam_;
  PointAssignment assignment_;
  BodyMatch trial_, restarted_, improved_;
  Labels unsettled_;
  Work work_ = 0;
};

}  // namespace sinew::inline core
