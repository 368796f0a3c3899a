#include "formats/media/media_list.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/calibration/rig_file.hpp"
#include "formats/edits/entry.hpp"
#include "formats/file.hpp"
#include "formats/paths.hpp"
#include "formats/take/take_contents.hpp"
#include "formats/text/toml_file.hpp"

namespace sinew::formats {
namespace {

constexpr std::int64_t kMediaListVersion = 1;
constexpr double kLongestMediumS = 1e6;

std::filesystem::path media_stem(std::filesystem::path take) {
  return is_take_file(take) ? take.replace_extension() : take;
}

Medium read_medium(const Entry& entry, const std::filesystem::path& list) {
  Medium medium{entry.text("name"), path_beside(list, entry.text("file")),
                entry.number("start", -kLongestMediumS, kLongestMediumS, 0),
                entry.number("pace", 0.1, 10, 1), entry.number("seconds", 0, kLongestMediumS)};
  if (medium.name.empty() || as_file_name(medium.name) != medium.name)
    entry.fail("name", "a name has letters, digits, - and _");
  if (!medium.is_video() && extension_of(medium.file) != ".wav")
    entry.fail("file", "it is a .wav or an .mp4; `sinew attach` makes one of any other file");
  if (entry.has("camera"))
    medium.camera = parse_rig(entry.text("camera"), list, RigNeeds::kPoses).cameras.at(0);
  return medium;
}

}  // namespace

bool Medium::is_video() const { return extension_of(file) == ".mp4"; }

std::filesystem::path media_list_beside(const std::filesystem::path& take) {
  return media_stem(take).concat(".media.toml");
}

std::filesystem::path medium_beside(const std::filesystem::path& take, const std::string& name,
                                    bool is_video) {
  return media_stem(take).concat("." + name + (is_video ? ".mp4" : ".wav"));
}

std::vector<Medium> read_media_list(const std::filesystem::path& take) {
  const std::filesystem::path path = media_list_beside(take);
  if (!is_there(path)) return {};
  const TomlFile file(path);
  file.check_version(kMediaListVersion, "a list of media");
  EditContext context{file};
  std::vector<Medium> media;
  for (const Entry& entry :
       Entry(context, file.table(), "", {"version", "medium"})
           .tables("medium", {"name", "file", "start", "pace", "seconds", "camera"})) {
    Medium medium = read_medium(entry, path);
    if (std::ranges::count(media, medium.name, &Medium::name) > 0)
      entry.fail("name", "another medium has this name");
    if (media.size() == kMostMedia)
      entry.fail("", fmt::format("a take has at most {} media", kMostMedia));
    media.push_back(std::move(medium));
  }
  return media;
}

void write_media_list(const std::filesystem::path& take, std::span<const Medium> media) {
  const std::filesystem::path path = media_list_beside(take);
  std::string text = fmt::format("version = {}\n", kMediaListVersion);
  for (const Medium& medium : media) {
    const std::filesystem::path file =
        absolute(medium.file)
            .lexically_normal()
            .lexically_relative(absolute(path).lexically_normal().parent_path());
    text += fmt::format(
        "\n[[medium]]\nname = {}\nfile = {}\nstart = {:.6f}\npace = {:.9f}\nseconds = {:.6f}\n",
        toml_string(medium.name), toml_string(file.string()), medium.start_s, medium.pace,
        medium.seconds);
    if (!medium.camera) continue;
    // Its source may hold a password.
    const Camera bare{medium.camera->name, medium.camera->lens, medium.camera->camera_from_world};
    text += "camera = " + toml_string(rig_text({{bare}, UpAxis::kPlusY}, path)) + "\n";
  }
  write_file(path, text);
}

std::vector<Medium> media_after(std::vector<Medium> media, double seconds) {
  for (Medium& medium : media) medium.start_s -= seconds;
  return media;
}

}  // namespace sinew::formats
