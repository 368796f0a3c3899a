#include "dynamics/segments.hpp"

#include <algorithm>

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

// For a body of 1 kg. The ends are in the world, at rest.
BodySegment segment_between(const Skeleton& figure, JointIndex bone, const DeLevaRows& rows,
                            const Vec3& from, const Vec3& to) {
  const auto mean = [&](double DeLevaRow::* column) {
    return (rows[0].*column + rows[1].*column) / 200;
  };
  const Vec3 along = (to - from).normalized();
  // The sagittal axis points forward, or up for what lies forward itself, as a foot does.
  const Vec3 front = square(along.z()) > 0.5 ? Vec3::UnitY() : Vec3::UnitZ();
  const Vec3 across = along.cross(front).normalized();
  const auto about = [&](const Vec3& axis, double DeLevaRow::* radius) -> Mat3 {
    return square(mean(radius)) * (to - from).squaredNorm() * axis * axis.transpose();
  };
  const double mass = mean(&DeLevaRow::mass);
  return {bone, mass, from + mean(&DeLevaRow::centre) * (to - from) - figure.rest_position(bone),
          mass * (about(across.cross(along), &DeLevaRow::sagittal) +
                  about(across, &DeLevaRow::transverse) + about(along, &DeLevaRow::lengthwise))};
}

std::vector<JointIndex> joints_of_role(const Skeleton& figure, SegmentRole role) {
  std::vector<JointIndex> joints;
  for (JointIndex j = 1; j < figure.size(); ++j) {
    if (role_of(figure, j) == role) joints.push_back(j);
  }
  return joints;
}

// The furthest end of a bone and of all that hangs from it, as a hand's fingertips.
Vec3 far_end(const Skeleton& figure, JointIndex joint) {
  const Vec3 start = figure.rest_position(joint);
  Vec3 furthest = start;
  for (JointIndex j = joint; j < figure.size(); ++j) {
    const Vec3 end = figure.rest_position(j) + figure.bone(j);
    if (figure.is_below(j, joint) && (end - start).norm() > (furthest - start).norm())
      furthest = end;
  }
  return furthest;
}

// Of several joints with one role, the middle one carries that third of the trunk.
void add_trunk(const Skeleton& figure, std::vector<BodySegment>& segments) {
  std::vector<Leg> legs = legs_of(figure);
  std::erase_if(legs, [&](const Leg& leg) { return figure[leg.hip].parent != 0; });
  Vec3 hips = figure.rest_position(0);
  for (const Leg& leg : legs) hips += figure[leg.hip].offset / static_cast<double>(legs.size());
  const std::vector<JointIndex> spine = joints_of_role(figure, SegmentRole::kSpine);
  const std::vector<JointIndex> chest = joints_of_role(figure, SegmentRole::kChest);
  const JointIndex last = chest.empty() ? figure.next_joint(0).value_or(0) : chest.back();
  const Vec3 top = figure.rest_position(find_role(figure, SegmentRole::kNeck).value_or(last));
  const Vec3 navel = hips + kNavel * (top - hips);
  const Vec3 breastbone = hips + kBreastbone * (top - hips);
  segments.push_back(segment_between(figure, 0, kPelvisRows, navel, hips));
  if (!spine.empty())
    segments.push_back(
        segment_between(figure, spine[spine.size() / 2], kBellyRows, breastbone, navel));
  if (!chest.empty())
    segments.push_back(
        segment_between(figure, chest[chest.size() / 2], kChestRows, top, breastbone));
}

}  // namespace

std::vector<BodySegment> body_segments(const Skeleton& figure, double mass_kg) {
  using enum SegmentRole;
  std::vector<BodySegment> segments;
  const auto at = [&](JointIndex j) { return figure.rest_position(j); };
  const auto add = [&](JointIndex bone, const DeLevaRows& rows, const Vec3& from, const Vec3& to) {
    segments.push_back(segment_between(figure, bone, rows, from, to));
  };
  add_trunk(figure, segments);
  for (const JointIndex head : joints_of_role(figure, kHead)) {
    JointIndex base = head;
    while (base != 0 && role_of(figure, figure[base].parent) == kNeck) base = figure[base].parent;
    add(head, kHeadRows, far_end(figure, head), at(base));
  }
  for (const auto& [role, rows] : {std::pair{kUpperArm, kArmRows},
                                   {kForearm, kForearmRows},
                                   {kThigh, kThighRows},
                                   {kShank, kShankRows}}) {
    for (const JointIndex j : joints_of_role(figure, role))
      add(j, rows, at(j), at(j) + figure.bone(j));
  }
  for (const JointIndex hand : joints_of_role(figure, kHand))
    add(hand, kHandRows, at(hand), far_end(figure, hand));
  for (const Leg& leg : legs_of(figure)) {
    const Vec3 sole = at(leg.ankle) + leg.heel;
    add(leg.ankle, kFootRows, {sole.x(), at(leg.ankle).y() / 2, sole.z()},
        far_end(figure, leg.toes));
  }
  double total = 0;
  for (const BodySegment& segment : segments) total += segment.mass_kg;
  for (BodySegment& segment : segments) {
    segment.mass_kg *= mass_kg / total;
    segment.inertia *= mass_kg / total;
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
