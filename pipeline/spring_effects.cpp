#include "pipeline/spring_effects.hpp"

#include <spdlog/spdlog.h>

#include "core/animate/cycle.hpp"
#include "core/physics/secondary_motion.hpp"
#include "core/retarget/shape/anatomy.hpp"
#include "core/retarget/travel.hpp"
#include "formats/effects_file.hpp"

namespace sinew::pipeline {

std::optional<Effects> spring_effects(bool wanted, const std::filesystem::path& file) {
  if (file.empty()) return wanted ? std::optional(Effects()) : std::nullopt;
  const Effects effects = formats::read_effects_file(file);
  if (!effects.cloths.empty() || !effects.emitters.empty())
    spdlog::warn("{}: cloth and emitters are left out here; `sinew edit` bakes them",
                 file.string());
  return Effects{.springs = effects.springs, .wind = effects.wind};
}

void bake_clip_springs(Motion& motion, const Character& character, const Effects& effects) {
  constexpr double kSwingRunUpS = 4;
  if (!motion.is_cycle) {
    bake_springs(motion, character, effects);
    return;
  }
  const JointIndex hips = pelvis_of(character);
  const Rigid3 lap = lap_of(motion, hips);
  const std::size_t margin = std::ceil(kSwingRunUpS * motion.rate);
  motion = animate::with_laps(motion, lap, margin);
  bake_springs(motion, character, effects);
  animate::drop_laps(motion, margin);
  animate::close_cycle(motion, hips, lap);
}

}  // namespace sinew::pipeline
