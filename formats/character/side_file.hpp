#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace sinew {

// Where the file lies that `owner` calls `name`; it need not exist. Windows's slashes and letter
// case are allowed for. Nothing if the name or a link leads out of the owner's folder: a character
// from elsewhere must not get the user's other files embedded in what is written.
std::optional<std::filesystem::path> side_file(const std::filesystem::path& owner,
                                               std::string name);

}  // namespace sinew
