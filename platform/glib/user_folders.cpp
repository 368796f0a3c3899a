#include "platform/glib/user_folders.hpp"

#include <glib.h>

namespace sinew::platform {

std::filesystem::path state_folder() { return std::filesystem::absolute(g_get_user_state_dir()); }

std::filesystem::path temporary_folder() { return std::filesystem::absolute(g_get_tmp_dir()); }

}  // namespace sinew::platform
