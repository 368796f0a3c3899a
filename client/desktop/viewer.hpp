#pragma once

#include <filesystem>

#include "client/desktop/window.hpp"
#include "proto/address.hpp"

// Both throw std::runtime_error if the server cannot be reached at first.
namespace sinew::view {

// Shows the stream until the window is closed.
void view_stream(Window& window, const ServerLink& address);

// Saves the first posed frame at or after this time of the stream. Throws if none comes.
void take_screenshot(Window& window, const ServerLink& address, double at_s,
                     const std::filesystem::path& png);

}  // namespace sinew::view
