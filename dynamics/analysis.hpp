#pragma once

#include <filesystem>
#include <string_view>

#include "dynamics/flight.hpp"
#include "dynamics/leg_muscles.hpp"

namespace sinew::dynamics {

struct AnalysisOptions {
  // With neither, the plates weigh the actor, or else their size gives a guess.
  std::optional<double> given_mass_kg, stated_mass_kg;
  // With none, it is fitted to the motion.
  std::optional<double> cutoff_hz;
  std::span<const ForcePlate> plates;
};

enum class MassSource : std::uint8_t { kGiven, kFile, kPlates, kSize };
inline const char* name_of(MassSource source) {
  return std::array{"given", "file", "plates", "size"}.at(static_cast<std::size_t>(source));
}

// All that is worked out for one actor.
struct DynamicsAnalysis {
  double mass_kg = 0;
  MassSource mass_source = MassSource::kSize;
  double cutoff_hz = 0;
  std::vector<DynamicsFrame> frames;
  // One for each of legs_of(). The names are for columns and keys, as in "left" or "left_front".
  std::vector<std::vector<LegEffort>> legs;
  std::vector<std::string> leg_names;
  PlateAgreement agreement;
  std::vector<Flight> flights;
  // Where the feet cannot be all that bears the body. What depends on that is NaN in these frames.
  std::vector<FrameRange> unexplained;

  double weight_n() const;
};

// Throws std::invalid_argument, as inverse_dynamics() does.
DynamicsAnalysis analyse_dynamics(const Motion& motion, const AnalysisOptions& options = {});

// A row for each frame, as .csv or as OpenSim's .mot. Throws FileError.
void write_dynamics(const std::filesystem::path& path, const DynamicsAnalysis& analysis,
                    const Motion& motion);

}  // namespace sinew::dynamics
