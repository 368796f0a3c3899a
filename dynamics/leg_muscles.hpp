#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "core/body/skeleton_template.hpp"
#include "dynamics/inverse_dynamics.hpp"

namespace sinew::dynamics {

inline constexpr std::array<std::string_view, 8> kLegMuscles{
    "iliopsoas",     "gluteus", "hamstrings", "vasti",
    "gastrocnemius", "soleus",  "tibialis",   "biceps_short"};

struct LegEffort {
  // Of the hip, knee and ankle, about the leg's left-right axis, in N m. Positive extends the hip,
  // flexes the knee and points the foot.
  Vec3 torques = Vec3::Zero();
  // By kLegMuscles. Activations are from 0 to 1.
  std::array<double, kLegMuscles.size()> forces_n{}, activations{};
  // A muscle would have needed more than full activation.
  bool too_weak = false;
};

// For each frame, what the muscles of one leg must do to make its torques with the least effort.
std::vector<LegEffort> leg_efforts(const Motion& motion, std::span<const DynamicsFrame> frames,
                                   const Leg& leg, const DynamicsOptions& options);

}  // namespace sinew::dynamics
