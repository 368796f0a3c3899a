#pragma once

#include "server/desk/camera_bank.hpp"
#include "server/desk/surveys.hpp"

namespace sinew::server {

// It looks at the cameras' whole images from now until it is solved. Throws std::invalid_argument
// for a command that makes no sense.
Survey survey_lenses(const Rig& rig, const CameraBank& cameras, const v1::StartLens& command);

}  // namespace sinew::server
