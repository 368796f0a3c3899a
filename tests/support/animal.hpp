#pragma once

#include <fmt/core.h>

#include "core/math/random.hpp"
#include "core/math/rotation.hpp"
#include "formats/template_file.hpp"
#include "sim/performer.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew::test {

inline std::string animal_joint(const std::string& name, const std::string& parent,
                                const std::string& more) {
  return fmt::format("[[joint]]\nname = '{}'\nparent = '{}'\n{}\n", name, parent, more);
}

// Four legs, the front ones first, and a tail; no arms and no head.
inline std::string animal_text() {
  const std::string ball =
      "stiffness = 1e-5\ntwist = { axis = [0, 1, 0], range = [-40, 40] }\n"
      "swing = { axis = [1, 0, 0], range = [-80, 80], across = [-40, 40] }\n";
  std::string text =
      "version = 1\nname = 'dog'\n[[joint]]\nname = 'Rump'\nrole = 'pelvis'\noffset = [0, 0.6, "
      "0]\n" +
      animal_joint("Withers", "Rump",
                   ball + "role = 'chest'\noffset = [0, 0, 0.5]\ngives_size = true");
  for (const auto& [end, parent] : {std::pair{"front", "Withers"}, {"hind", "Rump"}}) {
    const std::string leg = std::string("Left_") + end;
    text += animal_joint(
        leg + "1", parent,
        ball + fmt::format("role = 'thigh'\npart = '{} leg'\noffset = [0.1, -0.04, 0]", end));
    text += animal_joint(
        leg + "2", leg + "1",
        "role = 'shank'\noffset = [0, -0.25, 0]\ntwist = { axis = [1, 0, 0], range = [-5, 150] }");
    text += animal_joint(leg + "3", leg + "2",
                         ball + "role = 'foot'\noffset = [0, -0.25, 0]\nheel = 0.4");
    text += animal_joint(leg + "4", leg + "3",
                         "role = 'toes'\noffset = [0, -0.05, 0.06]\ntip = [0, 0, 0.03]");
  }
  return text + animal_joint("Tail", "Rump",
                             ball + "part = 'tail'\noffset = [0, 0.05, -0.1]\ntip = [0, 0, -0.3]");
}

// It stands, and from one second on swings its right hind leg.
struct AnimalTake {
  AnimalTake() {
    Random random(2);
    for (JointIndex j = 0; j < actor.skeleton.size(); ++j) {
      for (int m = 0; m < 3 && actor.skeleton[j].kind != JointKind::kFixed; ++m)
        actor.markers.push_back({fmt::format("{}_{}", actor.skeleton[j].name, "abc"[m]), j,
                                 0.3 * m * actor.skeleton.bone(j) + 0.05 * random.direction()});
    }
    const Leg leg = legs_of(actor.skeleton).back();
    for (int f = 0; f < 200; ++f) {
      Pose& pose = motion.frames.emplace_back(PoseFrame{.pose = rest_pose(actor.skeleton)}).pose;
      const double swing = std::max(0, f - 100) / 100.0;
      pose.rotations[leg.hip] = about(Vec3::UnitX(), -0.2 * swing);
      pose.rotations[leg.knee] = about(Vec3::UnitX(), 1.8 * swing);
    }
    markers = record_markers(actor, motion, 0.0002, 1);
  }

  // From the same first pose, it trots instead, and so shows where its joints are.
  void trot() {
    const std::vector<Leg> legs = legs_of(actor.skeleton);
    for (std::size_t f = 0; f < motion.frames.size(); ++f) {
      Pose& pose = motion.frames[f].pose;
      for (std::size_t i = 0; i < legs.size(); ++i) {
        const double phase = (0.08 + 0.01 * i) * f;
        pose.rotations[legs[i].hip] = about(Vec3::UnitX(), -0.5 * std::sin(phase)) *
                                      about(Vec3::UnitZ(), 0.15 * std::sin(0.6 * phase));
        pose.rotations[legs[i].knee] = about(Vec3::UnitX(), 0.6 - 0.6 * std::cos(phase));
        pose.rotations[legs[i].ankle] = about(Vec3::UnitX(), 0.4 * std::sin(1.4 * phase));
      }
      pose.root_position.z() = 0.005 * f;
    }
    markers = record_markers(actor, motion, 0.0002, 1);
  }

  Actor actor{"Rex", parse_template(animal_text(), "dog.toml")};
  Motion motion{actor.skeleton, 100};
  MarkerTake markers;
};

}  // namespace sinew::test
