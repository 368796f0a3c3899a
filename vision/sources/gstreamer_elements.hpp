#pragma once

#include <gst/gst.h>

#include <optional>
#include <string>

namespace sinew::vision {

// Names the further kinds of element that the user allows, with commas between.
inline constexpr const char* kAllowedElementsVariable = "SINEW_GSTREAMER_ALLOW";

// A rig may come from anyone, so its pipeline may only fetch, decode and convert images. Gives the
// kind of an element that could do more, such as "filesink". Call it before the pipeline is
// started.
std::optional<std::string> forbidden_element(GstElement* pipeline);

}  // namespace sinew::vision
