#include "dynamics/segments.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/body/skeleton_template.hpp"

namespace sinew::dynamics {
namespace {

// P. de Leva (1996), "Adjustments to Zatsiorsky-Seluyanov's segment inertia parameters", Journal of
// Biomechanics 29(9), table 4: per cent of the body's mass, and of the segment's length for its
// centre and for its radii of gyration about the sagittal, transverse and long axes.
struct DeLevaRow {
  double mass, centre, sagittal, transverse, lengthwise;
};
// Men, then women.
using DeLevaRows = std::array<DeLevaRow, 2>;

constexpr DeLevaRows kHeadRows{{{6.94, 50.02, 30.3, 31.5, 26.1}, {6.68, 48.41, 27.1, 29.5, 26.1}}};
constexpr DeLevaRows kChestRows{{{15.96, 50.66, 50.5, 32, 46.5}, {15.45, 50.5, 46.6, 31.4, 44.9}}};
constexpr DeLevaRows kBellyRows{
    {{16.33, 45.02, 48.2, 38.3, 46.8}, {14.65, 45.12, 43.3, 35.4, 41.5}}};
constexpr DeLevaRows kPelvisRows{
    {{11.17, 61.15, 61.5, 55.1, 58.7}, {12.47, 49.2, 43.3, 40.2, 44.4}}};
constexpr DeLevaRows kArmRows{{{2.71, 57.72, 28.5, 26.9, 15.8}, {2.55, 57.54, 27.8, 26, 14.8}}};
constexpr DeLevaRows kForearmRows{
    {{1.62, 45.74, 27.6, 26.5, 12.1}, {1.38, 45.59, 26.1, 25.7, 9.4}}};
constexpr DeLevaRows kHandRows{{{0.61, 36.24, 28.8, 23.5, 18.4}, {0.56, 34.27, 24.4, 20.8, 15.4}}};
constexpr DeLevaRows kThighRows{
    {{14.16, 40.95, 32.9, 32.9, 14.9}, {14.78, 36.12, 36.9, 36.4, 16.2}}};
constexpr DeLevaRows kShankRows{{{4.33, 43.95, 25.1, 24.6, 10.2}, {4.81, 43.52, 26.7, 26.3, 9.2}}};
constexpr DeLevaRows kFootRows{{{1.37, 44.15, 25.7, 24.5, 12.4}, {1.29, 40.14, 29.9, 27.9, 13.9}}};

// Of the navel and the tip of the breastbone, on the way from between the hips to the neck.
constexpr double kNavel = 0.27;
constexpr double kBreastbone = 0.61;

}  // namespace

std::vector<BodySegment> body_segments(const Skeleton& figure, double mass_kg) {
  std::vector<BodySegment> segments;
  using enum SegmentRole;
  const auto joint = [&](SegmentRole role, int side = 0) {
    const auto found = find_role(figure, role, side);
    if (!found) throw std::invalid_argument("masses are known only for a person's segments");
    return *found;
  };
  const auto at = [&](JointIndex j) { return figure.rest_position(j); };
  const auto end_of = [&](JointIndex j) -> Vec3 { return at(j) + figure.bone(j); };
  // `front` is the segment's sagittal axis at rest.
  const auto add = [&](JointIndex bone, const DeLevaRows& rows, const Vec3& from, const Vec3& to,
                       const Vec3& front = Vec3::UnitZ()) {
    const auto mean = [&](double DeLevaRow::* skeleton_in) {
      return (rows[0].*skeleton_in + rows[1].*skeleton_in) / 200;
    };
    const Vec3 along = (to - from).normalized();
    const Vec3 across = along.cross(front).normalized();
    const auto about = [&](const Vec3& axis, double DeLevaRow::* radius) -> Mat3 {
      return square(mean(radius)) * (to - from).squaredNorm() * axis * axis.transpose();
    };
    const double mass = mass_kg * mean(&DeLevaRow::mass);
    segments.push_back(
        {bone, mass, from + mean(&DeLevaRow::centre) * (to - from) - at(bone),
         mass * (about(across.cross(along), &DeLevaRow::sagittal) +
                 about(across, &DeLevaRow::transverse) + about(along, &DeLevaRow::lengthwise))});
  };
  const Vec3 hips = (at(joint(kThigh, 1)) + at(joint(kThigh, -1))) / 2;
  const Vec3 neck = at(joint(kNeck));
  const Vec3 trunk = neck - hips;
  add(joint(kPelvis), kPelvisRows, hips + kNavel * trunk, hips);
  add(joint(kSpine), kBellyRows, hips + kBreastbone * trunk, hips + kNavel * trunk);
  add(joint(kChest), kChestRows, neck, hips + kBreastbone * trunk);
  add(joint(kHead), kHeadRows, end_of(joint(kHead)), neck);
  for (const int side : {1, -1}) {
    for (const auto& [role, rows] : {std::pair{kUpperArm, kArmRows},
                                     {kForearm, kForearmRows},
                                     {kHand, kHandRows},
                                     {kThigh, kThighRows},
                                     {kShank, kShankRows}}) {
      add(joint(role, side), rows, at(joint(role, side)), end_of(joint(role, side)));
    }
  }
  for (const Leg& leg : legs_of(figure)) {
    const Vec3 sole = at(leg.ankle) + leg.heel;
    add(leg.ankle, kFootRows, {sole.x(), at(leg.ankle).y() / 2, sole.z()}, end_of(leg.toes),
        Vec3::UnitY());
  }
  std::ranges::sort(segments, {}, &BodySegment::bone);
  return segments;
}

Vec3 centre_of_mass(std::span<const BodySegment> segments,
                    std::span<const Placement> world_from_joint) {
  Vec3 moment = Vec3::Zero();
  double mass = 0;
  for (const BodySegment& segment : segments) {
    moment += segment.mass_kg * (world_from_joint[segment.bone] * segment.centre);
    mass += segment.mass_kg;
  }
  return moment / mass;
}

double typical_mass_kg(const Skeleton& figure) {
  constexpr double kBodyMassIndex = 23;
  constexpr double kTemplateHeight = 1.75;
  return kBodyMassIndex * square(kTemplateHeight * body_scale(figure));
}

}  // namespace sinew::dynamics
