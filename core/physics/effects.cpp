#include "core/physics/effects.hpp"

#include <cmath>
#include <stdexcept>

namespace sinew::inline core {

void EffectLabel::fail(const std::string& cause) const {
  const std::string place = line == 0 ? name : "line " + std::to_string(line);
  throw EffectError(file, place.empty() ? cause : place + ": " + cause);
}

JointIndex EffectLabel::joint_of(const Character& character, const std::string& bone) const {
  if (const auto mapped = character.bones.find(bone); mapped != character.bones.end()) {
    return mapped->second;
  }
  if (const auto joint = character.skeleton.find(bone)) return *joint;
  fail((character.name.empty() ? "the character" : character.name) + " has no bone named " + bone);
}

Vec3 WindEffect::at(double time_s) const {
  // The waves have no common period, so the gusts never repeat.
  const auto wave = [&](double slow, double fast) {
    return 0.6 * std::sin(slow * time_s) + 0.4 * std::sin(fast * time_s);
  };
  return velocity + gusts * (wave(1.13, 4.37) * velocity +
                             0.5 * wave(1.71, 6.29) * velocity.cross(Vec3::UnitY()));
}

Effects Effects::of(const std::string& actor) const {
  Effects own = *this;
  const auto is_anothers = [&](const EffectLabel& effect) {
    return !effect.actor.empty() && effect.actor != actor;
  };
  std::erase_if(own.springs, is_anothers);
  std::erase_if(own.cloths, is_anothers);
  std::erase_if(own.emitters, is_anothers);
  return own;
}

}  // namespace sinew::inline core
