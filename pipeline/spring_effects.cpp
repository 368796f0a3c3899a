#include "pipeline/spring_effects.hpp"

#include <spdlog/spdlog.h>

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

}  // namespace sinew::pipeline
