#include "formats/tables/shot_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/text/letters.hpp"
#include "formats/file.hpp"
#include "formats/text/cells.hpp"
#include "formats/text/line_reader.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {
namespace {

constexpr std::size_t kMostShots = 10000;
constexpr std::size_t kLongestShotRow = 16384;

struct ShotColumns {
  char separator = ',';
  // The parts of a shot's name, in order.
  std::vector<std::size_t> names;
  std::optional<std::size_t> description;
};

std::vector<std::string> shot_cells(std::string_view row, char separator) {
  std::vector<std::string_view> cells;
  split_cells(row, separator, cells);
  std::vector<std::string> texts;
  for (const std::string_view cell : cells)
    texts.emplace_back(trimmed(on_one_line(cell_text(cell))));
  return texts;
}

ShotColumns shot_columns(std::string_view row) {
  // Blanks are part of a name, so a row without a separator is one cell.
  ShotColumns columns{separator_of(row) == ' ' ? '\t' : separator_of(row)};
  std::map<std::string, std::size_t> titles;
  const std::vector<std::string> cells = shot_cells(row, columns.separator);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    std::string title = lower_case(cells[i]);
    std::erase_if(title, [](char letter) { return letter < 'a' || letter > 'z'; });
    for (const std::string_view end : {"name", "number", "no", "id"}) {
      if (title != end && title.ends_with(end)) title.resize(title.size() - end.size());
    }
    titles.emplace(title, i);
  }
  for (const std::string title : {"scene", "shot", "slate", "name"}) {
    if (titles.contains(title) && (columns.names.empty() || title == "shot"))
      columns.names.push_back(titles[title]);
  }
  for (const char* title : {"notes", "action", "shotdescription", "description"}) {
    if (titles.contains(title)) columns.description = titles[title];
  }
  return columns;
}

// A quoted cell may have line ends in it.
std::optional<std::string> next_shot_row(LineReader& lines, char separator) {
  const std::optional<std::string_view> first = lines.next();
  if (!first) return std::nullopt;
  std::string row(*first);
  const auto is_open = [&] {
    return std::ranges::count(row, '"') % 2 != 0 &&
           (row.starts_with('"') || row.find({separator, '"'}) != std::string::npos);
  };
  while (row.size() <= kLongestShotRow && is_open()) {
    const std::optional<std::string_view> more = lines.next();
    if (!more) lines.fail("a quote is never closed");
    row.append(" ").append(*more);
  }
  if (row.size() > kLongestShotRow) lines.fail("a row has up to 16 kB");
  return row;
}

}  // namespace

std::vector<v1::Slate> read_shot_list(const std::filesystem::path& path) {
  LineReader lines(path);
  ShotColumns columns;
  while (columns.names.empty()) {
    const std::optional<std::string_view> row = lines.next();
    if (!row || lines.line_number() > 100)
      throw FileError(path, "no row of titles has a column named scene, shot, slate or name");
    columns = shot_columns(*row);
  }
  std::vector<v1::Slate> shots;
  std::set<std::string> names;
  // A scene is often written once, above its shots.
  std::string scene;
  while (const std::optional<std::string> row = next_shot_row(lines, columns.separator)) {
    std::vector<std::string> cells = shot_cells(*row, columns.separator);
    cells.resize(std::max(std::ranges::max(columns.names), columns.description.value_or(0)) + 1);
    // A dash or a rule stands for nothing.
    for (std::string& cell : cells) {
      if (cell.find_first_not_of("-=_`| ") == std::string::npos) cell.clear();
    }
    const std::string& own = cells[columns.names[0]];
    if (!own.empty()) scene = own;
    std::string name = cells[columns.names.back()];
    if (name.empty())
      name = own;
    else if (columns.names.size() > 1 && !scene.empty())
      name.insert(0, scene + "_");
    if (name.empty()) continue;
    if (!names.insert(name).second)
      lines.fail("the shot " + excerpt(name) + " is listed above too");
    if (shots.size() == kMostShots)
      lines.fail(fmt::format("a list has at most {} shots", kMostShots));
    v1::Slate& shot = shots.emplace_back();
    shot.set_scene(name);
    if (columns.description) shot.set_description(cells[*columns.description]);
  }
  if (shots.empty()) throw FileError(path, "it has titles, but no shot");
  return shots;
}

}  // namespace sinew::formats
