#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace sinew::formats {

// Where the file lies that `owner` calls `name`; it need not exist. Windows's slashes and letter
// case are allowed for. Nothing if the name or a link leads out of the owner's folder: a character
// from elsewhere must not get the user's other files embedded in what is written.
std::optional<std::filesystem::path> side_file(const std::filesystem::path& owner,
                                               std::string name);

// The bytes of an image that an FBX file names, often by a path on the modeller's computer. It is
// looked for beside the file, in NAME.fbm/ and in textures/. Empty if it is not there.
std::string read_fbx_side_image(const std::filesystem::path& owner, const std::string& name);

}  // namespace sinew::formats
