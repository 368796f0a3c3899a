#include "server/desk/kept_files.hpp"

#include <fmt/chrono.h>

#include <algorithm>

#include "formats/file.hpp"
#include "formats/text/words.hpp"
#include "platform/text.hpp"
#include "server/takes/take_folder.hpp"

namespace sinew::server {

void keep_earlier(const std::filesystem::path& path) {
  std::error_code error;
  if (!exists(path, error)) return;
  const std::filesystem::path folder = path.parent_path() / "earlier";
  create_directories(folder, error);
  const std::string stem =
      fmt::format("{}-{:%Y%m%d-%H%M%S}", path.stem().string(), fmt::localtime(std::time(nullptr)));
  for (int number = 1; !error; ++number) {
    const std::string name = number == 1 ? stem : fmt::format("{}_{}", stem, number);
    if (copy_file(path, folder / (name + path.extension().string()), error)) return;
    if (error == std::errc::file_exists) error.clear();
  }
  throw formats::FileError(
      folder, "cannot keep the earlier " + path.filename().string() + ": " + error.message());
}

void replace_file(const std::filesystem::path& path, const std::string& text) {
  std::error_code error;
  create_directories(path.parent_path(), error);
  formats::write_file(path, text);
}

std::filesystem::path named_file(const std::filesystem::path& folder, const std::string& name) {
  try {
    return take_path(folder, name).replace_extension(".toml");
  } catch (const std::invalid_argument&) {
    throw std::invalid_argument(
        formats::excerpt(name) +
        R"( cannot be a name: use up to 200 bytes, none of / \ : * ? " < > |, and no dot first)");
  }
}

std::vector<std::string> names_of_files(const std::filesystem::path& folder) {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const auto& file : std::filesystem::directory_iterator(folder, ignored)) {
    if (file.path().extension() == ".toml")
      names.push_back(platform::as_utf8(file.path().stem().string()));
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace sinew::server
