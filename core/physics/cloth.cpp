#include "core/physics/cloth.hpp"

#include <algorithm>
#include <cmath>

#include "core/humanoid/body_joints.hpp"
#include "core/retarget/shape/anatomy.hpp"

namespace sinew::inline core {
namespace {

// What cloth keeps from the body. It covers the skin that sticks out of the capsules, and the
// sag between particles.
constexpr double kClothGap = 0.015;
// Half the air's density, times a flat sheet's drag coefficient.
constexpr double kSheetDrag = 0.7;

// On the character at rest.
struct EdgePoint {
  JointIndex bone = 0;
  Vec3 place = Vec3::Zero();
};

// Across the back at the height of the shoulders, just clear of the body.
std::vector<EdgePoint> cape_edge(const Character& character, std::span<const SegmentCapsule> body) {
  constexpr int kPoints = 9;
  const Anatomy anatomy(character);
  const std::vector<Vec3> rest = rest_positions(character.skeleton);
  const auto [rightmost, leftmost] = std::ranges::minmax_element(
      anatomy.sides, {}, [&](const Anatomy::Side& side) { return rest[side.arm.upper].x(); });
  const Vec3& left = rest[leftmost->arm.upper];
  const Vec3& right = rest[rightmost->arm.upper];
  const auto is_clear = [&](const Vec3& point) {
    return std::ranges::all_of(body, [&](const SegmentCapsule& part) {
      return part.capsule.distance(point - rest[part.bone]) > 1.5 * kClothGap;
    });
  };
  const double width = (left - right).norm();
  Vec3 middle = (left + right) / 2;
  const auto edge_point = [&](int i) -> Vec3 {
    const double aside = 2.0 * i / (kPoints - 1) - 1;
    return middle + 0.42 * aside * (right - left) + 0.06 * width * square(aside) * Vec3::UnitZ();
  };
  std::vector<EdgePoint> edge;
  while (edge.size() < kPoints) {
    edge.push_back({anatomy.chest(), edge_point(static_cast<int>(edge.size()))});
    if (is_clear(edge.back().place)) continue;
    middle.z() -= 0.002 + 0.005 * width;
    edge.clear();
  }
  return edge;
}

std::vector<EdgePoint> top_edge(const ClothEffect& effect, const Character& character,
                                std::span<const SegmentCapsule> body) {
  if (effect.pins.empty()) {
    if (character.bones.empty()) effect.fail("a cape needs a humanoid; give the cloth pins");
    return cape_edge(character, body);
  }
  std::vector<EdgePoint> edge;
  for (const ClothEffect::Pin& pin : effect.pins) {
    const JointIndex bone = effect.joint_of(character, pin.bone);
    edge.push_back({bone, character.skeleton.rest_position(bone) + pin.offset});
    if (edge.size() > 1 && (edge.back().place - edge[edge.size() - 2].place).norm() < 1e-3) {
      effect.fail("two pins that follow each other are in the same place");
    }
  }
  if (edge.size() < 2) effect.fail("a cloth needs two pins or more");
  return edge;
}

// Hangs from the top row, and widens about its middle.
std::vector<Vec3> lattice_below(std::span<const Vec3> top, const ClothEffect& effect,
                                const Character& character) {
  Vec3 middle = Vec3::Zero();
  for (const Vec3& point : top) middle += point / static_cast<double>(top.size());
  double length = effect.length_m;
  if (length == 0) {
    for (const FootJoints& foot : feet_of(character))
      length = std::max(length, middle.y() - character.skeleton.rest_position(foot.knee).y());
    if (length < 0.05) effect.fail("its pins are not above the knees, so it needs a length");
  }
  // It leans away from the body, unless it goes round it. From an upright edge it flies backwards.
  const Vec3 edge = (top.back() - top.front()).normalized();
  Vec3 outward = middle - character.skeleton.rest_position(0);
  outward.y() = 0;
  const bool is_ring = (top.back() - top.front()).norm() < (top.front() - middle).norm();
  Vec3 fall = std::abs(edge.y()) > 0.7 && !is_ring ? -Vec3::UnitZ() : -Vec3::UnitY();
  if (!is_ring) {
    fall += 0.25 * outward.normalized();
    fall = (fall - edge * edge.dot(fall)).normalized();
  }
  std::vector<Vec3> lattice;
  for (std::size_t row = 0; row < effect.rows; ++row) {
    const double down = static_cast<double>(row) / static_cast<double>(effect.rows - 1);
    for (const Vec3& point : top) {
      lattice.emplace_back(point + down * (length * fall + (effect.flare - 1) * (point - middle)));
    }
  }
  return lattice;
}

}  // namespace

HangingCloth::HangingCloth(const ClothEffect& effect, const Character& character,
                           std::span<const SegmentCapsule> body)
    : look_{effect.name, effect.columns, effect.rows, effect.colour},
      weight_kg_m2_(effect.weight_kg_m2) {
  if (effect.columns < 2 || effect.rows < 2) effect.fail("a cloth has at least 2 columns and rows");
  const std::vector<EdgePoint> edge = top_edge(effect, character, body);
  std::vector<double> reached{0};
  for (std::size_t i = 1; i < edge.size(); ++i) {
    reached.push_back(reached.back() + (edge[i].place - edge[i - 1].place).norm());
  }
  const auto offset = [&](const EdgePoint& point) -> Vec3 {
    return point.place - character.skeleton.rest_position(point.bone);
  };
  for (std::size_t column = 0, i = 1; column < effect.columns; ++column) {
    const double along = reached.back() * column / (effect.columns - 1);
    while (i + 1 < edge.size() && reached[i] < along) ++i;
    const double share = (along - reached[i - 1]) / (reached[i] - reached[i - 1]);
    stitches_.push_back(
        {{edge[i - 1].bone, edge[i].bone}, {offset(edge[i - 1]), offset(edge[i])}, share});
    pins_.emplace_back((1 - share) * edge[i - 1].place + share * edge[i].place);
  }
  first_bone_at_rest_ = character.skeleton.rest_position(edge[0].bone);

  const std::vector<Vec3> lattice = lattice_below(pins_, effect, character);
  // Wide enough that no particle slips through the widest mesh, at the hem.
  const double mesh = (lattice.back() - lattice[lattice.size() - 2 - effect.columns]).norm();
  cut_ =
      ParticleSystem({.drag_per_s = 0.4F,
                      .radius_m = kClothGap,
                      .friction = 0.1F,
                      .spring_stiffness = static_cast<float>(2e3 * std::pow(500, effect.stiffness)),
                      .spacing_m = static_cast<float>(std::min(0.55 * mesh, 0.05))});
  weave(lattice);
  particles_ = cut_;
}

void HangingCloth::weave(std::span<const Vec3> lattice) {
  for (const Vec3& point : lattice) cut_.add(point);
  cut_.pin(pins_);
  const auto columns = static_cast<ParticleSystem::Index>(look_.columns);
  for (ParticleSystem::Index i = 1; i < columns; ++i) cut_.add_thread(i - 1, i);
  for (ParticleSystem::Index row = columns; row < lattice.size(); row += columns) {
    for (auto i = row; i < row + columns; ++i) {
      cut_.add_thread(i - columns, i);
      cut_.add_tether(i - row, i, (lattice[i] - lattice[i - row]).norm());
      if (row > columns) cut_.add_spring(i - 2 * columns, i);
    }
    for (const auto first : {row + 1, row + 2}) {
      for (auto i = first; i < row + columns; i += 2) cut_.add_thread(i - 1, i);
    }
    // Against shear, one diagonal in each mesh; then against bending across.
    for (auto i = row + 1; i < row + columns; ++i) {
      const auto lean = (i - row + row / columns) % 2;
      cut_.add_spring(i - columns - lean, i - 1 + lean);
    }
    for (const auto first : {row + 2, row + 3, row + 4}) {
      for (auto i = first; i < row + columns; i += 3) cut_.add_spring(i - 2, i);
    }
  }
}

void HangingCloth::restart(std::span<const Placement> world_from_joint) {
  const Placement& bone = world_from_joint[stitches_[0].bones[0]];
  particles_ = cut_;
  particles_.move_all({Quat(bone.rotation), bone * Vec3(-first_bone_at_rest_)});
}

// The air resists movement across the sheet, which is what makes it billow.
void HangingCloth::catch_air(double dt_s, const Vec3& wind) {
  const auto at = particles_.positions();
  const auto velocities = particles_.velocities();
  const auto gain = static_cast<float>(dt_s * kSheetDrag / weight_kg_m2_);
  const lanes::Vector air = lanes::load(wind);
  const std::size_t columns = look_.columns;
  for (std::size_t row = columns; row < at.size(); row += columns) {
    for (std::size_t i = row; i < row + columns; ++i) {
      lanes::Vector normal =
          lanes::cross(at[std::min(i + 1, row + columns - 1)] - at[std::max(i - 1, row)],
                       at[i + columns < at.size() ? i + columns : i] - at[i - columns]);
      normal /= std::sqrt(lanes::dot(normal, normal) + 1e-20F);
      const float across = lanes::dot(air - velocities[i], normal);
      const float caught = gain * std::abs(across);
      velocities[i] += normal * (across * caught / (1 + caught));
    }
  }
}

void HangingCloth::step(double dt_s, const Vec3& wind, std::span<const Placement> world_from_joint,
                        Obstacles& obstacles) {
  std::ranges::transform(stitches_, pins_.begin(), [&](const Stitch& stitch) -> Vec3 {
    return (1 - stitch.share) * (world_from_joint[stitch.bones[0]] * stitch.offsets[0]) +
           stitch.share * (world_from_joint[stitch.bones[1]] * stitch.offsets[1]);
  });
  particles_.pin(pins_);
  catch_air(dt_s, wind);
  particles_.step(dt_s, wind, obstacles);
}

}  // namespace sinew::inline core
