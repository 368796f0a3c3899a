#include "core/detect/trunk_search.hpp"

#include <algorithm>

#include "core/body/skeleton_template.hpp"
#include "core/math/rotation.hpp"

namespace sinew::inline core {
namespace {

// Against the size that the points' spacing suggests, which also depends on the set.
constexpr double kSmallestTrunk = 0.5;
constexpr double kLargestTrunk = 1.7;
// The sides of a triangle of trunk markers differ from the body's by less than this factor.
constexpr double kOddestProportion = 1.35;
// How far a bent spine and an unusual build take a marker from its place on a rigid trunk.
constexpr double kRigidTrunkSlack = 0.055;
constexpr std::size_t kSettledTrunks = 24;

// Three of the trunk's sites: a left one, its right twin, and one at the trunk's other end.
using Tripod = std::array<std::size_t, 3>;

// The trunk at rest, scaled and moved onto three points.
struct RigidTrunk {
  double agreement = 0;
  double size = 1;
  Placement world_from_template;
};

Placement frame_of_triangle(const Vec3& left, const Vec3& right, const Vec3& far) {
  const Vec3 middle = (left + right) / 2;
  const Vec3 along = (far - middle).normalized();
  const Vec3 normal = along.cross(left - right).normalized();
  Placement frame{.position = (middle + far) / 2};
  frame.rotation << along, normal, along.cross(normal);
  return frame;
}

Tripod tripod_at(const SetModel& set_model, const std::array<Vec3, 3>& corners) {
  Tripod tripod{};
  std::ranges::transform(corners, tripod.begin(), [&](const Vec3& corner) {
    return std::ranges::min(set_model.sites_of(kTrunk), {}, [&](std::size_t s) {
      return (set_model.at_rest(s) - corner).norm() + 1 - set_model.layout().sites[s].worn;
    });
  });
  return tripod;
}

class TrunkSearch {
 public:
  TrunkSearch(const SetModel& set_model, const PairDistances& distances,
              const std::vector<std::size_t>& sites)
      : model_(set_model), distances_(distances), sites_(sites) {
    const std::span<const Sample> frame = set_model.frames().frame(0);
    for (std::size_t c = 0; c < frame.size(); ++c) {
      if (frame[c]) columns_.push_back(c);
    }
    points_ = seen_points(frame);
    coordinates_.resize(static_cast<Eigen::Index>(points_.size()), 3);
    for (std::size_t p = 0; p < points_.size(); ++p)
      coordinates_.row(static_cast<Eigen::Index>(p)) = points_[p].cast<float>();
  }

  void try_tripod(const Tripod& tripod) {
    const Vec3& left = model_.at_rest(tripod[0]);
    const Vec3& right = model_.at_rest(tripod[1]);
    const Vec3& far = model_.at_rest(tripod[2]);
    const Placement skeleton = frame_of_triangle(left, right, far);
    const Vec3 usual((left - right).norm(), (left - far).norm(), (right - far).norm());
    std::vector<Vec3> others;
    for (const std::size_t s : sites_) {
      if (std::ranges::count(tripod, s) == 0 && model_.layout().sites[s].worn > 0.5)
        others.push_back(skeleton.to_local(model_.at_rest(s)));
    }
    for (std::size_t a = 0; a < points_.size(); ++a) {
      for (std::size_t b = 0; b < points_.size(); ++b) {
        if (!could_span(a, b, usual[0])) continue;
        for (std::size_t c = 0; c < points_.size(); ++c) {
          if (could_span(a, c, usual[1]) && could_span(b, c, usual[2]))
            try_triangle({points_[a], points_[b], points_[c]}, usual, skeleton, others);
        }
      }
    }
  }

  const std::vector<RigidTrunk>& best() const { return best_; }

 private:
  bool could_span(std::size_t a, std::size_t b, double usual) const {
    const Spread& distance = distances_(columns_[a], columns_[b]);
    const double size = distance.mean() / usual / model_.likely_size();
    return size > kSmallestTrunk && size < kLargestTrunk &&
           distance.deviation() < 0.12 * distance.mean();
  }

  void try_triangle(const std::array<Vec3, 3>& corners, const Vec3& usual,
                    const Placement& skeleton, const std::vector<Vec3>& others) {
    const Vec3 sides((corners[0] - corners[1]).norm(), (corners[0] - corners[2]).norm(),
                     (corners[1] - corners[2]).norm());
    const Vec3 sizes = sides.cwiseQuotient(usual);
    if (sizes.maxCoeff() >= kOddestProportion * sizes.minCoeff()) return;
    const double size = sides.sum() / usual.sum();
    const Placement world = frame_of_triangle(corners[0], corners[1], corners[2]);
    const double slack = kRigidTrunkSlack * std::min(size, 1.1 * model_.likely_size());
    const double to_beat = best_.size() < kSettledTrunks ? 0 : best_.back().agreement;
    // It starts full, so that most triangles are given up after a few misses.
    double agreement = static_cast<double>(others.size()) -
                       (sides - size * usual).squaredNorm() / square(2 * slack);
    for (const Vec3& other : others) {
      const Eigen::Vector3f place = (world * (size * other)).cast<float>();
      const double residual =
          ((coordinates_.col(0) - place.x()).square() + (coordinates_.col(1) - place.y()).square() +
           (coordinates_.col(2) - place.z()).square())
              .minCoeff();
      agreement -= residual / (residual + square(slack));
      if (agreement <= to_beat) return;
    }
    const Mat3 rotation = world.rotation * skeleton.rotation.transpose();
    best_.insert(
        std::ranges::upper_bound(best_, agreement, std::greater(), &RigidTrunk::agreement),
        {agreement, size, {rotation, world.position / size - rotation * skeleton.position}});
    best_.resize(std::min(best_.size(), kSettledTrunks));
  }

  const SetModel& model_;
  const PairDistances& distances_;
  const std::vector<std::size_t>& sites_;
  std::vector<std::size_t> columns_;
  std::vector<Vec3> points_;
  Eigen::ArrayX3f coordinates_;
  std::vector<RigidTrunk> best_;
};

bool lie_alike(const Sighting& a, const Sighting& b) {
  return a.poses[0].rotations[0].angularDistance(b.poses[0].rotations[0]) < radians(30) &&
         (a.size * a.poses[0].root_position - b.size * b.poses[0].root_position).norm() <
             0.08 * a.size;
}

}  // namespace

std::vector<Sighting> find_trunks(SetModel& set_model, const PairDistances& distances,
                                  std::size_t wanted) {
  const std::vector<std::size_t> sites = set_model.sites_off_limbs();
  TrunkSearch search(set_model, distances, sites);
  for (const auto& corners : template_of(set_model.skeleton()).trunk_triangles)
    search.try_tripod(tripod_at(set_model, corners));

  std::vector<Sighting> trunks;
  for (const RigidTrunk& rigid : search.best()) {
    Pose pose = rest_pose(set_model.skeleton());
    pose.root_position = rigid.world_from_template * pose.root_position;
    pose.rotations[0] = Quat(rigid.world_from_template.rotation);
    Sighting& trunk = trunks.emplace_back(
        Sighting{rigid.size, SiteColumns(set_model.layout().sites.size()), {pose}});
    for (const double leeway : {2.0, 1.5, 1.0}) {
      set_model.match(trunk, sites, leeway);
      set_model.follow(trunk, 1, leeway);
      set_model.resize(trunk);
      set_model.follow(trunk, 1, leeway);
    }
    set_model.score(trunk);
  }
  std::ranges::stable_sort(trunks, std::greater(), &Sighting::score);
  std::vector<Sighting> distinct;
  for (const Sighting& trunk : trunks) {
    const auto repeats = [&](const Sighting& better) { return lie_alike(trunk, better); };
    if (distinct.size() < wanted && std::ranges::none_of(distinct, repeats))
      distinct.push_back(trunk);
  }
  return distinct;
}

}  // namespace sinew::inline core
