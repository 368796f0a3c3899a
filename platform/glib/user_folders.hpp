#pragma once

#include <filesystem>

// Neither need be there yet.
namespace sinew::platform {

// For what must outlast a reboot: XDG_STATE_HOME, or else ~/.local/state.
std::filesystem::path state_folder();
// TMPDIR, or else /tmp.
std::filesystem::path temporary_folder();

}  // namespace sinew::platform
