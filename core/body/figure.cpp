#include "core/body/figure.hpp"

#include <string_view>

namespace sinew {
namespace {

// Ranges are in degrees and err on the wide side: a limit is for what no body does.
struct JointRow {
  std::string_view name;
  std::string_view parent;
  Vec3 offset;
  double stiffness;
  JointKind kind;
  JointLimits limits;
  std::optional<Vec3> tip = std::nullopt;
};

AngleRange in_degrees(double low, double high) { return {radians(low), radians(high)}; }

// The centre line and the left side; the right is its mirror image.
std::vector<JointRow> joint_rows() {
  using enum JointKind;
  const Vec3 x = Vec3::UnitX();
  const Vec3 y = Vec3::UnitY();
  const Vec3 z = Vec3::UnitZ();
  const auto upright = [&](double twist, double back, double forward, double lean) {
    return JointLimits::ball(y, in_degrees(-twist, twist), x, in_degrees(-back, forward),
                             in_degrees(-lean, lean));
  };
  // Along the left arm: roll backward (-) to forward, sweep forward (-) to back, drop (-) to lift.
  const auto arm = [&](AngleRange roll, AngleRange sweep, AngleRange lift) {
    return JointLimits::ball(x, roll, y, sweep, lift);
  };
  return {
      {"Hips", "", {0, 0.98, 0}, 0, kBall, {}},
      {"Spine", "Hips", {0, 0.07, -0.02}, 6e-4, kBall, upright(45, 50, 70, 45)},
      {"Spine1", "Spine", {0, 0.16, 0}, 6e-4, kBall, upright(50, 50, 65, 45)},
      {"Neck", "Spine1", {0, 0.28, 0}, 3e-4, kBall, upright(55, 60, 65, 50)},
      {"Head", "Neck", {0, 0.10, 0.02}, 3e-4, kBall, upright(65, 65, 55, 45), Vec3(0, 0.16, 0)},
      {"LeftShoulder",
       "Spine1",
       {0.03, 0.225, 0.02},
       3e-4,
       kBall,
       arm(in_degrees(-45, 45), in_degrees(-50, 45), in_degrees(-35, 60))},
      {"LeftArm",
       "LeftShoulder",
       {0.15, -0.015, -0.02},
       4e-6,
       kBall,
       arm(in_degrees(-150, 130), in_degrees(-155, 85), in_degrees(-140, 110))},
      {"LeftForeArm",
       "LeftArm",
       {0.29, 0, 0},
       0,
       kHinge,
       JointLimits::hinge(y, in_degrees(-160, 8))},
      {"LeftHand",
       "LeftForeArm",
       {0.255, 0, 0},
       2e-5,
       kBall,
       arm(in_degrees(-140, 125), in_degrees(-60, 65), in_degrees(-100, 100)),
       Vec3(0.18, 0, 0)},
      {"LeftUpLeg",
       "Hips",
       {0.09, -0.07, 0},
       4e-6,
       kBall,
       JointLimits::ball(y, in_degrees(-75, 85), x, in_degrees(-150, 65), in_degrees(-105, 65))},
      {"LeftLeg",
       "LeftUpLeg",
       {0, -0.42, 0},
       0,
       kHinge,
       JointLimits::hinge(x, in_degrees(-8, 165))},
      {"LeftFoot",
       "LeftLeg",
       {0, -0.415, 0},
       8e-5,
       kBall,
       JointLimits::ball(z, in_degrees(-50, 50), x, in_degrees(-60, 80), in_degrees(-55, 60))},
      {"LeftToeBase",
       "LeftFoot",
       {0, -0.055, 0.135},
       2e-5,
       kFixed,
       JointLimits::hinge(x, in_degrees(-80, 35)),
       Vec3(0, 0, 0.065)},
  };
}

Skeleton build_figure() {
  Skeleton figure;
  const auto add = [&](const JointRow& row, bool mirror) {
    const Vec3 flip(mirror ? -1 : 1, 1, 1);
    const std::string parent = mirror ? twin_name(row.parent) : std::string(row.parent);
    Joint joint{mirror ? twin_name(row.name) : std::string(row.name),
                figure.find(parent).value_or(kNoJoint),
                flip.cwiseProduct(row.offset),
                std::nullopt,
                row.kind,
                mirror ? row.limits.mirrored() : row.limits,
                row.stiffness};
    if (row.tip) joint.tip = flip.cwiseProduct(*row.tip);
    figure.joints.push_back(joint);
  };
  // Each left limb is followed by the right one, which keeps the joints in depth-first order.
  std::vector<JointRow> limb;
  for (const JointRow& row : joint_rows()) {
    add(row, false);
    if (!row.name.starts_with(kSides[0])) continue;
    limb.push_back(row);
    if (!row.tip) continue;
    for (const JointRow& left : limb) add(left, true);
    limb.clear();
  }
  return figure;
}

double size_of(const Skeleton& figure) {
  double size = 0;
  for (const char* name : {"Spine1", "Neck", "LeftForeArm", "LeftHand", "LeftLeg", "LeftFoot"}) {
    size += figure[figure.index_of(name)].offset.norm();
  }
  return size;
}

// Each end is a fraction of the bone plus a shift. Rows off the centre line are mirrored.
struct FleshRow {
  std::string_view bone;
  double from_along;
  Vec3 from_shift;
  double to_along;
  Vec3 to_shift;
  double radius;
};

std::vector<FleshRow> flesh_rows() {
  const Vec3 none = Vec3::Zero();
  return {
      {"Hips", 0, {-0.055, -0.01, 0}, 0, {0.055, -0.01, 0}, 0.105},
      {"Spine", 0.5, {-0.04, 0, 0.025}, 0.5, {0.04, 0, 0.025}, 0.10},
      {"Spine1", 0.2, {-0.05, 0, 0.015}, 0.2, {0.05, 0, 0.015}, 0.11},
      {"Spine1", 0.6, {-0.07, 0, 0}, 0.6, {0.07, 0, 0}, 0.095},
      {"Neck", 0, none, 1, none, 0.05},
      {"Head", 0.1, {0, 0, 0.02}, 0.45, {0, 0, 0.005}, 0.09},
      {"LeftShoulder", 0.2, none, 1, none, 0.05},
      {"LeftArm", 0.1, none, 1, none, 0.042},
      {"LeftForeArm", 0.1, none, 0.95, none, 0.033},
      {"LeftHand", 0.15, none, 0.7, none, 0.025},
      {"LeftUpLeg", 0.05, none, 0.6, none, 0.075},
      {"LeftUpLeg", 0.6, none, 1, none, 0.056},
      {"LeftLeg", 0.1, none, 0.5, {0, 0, -0.01}, 0.052},
      {"LeftLeg", 0.5, none, 1, none, 0.037},
      {"LeftFoot", 0, {0, -0.038, -0.025}, 1, {0, 0.015, 0.02}, 0.037},
  };
}

}  // namespace

const Skeleton& human_figure() {
  static const Skeleton figure = build_figure();
  return figure;
}

double body_scale(const Skeleton& figure) { return size_of(figure) / size_of(human_figure()); }

Skeleton scaled_figure(double scale) {
  Skeleton figure = human_figure();
  for (Joint& joint : figure.joints) {
    joint.offset *= scale;
    if (joint.tip) *joint.tip *= scale;
  }
  return figure;
}

std::vector<Flesh> flesh_of(const Skeleton& figure) {
  const double scale = body_scale(figure);
  std::vector<Flesh> flesh;
  for (const FleshRow& row : flesh_rows()) {
    const auto add = [&](JointIndex joint, const Vec3& flip) {
      const Vec3 bone = figure.bone(joint);
      flesh.push_back(
          {joint,
           {row.from_along * bone + scale * flip.cwiseProduct(row.from_shift),
            row.to_along * bone + scale * flip.cwiseProduct(row.to_shift), scale * row.radius}});
    };
    add(figure.index_of(row.bone), Vec3::Ones());
    if (const std::string twin = twin_name(row.bone); twin != row.bone) {
      add(figure.index_of(twin), {-1, 1, 1});
    }
  }
  return flesh;
}

std::array<Leg, 2> legs_of(const Skeleton& figure) {
  const auto leg = [&](std::size_t side) {
    const JointIndex ankle = figure.index_of(sided(side, "Foot"));
    const JointIndex toes = figure.index_of(sided(side, "ToeBase"));
    const Vec3& ball = figure[toes].offset;
    return Leg{figure.index_of(sided(side, "UpLeg")),
               figure.index_of(sided(side, "Leg")),
               ankle,
               toes,
               {0, -figure.rest_position(ankle).y(), -0.38 * ball.z()},
               ball};
  };
  return {leg(0), leg(1)};
}

}  // namespace sinew
