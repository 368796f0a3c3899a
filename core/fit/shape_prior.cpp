#include "core/fit/shape_prior.hpp"

#include <algorithm>

#include "core/body/skeleton_template.hpp"

namespace sinew::inline core {
namespace {

// Standard deviations, in metres.
constexpr double kJointSigma = 0.015;
constexpr double kOffCentreSigma = 0.003;
constexpr double kTwinSigma = 0.005;
constexpr double kPlaceSigma = 0.015;
// Those of a marker with a known place grow with its segment's radius.
constexpr double kSigmaAcrossSkin = 0.003;
constexpr double kSigmaAlongSkin = 0.007;
constexpr double kMostSigmaAlongSkin = 0.013;
constexpr double kSigmaPerRadius = 0.12;
constexpr double kSkinSigma = 0.015;
constexpr double kAnywhereSigma = 0.3;
constexpr double kExactSigma = 1e-6;
// How much a marker at a joint follows the other bone, and how far along its own bone that reaches.
// The sigma is the first, plus the second near the joint.
constexpr double kShareAtJoint = 0.4;
constexpr double kSharedSkinReach = 0.05;
constexpr double kShareSigmaFar = 0.1;
constexpr double kShareSigmaNear = 0.3;
// Twin limb bones resist differing by more than this ever more steeply.
constexpr double kTwinLimit = 0.004;
// A marker this many deviations from its place was put somewhere else, and says less.
constexpr double kMisplacedSigmas = 3;

// From 1 for a marker that is level with a joint at an end of its bone, to 0 far along that bone.
double nearness_to(const Skeleton& skeleton, const WornMarker& marker, JointIndex joint) {
  const Vec3 from_joint =
      marker.offset - (joint == marker.bone ? Vec3::Zero() : skeleton[joint].offset);
  const double past = from_joint.dot(skeleton.bone(joint).normalized());
  const double away = std::max(0.0, joint == marker.bone ? past : -past);
  return std::exp(-square(away / (kSharedSkinReach * body_scale(skeleton))));
}

// Null if the bone has none.
const Capsule* nearest_capsule(const std::vector<SegmentCapsule>& capsules, JointIndex bone,
                               const Vec3& point) {
  const Capsule* nearest = nullptr;
  for (const auto& [own, capsule] : capsules) {
    if (own == bone && (nearest == nullptr || capsule.distance(point) < nearest->distance(point)))
      nearest = &capsule;
  }
  return nearest;
}

class PriorBuilder {
 public:
  PriorBuilder(const Actor& actor, double size)
      : actor_(actor),
        usual_(scaled_template(actor.skeleton)),
        usual_capsules_(capsules_of(usual_)),
        size_(size),
        index_(actor),
        equations_(index_.count()) {
    equations_.add({{ShapeIndex::kSize, 1}}, size - 1, 0.3);
    equations_.add({{1, 1}}, 0, 1);  // The rest of the root's slot is unused.
    equations_.add({{2, 1}}, 0, 1);
    for (Eigen::Index spare = index_.shares.back(); spare < index_.count(); ++spare)
      equations_.add({{spare, 1}}, 0, 1);
  }

  void add_joint(JointIndex j) {
    const Skeleton& skeleton = actor_.skeleton;
    const Vec3& usual = usual_[j].offset;
    const Vec3& offset = skeleton[j].offset;
    const JointIndex twin = template_of(skeleton).segments[j].twin;
    const bool in_limb = is_limb_bone(j) || role_of(skeleton, j) == SegmentRole::kTwist;
    for (int axis = 0; axis < 3; ++axis) {
      const Eigen::Index at = ShapeIndex::joint(j) + axis;
      double sigma = template_of(skeleton).segments[j].side == 0 && usual[0] == 0 && axis == 0
                         ? kOffCentreSigma
                         : kJointSigma;
      // Limbs are straight at rest, and toes stay level and ahead.
      if (in_limb && usual[axis] == 0) sigma = kExactSigma;
      if (role_of(skeleton, j) == SegmentRole::kToes && axis < 2) sigma = kOffCentreSigma;
      equations_.add({{at, 1}, {ShapeIndex::kSize, -usual[axis]}},
                     offset[axis] - size_ * usual[axis], sigma);
      if (twin <= j) continue;
      const double mirror = axis == 0 ? -1 : 1;
      const double difference = offset[axis] - mirror * skeleton[twin].offset[axis];
      const double steep = in_limb ? square(square(difference / kTwinLimit)) : 0;
      equations_.add({{at, 1}, {ShapeIndex::joint(twin) + axis, -mirror}},
                     difference * (1 + steep) / (1 + 5 * steep),
                     kTwinSigma / std::sqrt(1 + 5 * steep));
    }
  }

  void add_placed_marker(std::size_t m, const Vec3& place) {
    const JointIndex bone = actor_.markers[m].bone;
    const Vec3 usual = usual_.bone(bone);
    const double along = share_along(bone, place, usual);
    const Vec3 residual = actor_.markers[m].offset - along * actor_.skeleton.bone(bone) -
                          size_ * (place - along * usual);
    // A thin segment leaves a marker less room, and all of them less across the skin than along it.
    const Capsule* skin = nearest_capsule(usual_capsules_, bone, place);
    const Capsule around = skin == nullptr ? Capsule{{0, 0, 0}, usual, 0.02} : *skin;
    const Vec3 outward = (place - around.nearest_on_axis(place) + Vec3(0, 1e-9, 0)).normalized();
    const Vec3 sideways = outward.unitOrthogonal();
    const double misplaced =
        std::sqrt(1 + residual.squaredNorm() / square(kMisplacedSigmas * kPlaceSigma));
    const double across = kSigmaAcrossSkin + kSigmaPerRadius * around.radius;
    const double along_skin =
        std::min(kMostSigmaAlongSkin, kSigmaAlongSkin + kSigmaPerRadius * around.radius);
    for (const auto& [way, sigma] : {std::pair(outward, across),
                                     {sideways, along_skin},
                                     {outward.cross(sideways), along_skin}})
      add_marker_row(m, way, along, place - along * usual, residual.dot(way), misplaced * sigma);
  }

  void add_skin_marker(std::size_t m, const std::vector<SegmentCapsule>& capsules) {
    const WornMarker& marker = actor_.markers[m];
    const Capsule* nearest = nearest_capsule(capsules, marker.bone, marker.offset);
    for (int axis = 0; axis < 3; ++axis)
      equations_.add({{index_.marker(m) + axis, 1}}, 0, kAnywhereSigma);
    if (nearest == nullptr) return;  // The toes have no capsules of their own.
    const Vec3 outward = (marker.offset - nearest->nearest_on_axis(marker.offset)).normalized();
    const double residual = nearest->distance(marker.offset) - kMarkerLift;
    const Vec3 on_skin = marker.offset - residual * outward;
    const Vec3 bone = actor_.skeleton.bone(marker.bone);
    const double along = share_along(marker.bone, on_skin, bone);
    add_marker_row(m, outward, along, (on_skin - along * bone) / size_, residual,
                   kSkinSigma * std::sqrt(1 + square(residual / (kMisplacedSigmas * kSkinSigma))));
  }

  void add_shares(std::size_t m) {
    const WornMarker& marker = actor_.markers[m];
    Eigen::Index at = index_.shares[m];
    for (const SkinLink& link : marker.skin.links) {
      const double near = nearness_to(actor_.skeleton, marker, link.joint);
      const double residual = link.share - usual_share(actor_.skeleton, marker, link.joint);
      const double sigma = kShareSigmaFar + kShareSigmaNear * near;
      equations_.add({{at++, 1}}, residual, std::sqrt(square(sigma) + square(residual / 2)));
    }
  }

  NormalEquations finish() { return std::move(equations_); }

 private:
  bool is_limb_bone(JointIndex j) const {
    const BodyPart& part = template_of(usual_).parts[part_of(usual_, j)];
    return j == part.middle || j == part.end;
  }

  // A marker on a limb keeps its share of the way to the next joint when the bone grows.
  double share_along(JointIndex bone, const Vec3& place, const Vec3& whole) const {
    const auto next = actor_.skeleton.next_joint(bone);
    return next && bone != 0 ? std::clamp(place.dot(whole) / whole.squaredNorm(), 0.0, 1.0) : 0;
  }

  // Expects the marker at `along` its bone plus size times `beside`, in one direction.
  void add_marker_row(std::size_t m, const Vec3& direction, double along, const Vec3& beside,
                      double residual, double sigma) {
    NormalEquations::Terms terms{{ShapeIndex::kSize, -direction.dot(beside)}};
    const auto next = actor_.skeleton.next_joint(actor_.markers[m].bone);
    for (int axis = 0; axis < 3; ++axis) {
      terms.emplace_back(index_.marker(m) + axis, direction[axis]);
      if (next) terms.emplace_back(ShapeIndex::joint(*next) + axis, -along * direction[axis]);
    }
    equations_.add(terms, residual, sigma);
  }

  const Actor& actor_;
  Skeleton usual_;
  std::vector<SegmentCapsule> usual_capsules_;
  double size_;
  ShapeIndex index_;
  NormalEquations equations_;
};

}  // namespace

void NormalEquations::add(const Terms& terms, double residual, double sigma) {
  for (const auto& [row, row_factor] : terms) {
    gradient[row] -= row_factor * residual / square(sigma);
    for (const auto& [column, factor] : terms)
      matrix(row, column) += row_factor * factor / square(sigma);
  }
}

double usual_share(const Skeleton& skeleton, const WornMarker& marker, JointIndex joint) {
  return kShareAtJoint * nearness_to(skeleton, marker, joint);
}

NormalEquations shape_prior(const Actor& actor, double size,
                            const std::vector<MarkerPlace>& places) {
  PriorBuilder prior(actor, size);
  for (JointIndex j = 1; j < actor.skeleton.size(); ++j) prior.add_joint(j);
  const std::vector<SegmentCapsule> capsules = capsules_of(actor.skeleton);
  for (std::size_t m = 0; m < places.size(); ++m) {
    prior.add_shares(m);
    if (const MarkerPlace& place = places[m]) {
      prior.add_placed_marker(m, *place);
    } else {
      prior.add_skin_marker(m, capsules);
    }
  }
  return prior.finish();
}

}  // namespace sinew::inline core
