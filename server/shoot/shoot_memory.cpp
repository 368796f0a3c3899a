#include "server/shoot/shoot_memory.hpp"

#include <fmt/format.h>

#include <utility>

#include "formats/edits/entry.hpp"
#include "formats/file.hpp"
#include "formats/paths.hpp"
#include "formats/text/toml_file.hpp"
#include "server/desk/kept_files.hpp"

namespace sinew::server {
namespace {

constexpr std::int64_t kShootMemoryVersion = 1;

// Paths within the folder are kept from there, so that it can be moved.
std::string kept_path(const std::filesystem::path& path, const std::filesystem::path& memory) {
  const std::filesystem::path within = path.lexically_relative(memory.parent_path());
  return formats::toml_string(within.empty() || *within.begin() == ".." ? path.string()
                                                                        : within.string());
}

std::string remembered_text(const Remembered& all, const std::filesystem::path& path) {
  using formats::toml_string;
  std::string text = fmt::format(
      "version = {}\nscene = {}\ndescription = {}\ngiven_characters = {}\nfloor_is_due = "
      "{}\nhas_masked = {}\n",
      kShootMemoryVersion, toml_string(all.scene), toml_string(all.description),
      toml_string(all.given_characters), all.floor_is_due, all.has_masked);
  if (!all.shots.empty()) text += "shots = " + kept_path(all.shots, path) + "\n";
  if (all.tracks_strangers) text += fmt::format("tracks_strangers = {}\n", *all.tracks_strangers);
  for (const std::string& name : all.actors)
    text += "\n[[actor]]\nname = " + toml_string(name) + "\n";
  for (const std::string& name : all.props)
    text += "\n[[prop]]\nname = " + toml_string(name) + "\n";
  for (const auto& [actor, worn] : all.characters) {
    const bool is_file = std::filesystem::path(worn.character).is_absolute();
    text += fmt::format("\n[[character]]\nactor = {}\n{} = {}\n", toml_string(actor),
                        is_file ? "file" : "name",
                        is_file ? kept_path(worn.character, path) : toml_string(worn.character));
    if (!worn.bones.empty()) text += "bones = " + kept_path(worn.bones, path) + "\n";
  }
  for (const auto& [scene, take] : all.next_takes)
    text += fmt::format("\n[[next]]\nscene = {}\ntake = {}\n", toml_string(scene), take);
  return text;
}

}  // namespace

Remembered read_remembered(const std::filesystem::path& path) {
  const formats::TomlFile file(path);
  file.check_version(kShootMemoryVersion, "a shoot's memory");
  formats::EditContext context{file};
  const formats::Entry top(context, file.table(), "", {});
  const auto file_at = [&](const formats::Entry& entry, const char* key) {
    return entry.has(key) ? formats::path_beside(absolute(path), entry.text(key))
                          : std::filesystem::path();
  };
  Remembered all{.given_characters = top.text("given_characters", ""),
                 .scene = top.text("scene", ""),
                 .description = top.text("description", ""),
                 .shots = file_at(top, "shots"),
                 .floor_is_due = top.flag("floor_is_due", false),
                 .has_masked = top.flag("has_masked", false)};
  if (top.has("tracks_strangers")) all.tracks_strangers = top.flag("tracks_strangers", false);
  for (const formats::Entry& entry : top.tables("actor", {"name"}))
    all.actors.push_back(entry.text("name"));
  for (const formats::Entry& entry : top.tables("prop", {"name"}))
    all.props.push_back(entry.text("name"));
  for (const formats::Entry& entry : top.tables("character", {"actor", "name", "file", "bones"}))
    all.characters[entry.text("actor")] = {
        entry.has("file") ? file_at(entry, "file").string() : entry.text("name"),
        file_at(entry, "bones")};
  for (const formats::Entry& entry : top.tables("next", {"scene", "take"}))
    all.next_takes[entry.text("scene")] = entry.count("take", 1, 1'000'000'000);
  return all;
}

ShootMemory::ShootMemory(const std::filesystem::path& folder, bool is_fresh, NoticeBoard& board)
    : path_(folder.empty() ? folder : absolute(folder / kShootMemoryFile).lexically_normal()),
      board_(board),
      keeps_earlier_(is_fresh) {
  if (is_fresh || !formats::is_there(path_)) return;
  try {
    remembered_ = read_remembered(path_);
  } catch (const formats::FileError& error) {
    keeps_earlier_ = has_trouble_ = true;
    board_.post(std::array{
        Notice{"shoot_forgotten", "",
               fmt::format("the cast and the slate have not come back: {}", error.what())}});
  }
}

Remembered ShootMemory::now() const {
  const std::scoped_lock lock(mutex_);
  return remembered_;
}

void ShootMemory::give_characters(const std::string& given) {
  const std::scoped_lock lock(mutex_);
  remembered_.characters.clear();
  remembered_.given_characters = given;
}

void ShootMemory::change(const std::function<void(Remembered&)>& edit) {
  const std::scoped_lock lock(mutex_);
  const std::string before = remembered_text(remembered_, path_);
  edit(remembered_);
  const std::string text = remembered_text(remembered_, path_);
  if (path_.empty() || text == before) return;
  try {
    if (keeps_earlier_) keep_earlier(path_);
    keeps_earlier_ = false;
    replace_file(path_, text);
    if (std::exchange(has_trouble_, false))
      board_.post(std::array{
          Notice{"shoot_forgotten", "", "the cast and the slate are remembered again", true}});
  } catch (const formats::FileError& error) {
    has_trouble_ = true;
    board_.post(std::array{Notice{
        "shoot_forgotten", "",
        fmt::format("the cast and the slate will not outlast a restart: {}", error.what())}});
  }
}

}  // namespace sinew::server
