#pragma once

#include <set>
#include <string>

#include "server/outputs/qtm/qtm_scene.hpp"

namespace sinew::server {

// A data packet with those of the components that Sinew has. Their names are in lower case.
std::string qtm_data_packet(const QtmScene& scene, const proto::StreamFrame& frame, int minor,
                            const std::set<std::string>& components);

}  // namespace sinew::server
