#pragma once

#include <string>
#include <vector>

#include "sim/performer.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew::test {

inline constexpr double kDetectionRate = 60;

// The markers of a built-in set that most of its users wear.
MarkerSet usual_set(const std::string& name);

// Plates of three markers on each part of each limb, as in no built-in set.
MarkerSet plate_set();

// Some seconds of the synthetic performer, with Y up.
MarkerTake stranger(const MarkerSet& set, double seconds, const ActorOptions& options = {});

void shift(MarkerTake& take, const Vec3& by);

// As a file would hold them.
MarkerTake without_names(const std::vector<PointFrame>& frames, double rate = kDetectionRate);

// Of the points in `named` under `prefix` and the names of `truth`.
double f1_by_name(const MarkerTake& truth, const MarkerTake& named, const std::string& prefix = "");

}  // namespace sinew::test
