#include "formats/character/side_file.hpp"

#include <algorithm>

#include "core/text/letters.hpp"
#include "formats/character/model.hpp"
#include "formats/file.hpp"

namespace sinew::formats {
namespace {

namespace fs = std::filesystem;

fs::path entry_in_any_case(const fs::path& folder, const fs::path& name) {
  std::error_code ignored;
  if (fs::exists(folder / name, ignored)) return folder / name;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (lower_case(entry.path().filename().string()) == lower_case(name.string()))
      return entry.path();
  }
  return folder / name;
}

}  // namespace

std::optional<fs::path> side_file(const fs::path& owner, std::string name) {
  std::ranges::replace(name, '\\', '/');
  // A colon marks a drive or a scheme, as in "C:" and "https:".
  if (name.starts_with('/') || name.find(':') != std::string::npos ||
      name.find('\0') != std::string::npos) {
    return std::nullopt;
  }
  const fs::path folder = fs::canonical(fs::absolute(owner).parent_path());
  fs::path path = folder;
  for (const fs::path& step : fs::path(name).lexically_normal()) {
    if (step == "..") return std::nullopt;
    path = entry_in_any_case(path, step);
  }
  std::error_code error;
  path = fs::weakly_canonical(path, error);
  if (error || std::ranges::mismatch(folder, path).in1 != folder.end()) return std::nullopt;
  return path;
}

std::string read_fbx_side_image(const std::filesystem::path& owner, const std::string& name) {
  const std::string last = name.substr(name.find_last_of("/\\") + 1);
  for (const std::string& guess :
       {name, last, owner.stem().string() + ".fbm/" + last, "textures/" + last}) {
    const auto path = side_file(owner, guess);
    std::error_code ignored;
    if (path && is_regular_file(*path, ignored) && !std::filesystem::is_empty(*path))
      return read_file(*path, kMostCharacterBytes);
  }
  return "";
}

}  // namespace sinew::formats
