#pragma once

#include <string>
#include <string_view>

// Keeps secrets out of messages. A password can be anywhere in a camera's source and under any
// name, so these keep only the parts that are known to be harmless.
namespace sinew::formats {

// The scheme, host and port.
std::string redacted_url(std::string_view url);

// "the rtspsrc pipeline", by its first element.
std::string redacted_pipeline(std::string_view pipeline);

// GStreamer's message about a pipeline, up to where it quotes anything but the name of an element
// or a property.
std::string redacted_pipeline_error(std::string_view message, std::string_view pipeline);

// A message of the form "what: place: cause" without its place, which is a path, a URL or a
// pipeline.
std::string without_places(std::string_view message);

}  // namespace sinew::formats
