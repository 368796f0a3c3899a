#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/physics/spring_rig.hpp"

// What hangs on a character and flies from it. A bone goes by its HumanIK name or by its own. An
// offset is from its joint, in the axes of the character at rest. Colours are sRGB, from 0 to 1.
namespace sinew::inline core {

// Its message is "file: line 7: cause".
class EffectError : public std::invalid_argument {
 public:
  EffectError(const std::string& file, const std::string& rest)
      : std::invalid_argument(file.empty() ? rest : file + ": " + rest),
        skipped_(file.empty() ? 0 : file.size() + 2) {}

  std::string without_file() const { return what() + skipped_; }

 private:
  std::size_t skipped_;
};

struct EffectLabel {
  std::string name;
  // Whose it is; empty for everybody's.
  std::string actor;
  // Where it was written, for errors.
  std::string file;
  std::size_t line = 0;

  // Throws EffectError.
  [[noreturn]] void fail(const std::string& cause) const;
  // Fails if the character has no such bone.
  JointIndex joint_of(const Character& character, const std::string& bone) const;
};

// Each of the bones swings, with all that is below it.
struct ChainEffect : EffectLabel {
  std::vector<std::string> bones;
  SpringSettings feel{.stiffness = 1, .drag = 0.4, .radius_m = 0.02};
  // With the body and the floor.
  bool collide = true;
};

struct ClothEffect : EffectLabel {
  struct Pin {
    std::string bone;
    Vec3 offset = Vec3::Zero();
  };

  // The top edge runs through two or more. With none it lies across the shoulders, as a cape's.
  std::vector<Pin> pins;
  // 0 reaches the knees.
  double length_m = 0;
  // The hem's length against the top edge's.
  double flare = 2;
  std::size_t columns = 32;
  std::size_t rows = 32;
  // Against bending: from silk at 0 to leather at 1.
  double stiffness = 0.3;
  // Lighter cloth is carried further by the air.
  double weight_kg_m2 = 0.8;
  Vec3 colour{0.7, 0.1, 0.12};
};

struct EmitterEffect : EffectLabel {
  // One of these three is the source.
  std::string bone;
  std::string object;
  bool footfall = false;
  Vec3 offset = Vec3::Zero();

  double per_second = 200;
  double per_footfall = 60;
  double life_s = 1.5;
  // In the source's axes; for a footfall, in the world's.
  Vec3 velocity = Vec3::Zero();
  // Each particle gets up to this much more, in any direction.
  double spread_m_s = 0.5;
  // The share of the source's own velocity that is passed on.
  double inherit = 1;
  // Against the Earth's. Smoke has less than 0.
  double gravity = 1;
  // How fast a particle takes on the wind's velocity.
  double drag_per_s = 0.5;
  double restitution = 0.4;
  double friction = 0.3;
  // Towards the bone or object of this name, or else the source. Less than 0 repels.
  double attraction_m_s2 = 0;
  std::string attractor;
  // From 0 to 1: how keenly neighbours within the radius gather, line up and keep apart.
  double flocking = 0;
  double flock_radius_m = 0.2;
  double size_m = 0.02;
  Vec3 colour{1, 0.75, 0.3};
  std::uint64_t seed = 1;
};

struct WindEffect {
  Vec3 velocity = Vec3::Zero();
  // The share of its speed by which it swells and veers.
  double gusts = 0.3;

  Vec3 at(double time_s) const;
};

struct Effects {
  std::vector<ChainEffect> springs;
  std::vector<ClothEffect> cloths;
  std::vector<EmitterEffect> emitters;
  WindEffect wind;

  // The actor's own, and everybody's.
  Effects of(const std::string& actor) const;
};

}  // namespace sinew::inline core
