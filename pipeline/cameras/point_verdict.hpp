#pragma once

#include "core/reconstruct/reconstruct_take.hpp"
#include "pipeline/offline/verdict/findings.hpp"

namespace sinew::pipeline {

// What whoever uses the points should know of them.
std::vector<Finding> judge_points(const TakePoints& points);

// Of a camera's blobs, fixed reflections aside.
double used_share(const TakePoints::CameraFigures& camera);

}  // namespace sinew::pipeline
