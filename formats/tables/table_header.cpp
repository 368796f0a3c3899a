#include "formats/tables/table_header.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "formats/file.hpp"
#include "formats/marker_rules.hpp"
#include "formats/tables/column_titles.hpp"
#include "formats/text/cells.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {
namespace {

using Row = std::vector<std::string>;

// In lower case, whatever the separator.
std::string first_cell(std::string_view line) {
  std::string cell = lower_case(line.substr(0, line.find_first_of(",;\t|")));
  std::erase(cell, '"');
  return std::string(trimmed(cell));
}

// The one that follows the first cell: a later cell may hold another, as a date does.
char separator_after_key(std::string_view line) {
  const std::size_t at = line.find_first_of(",;\t|");
  return at == std::string_view::npos ? '\t' : line[at];
}

std::string without_brackets(std::string cell) {
  std::erase_if(cell, [](char letter) {
    return std::string_view("()[]").find(letter) != std::string_view::npos;
  });
  return cell;
}

bool is_units_row(const Row& row) {
  const auto is_number = [](const std::string& cell) { return parse_number(cell).has_value(); };
  const auto is_length = [](const std::string& cell) {
    return find_length_unit(without_brackets(cell)).has_value();
  };
  return std::ranges::none_of(row, is_number) && std::ranges::any_of(row, is_length);
}

class HeaderReader {
 public:
  explicit HeaderReader(LineReader& lines) : lines_(lines), path_(lines.file().path()) {}

  TableHeader read() {
    constexpr int kMostLinesAbove = 200;
    // Nexus may have long sections of other things first.
    bool is_nexus = false;
    for (int count = 0; is_nexus || count < kMostLinesAbove; ++count) {
      const std::optional<std::string_view> line = lines_.next();
      if (!line) break;
      const std::string first = first_cell(*line);
      is_nexus = is_nexus || first == "devices" || first == "model outputs" || first == "joints" ||
                 first == "segments" || first == "events";
      if (first.starts_with(kMarkerCsvMark)) read_own_mark(*line);
      if (first == "trajectories") return read_nexus();
      if (first == "format version") return read_motive(*line);
      if (first == "no_of_frames" || first == "file_version") return read_qualisys(*line);
      if (!is_nexus && read_titles(*line)) return std::move(header_);
    }
    throw FileError(
        path_, is_nexus ? "this export from Nexus has no section Trajectories, and so no markers"
                        : "not a table of markers: it has no header from Motive, Nexus or QTM, and "
                          "no row of titles such as frame, time, LASI X");
  }

 private:
  Row split(std::string_view line) const {
    std::vector<std::string_view> cells;
    split_cells(line, header_.separator, cells);
    Row row;
    for (const std::string_view cell : cells) row.push_back(cell_text(cell));
    while (!row.empty() && row.back().empty()) row.pop_back();
    return row;
  }

  std::string next_line(const char* wanted) {
    while (const auto line = lines_.next()) {
      if (line->find_first_not_of(",;\t| \"") != std::string_view::npos) return std::string(*line);
    }
    lines_.fail(fmt::format("the file ends before {}", wanted));
  }

  double number(const std::string& cell, const char* what) const {
    const std::optional<double> value = parse_number(cell);
    if (!(value >= 0 && value < 4e9))
      lines_.fail(fmt::format("{} is {}, not a number", what, excerpt(cell)));
    return *value;
  }

  void set_rate(const std::string& cell) {
    check_frame_rate(path_, header_.file.take.rate = number(cell, "the rate"));
  }

  // With Y and Z after its X, in the file's unit.
  void add_marker(const std::string& name, std::size_t column) {
    header_.file.take.names.push_back(name);
    header_.markers.push_back({{column, column + 1, column + 2},
                               Vec3::Constant(metres_per_unit(path_, header_.file.unit))});
    check_take_size(path_, 0, header_.markers.size());
  }

  // The same below a row of axes, whose three columns from `column` may be in any order.
  void add_marker(const std::string& name, std::size_t column, const Row& axes) {
    add_marker(name, column);
    std::string order;
    for (std::size_t i = 0; i < 3; ++i) order += lower_case(cell_of(axes, column + i));
    if (!std::ranges::is_permutation(order, std::string_view("xyz")))
      lines_.fail(fmt::format("{} has no three columns X, Y and Z", excerpt(name)));
    for (std::size_t i = 0; i < 3; ++i)
      header_.markers.back().columns.at(order[i] - 'x') = column + i;
  }

  static bool is_axis(const std::string& title) {
    return title.size() == 1 && title.find_first_of("xyzXYZ") == 0;
  }

  static std::string cell_of(const Row& row, std::size_t column) {
    return column < row.size() ? row[column] : "";
  }

  void read_own_mark(std::string_view line) {
    header_.separator = separator_after_key(line);
    const Row row = split(line);
    const auto version = std::llround(number(row[0].substr(row[0].rfind(' ') + 1), "the version"));
    if (version != kMarkerCsvVersion)
      lines_.fail(unknown_version("a table of markers", version, kMarkerCsvVersion));
    if (lower_case(cell_of(row, 1)) == "rate") set_rate(cell_of(row, 2));
  }

  bool read_titles(std::string_view line) {
    header_.separator = separator_after_key(line);
    // NumPy writes its titles as a comment.
    if (line.starts_with('#')) line.remove_prefix(1);
    Row titles = split(line);
    const TableHeader untitled = header_;
    if (!read_column_titles(titles, lines_, header_)) return false;
    const std::optional<std::string_view> next = lines_.next();
    if (!next) return true;
    const Row units = split(*next);
    if (!is_units_row(units)) {
      header_.first_row = *next;
      return true;
    }
    for (std::size_t column = 0; column < std::min(titles.size(), units.size()); ++column) {
      const std::string unit = without_brackets(units[column]);
      if (!unit.empty() && titles[column].find_first_of("([") == std::string::npos)
        titles[column] += " (" + unit + ")";
    }
    header_ = untitled;
    return read_column_titles(titles, lines_, header_);
  }

  TableHeader read_nexus() {
    const std::string rate = next_line("the rate");
    const std::string names_line = next_line("the markers' names");
    const std::string axes_line = next_line("the row of X, Y and Z");
    header_.separator = separator_after_key(axes_line);
    set_rate(cell_of(split(rate), 0));
    const Row names = split(names_line);
    const Row axes = split(axes_line);
    const Row units = split(next_line("the row of units"));
    for (std::size_t column = 0; column < axes.size(); ++column) {
      if (!is_axis(axes[column])) continue;
      if (header_.markers.empty()) set_unit(path_, cell_of(units, column), header_.file);
      add_marker(cell_of(names, column), column, axes);
      if (!cell_of(units, column).empty())
        header_.markers.back().metres.setConstant(metres_per_unit(path_, units[column]));
      column += 2;
    }
    if (header_.markers.empty()) lines_.fail("the section Trajectories has no column X");
    header_.file.format = "nexus";
    header_.frame_column = 0;
    return std::move(header_);
  }

  // Motive's rows are types, names and others, and last of all quantities and axes.
  void add_bones(const std::vector<Row>& rows) {
    std::vector<BoneColumns>& bones = header_.bones;
    for (std::size_t column = 2; column < rows.back().size(); ++column) {
      const std::size_t axis = std::string_view("xyzw").find(lower_case(rows.back()[column]));
      if (lower_case(cell_of(rows[0], column)) != "bone" || rows.back()[column].size() != 1 ||
          axis == std::string_view::npos)
        continue;
      const std::string title = cell_of(rows[1], column);
      const std::size_t colon = title.rfind(':');
      const BoneColumns bone{colon == std::string::npos ? "Hips" : title.substr(0, colon),
                             title.substr(colon + 1)};
      if (bones.empty() || bones.back().name != bone.name || bones.back().skeleton != bone.skeleton)
        bones.push_back(bone);
      const std::string quantity = lower_case(cell_of(rows[rows.size() - 2], column));
      if (quantity == "rotation") bones.back().rotation.at(axis) = column;
      if (quantity == "position" && axis < 3) bones.back().position.at(axis) = column;
    }
  }

  TableHeader read_motive(std::string_view line) {
    header_.separator = separator_after_key(line);
    const Row pairs = split(line);
    const auto value = [&](std::string_view key) {
      return cell_of(pairs, std::ranges::find(pairs, key, lower_case) - pairs.begin() + 1);
    };
    set_rate(value("export frame rate"));
    set_unit(path_, value("length units"), header_.file);
    if (!value("total exported frames").empty())
      header_.stated_frames = number(value("total exported frames"), "the count of frames");
    std::vector<Row> rows;
    while (rows.empty() || lower_case(cell_of(rows.back(), 0)) != "frame") {
      if (rows.size() > 10) lines_.fail("expected the row Frame, Time, X, Y, Z");
      rows.push_back(split(next_line("the row of X, Y and Z")));
    }
    // The types are in the first row that reaches past the frame and the time.
    std::erase_if(rows, [](const Row& row) { return row.size() < 3; });
    if (rows.size() < 3) lines_.fail("expected rows of types and names above this one");
    for (std::size_t column = 0; column < rows.back().size(); ++column) {
      // The other kinds of marker are where a model expects them.
      if (is_axis(rows.back()[column]) && lower_case(cell_of(rows[0], column)) == "marker") {
        const std::string name = cell_of(rows[1], column);
        if (column >= rows[1].size())
          lines_.fail(
              fmt::format("the row of names above this one ends before column {}", column + 1));
        add_marker(lower_case(name).starts_with("unlabeled:")
                       ? "Unlabeled " + name.substr(name.find(':') + 1)
                       : name,
                   column, rows.back());
        column += 2;
      }
    }
    if (lower_case(cell_of(rows.back(), 1)).starts_with("time") &&
        !lower_case(rows.back()[1]).ends_with("code"))
      header_.time_column = 1;
    add_bones(rows);
    header_.rotation_type = value("rotation type");
    header_.is_local = lower_case(value("coordinate space")) == "local";
    header_.metres_per_unit = metres_per_unit(path_, header_.file.unit);
    header_.file.format = "motive";
    header_.frame_column = 0;
    return std::move(header_);
  }

  TableHeader read_qualisys(std::string_view first) {
    header_.separator = separator_after_key(first);
    std::map<std::string, Row> values;
    std::string line(first);
    for (Row row = split(line); !row.empty() && !row[0].empty() && !parse_number(row[0]);
         row = split(line)) {
      values[lower_case(row[0])] = row;
      if (values.size() > 200) lines_.fail("expected the rows of numbers");
      line = next_line("its frames");
    }
    if (!values.contains("marker_names") ||
        lower_case(cell_of(values["data_included"], 1)) == "6d") {
      throw FileError(path_, "this export from QTM has no 3D markers");
    }
    set_rate(cell_of(values["frequency"], 1));
    if (values.contains("no_of_frames"))
      header_.stated_frames = number(cell_of(values["no_of_frames"], 1), "NO_OF_FRAMES");
    const Row& names = values["marker_names"];
    const Row cells = split(line);
    // Frame and time are optional, and so are the titles that would tell.
    const bool is_timed = values.contains("frame") || cells.size() % 3 == 2;
    const auto is_type = [](const std::string& title) {
      return lower_case(title).ends_with(" type");
    };
    const std::size_t width = std::ranges::any_of(values["frame"], is_type) ? 4 : 3;
    if (is_timed) {
      header_.frame_column = 0;
      header_.time_column = 1;
    }
    for (std::size_t m = 1; m < names.size(); ++m)
      add_marker(names[m], (is_timed ? 2 : 0) + width * (m - 1));
    set_unit(path_, "mm", header_.file);
    header_.file.format = "qualisys";
    header_.first_row = line;
    return std::move(header_);
  }

  LineReader& lines_;
  std::filesystem::path path_;
  TableHeader header_;
};

}  // namespace

bool is_from_motive(LineReader& lines) {
  for (int count = 0; count < 20; ++count) {
    if (first_cell(lines.next().value_or("")) == "format version") return true;
  }
  return false;
}

TableHeader read_table_header(LineReader& lines) { return HeaderReader(lines).read(); }

}  // namespace sinew::formats
