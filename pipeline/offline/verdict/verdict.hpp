#pragma once

#include <vector>

#include "pipeline/offline/take.hpp"
#include "pipeline/offline/verdict/findings.hpp"
#include "pipeline/offline/verdict/quality.hpp"

namespace sinew::pipeline {

// A low residual does not show that a body is the right one. These look for what else is amiss.

// From the fit alone: its size and proportions, what has no markers, and names against places.
std::vector<Finding> judge_subject(const Performance& performance);

// From its motion: the posture, the floor, and how much of it is lost, poorly fitted or pops.
std::vector<Finding> judge_motion(const Performance& performance, const Motion& motion,
                                  const Quality& quality);

// Markers that are named for a place on a body, or are many, and that no subject has.
std::vector<Finding> judge_coverage(const Take& take, const Skeleton& usual);

// The pairs of a subject's markers, by their index, that have each other's side in their names.
std::vector<std::pair<std::size_t, std::size_t>> crossed_markers(const Actor& actor);

Finding remark_on_tilt(const std::string& actor, double tilt);

}  // namespace sinew::pipeline
