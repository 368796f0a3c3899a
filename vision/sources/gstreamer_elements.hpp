#pragma once

#include <string>

namespace sinew::vision {

// Names the further kinds of element that the user allows, with commas between.
inline constexpr const char* kAllowedElementsVariable = "SINEW_GSTREAMER_ALLOW";

// A rig may come from anyone, so its pipeline may only fetch, decode and convert images. Throws
// FileError if it cannot be parsed, or has an element that could do more, such as filesink. Nothing
// is started.
void check_pipeline(const std::string& pipeline);

}  // namespace sinew::vision
