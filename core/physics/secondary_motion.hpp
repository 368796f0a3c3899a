#pragma once

#include <memory>
#include <span>

#include "core/body/motion.hpp"
#include "core/body/scenery.hpp"
#include "core/physics/effects.hpp"

namespace sinew::inline core {

// The physics stage of one character: its own spring bones, and the effects. The floor is y = 0.
class SecondaryMotion {
 public:
  // It takes all of the effects, whatever their actor. `object_names` are what emitters may sit on.
  // Throws std::invalid_argument for an effect that names what is not there.
  SecondaryMotion(const Character& character, const Effects& effects,
                  std::span<const std::string> object_names = {});
  SecondaryMotion(SecondaryMotion&&) noexcept;
  SecondaryMotion& operator=(SecondaryMotion&&) noexcept;
  ~SecondaryMotion();

  // Whether there would be anything to do.
  static bool is_needed(const Character& character, const Effects& effects);

  // In the order in which step() appends them.
  std::vector<Scenery::Cloth> cloths() const;

  // Moves on by `dt_s`, which may be 0, to this frame. Turns the spring bones in it, and appends to
  // `out` each cloth and a cloud for each emitter. `world_from_object` follows `object_names`.
  // `strengths` has a share from 0 to 1 for each emitter, or is empty for all at 1.
  // The first frame, a cut, a pause of over a second and a leap that no body makes start it anew,
  // with hair and cloth hanging at rest.
  void step(double dt_s, PoseFrame& frame, std::span<const Rigid3> world_from_object,
            SceneryFrame& out, std::span<const double> strengths = {});
  // For spring bones alone.
  void step(double dt_s, PoseFrame& frame);

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

// Writes the spring bones into a whole motion of the character.
void bake_springs(Motion& motion, const Character& character, const Effects& effects);

}  // namespace sinew::inline core
