#include "core/humanoid/bone_names.hpp"
#include "sim/characters/builds.hpp"
#include "sim/characters/skin_shapes.hpp"

namespace sinew::sim::builds {
namespace {

// Lengths and half widths in metres; the rest are factors on an average adult.
struct Proportions {
  std::string name;
  double thigh, shin, back, upper_arm, forearm;
  double shoulder_reach, hip_reach;
  // Across, and front to back.
  Vec2 seat, waist, chest;
  double arms, legs, neck, head, hand, foot;
  Vec3 skin, hair, shirt, shorts, trim;
};

const Vec3 kPeoplesSoles(0.93, 0.93, 0.9);
const Vec3 kPeoplesEyes(0.06, 0.06, 0.08);
constexpr double kPeoplesAnkles = 0.085;

class MeshBuilder {
 public:
  explicit MeshBuilder(Proportions physique) : body_(std::move(physique)) {
    const Proportions& b = body_;
    const std::vector<JointRow> rows{
        {"Hips", {0, kPeoplesAnkles + b.shin + b.thigh + 0.07, 0}},
        {"Spine", {0, 0.17 * b.back, -0.01}},
        {"Spine1", {0, 0.28 * b.back, 0}},
        {"Neck", {0, 0.55 * b.back, -0.005}},
        {"Head", {0, 0.09 / b.neck, 0.02}, Vec3(0, 0.19 * b.head, 0)},
        {"LeftShoulder", {0.03, 0.44 * b.back, 0.015}},
        {"LeftArm", {b.shoulder_reach - 0.03, -0.01, -0.02}},
        {"LeftForeArm", {b.upper_arm, 0, 0}},
        {"LeftHand", {b.forearm, 0, 0}},
        {"LeftUpLeg", {b.hip_reach, -0.07, 0}},
        {"LeftLeg", {0, -b.thigh, 0}},
        {"LeftFoot", {0, -b.shin, 0}},
        {"LeftToeBase", {0, 0.025 - kPeoplesAnkles, 0.14 * b.foot}, Vec3(0, 0, 0.07 * b.foot)}};
    made_ = {b.name, skeleton_with(rows, b.hand)};
  }

  Character finish() {
    trunk();
    head();
    arm();
    hand();
    leg();
    shoe();
    return std::move(made_);
  }

 private:
  Vec3 at(std::string_view joint, const Vec3& further = Vec3::Zero()) const {
    return made_.skeleton.rest_position(made_.skeleton.index_of(joint)) + further;
  }

  void trunk() {
    const Proportions& b = body_;
    const auto up = [&](double share, double forward = 0) {
      return at("Hips", {0, share * b.back, forward});
    };
    const Vec2 neck = b.neck * Vec2(0.05, 0.052);
    add_tube(made_,
             {Vec3::UnitY(),
              {{"Hips"}, {"Spine", 0.06}, {"Spine1", 0.07}, {"Neck", 0.025}, {"Head", 0.025}},
              {{at("Hips", {0, -0.1, -0.005}), b.seat.cwiseProduct(Vec2(0.9, 0.8)), b.shorts},
               {at("Hips", {0, -0.03, -0.012}), b.seat, b.shorts},
               {up(0.07, -0.004), (b.seat + b.waist) / 2, b.trim},
               {up(0.13), 0.25 * b.seat + 0.75 * b.waist, b.shirt},
               {up(0.27, 0.004), b.waist, b.shirt},
               {up(0.5, 0.008), 0.35 * b.waist + 0.65 * b.chest, b.trim},
               {up(0.56, 0.01), 0.2 * b.waist + 0.8 * b.chest, b.shirt},
               {up(0.72, 0.01), b.chest, b.shirt},
               {up(0.88, -0.008), b.chest.cwiseProduct(Vec2(0.98, 0.8)), b.shirt},
               {up(0.975, -0.015), 0.4 * b.chest + 0.55 * neck, b.trim},
               {up(1.02, -0.013), 1.14 * neck, b.skin},
               {at("Head", {0, -0.015, -0.008}), neck, b.skin},
               {at("Head", {0, 0.03, -0.005}), neck, b.skin}},
              2.25});
  }

  void head() {
    const Proportions& b = body_;
    const auto part = [&](const Vec3& from, double from_radius, const Vec3& to, double to_radius,
                          const Vec3& colour, const Vec3& scale) {
      add_part(made_, {made_.skeleton.index_of("Head"), b.head * from, b.head * to,
                       b.head * from_radius, b.head * to_radius, scale, colour});
    };
    const double jaw = 0.05 * b.neck;
    part({0, 0.02, 0.035}, jaw, {0, 0.09, 0.008}, 0.094, b.skin, {0.86, 1, 1});
    part({0, 0.085, -0.022}, 0.084, {0, 0.118, 0}, 0.094, b.hair, {0.92, 0.84, 1.02});
    part({0, 0.072, 0.094}, 0.007, {0, 0.05, 0.1}, 0.012, b.skin, Vec3::Ones());
    const Vec3 eye(0.032, 0.08, 0.091);
    part(eye, 0.011, eye, 0.011, kPeoplesEyes, {0.85, 1.15, 0.55});
    part({0.019, 0.102, 0.098}, 0.004, {0.047, 0.103, 0.085}, 0.003, b.hair, Vec3::Ones());
    const Vec3 ear(0.078, 0.068, 0.002);
    part(ear, 0.022, ear, 0.022, b.skin, {0.4, 1.1, 0.7});
  }

  void arm() {
    const Proportions& b = body_;
    const auto section = [&](const Vec3& from, double along, double y, double z,
                             const Vec3& colour) {
      return Tube::Section{from + Vec3(along, 0, 0), b.arms * Vec2(y, z), colour};
    };
    const Vec3 shoulder = at("LeftArm");
    const Vec3 elbow = at("LeftForeArm");
    const double wrist = b.hand / b.arms;
    add_tube(
        made_,
        {Vec3::UnitX(),
         {{"LeftShoulder"}, {"LeftArm", 0.055}, {"LeftForeArm", 0.04}, {"LeftHand", 0.02}},
         {section(shoulder, -0.09, 0.05, 0.055, b.shirt),
          section(shoulder, -0.03, 0.055, 0.058, b.shirt),
          section(shoulder, 0.03, 0.06, 0.06, b.shirt),
          section(shoulder, 0.36 * b.upper_arm, 0.052, 0.053, b.trim),
          section(shoulder, 0.43 * b.upper_arm, 0.05, 0.052, b.skin),
          section(shoulder, 0.65 * b.upper_arm, 0.044, 0.049, b.skin),
          section(elbow, -0.02, 0.037, 0.038, b.skin), section(elbow, 0.03, 0.04, 0.04, b.skin),
          section(elbow, 0.33 * b.forearm, 0.041, 0.044, b.skin),
          section(elbow, 0.78 * b.forearm, 0.01 + 0.017 * wrist, 0.01 + 0.023 * wrist, b.trim),
          section(elbow, 0.93 * b.forearm, 0.023 * wrist, 0.03 * wrist, b.skin),
          section(elbow, b.forearm + 0.01, 0.019 * wrist, 0.028 * wrist, b.skin)}});
  }

  void hand() {
    const Proportions& b = body_;
    const auto section = [&](double along, double y, double z) {
      return Tube::Section{at("LeftHand", {b.hand * along, 0, 0}), b.hand * Vec2(y, z), b.skin};
    };
    add_tube(made_, {Vec3::UnitX(),
                     {{"LeftHand"}},
                     {section(0.01, 0.017, 0.027), section(0.045, 0.017, 0.039),
                      section(0.085, 0.012, 0.04)},
                     2.6});
    for (std::size_t finger = 0; finger < 5; ++finger) {
      for (std::size_t segment = 0; segment < 3; ++segment) {
        const JointIndex joint = made_.skeleton.index_of(finger_bone_name(0, finger, segment));
        const double radius = b.hand * ((finger == 0 ? 0.0135 : 0.0105) - 0.001 * segment);
        add_part(made_, {joint, Vec3::Zero(), made_.skeleton.bone(joint), radius,
                         radius - 0.001 * b.hand, Vec3::Ones(), b.skin});
      }
    }
  }

  void leg() {
    const Proportions& b = body_;
    const auto section = [&](const Vec3& from, double down, double forward, double x, double z,
                             const Vec3& colour) {
      return Tube::Section{from + Vec3(0, -down, forward), b.legs * Vec2(x, z), colour};
    };
    const Vec3 hip = at("LeftUpLeg");
    const Vec3 knee = at("LeftLeg");
    add_tube(made_, {-Vec3::UnitY(),
                     {{"Hips"}, {"LeftUpLeg", 0.06}, {"LeftLeg", 0.05}, {"LeftFoot", 0.025}},
                     {section(hip, -0.04, -0.008, 0.07, 0.082, b.shorts),
                      section(hip, 0.04, -0.004, 0.086, 0.094, b.shorts),
                      section(hip, 0.35 * b.thigh, 0.004, 0.081, 0.089, b.shorts),
                      section(hip, 0.6 * b.thigh, 0.006, 0.07, 0.077, b.trim),
                      section(hip, 0.65 * b.thigh, 0.006, 0.067, 0.073, b.skin),
                      section(knee, -0.03, 0.005, 0.052, 0.056, b.skin),
                      section(knee, 0.04, 0, 0.05, 0.053, b.skin),
                      section(knee, 0.32 * b.shin, -0.012, 0.055, 0.062, b.skin),
                      section(knee, 0.72 * b.shin, -0.004, 0.037, 0.04, kPeoplesSoles),
                      section(knee, 0.93 * b.shin, 0, 0.031, 0.035, kPeoplesSoles),
                      section(knee, b.shin + 0.015, 0, 0.032, 0.038, kPeoplesSoles)}});
  }

  void shoe() {
    const Proportions& b = body_;
    constexpr double kSoleM = 0.022;
    // How far ahead of the ankle, half the width, and the height.
    const std::array<Vec3, 5> outline{{{-0.03, 0.036, 0.085},
                                       {0.025, 0.041, 0.095},
                                       {0.09, 0.047, 0.066},
                                       {0.145, 0.048, 0.05},
                                       {0.188, 0.036, 0.04}}};
    Tube upper{Vec3::UnitZ(), {{"LeftFoot"}, {"LeftToeBase", 0.025}}, {}, 2.6};
    Tube sole = upper;
    sole.squareness = 4;
    for (const Vec3& row : outline) {
      const Vec3 floor(b.hip_reach, 0, b.foot * row.x());
      const double half = (row.z() - 0.004) / 2;
      const double width = b.foot * row.y();
      upper.sections.push_back({floor + Vec3(0, 0.004 + half, 0), {width, half}, b.trim});
      sole.sections.push_back(
          {floor + Vec3(0, kSoleM / 2, 0), {width + 0.002, kSoleM / 2}, kPeoplesSoles});
    }
    sole.sections.front().centre.z() -= 0.02;
    sole.sections.back().centre.z() += 0.008;
    add_tube(made_, upper);
    add_tube(made_, sole);
  }

  Proportions body_;
  Character made_;
};

}  // namespace

Character sprinter() {
  const Proportions physique{.name = "Sprinter",
                             .thigh = 0.46,
                             .shin = 0.45,
                             .back = 0.5,
                             .upper_arm = 0.3,
                             .forearm = 0.265,
                             .shoulder_reach = 0.18,
                             .hip_reach = 0.085,
                             .seat = {0.155, 0.105},
                             .waist = {0.122, 0.088},
                             .chest = {0.158, 0.11},
                             .arms = 0.88,
                             .legs = 0.95,
                             .neck = 0.95,
                             .head = 1.02,
                             .hand = 1,
                             .foot = 1,
                             .skin = {0.62, 0.42, 0.3},
                             .hair = {0.12, 0.1, 0.1},
                             .shirt = {0.1, 0.62, 0.66},
                             .shorts = {0.13, 0.16, 0.27},
                             .trim = {0.98, 0.78, 0.2}};
  return MeshBuilder(physique).finish();
}

Character brute() {
  const Proportions physique{.name = "Brute",
                             .thigh = 0.34,
                             .shin = 0.32,
                             .back = 0.6,
                             .upper_arm = 0.32,
                             .forearm = 0.3,
                             .shoulder_reach = 0.3,
                             .hip_reach = 0.125,
                             .seat = {0.22, 0.15},
                             .waist = {0.215, 0.18},
                             .chest = {0.27, 0.19},
                             .arms = 1.6,
                             .legs = 1.35,
                             .neck = 1.45,
                             .head = 1.12,
                             .hand = 1.5,
                             .foot = 1.25,
                             .skin = {0.5, 0.66, 0.42},
                             .hair = {0.2, 0.17, 0.16},
                             .shirt = {0.72, 0.22, 0.18},
                             .shorts = {0.27, 0.22, 0.2},
                             .trim = {0.85, 0.66, 0.36}};
  return MeshBuilder(physique).finish();
}

}  // namespace sinew::sim::builds
