#pragma once

#include <set>
#include <string>

#include "server/outputs/qtm/qtm_scene.hpp"

namespace sinew::server {

// The answer to GetParameters, for version 1.`minor` of the protocol. `sections` are in lower case;
// those that a scene has nothing for are left out, as clients expect.
std::string qtm_parameters(const QtmScene& scene, int minor, const std::set<std::string>& sections);

}  // namespace sinew::server
