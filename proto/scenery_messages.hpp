#pragma once

#include "core/body/scenery.hpp"
#include "sinew/v1/scenery.pb.h"

namespace sinew::proto {

void pack(const Scenery& scenery, v1::Scenery& message);
void pack(const SceneryFrame& frame, v1::SceneryFrame& message);

Scenery unpack(const v1::Scenery& message);
// Throws StreamError for a frame that contradicts the scenery.
SceneryFrame unpack(const v1::SceneryFrame& message, const Scenery& scenery);

}  // namespace sinew::proto
